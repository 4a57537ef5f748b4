#include "ir/check/known_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ir/reference/interpreter.h"
#include "ir/scalar_eval.h"

namespace rosetta::check {
namespace {

constexpr std::string_view kVaryingSize = "a size that is chosen at run time";
constexpr double kMostElements = 1e8;  // the interpreter takes seconds over so many

void check_work(const Graph& graph, NodeId scalar) {
  double elements = 0;
  for (const NodeId id : graph.reachable({&scalar, 1})) {
    AxisSet axes = graph.axes_of(id);
    if (const auto* contract = graph[id].as<op::Contract>()) axes = axes | contract->axes;
    elements += static_cast<double>(graph.axes.volume(axes));
  }
  if (elements <= kMostElements) return;
  throw Error(
      "too-large",
      fmt::format(
          "this number is needed at compile time, but takes {:.3g} elements to work out; the limit is 10⁸",
          elements),
      graph[scalar].span);
}

}  // namespace

std::string_view KnownValues::obstacle(NodeId node) {
  const std::string_view found = fact(node).obstacle;
  return found.empty() && !program_.graph[node].free.empty() ? "the coordinate of a loop or a weave" : found;
}

Scalar KnownValues::value(NodeId node) {
  if (const auto known = folded(node)) return *known;
  check_work(program_.graph, node);
  const Scalar computed = evaluate_constant(program_, node);
  facts_[node.index()].value = computed;
  return computed;
}

void KnownValues::move_to(std::span<const NodeId> moved, std::size_t nodes) {
  std::vector<Fact> facts(nodes);
  for (std::size_t old = 0; old < moved.size(); ++old) {
    if (moved[old].valid()) facts[moved[old].index()] = fact(NodeId(old));
  }
  facts_ = std::move(facts);
  exceptions_.clear();
}

const KnownValues::Fact& KnownValues::fact(NodeId node) {
  while (facts_.size() <= node.index()) facts_.push_back(derive(NodeId(facts_.size())));
  return facts_[node.index()];
}

KnownValues::Fact KnownValues::derive(NodeId id) const {
  const Node& node = program_.graph[id];
  if (const auto exception = exceptions_.find(id); exception != exceptions_.end()) return {exception->second};
  if (const auto* constant = node.as<op::Constant>()) return {.value = constant->value};
  if (const auto* input = node.as<op::Input>()) {
    return {program_.inputs[input->input.index()].role == Input::Role::Data ? "loaded data" : kInput};
  }
  const auto varies = [&](AxisId axis) { return program_.graph.axes[axis].formula.valid(); };
  if (node.is<op::Size>()) return {kVaryingSize};
  if (node.is<op::Stream>()) return {"random numbers"};
  if (node.is<op::Gradient>() || node.is<op::Replay>()) return {"a derivative"};
  if (node.is<op::Custom>()) return {"a `custom`"};
  if (node.is<op::Carried>()) return {"a carried name"};

  std::vector<Scalar> operands;
  for (const NodeId operand : node.operands) {
    const Fact& known = facts_[operand.index()];
    if (!known.obstacle.empty()) return {known.obstacle};
    if (known.value) operands.push_back(*known.value);
  }
  if (node.is<op::Loop>()) return {"a loop"};
  if (std::ranges::any_of(node.type.axes, varies)) return {kVaryingSize};
  if (operands.size() < node.operands.size()) return {};
  if (node.is<op::Variable>() || node.is<op::Detach>()) return {.value = operands.front()};
  if (const auto* map = node.as<op::Map>()) return {.value = evaluate(map->op, operands, Precision::F64)};
  return {};
}

std::optional<std::int64_t> as_whole(const Scalar& number) {
  if (const auto* whole = std::get_if<std::int64_t>(&number)) return *whole;
  const double real = std::get<double>(number);
  if (real != std::floor(real) || std::abs(real) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(real);
}

}  // namespace rosetta::check
