#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Lets a loop of one iteration at most read a slot in place of the value that the slot starts with, so that
// an update in an `if` works in place.
//
//   if c { K′ ← update (enter K) }    becomes    if c { K′ ← update (carried K) }
void enter_through_slots(Program& program);

}  // namespace rosetta::passes
