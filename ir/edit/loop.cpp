#include "ir/edit/loop.h"

#include <utility>

namespace rosetta::edit {

Loop Loop::of(const Graph& graph, NodeId loop) {
  const op::Loop& kind = *graph[loop].as<op::Loop>();
  const Nodes& operands = graph[loop].operands;
  const auto slots = static_cast<std::size_t>(kind.slots);
  Loop parts{.region = kind.region, .reversed = kind.reversed, .counted = kind.counted};
  for (std::size_t slot = 0; slot < slots; ++slot) {
    parts.slots.push_back({.first = operands[slot], .next = operands[slots + slot]});
  }
  for (std::size_t stack = 0; stack < kind.stacks.size(); ++stack) {
    parts.stacks.push_back({operands[2 * slots + stack], kind.stacks[stack]});
  }
  // A loop shares its region with its batched copies, whose slots have more axes.
  for (const NodeId carried : graph.carried(kind.region)) {
    Slot& slot = parts.slots.at(graph[carried].as<op::Carried>()->slot);
    if (graph.axes_of(carried) == graph.axes_of(slot.first)) slot.carried = carried;
  }
  return parts;
}

Nodes Loop::outputs() const {
  Nodes nodes;
  nodes.reserve(slots.size() + stacks.size());
  for (const Slot& slot : slots) nodes.push_back(slot.next);
  for (const Stack& stack : stacks) nodes.push_back(stack.value);
  return nodes;
}

Nodes Loop::body(const Graph& graph) const { return body_of(graph, outputs(), region); }

Loop::Users Loop::users(const Graph& graph) const {
  Users users;
  for (const NodeId node : body(graph)) {
    for (const NodeId operand : graph[node].operands) users[operand].push_back(node);
  }
  for (const NodeId output : outputs()) users[output].emplace_back();
  return users;
}

int Loop::collect(NodeId value, AxisId axis) {
  stacks.push_back({value, axis});
  return static_cast<int>(slots.size() + stacks.size()) - 1;
}

void Loop::update(const Rewriter& rewriter) {
  for (Slot& slot : slots) slot.next = rewriter(slot.next);
  for (Stack& stack : stacks) stack.value = rewriter(stack.value);
}

NodeId Loop::build(Graph& graph) const {
  op::Loop kind{
      .region = region, .slots = static_cast<int>(slots.size()), .reversed = reversed, .counted = counted};
  for (const Stack& stack : stacks) kind.stacks.push_back(stack.axis);
  Nodes operands;
  for (const Slot& slot : slots) operands.push_back(slot.first);
  for (const NodeId output : outputs()) operands.push_back(output);
  return graph.add(std::move(kind), std::move(operands));
}

Nodes Loop::results(Graph& graph) const {
  const NodeId loop = build(graph);
  Nodes nodes(slots.size() + stacks.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    nodes[index] = graph.result(loop, static_cast<int>(index));
  }
  return nodes;
}

Nodes running_sum(const Graph& graph, const Loop::Slot& slot, const Loop::Users& users) {
  Nodes steps;
  for (NodeId sum = slot.carried;; sum = steps.back()) {
    const auto readers = users.find(sum);
    if (readers == users.end() || readers->second.size() != 1) return {};
    const NodeId step = readers->second[0];
    if (!step.valid()) return sum == slot.next ? steps : Nodes();
    const Node& node = graph[step];
    const bool takes_from =
        (is_map(node, ScalarOp::Subtract) || node.is<op::Scatter>()) && node.operands[0] == sum;
    if (!is_map(node, ScalarOp::Add) && !takes_from) return {};
    steps.push_back(step);
  }
}

bool is_branch(const Graph& graph, const Loop& loop) {
  return loop.counted && graph.axes.size(graph.region_axis(loop.region)) == 1;
}

NodeId entering_value(const Graph& graph, const Loop& loop, NodeId first) {
  const Node& count = graph[loop.slots[0].first];
  const auto* result = graph[first].as<op::Result>();
  if (result == nullptr || !is_map(count, ScalarOp::Not)) return first;
  const Node& before = graph[graph[first].operands[0]];
  const op::Loop& kind = *before.as<op::Loop>();
  const bool was_skipped =
      kind.counted && before.operands[0] == count.operands[0] && result->index < kind.slots;
  return was_skipped ? before.operands[result->index] : first;
}

RegionId* region_of(Operation& operation) {
  if (auto* position = std::get_if<op::Position>(&operation)) return &position->region;
  if (auto* carried = std::get_if<op::Carried>(&operation)) return &carried->region;
  if (auto* enter = std::get_if<op::Enter>(&operation)) return &enter->region;
  if (auto* loop = std::get_if<op::Loop>(&operation)) return &loop->region;
  if (auto* weave = std::get_if<op::Weave>(&operation)) return &weave->region;
  return nullptr;
}

bool is_position(const Graph& graph, NodeId node, RegionId region) {
  if (graph[node].is<op::CheckIndex>()) node = graph[node].operands[0];
  const auto* position = graph[node].as<op::Position>();
  return position != nullptr && position->region == region;
}

NodeId present_slice(Graph& graph, NodeId stack, AxisId axis, RegionId region) {
  return graph.add(op::Gather{{axis}}, {stack, graph.add(op::Position{region})});
}

AxisId sliced_axis(const Graph& graph, NodeId node, RegionId region) {
  const auto* gather = graph[node].as<op::Gather>();
  if (gather == nullptr || gather->axes.size() != 1) return {};
  const Nodes& operands = graph[node].operands;
  const bool is_slice = is_position(graph, operands[1], region) &&
                        !graph[operands[0]].free.contains(region) &&
                        graph.axes.is_as_long(gather->axes[0], graph.region_axis(region));
  return is_slice ? gather->axes[0] : AxisId();
}

void rewrite_loops(Program& program, const std::function<Nodes(Loop loop)>& rule) {
  Graph& graph = program.graph;
  Rewriter rewriter(graph);
  rewriter.run(program.graph.reachable(program.roots()), [&](NodeId old, Nodes operands) {
    const NodeId node = graph.with_operands(old, std::move(operands));
    if (!graph[node].is<op::Loop>()) return node;
    Nodes results = rule(Loop::of(graph, node));
    if (!results.empty()) rewriter.replace_results(old, std::move(results));
    return node;
  });
  rewriter.move_roots(program);
}

}  // namespace rosetta::edit
