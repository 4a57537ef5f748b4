#pragma once

#include <cstdint>

#include "ir/node.h"

namespace rosetta {

// The least and the greatest value of an index, both included.
struct IndexRange {
  std::int64_t least = 0;
  std::int64_t greatest = 0;
};

// Throws an Error if the index leaves 64 bits.
[[nodiscard]] IndexRange range(const Affine& index, const AxisTable& axes);

// Whether any of its axes has a size that is found at run time, or had before the sizes were fixed.
[[nodiscard]] bool has_formula(const IndexMap& map, const AxisTable& axes);

// Whether the index may fall outside its source axis.
[[nodiscard]] bool reads_outside(const IndexMap::Entry& entry, const AxisTable& axes);
[[nodiscard]] bool reads_outside(const IndexMap& map, const AxisTable& axes);

}  // namespace rosetta
