#pragma once

#include "ir/checkpoints.h"

namespace rosetta::passes {

// Makes nested loops of each that a derivative needs and that is to have checkpoints, and notes which of them
// hold those.
//
//   for t = 100 { h ← f (h, t) }    becomes    for a = 10 { for b = 10 { h ← f (h, b + 10 × a) } }
//
// Where the count has no such factors, or is found at run time, the loops are counted ones.
void split_loops(Program& program, Taping& taping);

}  // namespace rosetta::passes
