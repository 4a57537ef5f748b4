#include "ir/derive/reduction_rules.h"

#include "ir/edit/loop.h"
#include "ir/edit/views.h"

namespace rosetta::derive {
namespace {

using enum ScalarOp;
using namespace edit;

// Each element's predecessor along the axis.
NodeId previous(Graph& graph, NodeId x, AxisId axis, NodeId fill) {
  return graph.view(x, {{axis, {.terms = {{axis}}, .offset = -1}}}, graph.axes_of(x), fill);
}

NodeId product_before(Graph& graph, NodeId x, AxisId axis) {
  return previous(graph, graph.add(op::Scan{Multiply, axis}, {x}), axis, graph.real(1));
}

NodeId product_of_others(Graph& graph, NodeId x, const AxisSet& axes) {
  NodeId product;
  for (const AxisId axis : axes) {
    const NodeId after = reversed(graph, product_before(graph, reversed(graph, x, axis), axis), axis);
    const NodeId in_line = graph.map(Multiply, {product_before(graph, x, axis), after});
    product = product.valid() ? graph.map(Multiply, {product, in_line}) : in_line;
    x = graph.reduce(Multiply, x, {axis});
  }
  return product;
}

// s[i] = g[i] + x[i+1] × s[i+1], from the end.
NodeId weighted_suffix_sums(Graph& graph, NodeId g, NodeId x, AxisId axis) {
  Loop loop{.region = graph.new_region(axis), .reversed = true};
  const AxisSet others = graph.axes_of(x) - AxisSet{axis};
  const NodeId later = graph.add(op::Carried{loop.region, 0}, {}, {others});
  const NodeId sum = graph.map(Add, {present_slice(graph, g, axis, loop.region), later});
  loop.slots.push_back({.first = graph.broadcast(graph.real(0), others),
                        .next = graph.map(Chain, {sum, present_slice(graph, x, axis, loop.region)})});
  const int sums = loop.collect(sum, axis);
  return graph.result(loop.build(graph), sums);
}

// For each element of a running maximum or minimum, the earliest coordinate that holds it.
NodeId running_winner(Graph& graph, NodeId scan) {
  const auto [op, axis] = *graph[scan].as<op::Scan>();
  const NodeId x = graph[scan].operands[0];
  const NodeId best = previous(graph, scan, axis, graph.whole(0));
  const NodeId loses = graph.map(Or, {graph.map(LessEqual, op == Max ? Nodes{x, best} : Nodes{best, x}),
                                      graph.map(NotEqual, {best, best})});
  return graph.add(op::Scan{Max, axis},
                   {graph.map(Where, {loses, graph.whole(0), graph.add(op::Coordinate{axis})})});
}

}  // namespace

Adjoint reduce_adjoint(Algebra& algebra, NodeId reduce, Adjoint g) {
  Graph& graph = algebra.graph();
  const op::Reduce& kind = *graph[reduce].as<op::Reduce>();
  const NodeId x = graph[reduce].operands[0];
  if (kind.op == Add) return g;
  if (kind.op == Multiply) return algebra.times(g, product_of_others(graph, x, kind.axes));

  // Nothing loses to a NaN, so its adjoint is shared rather than dropped.
  const NodeId loses = graph.map(Less, kind.op == Max ? Nodes{x, reduce} : Nodes{reduce, x});
  const NodeId ties = graph.reduce(Add, graph.map(Where, {loses, graph.real(0), graph.real(1)}), kind.axes);
  return algebra.only_where(loses, false, {graph.map(Divide, {g.node, ties}), g.scale});
}

Adjoint extreme_adjoint(Algebra& algebra, NodeId scatter, Adjoint g) {
  Graph& graph = algebra.graph();
  const op::ScatterExtreme& kind = *graph[scatter].as<op::ScatterExtreme>();
  Nodes operands = graph[scatter].operands;
  const auto of_group = [&](NodeId groups) {
    Nodes indexed(operands.begin() + 1, operands.end());
    indexed[0] = groups;
    return graph.add(op::Gather{kind.axes}, std::move(indexed));
  };
  const NodeId x = operands[1];
  const NodeId best = of_group(scatter);
  const NodeId loses = graph.map(Less, kind.op == Max ? Nodes{x, best} : Nodes{best, x});
  operands[0] = graph.broadcast(graph.real(0), graph.axes_of(scatter));
  operands[1] = graph.map(Where, {loses, graph.real(0), graph.real(1)});
  const NodeId ties = graph.add(op::Scatter{kind.axes}, operands);
  return algebra.only_where(loses, false, {graph.map(Divide, {of_group(g.node), of_group(ties)}), g.scale});
}

Share scan_share(Algebra& algebra, NodeId scan, Adjoint g) {
  Graph& graph = algebra.graph();
  const auto [op, axis] = *graph[scan].as<op::Scan>();
  const NodeId x = graph[scan].operands[0];
  if (op == Max || op == Min) return {g, Share::Indexed{{axis}, {running_winner(graph, scan)}}};

  const NodeId along = graph.broadcast(g.node, {axis});
  if (op == Add) {
    return {{reversed(graph, graph.add(op::Scan{Add, axis}, {reversed(graph, along, axis)}), axis), g.scale}};
  }
  return {
      algebra.times({weighted_suffix_sums(graph, along, x, axis), g.scale}, product_before(graph, x, axis))};
}

}  // namespace rosetta::derive
