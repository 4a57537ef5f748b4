#include "ir/derive/history.h"

#include <cmath>
#include <utility>

namespace rosetta::derive {
namespace {

using namespace edit;

constexpr std::int64_t kMostRanked = 1 << 24;  // any real can tell so many whole numbers apart

bool is_alias(const Node& node) { return node.is<op::Variable>() || node.is<op::Enter>(); }

NodeId under_aliases(const Graph& graph, NodeId node) {
  while (is_alias(graph[node])) node = graph[node].operands[0];
  return node;
}

const AxisOrder& indexed_axes(const Node& change) {
  return change.is<op::Update>() ? change.as<op::Update>()->axes : change.as<op::Scatter>()->axes;
}

// The axes along which a change's indices may name one element twice.
AxisSet added_axes(const Graph& graph, const Node& change) {
  return graph.axes_of(change.operands[1]) - (change.type.axes - AxisSet(indexed_axes(change)));
}

// 1 for just one of the places where the indices name each element.
NodeId is_last_mention(Graph& graph, const Node& change) {
  const AxisOrder& indexed = indexed_axes(change);
  const AxisSet added = added_axes(graph, change);
  NodeId rank = graph.whole(0);
  for (const AxisId axis : added) {
    rank = graph.map(ScalarOp::Multiply, {rank, graph.whole(graph.axes.size(axis))});
    rank = graph.map(ScalarOp::Add, {rank, graph.add(op::Coordinate{axis})});
  }
  AxisSet all;
  for (const NodeId index : std::span(change.operands).subspan(2)) all = all | graph.axes_of(index);

  Nodes operands = change.operands;
  operands[0] = graph.broadcast(graph.real(-HUGE_VAL), (all - added) | AxisSet(indexed));
  operands[1] = rank = graph.broadcast(graph.as_real(rank), all);
  operands[1] = graph.add(op::ScatterExtreme{ScalarOp::Max, indexed}, operands);
  operands.erase(operands.begin());
  return graph.map(ScalarOp::Equal, {rank, graph.add(op::Gather{indexed}, std::move(operands))});
}

}  // namespace

std::optional<History> history_of(const Graph& graph, const Loop& loop, std::size_t slot) {
  const auto [first, next, carried] = loop.slots[slot];
  const Type& type = graph[next].type;
  if (type.axes.empty() || (type.element == Element::Whole && graph[first].type != type)) return std::nullopt;
  // The body of an `if` reads the value from before it, and not the slot.
  const NodeId start =
      is_branch(graph, loop) ? under_aliases(graph, entering_value(graph, loop, first)) : NodeId();

  History history{.slot = slot, .versions = {{}}};
  for (NodeId id = next;;) {
    const Node& node = graph[id];
    if (node.type != type) return std::nullopt;
    if (under_aliases(graph, id) == start) return history;
    if (!node.free.contains(loop.region)) return std::nullopt;
    history.versions.back().names.push_back(id);
    if (id == carried) return history;

    bool changes = !is_alias(node);
    NodeId before;
    if (const auto* result = node.as<op::Result>()) {
      const Loop inner = Loop::of(graph, node.operands[0]);
      if (result->index >= std::ssize(inner.slots)) return std::nullopt;
      const std::optional<History> inside = history_of(graph, inner, result->index);
      if (!inside) return std::nullopt;
      history.overwritten +=
          inside->overwritten * static_cast<double>(graph.axes.size(graph.region_axis(inner.region)));
      changes = inside->versions.size() > 1;
      before = inner.slots[result->index].first;
    } else if (is_alias(node)) {
      before = node.operands[0];
    } else if ((node.is<op::Update>() || node.is<op::Scatter>()) &&
               graph.axes.volume(added_axes(graph, node)) <= kMostRanked) {
      history.overwritten += static_cast<double>(graph.axes.volume(graph.axes_of(node.operands[1])));
      before = node.operands[0];
    } else {
      return std::nullopt;
    }
    if (changes) {
      history.versions.back().change = id;
      history.versions.emplace_back();
    }
    id = before;
  }
}

NodeId overwritten_slice(Graph& graph, NodeId change) {
  Nodes operands = graph[change].operands;
  operands.erase(operands.begin() + 1);
  return graph.add(op::Gather{indexed_axes(graph[change])}, std::move(operands));
}

NodeId with_slice_restored(Graph& graph, NodeId change) {
  const Node& node = graph[change];
  NodeId slice = overwritten_slice(graph, change);
  // A higher derivative must count each element once. The choice folds away afterwards.
  if (node.type.element == Element::Real && !added_axes(graph, node).empty())
    slice =
        graph.map(ScalarOp::Where, {is_last_mention(graph, node), slice, graph.add(op::Detach{}, {slice})});
  Nodes operands = node.operands;
  operands[0] = change;
  operands[1] = slice;
  return graph.add(op::Update{indexed_axes(node)}, std::move(operands));
}

}  // namespace rosetta::derive
