#include "ir/edit/stabiliser.h"

#include <algorithm>
#include <cmath>

#include "ir/edit/padding.h"
#include "ir/edit/pattern.h"
#include "ir/edit/views.h"

namespace rosetta::edit {
namespace {

using enum ScalarOp;
using Kind = op::Formula::Kind;

NodeId attached(const Graph& graph, NodeId node) {
  return graph[node].is<op::Detach>() ? graph[node].operands[0] : node;
}

bool is_maximum_of(const Graph& graph, NodeId node, NodeId z, const AxisSet& over) {
  const Node& maximum = graph[node];
  return is_reduction(maximum, Max) && maximum.operands[0] == z && maximum.as<op::Reduce>()->axes == over;
}

// Z − ⌈/Z, as a careful program writes it.
bool is_shifted_by_hand(const Graph& graph, NodeId z, const AxisSet& over) {
  const Nodes& sides = graph[z].operands;
  return is_map(graph[z], Subtract) && is_maximum_of(graph, attached(graph, sides[1]), sides[0], over);
}

bool is_without_padding(const Graph& graph, NodeId terms) {
  return is_map(graph[terms], Where) && graph[graph[terms].operands[0]].is<op::Live>();
}

const Match::Options kThroughMoves = {.through_moves = true};

}  // namespace

NodeId Stabiliser::operator()(NodeId node) {
  static const Equations kEquations = {
      {"÷ (1 + *X)", "logistic −X"},         {"(*X) ÷ (1 + *X)", "logistic X"},
      {"⍟ (1 + *X)", "softplus X"},          {"⍟ logistic X", "−softplus −X"},
      {"⍟ (1 − logistic X)", "−softplus X"}, {"1 + erf X", "one_plus_erf X"},
      {"1 − (tanh X)²", "tanh_slope X"},
  };
  const Node& formula = graph_[node];
  if (!formula.is<op::Map>()) return node;
  NodeId stable = kEquations.apply(graph_, constants_, node, kThroughMoves);
  if (!stable.valid() && is_map(formula, Divide)) stable = softmax(node);
  if (!stable.valid() && is_map(formula, Log)) {
    Nodes moves;
    stable = logarithm(under_moves(graph_, formula.operands[0], moves));
    if (stable.valid()) stable = moved(graph_, stable, moves);
  }
  return stable.valid() ? conformed(graph_, stable, formula.type) : node;
}

std::vector<Stabiliser::Exponentials> Stabiliser::summed_exponentials(NodeId sum) {
  constexpr std::size_t kMostLeaves = 64;
  Nodes leaves;
  for (; is_map(graph_[sum], Add) && graph_.axes_of(sum).empty() && leaves.size() < kMostLeaves;
       sum = graph_[sum].operands[0]) {
    leaves.push_back(graph_[sum].operands[1]);
  }
  leaves.push_back(sum);
  std::vector<Exponentials> parts;
  bool reduces = false;
  for (NodeId terms : leaves) {
    AxisSet over;
    for (; is_reduction(graph_[terms], Add); terms = graph_[terms].operands[0])
      over = over | graph_[terms].as<op::Reduce>()->axes;
    Nodes masks;
    for (; is_without_padding(graph_, terms); terms = graph_[terms].operands[1])
      masks.push_back(graph_[terms].operands[0]);
    const NodeId z = exponent(terms);
    if (!z.valid()) return {};
    reduces = reduces || !over.empty();
    parts.push_back({z, over, masks});
  }
  return reduces ? parts : std::vector<Exponentials>();
}

NodeId Stabiliser::formula(Kind kind, const Exponentials& part) {
  NodeId z = graph_.as_real(part.z);
  for (const NodeId mask : part.masks) z = graph_.map(Where, {mask, z, graph_.real(-INFINITY)});
  NodeId made = graph_.add(op::Formula{kind, part.over}, {z});
  for (const NodeId mask : kind == Kind::LogSumExp ? Nodes() : part.masks)
    made = padded(graph_, made, graph_[mask].as<op::Live>()->axis, graph_[mask].operands[0]);
  return made;
}

Stabiliser::Exponentials Stabiliser::stacked(const std::vector<Exponentials>& parts) {
  const AxisId leaf = graph_.axes.add({.name = "leaf", .size = std::ssize(parts)});
  Nodes sums;
  for (const Exponentials& part : parts) sums.push_back(formula(Kind::LogSumExp, part));
  return {graph_.add(op::Concatenate{leaf, AxisOrder(parts.size())}, std::move(sums)), {leaf}};
}

NodeId Stabiliser::softmax(NodeId quotient) {
  const Nodes& sides = graph_[quotient].operands;
  std::vector<Exponentials> parts = summed_exponentials(unrepeated(graph_, sides[1]));
  if (parts.empty()) return {};
  const auto part = std::ranges::find(parts, exponent(sides[0]), &Exponentials::z);
  if (part == parts.end()) return {};
  if (parts.size() == 1) {
    if (is_shifted_by_hand(graph_, part->z, part->over)) part->z = graph_[part->z].operands[0];
    return formula(Kind::Softmax, *part);
  }
  const Exponentials sums = stacked(parts);
  const NodeId share =
      graph_.view(formula(Kind::Softmax, sums), {{*sums.over.begin(), {.offset = part - parts.begin()}}}, {});
  return graph_.map(Multiply, {formula(Kind::Softmax, *part), share});
}

NodeId Stabiliser::logarithm(NodeId x) {
  const Node& node = graph_[x];
  if (const auto* known = node.as<op::Formula>(); known != nullptr && known->kind == Kind::Softmax)
    return formula(Kind::LogSoftmax, {node.operands[0], known->axes});
  const auto is_count = [&](NodeId divisor) {
    const std::optional<double> known = constants_.of(divisor);
    return known ? *known > 0 : graph_[divisor].type == Type{.element = Element::Whole};
  };
  if (is_map(node, Divide) && is_count(node.operands[1])) {
    const NodeId sum = log_of_sum(node.operands[0]);
    return sum.valid() ? graph_.map(Subtract, {sum, graph_.map(Log, {node.operands[1]})}) : sum;
  }
  return log_of_sum(x);
}

NodeId Stabiliser::log_of_sum(NodeId sum) {
  const std::vector<Exponentials> parts = summed_exponentials(sum);
  if (parts.empty()) return {};
  if (parts.size() > 1) return formula(Kind::LogSumExp, stacked(parts));
  return is_shifted_by_hand(graph_, parts[0].z, parts[0].over) ? NodeId()
                                                               : formula(Kind::LogSumExp, parts[0]);
}

NodeId Stabiliser::exponent(NodeId exponential) {
  static const Equations kExponent = {{"*X", "X"}};
  return kExponent.apply(graph_, constants_, exponential, kThroughMoves);
}

// In every step, each operand but the constant 1 leads on to an exponential.
bool may_be_step(const Graph& graph, NodeId node) {
  constexpr std::size_t kMostSteps = 64;  // bounds the work for each node
  for (std::size_t depth = 0; depth < kMostSteps; ++depth) {
    const Node& step = graph[node];
    if (is_map(step, Exp) || is_map(step, Logistic) || step.is<op::Formula>()) return true;
    if (is_map(step, Add) || is_map(step, Subtract) || is_map(step, Divide)) {
      node = step.operands[graph[step.operands[1]].is<op::Constant>() ? 0 : 1];
    } else if (is_without_padding(graph, node)) {
      node = step.operands[1];
    } else if (only_moves(graph, step) || is_reduction(step, Add) || step.is<op::Variable>()) {
      node = step.operands[0];
    } else {
      return false;
    }
  }
  return false;
}

}  // namespace rosetta::edit
