#include "ir/residuals.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "ir/edit/rewrite.h"
#include "ir/lower.h"
#include "ir/varying.h"

namespace rosetta {
namespace {

using namespace edit;
using Renaming = std::vector<std::pair<AxisId, AxisId>>;

// An element's trip to memory and back takes about as long as so many multiply-adds.
constexpr double kFewestTerms = 96;
// A product that is so much larger than its operands, as attention's scores are, is never stored whole.
constexpr double kMostGrowth = 8;
// Past this, the loops' tapes stay in the backward pass, where they can have checkpoints.
constexpr double kMostTapeBytes = 1 << 30;

bool adds_up(const Node& node) {
  return node.is<op::Contract>() || node.is<op::Reduce>() || node.is<op::Scan>() || node.is<op::Spread>() ||
         node.is<op::Scatter>() || node.is<op::Formula>() || node.is<op::Routine>() || node.is<op::Result>();
}

class Cut {
 public:
  Cut(const Program& joint, const Nodes& forward_roots, const AxisOrder& callers)
      : graph_(joint.graph), callers_(callers), facts_(graph_.size()) {
    for (const NodeId id : graph_.reachable(forward_roots)) facts(id).is_forward = true;
    for (std::size_t index = 0; index < graph_.size(); ++index) {
      const Node& node = graph_[NodeId(index)];
      Facts& own = facts_[index];
      if (node.is<op::Result>()) own.is_forward = facts(node.operands[0]).is_forward;
      const auto* input = node.as<op::Input>();
      own.changes = input != nullptr ? joint.inputs[input->input.index()].role != Input::Role::Data
                                     : node.is<op::Stream>() || node.is<op::Carried>();
      for (const NodeId operand : node.operands) own.changes |= facts(operand).changes;
    }
  }

  // A loop's tape may hold a maximum, which its adjoint compares with what the loop read. Two plans may round
  // a sum differently, so a loop is kept only with each sum before it that the backward pass needs.
  [[nodiscard]] std::optional<Nodes> choose(const Nodes& backward_roots, bool keeps_loops) const {
    std::vector<bool> is_needed(graph_.size());
    std::vector<bool> feeds_loop(graph_.size());
    for (const NodeId root : backward_roots) is_needed[root.index()] = true;
    Nodes kept;
    for (std::size_t index = graph_.size(); index-- > 0;) {
      const NodeId id(index);
      const Node& node = graph_[id];
      const Facts& own = facts_[index];
      if (node.is<op::Loop>() && keeps_loops && own.is_forward && node.free.empty()) feeds_loop[index] = true;
      for (const NodeId operand : feeds_loop[index] ? node.operands : Nodes())
        feeds_loop[operand.index()] = true;
      if (!is_needed[index] || (own.is_forward && node.type.element == Element::Token)) continue;
      if (own.is_forward && own.changes && node.free.empty()) {
        const bool must = keeps_loops && (node.is<op::Result>() || (feeds_loop[index] && adds_up(node)));
        const bool can = to_callers(id).has_value();
        if (must && !can) return {};
        if (must || (can && is_dear(node))) {
          kept.push_back(id);
          continue;
        }
      }
      for (const NodeId operand : node.operands) is_needed[operand.index()] = true;
    }
    std::ranges::reverse(kept);
    return kept;
  }

  // At a library's edge, each varying axis must be one that the caller sizes.
  [[nodiscard]] std::optional<Renaming> to_callers(NodeId id) const {
    Renaming renaming;
    AxisSet taken = graph_.axes_of(id);
    for (const AxisId axis : graph_.axes_of(id)) {
      if (!graph_.axes[axis].formula.valid() || std::ranges::count(callers_, axis) > 0) continue;
      const auto twin = std::ranges::find_if(callers_, [&](AxisId other) {
        return graph_.axes[other].formula == graph_.axes[axis].formula && !taken.contains(other);
      });
      if (twin == callers_.end()) return {};
      taken.insert(*twin);
      renaming.emplace_back(axis, *twin);
    }
    return renaming;
  }

  [[nodiscard]] bool is_forward(NodeId id) const { return facts_[id.index()].is_forward; }

 private:
  struct Facts {
    bool is_forward = false;
    bool changes = false;  // from call to call; a library prepares the rest once
  };

  Facts& facts(NodeId id) { return facts_[id.index()]; }
  [[nodiscard]] double volume(const AxisSet& axes) const {
    return static_cast<double>(graph_.axes.volume(axes));
  }

  [[nodiscard]] bool is_dear(const Node& node) const {
    if (node.is<op::Routine>()) return true;
    const Node& product = node.is<op::Spread>() ? graph_[node.operands[0]] : node;
    if (!product.is<op::Contract>()) return false;
    const AxisSet& a = graph_.axes_of(product.operands[0]);
    const AxisSet& b = graph_.axes_of(product.operands[1]);
    const double elements = volume(node.type.axes);
    return volume(a | b) >= kFewestTerms * elements && elements <= kMostGrowth * (volume(a) + volume(b));
  }

