#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Rewrites each node to a cheaper one of the same type and value, up to the regrouping of sums and the
// accuracy promised of elementary functions. It keeps no derivative, so it comes after them all.
//
//   (repeat 2) × X ÷ 4    becomes    2 × X × 0.25
//   X[a = check ⍳[b] + 1]    becomes    a view of X
void simplify(Program& program);

}  // namespace rosetta::passes
