#include "ir/passes/scale_last.h"

#include <cmath>
#include <optional>
#include <unordered_map>
#include <utility>

#include "ir/passes/constants.h"
#include "ir/passes/rewrite.h"

namespace rosetta::passes {
namespace {

using enum ScalarOp;

// A difference that overflows would give an exponential of 0 even after such a division.
constexpr double kGreatestDivisor = 1e30;

class Scaler {
 public:
  explicit Scaler(Program& program) : graph_(program.graph), constants_(program) {}

  // The replacement for a maximum of `terms`, or no valid id.
  NodeId maximum(NodeId reduction, NodeId terms) {
    const Nodes choice = graph_[terms].operands;
    const bool masked = is_map(graph_[terms], Where) && constants_.of(choice[2]) == -INFINITY;
    const NodeId scaled = masked ? choice[1] : terms;
    const std::optional<std::size_t> side = scaled_side(graph_[scaled]);
    if (!side) return {};
    Nodes factors = graph_[scaled].operands;
    const double scale = constants_.of(factors[1 - *side]).value_or(0);
    const NodeId plain = masked ? graph_.map(Where, {choice[0], factors[*side], choice[2]}) : factors[*side];
    const NodeId greatest = factors[*side] = graph_.with_operands(reduction, {plain});
    const ScalarOp op = is_map(graph_[scaled], Divide) ? Divide : Multiply;
    const NodeId result = graph_.map(op, std::move(factors));
    if (op == Divide && scale >= 1 && scale <= kGreatestDivisor)
      quotients_[result] = {.terms = terms, .plain = plain, .greatest = greatest, .divisor = scale};
    return result;
  }

  // The replacement for an exponential of terms less their maximum, which is 0 unless it is finite; or no
  // valid id.
  NodeId exponential(NodeId argument) {
    if (!is_map(graph_[argument], Subtract)) return {};
    const Nodes sides = graph_[argument].operands;
    if (!is_map(graph_[sides[1]], Where)) return {};
    const Nodes shift = graph_[sides[1]].operands;
    const auto known = quotients_.find(shift[1]);
    if (known == quotients_.end() || known->second.terms != sides[0] || constants_.of(shift[2]) != 0)
      return {};
    const Quotient& quotient = known->second;
    const NodeId difference =
        graph_.map(Subtract, {quotient.plain, graph_.map(Where, {shift[0], quotient.greatest, shift[2]})});
    return graph_.map(Exp, {graph_.map(Multiply, {difference, graph_.real(1 / quotient.divisor)})});
  }

 private:
  // What a maximum of quotients was made of.
  struct Quotient {
    NodeId terms;
    NodeId plain;     // the terms, undivided
    NodeId greatest;  // of those
    double divisor = 1;
  };

  // Which operand of a product or a quotient is a real that the other scales by a positive constant.
  std::optional<std::size_t> scaled_side(const Node& node) {
    for (const std::size_t side : {0, 1}) {
      if (!is_map(node, Multiply) && !(is_map(node, Divide) && side == 0)) continue;
      const NodeId other = node.operands[1 - side];
      const double scale = graph_[other].is<op::Constant>() ? constants_.of(other).value_or(0) : 0;
      if (scale > 0 && std::isfinite(scale) && graph_[node.operands[side]].type.element == Element::Real)
        return side;
    }
    return {};
  }

  Graph& graph_;
  Constants constants_;
  std::unordered_map<NodeId, Quotient> quotients_;
};

}  // namespace

void scale_last(Program& program) {
  Graph& graph = program.graph;
  const std::vector<int> uses = count_uses(program);
  Scaler scaler(program);
  rewrite(program, [&](NodeId node, Nodes operands) {
    NodeId better;
    // Terms that many read are stored anyway.
    if (is_reduction(graph[node], Max) && uses[graph[node].operands[0].index()] <= 2)
      better = scaler.maximum(node, operands[0]);
    if (is_map(graph[node], Exp)) better = scaler.exponential(operands[0]);
    return better.valid() ? better : graph.with_operands(node, std::move(operands));
  });
}

}  // namespace rosetta::passes
