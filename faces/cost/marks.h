#pragma once

#include "ir/program.h"

// The passes keep a node's span, and give it to the node's adjoint. So a span that names a node of the
// checked graph, a mark, tells where each node of the lowered graph came from.
namespace rosetta::cost {

// Gives each node its mark, in a new graph that numbers them otherwise.
void mark_nodes(Program& program, FileId file);

// No valid id for a span that is no mark.
[[nodiscard]] inline NodeId marked_node(Span span) {
  return span.begin == span.end && span.begin > 0 ? NodeId(span.begin - 1) : NodeId();
}

}  // namespace rosetta::cost
