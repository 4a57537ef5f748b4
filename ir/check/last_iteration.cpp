#include "ir/check/last_iteration.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "ir/passes/loop.h"

namespace rosetta::check {
namespace {

using passes::Nodes;
using passes::NodeSet;

// The targets that are exits of each loop, and were variables in its body.
std::map<NodeId, Nodes> by_loop(const Flow& flow, std::span<const NodeId> targets) {
  std::map<NodeId, Nodes> groups;
  for (const NodeId target : targets) {
    const Flow::Exit* exit = flow.exit(target);
    if (exit != nullptr && exit->kind == Flow::Exit::Kind::Assigned) groups[exit->loop].push_back(target);
  }
  return groups;
}

Nodes inner_values(const Flow& flow, const Nodes& exits) {
  Nodes inner;
  for (const NodeId exit : exits) inner.push_back(flow.exit(exit)->inner);
  return inner;
}

Nodes exits_reaching(const Flow& flow, NodeId loop, std::span<const NodeId> values, const RegionSet& open) {
  Nodes exits = flow.exits_of(loop);
  const NodeSet reaching = flow.reaching(exits, values, open);
  std::erase_if(exits, [&](NodeId exit) { return !reaching.contains(exit); });
  if (std::ranges::any_of(exits,
                          [&](NodeId e) { return flow.exit(e)->kind == Flow::Exit::Kind::Replayed; })) {
    throw Error("derivative-after-loop",
                "this is a second derivative through the last iteration of a loop, by a name that the loop "
                "assigned; take it inside the loop, or compute the value again after it",
                flow.graph().span);
  }
  return exits;
}

RegionSet opened(const Flow& flow, NodeId loop, const RegionSet& open) {
  return open | RegionSet{flow.graph()[loop].as<op::Loop>()->region};
}

NodeSet flowing(const Flow& flow, std::span<const NodeId> targets, std::span<const NodeId> values,
                const RegionSet& open) {
  NodeSet found = flow.reaching(targets, values, open);
  for (const auto& [loop, group] : by_loop(flow, targets)) {
    const Nodes reached = inner_values(flow, exits_reaching(flow, loop, values, open));
    const NodeSet inner = flowing(flow, inner_values(flow, group), reached, opened(flow, loop, open));
    for (const NodeId target : group) {
      if (inner.contains(flow.exit(target)->inner)) found.insert(target);
    }
  }
  return found;
}

// Whether one of these exits of the loop flows to the values by way of another exit.
bool needs_replay(const Flow& flow, NodeId loop, const Nodes& group, const Nodes& values,
                  const RegionSet& open) {
  const Nodes targets = inner_values(flow, group);
  const NodeSet is_target(targets.begin(), targets.end());
  const Nodes reached = inner_values(flow, exits_reaching(flow, loop, values, open));
  Nodes others = reached;
  for (NodeId& value : others) value = is_target.contains(value) ? flow.graph()[value].operands[0] : value;
  const RegionSet inside = opened(flow, loop, open);
  return !flow.reaching(targets, others, inside).empty() ||
         std::ranges::any_of(by_loop(flow, targets), [&](const auto& nested) {
           return needs_replay(flow, nested.first, nested.second, reached, inside);
         });
}

Nodes plain_gradients(Graph& graph, NodeId scalar, Nodes targets) {
  if (targets.empty()) return {};
  Nodes operands = targets;
  operands.insert(operands.begin(), scalar);
  const NodeId all = graph.add(op::Gradient{}, std::move(operands));
  for (int index = 0; NodeId & target : targets) target = graph.result(all, index++);
  return targets;
}

Nodes gradients(Graph& graph, Flow& flow, NodeId scalar, const Nodes& targets, const RegionSet& open);

// What enters the replay is carried, so that to a derivative inside it has no past.
class Replay {
 public:
  Replay(Graph& graph, Flow& flow, NodeId loop)
      : graph_(graph),
        flow_(flow),
        loop_(loop),
        original_(passes::Loop::of(graph, loop)),
        axis_(graph.region_axis(original_.region)),
        last_(graph.whole(graph.axes.size(axis_) - 1)),
        once_{.region = graph.new_region(graph.axes.add({.name = "last", .size = 1}))} {}

