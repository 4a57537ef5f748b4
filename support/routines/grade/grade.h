// The first m coordinates that put a slice in order. Elements become whole keys that rise in the order
// wanted.
#pragma once

#include "support/routines/grade/merge_sort.h"

namespace rosetta::ROSETTA_LEVEL {

template <class T>
struct Keys {
  const T* elements;
  Whole<T> flip;  // all ones for a falling order

  // A vector of keys, of which those from `end` on mean nothing.
  [[nodiscard]] Wholes<T> at(Index first, Index end) const {
    const Vector<T> x = load_some(elements + first, end - first);
    if constexpr (std::is_integral_v<T>) {
      return x ^ flip;
    } else {
      const Wholes<T> size = size_bits<T>(x);
      const Wholes<T> number = Wholes<T>(x) < 0 ? -size : size;
      return (size > kExponentBits<T> ? splat(kGreatest<Whole<T>>) : number) ^ flip;
    }
  }
};

template <class T>
constexpr Index kCountedSlice = 8 * kLanes<T>;

template <class T>
void grade_by_counting(Keys<T> keys, Index n, Index m, Index* result) {
  Whole<T> all[kCountedSlice<T>];
  Whole<T> ranks[kCountedSlice<T>];
  store(all, keys.at(0, n));
  for (Index i = kLanes<T>; i < n; i += kLanes<T>) store(all + i, keys.at(i, n));
  count_ranks(all, n, ranks);
  Index order[kCountedSlice<T>];
  Index* to = m == n ? result : order;
  for (Index i = 0; i < n; ++i) to[ranks[i]] = i;
  if (m == n) return;
  for (Index i = 0; i < m; i += kLanes<Index>) store_some(result + i, load(order + i), m - i);
}

// Puts the best m of a range, in order, at the start of `items`. Once it has m, it looks at a key only if
// that beats the worst of them, and merges those in when it has about m more.
template <class T>
void find_best(const Crew& crew, Keys<T> keys, Index first, Index end, Index m, Item* items, Item* spare) {
  const Index taken = end - first <= 2 * m + kSpareItems ? end - first : greater(m, 16);
  for (Index i = 0; i < taken; i += kLanes<T>) {
    const Wholes<T> some = keys.at(first + i, end);
    for (Index lane = 0; lane < lesser(taken - i, kLanes<T>); ++lane) {
      items[i + lane] = {some[lane], first + i + lane};
    }
  }
  sort_items(crew, items, spare, taken, items);
  for (Index next = first + taken; next < end && !crew.interrupted();) {
    const Whole<T> worst = items[m - 1].key;
    Item* found = items + m;
    Index count = 0;
    for (; next < end && count < m + 2; next += kLanes<T>) {
      const Wholes<T> some = keys.at(next, end);
      for (unsigned better = lanes_where(some < worst); better != 0; better &= better - 1) {
        const int lane = __builtin_ctz(better);
        if (next + lane < end) found[count++] = {some[lane], next + lane};
      }
    }
    sort_items(crew, found, spare, count, found);
    const Index kept = share_of_first(items, m, found, count, m);
    merge(items, kept, found, m - kept, spare);
    __builtin_memcpy(items, spare, m * sizeof(Item));
  }
}

// Each thread finds the best of a part. Pairs of parts are then merged, each by as many threads as made it.
template <class T>
void grade(const Crew& crew, Memory memory, Keys<T> keys, Index n, Index m, Index* result) {
  if (n <= kCountedSlice<T>) return grade_by_counting(keys, n, m, result);
  Index parts = 1;
  while (parts < lesser(crew.threads, kMostGradeParts)) parts *= 2;
  const Index length = parts_in(n, parts);
  const Index room = lesser(length, 2 * m + kSpareItems);
  Item* items = memory.take<Item>(parts * room);
  Item* spare = memory.take<Item>(parts * room);
  const auto start = [&](Index part) { return lesser(part * length, n); };
  crew.run(parts, [&](Index part, Memory) {
    find_best(crew, keys, start(part), start(part + 1), m, items + part * room, spare + part * room);
  });
  for (Index width = 1; width < parts; width *= 2) {
    crew.run(parts, [&](Index part, Memory) {
      const Index piece = part % (2 * width);
      const Index left = part - piece;
      const Item* a = items + left * room;
      const Item* b = a + width * room;
      const Index a_count = lesser(m, start(left + width) - start(left));
      const Index b_count = lesser(m, start(left + 2 * width) - start(left + width));
      const Index count = lesser(m, a_count + b_count);
      const Index first = count * piece / (2 * width);
      const Index end = count * (piece + 1) / (2 * width);
      const Index a_first = share_of_first(a, a_count, b, b_count, first);
      const Index a_share = share_of_first(a, a_count, b, b_count, end) - a_first;
      merge(a + a_first, a_share, b + first - a_first, end - first - a_share, spare + left * room + first);
    });
    exchange(items, spare);
  }
  crew.run_pieces(m, 1 << 14, [&](Index first, Index count, Memory) {
    for (Index i = first; i < first + count; ++i) result[i] = items[i].coordinate;
  });
}

}  // namespace rosetta::ROSETTA_LEVEL
