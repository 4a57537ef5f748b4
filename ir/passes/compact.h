#pragma once

#include "ir/program.h"

namespace rosetta::passes {

// Replaces the graph by one that holds only what the program needs, in the same order, so that what earlier
// passes left behind does not count towards the limit on nodes.
void compact(Program& program);

}  // namespace rosetta::passes
