#pragma once

#include "faces/flow/flow.h"

namespace rosetta::flow {

// Writes formulas of coordinates into the masks and indices that they serve, in place of their steps.
//
//   (⍳[t] ∘.≥ ⍳[key]) where (S, ¯∞)    becomes    a Mask of S, "t ≥ key"
//   X[y = 2×⍳[v]]                      has the literal index "2 × v"
void fold_patterns(Flow& flow);

}  // namespace rosetta::flow
