#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Ends an axis where a mask that is placed at run time starts to hide everything, in each reduction to which
// the rest adds nothing, and in all the work that only such reductions need.
//
//   +/[t] (⍳[t] ≤ now) where (f X, 0)    becomes    +/[t′] (⍳[t′] ≤ now) where (f crop X, 0)
//
// It comes last, since a pass that moved a node of a cropped axis could part it from the axis's length.
void crop_masked(Program& program);

}  // namespace rosetta::passes
