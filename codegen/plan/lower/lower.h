#pragma once

#include "codegen/plan/plan.h"
#include "ir/program.h"

namespace rosetta::plan {

// Turns a graph into a list of nests and loops over buffers. It copies freely (into loop slots, into outputs,
// before an update), and leaves it to drop_copies to find which copies are needless.
[[nodiscard]] Plan lower_to_nests(const Program& program, bool prepares = false);

}  // namespace rosetta::plan
