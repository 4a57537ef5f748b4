#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Takes a maximum before a constant floor, so that the floor and its derivative meet fewer elements.
//
//   ⌈/[p] ⧉[…] 0 ⌈ X    becomes    0 ⌈ ⌈/[p] ⧉[…] X
//
// The derivatives are the same, ties included, only because a tie with the floor goes to the floor.
void pool_first(Program& program);

}  // namespace rosetta::passes
