#pragma once

#include "ir/edit/rewrite.h"

namespace rosetta::edit {

// Computes a region's nodes for all its iterations at once, along one more axis.
//
//   weave p: W +.× X[p]    becomes    W +.× X
//
// What does not depend on the iteration stays as it is. A loop inside stays one loop, over whole batches,
// unless each iteration counts it differently: it then runs for one slice after another.
class Batcher {
 public:
  Batcher(Graph& graph, RegionId region);

  // A new axis, so no node has it already.
  [[nodiscard]] AxisId axis() const { return axis_; }

  // Supplies a node's batch. That is the only way past a Carried of the region.
  void assume(NodeId node, NodeId batch) { rewriter_.replace(node, batch); }

  // The node's batch, which lacks the axis if the node is the same in every iteration.
  [[nodiscard]] NodeId operator()(NodeId node);
  // The node's batch along another axis, which it always has.
  [[nodiscard]] NodeId along(AxisId axis, NodeId node);

 private:
  class Rules;

  // The batches of a loop's results.
  [[nodiscard]] Nodes slice_by_slice(NodeId loop);

  Graph& graph_;
  RegionId region_;
  AxisId axis_;
  Rewriter rewriter_;
};

}  // namespace rosetta::edit
