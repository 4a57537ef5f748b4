#include "ir/edit/padding.h"

namespace rosetta::edit {

NodeId padded_coordinate(Graph& graph, AxisId axis, NodeId length) {
  const NodeId last = graph.map(ScalarOp::Subtract, {length, graph.whole(1)});
  return graph.map(ScalarOp::Min, {graph.add(op::Coordinate{axis}), last});
}

NodeId padded(Graph& graph, NodeId x, AxisId axis, NodeId length) {
  return graph.add(op::Gather{{axis}}, {x, padded_coordinate(graph, axis, length)});
}

}  // namespace rosetta::edit
