#pragma once

#include "codegen/emit/math/lanes.h"

namespace rosetta::math {

// A number held as a sum of two reals, which has twice their digits.
struct Wide {
  Lanes high;
  Lanes low;
};

Wide exact_sum(const Lanes& a, const Lanes& b);  // for |a| ≥ |b|, or a = 0
Wide exact_product(const Lanes& a, const Lanes& b);
Wide product(const Wide& a, const Wide& b);

}  // namespace rosetta::math
