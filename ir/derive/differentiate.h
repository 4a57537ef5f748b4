#pragma once

#include "ir/checkpoints.h"
#include "ir/derive/annotations.h"

namespace rosetta::derive {

// Replaces each Gradient by the nodes that compute it and each Weave by its batch, innermost first. A weave
// thus keeps the gradients inside it apart, and a derivative meets nothing but ordinary nodes and loops.
//
// For each gradient, the paths from its targets to its scalar are copied without the variables that no
// derivative still needs, stabilised, and then swept backwards.
void differentiate(Program& program, Taping& taping);

// The same as a textbook has it, with plain tapes.
void differentiate(Program& program, Annotations* annotations);

}  // namespace rosetta::derive
