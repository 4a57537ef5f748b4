#pragma once

#include "ir/program.h"

// Both need each loop to have a region of its own.
namespace rosetta::passes {

// Reads past a loop wherever it only hands a value on: a slot that is read only as it starts, and a stack of
// one value, of another array's slices, or of what is collected already.
//
//   for t { Y[t] ← X[t] }    becomes    Y ← X
void bypass_loops(Program& program);

// Removes the slots and stacks that nothing needs, and with them the work and effects that only they need.
void prune_loops(Program& program);

}  // namespace rosetta::passes
