#include "ir/check/primitives/distinct_indices.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/check/lengths.h"
#include "ir/edit/rewrite.h"

namespace rosetta::check {
namespace {

using enum ScalarOp;

// The axis among `added` whose coordinate the index is, but for terms that are the same along them all.
AxisId counted_along(const Graph& graph, NodeId index, const AxisSet& added) {
  const auto varies = [&](NodeId node) { return !(graph.axes_of(node) & added).empty(); };
  while (graph[index].type.element == Element::Whole) {
    const Node& node = graph[index];
    if (const auto* coordinate = node.as<op::Coordinate>()) return coordinate->axis;
    const bool passes = node.is<op::Variable>() || node.is<op::Enter>() || node.is<op::CheckIndex>();
    const bool shifts = edit::is_map(node, Add) || edit::is_map(node, Subtract);
    if ((!passes && !shifts) || std::ranges::count_if(node.operands, varies) != 1) break;
    index = *std::ranges::find_if(node.operands, varies);
  }
  return {};
}

// How many of the indices name the same element as each does.
NodeId count_by_pairs(Graph& graph, std::span<const NodeId> indices, const AxisSet& added) {
  std::vector<std::pair<AxisId, AxisId>> twins;
  AxisSet others;
  for (const AxisId axis : added) others.insert(twins.emplace_back(axis, graph.axes.twin(axis)).second);
  NodeId same = graph.whole(1);
  for (const NodeId index : indices) {
    const NodeId other = graph.rename(graph.broadcast(index, added), twins);
    same = graph.map(And, {same, graph.map(Equal, {index, other})});
  }
  return graph.reduce(Add, same, others);
}

}  // namespace

void require_distinct_elements(Context& cx, const AxisOrder& axes, std::span<const NodeId> indices,
                               const AxisSet& added, Span update) {
  Graph& graph = cx.graph;
  AxisSet unproved = added;
  AxisSet all;
  for (const NodeId index : indices) {
    unproved.erase(counted_along(graph, index, added));
    all = all | graph.axes_of(index);
  }
  if (unproved.empty()) return;

  const bool pads = std::ranges::any_of(added, [&](AxisId axis) { return cx.ledger.is_padded(axis); });
  const auto count = static_cast<double>(graph.axes.volume(added));
  NodeId hits;
  if (!pads && count * count < static_cast<double>(graph.axes.volume(AxisSet(axes)))) {
    hits = count_by_pairs(graph, indices, added);
  } else {
    const NodeId ones = graph.broadcast(graph.whole(1), all);
    std::vector<NodeId> operands = {graph.broadcast(graph.whole(0), (all - added) | AxisSet(axes)),
                                    without_padding(cx, ones, added, graph.whole(0))};
    operands.insert(operands.end(), indices.begin(), indices.end());
    hits = graph.add(op::Scatter{axes}, std::move(operands));
  }
  assert_that(
      cx, graph.map(LessEqual, {hits, graph.whole(1)}),
      Diagnostic{"repeated-index",
                 fmt::format("the indices of `{}` name one element twice, so it would have two new values",
                             cx.say.quote(update)),
                 update});
}

}  // namespace rosetta::check
