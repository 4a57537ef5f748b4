#pragma once

#include "ir/derive/algebra.h"
#include "ir/derive/tape.h"

namespace rosetta::derive {

// The gradient of the scalar with respect to each target, by reverse mode. `slice` holds, oldest first, at
// least the nodes between them. The adjoint of a loop is a loop that runs the other way.
[[nodiscard]] Nodes sweep(Algebra& algebra, Tapes& tapes, Nodes slice, NodeId scalar, const Nodes& targets);

}  // namespace rosetta::derive
