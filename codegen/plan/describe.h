#pragma once

#include <string>

#include "codegen/plan/plan.h"

namespace rosetta::plan {

// The finished plan as indented loops, for people.
[[nodiscard]] std::string describe(const Plan& plan);

}  // namespace rosetta::plan
