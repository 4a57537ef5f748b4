#pragma once

#include "faces/circuit/gates.h"

namespace rosetta::circuit {

// Orders the wires of each array that a gate makes so that few cross: a wire keeps its place, and a new one
// takes that of the wires which it comes from. Storage order means nothing between the program's edges, so
// only the sources and the outputs show theirs.
void untangle(Gates& gates);

}  // namespace rosetta::circuit
