#pragma once

#include "codegen/plan/lower/nest_builder.h"
#include "codegen/plan/lower/storage.h"

namespace rosetta::plan {

// A buffer in the arena with a dimension for each of the axes.
BufferId add_buffer(LoweringContext& context, NodeId node, const AxisSet& axes, DType dtype);
// One with no padding, for code that the planner does not write.
BufferId add_dense_buffer(LoweringContext& context, NodeId node, const AxisOrder& order, DType dtype);

// Adds a nest that fills a buffer with the node's value, repeated over whichever of `axes` it lacks. The
// dimensions in `pinned` are written at just that index.
void copy_into(LoweringContext& context, BufferId buffer, const AxisSet& axes, NodeId node,
               const Coordinates& pinned = {});

// Adds the nests that compute a node into a buffer of its own.
[[nodiscard]] Binding lower_node(LoweringContext& context, NodeId node, const std::vector<Storage>& storage);

}  // namespace rosetta::plan
