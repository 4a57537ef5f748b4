#pragma once

#include "ir/passes/rewrite.h"

namespace rosetta::passes {

// A cheap node with the elements of that Map. It may lack axes along which they repeat, and may be whole
// where the Map is real.
[[nodiscard]] NodeId simplified_map(Program& program, ScalarOp op, Nodes operands);

}  // namespace rosetta::passes
