#pragma once

#include <string>

#include "codegen/plan/plan.h"

namespace rosetta::plan {

// Takes the nests that read only constant inputs out of the plan, into preparations that run before its first
// call. What they leave for other steps becomes an input, with a dimension for each loop that it moves with.
//
//   for l: { P = pack W[l]; X = X +.× P }    becomes    P[l] = pack W[l], once;  for l: X = X +.× P[l]
//
// It leaves alone what would be much larger than its sources, or a wide copy of narrow ones.
void extract_preparations(Plan& plan);

// Marks what that would take out, so that passes before it know whose copies are free.
void mark_constants(Plan& plan);

// All that decides the bytes which a preparation's plan leaves, given a name for each of its inputs.
[[nodiscard]] std::string recipe_of(const Plan& plan,
                                    const std::function<std::string(const Buffer&)>& name_of_input);

}  // namespace rosetta::plan
