#pragma once

#include "ir/program.h"

namespace rosetta {

// Takes a checked program to one that an engine can run: no Variable, Detach, Gradient or Weave is reachable
// from its roots, the textbook formulas are safe, and the graph is simplified. The graph only grows; the
// roots move.
void lower(Program& program);

}  // namespace rosetta
