#pragma once

#include <functional>

#include "ir/program.h"

namespace rosetta::passes {

// Replaces the graph by one that holds only what the program needs, in the same order, so that what earlier
// passes left behind does not count towards the limit on nodes.
void compact(Program& program);

// Likewise, and gives each node the span that `span_of` finds for its old id.
void compact(Program& program, const std::function<Span(NodeId)>& span_of);

}  // namespace rosetta::passes
