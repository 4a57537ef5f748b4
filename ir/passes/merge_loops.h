#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Makes one loop of those that differ only in what they collect, as a loop does from its taped copies.
//
//   for t { h ← f h }   for t { Tape[t] ← h ⋄ h ← f h }    becomes    for t { Tape[t] ← h ⋄ h ← f h }
//
// Afterwards no two loops share a region.
void merge_loops(Program& program);

}  // namespace rosetta::passes
