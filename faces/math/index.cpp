#include "faces/math/index.h"

#include <algorithm>
#include <cstdlib>

namespace rosetta::math {

Index Index::of(Phrase phrase, std::set<Look> letters) {
  return {.terms = {{1, std::move(phrase)}}, .letters = std::move(letters)};
}

Phrase Index::phrase() const {
  if (constant()) return whole(offset);
  // 4 − i rather than −i + 4.
  const bool offset_first = terms[0].stride < 0 && offset > 0;
  std::optional<Phrase> sum;
  if (offset_first) sum = whole(offset);
  const auto add = [&](bool negative, const Phrase& term) {
    if (sum) {
      sum = negative ? minus(*sum, term) : plus(*sum, term);
    } else {
      sum = negative ? negated(term) : term;
    }
  };
  for (const Term& term : terms) {
    const std::int64_t size = std::abs(term.stride);
    add(term.stride < 0, size == 1 ? term.phrase : times(whole(size), term.phrase));
  }
  if (offset != 0 && !offset_first) add(offset < 0, whole(std::abs(offset)));
  return *sum;
}

Index operator+(Index a, const Index& b) {
  for (const Index::Term& term : b.terms) {
    const auto like = std::ranges::find_if(
        a.terms, [&](const Index::Term& other) { return same(other.phrase.formula, term.phrase.formula); });
    if (like == a.terms.end()) {
      a.terms.push_back(term);
    } else if ((like->stride += term.stride) == 0) {
      a.terms.erase(like);
    }
  }
  a.letters.insert(b.letters.begin(), b.letters.end());
  a.offset += b.offset;
  a.label = nullptr;
  a.runs.reset();
  a.factor_axes.clear();
  a.factors.clear();
  return a;
}

Index operator+(Index a, std::int64_t offset) {
  return offset == 0 ? a : std::move(a) + Index{.offset = offset};
}

Index operator*(std::int64_t stride, Index a) {
  for (Index::Term& term : a.terms) term.stride *= stride;
  a.offset *= stride;
  return std::move(a) + Index{};
}

Index operator*(const Index& size, const Index& a) {
  if (size.constant()) return size.offset * a;
  if (a.constant()) return a.offset == 0 ? Index() : a.offset * size;
  return Index::of(times(size.phrase(), a.phrase()), a.letters);
}

Index quotient(const Index& a, const Index& n) {
  if (a.constant() && n.constant()) return {.offset = a.offset / n.offset};
  if (n.constant() && n.offset == 1) return a + Index{};
  const Formula slashed =
      row({at_least(Level::Factor, a.phrase()), leaf(Form::Sign, "/"), at_least(Level::Factor, n.phrase())});
  return Index::of({fenced(slashed, "⌊⌋")}, a.letters);
}

Index remainder(const Index& a, const Index& n) {
  if (n.constant() && (a.constant() || n.offset == 1)) return {.offset = a.offset % n.offset};
  return Index::of(elementwise(record::Fn::Modulo, {n.phrase(), a.phrase()}, {}, {}), a.letters);
}

}  // namespace rosetta::math