  Nodes gradients_of(NodeId scalar, const Nodes& group, const RegionSet& open) {
    const NodeId seeded = weighted_sum(scalar, exits_reaching(flow_, loop_, {&scalar, 1}, open));
    Nodes found = in_last_iteration(
        gradients(graph_, flow_, seeded, inner_values(flow_, group), opened(flow_, loop_, open)));

    auto result = static_cast<int>(once_.slots.size());
    for (const NodeId gradient : found)
      once_.slots.push_back({graph_.broadcast(graph_.real(0), graph_.axes_of(gradient)), gradient});
    const NodeId closed = once_.build(graph_);
    flow_.note_closed(closed);
    for (NodeId& gradient : found) {
      gradient = graph_.variable(graph_.result(closed, result++));
      flow_.note_exit(gradient, {Flow::Exit::Kind::Replayed, loop_});
    }
    return found;
  }

 private:
  NodeId carry(NodeId value) {
    const NodeId carried =
        graph_.add(op::Carried{once_.region, static_cast<int>(once_.slots.size())}, {}, graph_[value].type);
    once_.slots.push_back({value, carried});
    return carried;
  }

  // A scalar of the body, whose gradients there are those of `scalar`.
  NodeId weighted_sum(NodeId scalar, const Nodes& exits) {
    const Nodes adjoints = plain_gradients(graph_, scalar, exits);
    NodeId sum = graph_.real(0);
    for (std::size_t at = 0; at < exits.size(); ++at) {
      const Flow::Exit exit = *flow_.exit(exits[at]);
      NodeId adjoint = adjoints[at];
      if (exit.kind == Flow::Exit::Kind::Collected)
        adjoint = graph_.add(op::Gather{{axis_}}, {adjoint, last_});
      const NodeId product = graph_.map(ScalarOp::Chain, {carry(adjoint), exit.inner});
      sum = graph_.map(ScalarOp::Add, {sum, graph_.reduce(ScalarOp::Add, product, graph_.axes_of(product))});
    }
    return sum;
  }

  // Moves values of the body into the replay. A copy of the loop keeps what its last iteration started from.
  Nodes in_last_iteration(const Nodes& values) {
    passes::Rewriter moved(graph_);
    passes::Loop keeping = original_;
    for (const passes::Loop::Slot& slot : original_.slots) {
      if (!slot.carried.valid()) continue;
      if (graph_[slot.carried].type.element == Element::Token) {
        moved.replace(slot.carried, graph_.add(op::Start{}));  // nothing waits for the replay's effects
      } else {
        keeping.slots.push_back({slot.first, slot.carried});
      }
    }
    const Nodes results = keeping.results(graph_);

    moved.replace(graph_.add(op::Position{original_.region}), last_);
    for (std::size_t slot = original_.slots.size(); slot < keeping.slots.size(); ++slot)
      moved.replace(keeping.slots[slot].next, carry(results[slot]));
    moved.run(passes::body_of(graph_, values, original_.region), [&](NodeId node, Nodes operands) {
      return graph_[node].is<op::Variable>() ? graph_.variable(operands[0])
                                             : graph_.with_operands(node, std::move(operands));
    });
    return moved(values);
  }

  Graph& graph_;
  Flow& flow_;
  NodeId loop_;
  passes::Loop original_;
  AxisId axis_;
  NodeId last_;  // coordinate
  passes::Loop once_;
};

Nodes gradients(Graph& graph, Flow& flow, NodeId scalar, const Nodes& targets, const RegionSet& open) {
  std::unordered_map<NodeId, NodeId> replayed;
  for (const auto& [loop, group] : by_loop(flow, targets)) {
    if (!needs_replay(flow, loop, group, {scalar}, open)) continue;
    const Nodes found = Replay(graph, flow, loop).gradients_of(scalar, group, open);
    for (std::size_t at = 0; at < group.size(); ++at) replayed[group[at]] = found[at];
  }

  Nodes others = targets;
  std::erase_if(others, [&](NodeId target) { return replayed.contains(target); });
  const Nodes plain = plain_gradients(graph, scalar, std::move(others));
  Nodes all;
  for (auto next = plain.begin(); const NodeId target : targets)
    all.push_back(replayed.contains(target) ? replayed.at(target) : *next++);
  return all;
}

}  // namespace

NodeSet flowing(const Flow& flow, std::span<const NodeId> targets, std::span<const NodeId> values) {
  return flowing(flow, targets, values, {});
}

Nodes gradients(Graph& graph, Flow& flow, NodeId scalar, const Nodes& targets) {
  return gradients(graph, flow, scalar, targets, {});
}

}  // namespace rosetta::check
