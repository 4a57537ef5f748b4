#include "ir/passes/prune_loops.h"

#include <map>
#include <utility>

#include "ir/edit/dependences.h"
#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;

// The stack, if the loop is not needed to make it.
NodeId ready_stack(Graph& graph, const Loop::Stack& stack, RegionId region) {
  const Node& value = graph[stack.value];
  if (!value.free.contains(region)) return graph.broadcast(stack.value, {stack.axis});
  const AxisId axis = sliced_axis(graph, stack.value, region);
  return axis.valid() ? graph.rename(value.operands[0], {{axis, stack.axis}}) : NodeId();
}

Nodes bypass(Graph& graph, Loop loop) {
  const bool runs_once = !loop.counted && graph.axes.size(graph.region_axis(loop.region)) == 1;
  const auto never_changes = [&](const Loop::Slot& slot) {
    return slot.next == slot.carried || slot.next == slot.first ||
           (runs_once && graph[slot.first].type.element != Element::Token);
  };
  Rewriter constant_slots(graph);
  for (const Loop::Slot& slot : loop.slots) {
    if (!slot.carried.valid() || !never_changes(slot)) continue;
    constant_slots.replace(slot.carried, conformed(graph, slot.first, graph[slot.carried].type));
  }
  constant_slots.copy(loop.body(graph));
  loop.update(constant_slots);

  Nodes results = loop.results(graph);
  auto result = results.begin();
  for (const Loop::Slot& slot : loop.slots) {
    const Node& next = graph[slot.next];
    const bool is_effect = next.type.element == Element::Token && slot.next != slot.first;
    const bool is_reached = !loop.counted || slot.next == slot.first;
    if (!is_effect && is_reached && !next.free.contains(loop.region))
      *result = conformed(graph, slot.next, graph[*result].type);
    ++result;
  }
  std::map<NodeId, std::pair<NodeId, AxisId>> collected;
  for (const Loop::Stack& stack : loop.stacks) {
    const auto [earlier, is_new] = collected.try_emplace(stack.value, *result, stack.axis);
    if (const NodeId ready = ready_stack(graph, stack, loop.region); ready.valid()) {
      *result = ready;
    } else if (!is_new) {
      *result = graph.rename(earlier->second.first, {{earlier->second.second, stack.axis}});
    }
    ++result;
  }
  return results;
}

// Where each result of a loop goes.
struct Renumbering {
  static constexpr int kDropped = -1;

  RegionId region;
  int slots = 0;
  std::vector<int> places;
};

std::map<RegionId, Renumbering> renumber(Graph& graph, const Nodes& live) {
  std::map<RegionId, Renumbering> loops;
  for (const NodeId node : live) {
    const auto* loop = graph[node].as<op::Loop>();
    if (loop == nullptr) continue;
    loops[loop->region] = {loop->region, loop->slots,
                           std::vector(loop->slots + loop->stacks.size(), Renumbering::kDropped)};
    if (loop->counted) loops[loop->region].places[0] = 0;
  }
  for (const NodeId id : live) {
    const Node& node = graph[id];
    if (const auto* carried = node.as<op::Carried>()) loops.at(carried->region).places[carried->slot] = 0;
    if (const auto* result = node.as<op::Result>()) {
      loops.at(graph[node.operands[0]].as<op::Loop>()->region).places[result->index] = 0;
    }
  }
  for (auto& [region, loop] : loops) {
    int kept = 0;
    int kept_slots = 0;
    for (int index = 0; index < std::ssize(loop.places); ++index) {
      if (loop.places[index] == Renumbering::kDropped) continue;
      loop.places[index] = kept++;
      if (index < loop.slots) ++kept_slots;
    }
    // In the old region, a slot's new number may stand for a slot of another type.
    if (kept_slots != loop.slots) loop.region = graph.new_region(graph.region_axis(region));
  }
  return loops;
}

NodeId without_dropped(Graph& graph, NodeId node, const Renumbering& renumbering, const Rewriter& rewriter) {
  const Loop old = Loop::of(graph, node);
  Loop loop{.region = renumbering.region, .reversed = old.reversed, .counted = old.counted};
  auto place = renumbering.places.begin();
  for (const Loop::Slot& slot : old.slots) {
    if (*place++ != Renumbering::kDropped) loop.slots.push_back({rewriter(slot.first), rewriter(slot.next)});
  }
  for (const Loop::Stack& stack : old.stacks) {
    if (*place++ != Renumbering::kDropped) loop.collect(rewriter(stack.value), stack.axis);
  }
  return loop.build(graph);
}

}  // namespace

void bypass_loops(Program& program) {
  rewrite_loops(program, [&](Loop loop) { return bypass(program.graph, std::move(loop)); });
}

void prune_loops(Program& program) {
  Graph& graph = program.graph;
  Nodes nodes = program.graph.reachable(program.roots());
  NodeSet live = Dependences(graph, nodes).upstream(program.roots());
  for (const NodeId node : nodes) {
    if (graph[node].is<op::Result>() && live.contains(node)) live.insert(graph[node].operands[0]);
  }
  std::erase_if(nodes, [&](NodeId node) { return !live.contains(node); });
  const std::map<RegionId, Renumbering> loops = renumber(graph, nodes);

  Rewriter rewriter(graph);
  rewriter.run(nodes, [&](NodeId id, Nodes operands) {
    const Node& node = graph[id];
    if (const auto* loop = node.as<op::Loop>())
      return without_dropped(graph, id, loops.at(loop->region), rewriter);
    if (const auto* at = node.as<op::Position>()) return graph.add(op::Position{loops.at(at->region).region});
    if (const auto* enter = node.as<op::Enter>())
      return graph.add(op::Enter{loops.at(enter->region).region}, std::move(operands));
    if (const auto* carried = node.as<op::Carried>()) {
      const Renumbering& loop = loops.at(carried->region);
      return graph.add(op::Carried{loop.region, loop.places[carried->slot]}, {}, node.type);
    }
    if (const auto* result = node.as<op::Result>()) {
      const Renumbering& loop = loops.at(graph[node.operands[0]].as<op::Loop>()->region);
      return graph.result(operands[0], loop.places[result->index]);
    }
    return graph.with_operands(id, std::move(operands));
  });
  rewriter.move_roots(program);
}

}  // namespace rosetta::passes
