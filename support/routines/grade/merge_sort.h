// A stable merge sort with no branch on the keys in its inner loops, so no order of them makes it slow.
#pragma once

#include "support/routines/crew.h"

namespace rosetta::ROSETTA_LEVEL {

struct Item {
  std::int64_t key;
  Index coordinate;
};

// The place of each key in stable order, by counting those before it. Both arrays hold whole vectors.
template <class Key>
void count_ranks(const Key* keys, Index count, Key* ranks) {
  for (Index first = 0; first < count; first += kLanes<Key>) {
    const Vector<Key> own = load(keys + first);
    const Index end = lesser(first + kLanes<Key>, count);
    Vector<Key> rank = {};
    for (Index j = 0; j < first; ++j) rank = keys[j] > own ? rank : rank + 1;
    Vector<Key> after = lane_numbers<Key>();
    for (Index j = first; j < end; ++j, after -= 1) {
      const Vector<Key> if_tied = after > 0 ? rank + 1 : rank;
      rank = keys[j] < own ? rank + 1 : keys[j] == own ? if_tied : rank;
    }
    for (Index j = end; j < count; ++j) rank = keys[j] < own ? rank + 1 : rank;
    store(ranks + first, rank);
  }
}

// Compilers would make a branch of a plain choice.
inline const Item* choose(Index second_if_1, const Item* first, const Item* second) {
  return reinterpret_cast<const Item*>(
      reinterpret_cast<const char*>(first) +
      (-second_if_1 & (reinterpret_cast<const char*>(second) - reinterpret_cast<const char*>(first))));
}

// Works from both ends at once, since each step must wait for the one before it at its end.
inline void merge(const Item* a, Index a_count, const Item* b, Index b_count, Item* to) {
  const auto join = [to](const Item* first, Index first_count, const Item* second, Index second_count) {
    __builtin_memcpy(to, first, first_count * sizeof(Item));
    __builtin_memcpy(to + first_count, second, second_count * sizeof(Item));
  };
  if (a_count == 0 || b_count == 0 || a[a_count - 1].key <= b->key) return join(a, a_count, b, b_count);
  if (b[b_count - 1].key < a->key) return join(b, b_count, a, a_count);
  const Item* a_end = a + a_count;
  const Item* b_end = b + b_count;
  Item* to_end = to + a_count + b_count;
  while (a < a_end && b < b_end) {
    for (Index steps = lesser(a_end - a, b_end - b); steps > 0; --steps) {
      const Index b_is_first = b->key < a->key;
      *to++ = *choose(b_is_first, a, b);
      b += b_is_first;
      a += 1 - b_is_first;
      const Index a_is_last = b_end[-1].key < a_end[-1].key;
      *--to_end = choose(a_is_last, b_end, a_end)[-1];
      a_end -= a_is_last;
      b_end -= 1 - a_is_last;
    }
  }
  __builtin_memcpy(to, a < a_end ? a : b, (to_end - to) * sizeof(Item));
}

// How many of the first `count` items of a merge come from a.
inline Index share_of_first(const Item* a, Index a_count, const Item* b, Index b_count, Index count) {
  Index low = greater(count - b_count, 0);
  Index high = lesser(count, a_count);
  while (low < high) {
    const Index middle = (low + high) / 2;
    if (b[count - middle - 1].key < a[middle].key) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

constexpr Index kCountedRun = 4 * kLanes<std::int64_t>;

[[gnu::noinline]] inline void sort_run(const Item* from, Index count, Item* to) {
  std::int64_t keys[kCountedRun] = {};
  std::int64_t ranks[kCountedRun];
  Index coordinates[kCountedRun];
  for (Index i = 0; i < count; ++i) {
    keys[i] = from[i].key;
    coordinates[i] = from[i].coordinate;
  }
  count_ranks(keys, count, ranks);
  for (Index i = 0; i < count; ++i) to[ranks[i]] = {keys[i], coordinates[i]};
}

// Leaves the items in order in `to`, which is either of the two arrays.
inline void sort_items(const Crew& crew, Item* items, Item* spare, Index count, Item* to) {
  if (count <= kCountedRun) return sort_run(items, count, to);
  const Index half = parts_in(count / 2, kLanes<std::int64_t>) * kLanes<std::int64_t>;
  Item* halves = to == items ? spare : items;
  sort_items(crew, items, spare, half, halves);
  if (crew.interrupted()) return;
  sort_items(crew, items + half, spare + half, count - half, halves + half);
  merge(halves, half, halves + half, count - half, to);
}

}  // namespace rosetta::ROSETTA_LEVEL
