#include "ir/passes/stabilise.h"

#include <limits>
#include <optional>

#include "ir/passes/views.h"

namespace rosetta::passes {
namespace {

using enum ScalarOp;

// Bounds the work for each node.
constexpr std::size_t kMaxRearrangings = 64;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Each element of the node is an element of its first operand.
bool only_moves(const Graph& graph, const Node& node) {
  if (const auto* spread = node.as<op::Spread>()) {
    return is_one_to_one(spread->map, graph.axes) &&
           axes_read(spread->map) == graph.axes_of(node.operands[0]);
  }
  return node.is<op::Gather>() || node.is<op::Detach>() || (node.is<op::View>() && node.operands.size() == 1);
}

struct Sum {
  NodeId terms;
  AxisSet over;
};

std::optional<Sum> as_sum(const Graph& graph, NodeId node) {
  Sum sum{.terms = node};
  while (is_reduction(graph[sum.terms], Add)) {
    sum.over = sum.over | graph[sum.terms].as<op::Reduce>()->axes;
    sum.terms = graph[sum.terms].operands[0];
  }
  return sum.over.empty() ? std::nullopt : std::optional(sum);
}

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

// What Stabiliser::shifted makes.
bool is_shifted(const Graph& graph, NodeId z, const AxisSet& over) {
  if (!is_map(graph[z], Subtract)) return false;
  const Node& shift = graph[attached(graph, graph[z].operands[1])];
  if (!is_map(shift, Where) || !is_maximum_of(graph, shift.operands[1], graph[z].operands[0], over)) {
    return false;
  }
  const Node& test = graph[shift.operands[0]];
  return is_map(test, Less) && graph[test.operands[1]].operation == Operation(op::Constant{kInfinity}) &&
         is_map(graph[test.operands[0]], Abs) && graph[test.operands[0]].operands[0] == shift.operands[1];
}

NodeId negated(Graph& graph, NodeId x) {
  return is_map(graph[x], Negate) ? graph[x].operands[0] : graph.map(Negate, {graph.as_real(x)});
}

}  // namespace

NodeId Stabiliser::operator()(NodeId node) {
  const Node& formula = graph_[node];
  NodeId stable;
  if (is_map(formula, Log)) {
    stable = under_rearranging(formula.operands[0], &Stabiliser::logarithm);
  } else if (is_map(formula, Divide)) {
    stable = softmax(node);
    if (!stable.valid()) stable = logistic(node);
  }
  return stable.valid() ? conformed(graph_, stable, formula.type) : node;
}

// An element-wise function commutes with whatever only moves elements.
NodeId Stabiliser::under_rearranging(NodeId node, Form form) {
  Nodes moves;
  for (; only_moves(graph_, graph_[node]) && moves.size() < kMaxRearrangings;
       node = graph_[node].operands[0]) {
    moves.push_back(node);
  }
  NodeId found = (this->*form)(node);
  if (!found.valid()) return found;
  found = graph_.broadcast(found, graph_.axes_of(node));
  for (; !moves.empty(); moves.pop_back()) {
    Nodes operands = graph_[moves.back()].operands;
    operands[0] = found;
    found = graph_.with_operands(moves.back(), operands);
  }
  return found;
}

NodeId Stabiliser::softmax(NodeId quotient) {
  const Nodes& sides = graph_[quotient].operands;
  const std::optional<Sum> sum = as_sum(graph_, unrepeated(graph_, sides[1]));
  if (!sum) return {};
  const NodeId z = under_rearranging(sum->terms, &Stabiliser::exponent);
  if (!z.valid() || z != under_rearranging(sides[0], &Stabiliser::exponent)) return {};
  const NodeId plain = is_shifted_by_hand(graph_, z, sum->over) ? graph_[z].operands[0] : z;
  const NodeId exponentials = graph_.map(Exp, {shifted(plain, sum->over)});
  return graph_.map(Divide, {exponentials, graph_.reduce(Add, exponentials, sum->over)});
}

NodeId Stabiliser::logistic(NodeId quotient) {
  const Nodes& sides = graph_[quotient].operands;
  if (constants_.of(sides[0]) != 1.0) return {};
  const NodeId x = under_rearranging(sides[1], &Stabiliser::exponent_of_one_plus);
  return x.valid() ? graph_.map(Logistic, {negated(graph_, x)}) : x;
}

NodeId Stabiliser::logarithm(NodeId x) {
  const Node& node = graph_[x];
  const auto minus_softplus = [&](NodeId u) { return graph_.map(Negate, {graph_.map(Softplus, {u})}); };
  if (is_map(node, Logistic)) return minus_softplus(negated(graph_, node.operands[0]));
  if (is_map(node, Subtract) && constants_.of(node.operands[0]) == 1.0) {
    const NodeId u = under_rearranging(node.operands[1], &Stabiliser::logit);
    return u.valid() ? minus_softplus(u) : u;
  }
  if (is_map(node, Divide)) {
    const NodeId stable = softmax(x);
    if (!stable.valid()) return stable;
    const Nodes& sides = graph_[stable].operands;
    return graph_.map(Subtract, {exponent(sides[0]), graph_.map(Log, {sides[1]})});
  }
  const NodeId u = exponent_of_one_plus(x);
  return u.valid() ? graph_.map(Softplus, {u}) : log_of_sum(x);
}

NodeId Stabiliser::log_of_sum(NodeId sum) {
  const std::optional<Sum> parts = as_sum(graph_, sum);
  if (!parts) return {};
  const NodeId z = under_rearranging(parts->terms, &Stabiliser::exponent);
  if (!z.valid() || is_shifted(graph_, z, parts->over) || is_shifted_by_hand(graph_, z, parts->over))
    return {};
  const NodeId lowered = shifted(z, parts->over);
  const NodeId total = graph_.reduce(Add, graph_.map(Exp, {lowered}), parts->over);
  return graph_.map(Add, {graph_[lowered].operands[1], graph_.map(Log, {total})});
}

NodeId Stabiliser::exponent(NodeId exponential) {
  return is_map(graph_[exponential], Exp) ? graph_[exponential].operands[0] : NodeId();
}

NodeId Stabiliser::exponent_of_one_plus(NodeId sum) {
  if (!is_map(graph_[sum], Add)) return {};
  const Nodes& sides = graph_[sum].operands;
  if (constants_.of(sides[0]) == 1.0) return under_rearranging(sides[1], &Stabiliser::exponent);
  if (constants_.of(sides[1]) == 1.0) return under_rearranging(sides[0], &Stabiliser::exponent);
  return {};
}

NodeId Stabiliser::logit(NodeId logistic) {
  return is_map(graph_[logistic], Logistic) ? graph_[logistic].operands[0] : NodeId();
}

// An infinite maximum is not taken away, so that the logsumexp of such a row is that infinity.
NodeId Stabiliser::shifted(NodeId z, const AxisSet& over) {
  if (is_shifted(graph_, z, over)) return z;
  z = graph_.as_real(z);
  const NodeId maximum = graph_.reduce(Max, z, over);
  const NodeId is_finite = graph_.map(Less, {graph_.map(Abs, {maximum}), graph_.real(kInfinity)});
  const NodeId shift = graph_.map(Where, {is_finite, maximum, graph_.real(0)});
  return graph_.map(Subtract, {z, graph_.add(op::Detach{}, {shift})});
}

// In every step, each operand but the constant 1 leads on to an exponential.
bool may_be_step(const Graph& graph, NodeId node) {
  for (std::size_t depth = 0; depth < kMaxRearrangings; ++depth) {
    const Node& step = graph[node];
    if (is_map(step, Exp) || is_map(step, Logistic)) return true;
    if (is_map(step, Add) || is_map(step, Subtract) || is_map(step, Divide)) {
      node = step.operands[graph[step.operands[1]].is<op::Constant>() ? 0 : 1];
    } else if (only_moves(graph, step) || is_reduction(step, Add) || step.is<op::Variable>()) {
      node = step.operands[0];
    } else {
      return false;
    }
  }
  return false;
}

bool is_softmax(const Graph& graph, const Node& node) {
  if (!is_map(node, Divide)) return false;
  const Node& sum = graph[node.operands[1]];
  return is_map(graph[node.operands[0]], Exp) && is_reduction(sum, Add) &&
         sum.operands[0] == node.operands[0];
}

bool is_stable_softmax(const Graph& graph, const Node& node) {
  return is_softmax(graph, node) && is_shifted(graph, graph[node.operands[0]].operands[0],
                                               graph[node.operands[1]].as<op::Reduce>()->axes);
}

}  // namespace rosetta::passes