  const Graph& graph_;
  const AxisOrder& callers_;
  std::vector<Facts> facts_;
};

// For each node, the order that spares it a transposition: that of the operand with the most axes of the
// results, with any new axes in the place of those that it lost.
std::vector<AxisOrder> natural_orders(const Program& program, const AxisSet& of_results) {
  const Graph& graph = program.graph;
  std::vector<AxisOrder> orders(graph.size());
  for (std::size_t index = 0; index < graph.size(); ++index) {
    const Node& node = graph[NodeId(index)];
    AxisOrder& order = orders[index];
    if (const auto* input = node.as<op::Input>()) {
      order = program.inputs[input->input.index()].port.order;
    } else if (const auto* result = node.as<op::Result>()) {
      const Node& loop = graph[node.operands[0]];
      order = orders[loop.operands[loop.as<op::Loop>()->slots + result->index].index()];
    } else if (!node.operands.empty()) {
      order = orders[std::ranges::max(node.operands, {}, [&](NodeId operand) {
                       return std::pair((graph.axes_of(operand) & of_results).size(),
                                        graph.axes_of(operand).size());
                     }).index()];
    }
    const auto is_lost = [&](AxisId axis) { return !node.type.axes.contains(axis); };
    const auto lost = std::ranges::find_if(order, is_lost);
    const AxisSet fresh = node.type.axes - AxisSet(order);
    order.insert(lost == order.end() ? order.begin() : lost, fresh.begin(), fresh.end());
    std::erase_if(order, is_lost);
  }
  return orders;
}

Program forward_pass(Program program, const ForwardPart& part, std::vector<Output> outputs) {
  program.outputs = std::move(outputs);
  program.inputs.resize(part.inputs);
  while (program.last_effect.valid()) {
    const Node& last = program.graph[program.last_effect];
    if (!last.is<op::Effect>() || last.as<op::Effect>()->effect.index() < part.effects) break;
    program.last_effect = last.operands[0];
  }
  return program;
}

}  // namespace

TwoPasses split_at_residuals(Program backward, const ForwardPart& forward) {
  Program joint = backward;
  joint.outputs.insert(joint.outputs.end(), forward.outputs.begin(), forward.outputs.end());
  double tape_bytes = 0;
  for (const Tape& tape : expand_derivatives(joint)) tape_bytes += tape.bytes;
  if (tape_bytes > kMostTapeBytes)
    return {forward_pass(backward, forward, forward.outputs), std::move(backward)};

  const auto results = joint.outputs.begin() + std::ssize(backward.outputs);
  TwoPasses passes{forward_pass(joint, forward, {results, joint.outputs.end()}), joint};
  passes.backward.outputs.resize(backward.outputs.size());

  const AxisOrder callers = callers_axes(passes.forward);
  const Cut cut(joint, passes.forward.roots(), callers);
  const Nodes roots = passes.backward.roots();
  std::optional<Nodes> kept = cut.choose(roots, true);
  if (!kept) kept = cut.choose(roots, false);

  AxisSet of_results;
  for (const Output& output : forward.outputs) of_results = of_results | AxisSet(output.port.order);
  const std::vector<AxisOrder> orders = natural_orders(joint, of_results);
  Graph& graph = passes.backward.graph;
  Rewriter rewriter(graph);
  for (int number = 0; const NodeId id : kept.value()) {
    Renaming renaming = cut.to_callers(id).value();
    Port port{"residual." + std::to_string(number++), orders[id.index()], "for the backward pass",
              graph[id].span};
    for (const auto& [from, to] : renaming) std::ranges::replace(port.order, from, to);
    passes.forward.outputs.push_back(
        {port, renaming.empty() ? id : passes.forward.graph.rename(id, renaming)});

    const Type type = {AxisSet(port.order), graph[id].type.element};
    const NodeId input = graph.add(op::Input{InputId(passes.backward.inputs.size())}, {}, type);
    passes.backward.inputs.push_back({.port = std::move(port), .dtype = joint.dtype(type.element)});
    for (auto& [from, to] : renaming) std::swap(from, to);
    rewriter.replace(id, renaming.empty() ? input : graph.rename(input, renaming));
  }
  // The forward pass has made its own checks.
  const Nodes nodes = graph.reachable(roots);
  for (const NodeId id : nodes) {
    if (cut.is_forward(id) && graph[id].type.element == Element::Token && graph[id].free.empty())
      rewriter.replace(id, graph.add(op::Start{}));
  }
  rewriter.copy(nodes);
  rewriter.move_roots(passes.backward);
  return passes;
}

}  // namespace rosetta
