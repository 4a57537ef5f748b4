#pragma once

#include <vector>

#include "ir/varying.h"

namespace rosetta {

// A plan suits sizes near those that it was made for, and lays its arrays out for them. So a library with
// varying sizes has a few versions, and a call takes the first that is large enough. These are their bounds,
// the smallest first. The last is the program's own.
[[nodiscard]] std::vector<GivenSizes> bounds_of_versions(const Program& program);

// The program for sizes up to those bounds.
[[nodiscard]] Program narrowed(Program program, const GivenSizes& bounds);

}  // namespace rosetta
