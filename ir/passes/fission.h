#pragma once

#include "ir/program.h"

// A contraction in a loop that reuses a matrix for only a few rows is bound by memory. These passes make it
// one large contraction outside the loop, if the stacks that this takes are small, or in proportion to those
// that the loop reads or writes anyway. They need each loop to have a region of its own.
namespace rosetta::passes {

//   for t { h ← f (h, X[t] +.× W) }    becomes    Z ← X +.× W ⋄ for t { h ← f (h, Z[t]) }
void hoist_products(Program& program);

//   for t { … ⋄ G ← G + a +.×[b] h }    becomes    for t { … ⋄ A[t] ← a ⋄ H[t] ← h } ⋄ G ← G + A +.×[t,b] H
void sink_sums(Program& program);

//   for t { … ⋄ Y[t] ← f h +.× V }    becomes    for t { … ⋄ H[t] ← h } ⋄ Y ← f H +.× V
void sink_products(Program& program);

}  // namespace rosetta::passes
