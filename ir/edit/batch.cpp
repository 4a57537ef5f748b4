#include "ir/edit/batch.h"

#include <algorithm>
#include <utility>

#include "ir/custom.h"
#include "ir/edit/dependences.h"
#include "ir/edit/loop.h"
#include "ir/edit/views.h"

namespace rosetta::edit {

// For a node with at least one batched operand.
class Batcher::Rules {
 public:
  Rules(Graph& graph, AxisId axis, NodeId node, Nodes operands)
      : graph_(graph), axis_(axis), node_(node), operands_(std::move(operands)) {}

  // Most nodes let an axis that they do not name pass through.
  NodeId operator()(const auto&) { return rebuilt(); }

  NodeId operator()(const op::View& view) {
    AxisSet axes = graph_.axes_of(node_);
    if (is_batched(0)) axes.insert(axis_);
    if (operands_.size() == 1) return graph_.view(operands_[0], view.map.entries, axes);
    if (!is_batched(1)) return graph_.view(operands_[0], view.map.entries, axes, operands_[1]);
    const NodeId read = graph_.view(operands_[0], view.map.entries, axes, graph_.whole(0));
    return graph_.map(ScalarOp::Where, {inside_mask(graph_, view.map), read, operands_[1]});
  }

  NodeId operator()(op::Spread spread) {
    spread.map.entries.push_back({axis_, {.terms = {{axis_}}}});
    std::ranges::sort(spread.map.entries, {}, &IndexMap::Entry::source);
    return graph_.add(std::move(spread), operands_);
  }

  NodeId operator()(const op::Gather& kind) {
    return gather(graph_, operands_[0], kind.axes, std::span(operands_).subspan(1));
  }

  NodeId operator()(const op::Scatter&) { return with_batched(2); }
  NodeId operator()(const op::ScatterExtreme&) { return with_batched(2); }
  NodeId operator()(const op::Routine&) {
    batch(operands_.size() - 1);
    return rebuilt();
  }
  NodeId operator()(const op::Concatenate&) { return with_batched(operands_.size()); }

  NodeId operator()(const op::Update&) { return with_batched(2); }

  // Each slice adds g's results to the adjoints, even where they are the same in all.
  NodeId operator()(const op::Custom& custom) {
    const int results = custom_sort(graph_[node_]) == CustomSort::Rule ? custom.arguments : 0;
    for (std::size_t at = operands_.size() - results; at < operands_.size(); ++at) batch(at);
    return with_batched(1);
  }

  NodeId operator()(const op::Loop& loop) {
    const auto slots = static_cast<std::size_t>(loop.slots);
    for (std::size_t slot = 0; slot < slots; ++slot) {
      if (!is_batched(slot) && !is_batched(slots + slot)) continue;
      batch(slot);
      batch(slots + slot);
    }
    return rebuilt();
  }

 private:
  [[nodiscard]] bool is_batched(std::size_t at) const {
    return graph_.axes_of(operands_[at]).contains(axis_);
  }
  void batch(std::size_t at) { operands_[at] = graph_.broadcast(operands_[at], {axis_}); }
  NodeId rebuilt() { return graph_.with_operands(node_, std::move(operands_)); }

  NodeId with_batched(std::size_t count) {
    for (std::size_t at = 0; at < count; ++at) batch(at);
    return rebuilt();
  }

  Graph& graph_;
  AxisId axis_;
  NodeId node_;
  Nodes operands_;
};

Batcher::Batcher(Graph& graph, RegionId region)
    : graph_(graph), region_(region), axis_(graph.axes.twin(graph.region_axis(region))), rewriter_(graph) {
  assume(graph.add(op::Position{region}), graph.add(op::Coordinate{axis_}));
}

NodeId Batcher::operator()(NodeId node) {
  const RegionSet open = graph_[node].free - RegionSet{region_};
  const Nodes nodes = graph_.reachable({&node, 1}, [&](NodeId inner) {
    return !open.includes(graph_[inner].free) && !rewriter_.has_met(inner);
  });
  const auto has_axis = [&](NodeId batch) { return graph_.axes_of(batch).contains(axis_); };
  const NodeSet varying =
      Dependences(graph_, nodes).downstream([&](NodeId met) { return has_axis(rewriter_(met)); });

  rewriter_.run(nodes, [&](NodeId id, Nodes operands) {
    const Node& old = graph_[id];
    if (const auto* loop = old.as<op::Loop>();
        loop != nullptr && loop->counted && (has_axis(operands[0]) || has_axis(operands[loop->slots]))) {
      rewriter_.replace_results(id, slice_by_slice(id));
      return id;
    }
    if (old.is<op::Carried>() && varying.contains(id) && old.type.element != Element::Token) {
      return graph_.add(old.operation, {}, {old.type.axes | AxisSet{axis_}, old.type.element});
    }
    if (std::ranges::none_of(operands, has_axis)) return graph_.with_operands(id, std::move(operands));
    return std::visit(Rules(graph_, axis_, id, std::move(operands)), old.operation);
  });
  return rewriter_(node);
}

// A slice that has stopped, or that did not choose a block, then does no work and finds no fault.
Nodes Batcher::slice_by_slice(NodeId loop) {
  Loop slices{.region = graph_.new_region(axis_)};
  const Loop inner = Loop::of(graph_, loop);
  Nodes nodes = nested_in(graph_, graph_[loop].operands, graph_[loop].free);
  nodes.push_back(loop);
  Rewriter sliced(graph_);
  for (const Loop::Slot& slot : inner.slots) {
    const Type& type = graph_[slot.first].type;
    if (type.element != Element::Token) continue;
    const op::Carried carried{slices.region, static_cast<int>(slices.slots.size())};
    sliced.replace(slot.first, graph_.add(carried, {}, type));
    slices.slots.push_back({.first = rewriter_(slot.first)});
  }
  for (const NodeId node : nodes) {
    for (const NodeId operand : graph_[node].operands) {
      if (!graph_[loop].free.includes(graph_[operand].free) || sliced.has_met(operand)) continue;
      const NodeId value = rewriter_(operand);
      sliced.replace(operand, graph_.axes_of(value).contains(axis_)
                                  ? present_slice(graph_, value, axis_, slices.region)
                                  : value);
    }
  }
  sliced.copy(nodes);

  std::vector<int> places;
  for (int index = 0, tokens = 0; index < std::ssize(inner.outputs()); ++index) {
    const NodeId result = graph_.result(sliced(loop), index);
    const bool is_token = graph_[result].type.element == Element::Token;
    if (is_token) slices.slots[tokens].next = result;
    places.push_back(is_token ? tokens++ : slices.collect(result, axis_));
  }
  const NodeId built = slices.build(graph_);
  Nodes results;
  for (const int place : places) results.push_back(graph_.result(built, place));
  return results;
}

NodeId Batcher::along(AxisId axis, NodeId node) {
  const NodeId batch = (*this)(node);
  if (graph_[batch].type.element == Element::Token) return batch;
  return graph_.axes_of(batch).contains(axis_) ? graph_.rename(batch, {{axis_, axis}})
                                               : graph_.broadcast(batch, {axis});
}

}  // namespace rosetta::edit
