#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "faces/math/names.h"

namespace rosetta::math {

// A coordinate along one axis, kept as offset + Σ stride × term, so that windows, splits and reversals
// compose into one tidy subscript. A size is kept in the same way.
struct Index {
  struct Term {
    std::int64_t stride = 1;
    Phrase phrase;
  };
  // The matrix style takes all of an axis at once: down the rows, across the columns, or as a stack.
  enum class Extent { One, Rows, Columns, Stack };

  Extent extent = Extent::One;
  std::vector<Term> terms;
  std::int64_t offset = 0;
  Formula label;             // how a constant is shown, if it has a name
  std::set<Look> letters;    // all that the terms mention
  std::optional<Look> runs;  // if it is just a letter that runs over the whole axis

  AxisOrder factor_axes;  // if it was fused from indices along these
  std::vector<Index> factors;

  [[nodiscard]] static Index of(Phrase phrase, std::set<Look> letters = {});
  [[nodiscard]] static Index all(Extent extent) { return {.extent = extent, .label = leaf(Form::Sign, ":")}; }
  [[nodiscard]] bool constant() const { return terms.empty(); }
  [[nodiscard]] Phrase phrase() const;  // as a number
  [[nodiscard]] Formula formula() const { return label ? label : phrase().formula; }
};

[[nodiscard]] Index operator+(Index a, const Index& b);
[[nodiscard]] Index operator+(Index a, std::int64_t offset);
[[nodiscard]] Index operator*(std::int64_t stride, Index a);
[[nodiscard]] Index operator*(const Index& size, const Index& a);
// ⌊a ÷ n⌋ and a mod n.
[[nodiscard]] Index quotient(const Index& a, const Index& n);
[[nodiscard]] Index remainder(const Index& a, const Index& n);

}  // namespace rosetta::math
