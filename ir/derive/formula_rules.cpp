#include "ir/derive/formula_rules.h"

#include "ir/passes/stabilise.h"

namespace rosetta::derive {
namespace {

using enum ScalarOp;
using namespace passes;

struct Mean {
  NodeId of;
  AxisSet over;
  bool operator==(const Mean&) const = default;
};

std::optional<Mean> as_mean(const Algebra& algebra, NodeId node) {
  const Graph& graph = algebra.graph();
  if (!is_map(graph[node], Divide)) return std::nullopt;
  const Node& sum = graph[graph[node].operands[0]];
  if (!is_reduction(sum, Add) || graph.axes_of(node) != sum.type.axes) return std::nullopt;
  const Mean mean{sum.operands[0], sum.as<op::Reduce>()->axes};
  const auto count = static_cast<double>(graph.axes.volume(mean.over));
  return algebra.constant(graph[node].operands[1]) == count ? std::optional(mean) : std::nullopt;
}

// For C ÷ √ ε + mean C², the axes of the mean.
std::optional<AxisSet> normalised_axes(const Algebra& algebra, const Node& node) {
  const Graph& graph = algebra.graph();
  if (!is_map(node, Divide) || !is_map(graph[node.operands[1]], Sqrt)) return std::nullopt;
  NodeId variance = graph[node.operands[1]].operands[0];
  if (is_map(graph[variance], Add)) {
    const Nodes& sides = graph[variance].operands;
    if (!algebra.constant(sides[0]) && !algebra.constant(sides[1])) return std::nullopt;
    variance = sides[algebra.constant(sides[0]) ? 1 : 0];
  }
  const std::optional<Mean> mean = as_mean(algebra, variance);
  const NodeId c = node.operands[0];
  const bool matches = mean && is_map(graph[mean->of], Multiply) && graph[mean->of].operands == Nodes{c, c} &&
                       graph.axes_of(c) == node.type.axes;
  return matches ? std::optional(mean->over) : std::nullopt;
}

}  // namespace

std::optional<std::pair<NodeId, Adjoint>> formula_adjoint(Algebra& algebra, NodeId node, Adjoint g) {
  const Graph& graph = algebra.graph();
  const Nodes& sides = graph[node].operands;
  if (is_softmax(graph, graph[node])) {
    const Adjoint expected = algebra.sum_of_products(g, node, graph[sides[1]].as<op::Reduce>()->axes);
    return {
        {graph[sides[0]].operands[0], algebra.times(algebra.plus(g, algebra.scaled(expected, -1)), node)}};
  }

  const std::optional<AxisSet> over = normalised_axes(algebra, graph[node]);
  if (!over) return std::nullopt;
  const Adjoint unscaled{g.node};
  const double share = -1 / static_cast<double>(graph.axes.volume(*over));
  Adjoint rest = algebra.times(algebra.scaled(algebra.sum_of_products(unscaled, node, *over), share), node);
  NodeId argument = sides[0];
  const Node& centred = graph[argument];
  if (is_map(centred, Subtract) &&
      as_mean(algebra, centred.operands[1]) == Mean{centred.operands[0], *over}) {
    argument = centred.operands[0];
    rest = algebra.plus(rest, algebra.scaled(algebra.sum(unscaled, *over), share));
  }
  return {{argument, algebra.over(algebra.scaled(algebra.plus(unscaled, rest), g.scale), sides[1])}};
}

}  // namespace rosetta::derive
