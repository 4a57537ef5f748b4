#include "xla/stablehlo/rounding.h"

#include <algorithm>
#include <cmath>

#include "ir/scalar_eval.h"
#include "xla/stablehlo/element_wise.h"

namespace rosetta::stablehlo {
namespace {

using enum ScalarOp;

bool is_map(const Node& node, std::initializer_list<ScalarOp> ops) {
  const auto* map = node.as<op::Map>();
  return map != nullptr && std::ranges::count(ops, map->op) != 0;
}

// What XLA would make a mere copy, or a change of sign.
bool is_transparent(const Graph& graph, const Node& node) {
  if (const auto* reduce = node.as<op::Reduce>()) return graph.axes.volume(reduce->axes) == 1;
  return node.is<op::View>() || node.is<op::Gather>() || node.is<op::Enter>() || is_map(node, {Negate});
}

bool might_be_regrouped(const Graph& graph, const Node& map, const Node& inner) {
  if (inner.type.element != Element::Real) return false;
  const auto has_constant = [&](const Node& node) {
    return std::ranges::any_of(node.operands, [&](NodeId id) { return graph[id].is<op::Constant>(); });
  };
  const bool both_have_constants = has_constant(map) && has_constant(inner);
  if (is_map(map, {Add, Subtract})) {
    return may_end_in_product(inner) || (both_have_constants && is_map(inner, {Add, Subtract}));
  }
  if (is_map(inner, {Exp, Power})) return is_map(map, {Log, Divide, Power});
  if (is_map(inner, {Divide}) && is_map(map, {Divide})) return true;
  return both_have_constants && is_map(map, {Multiply, Divide}) && is_map(inner, {Multiply, Divide});
}

}  // namespace

// XLA writes out most real functions, and their last operation may be a product.
bool may_end_in_product(const Node& node) {
  const auto* map = node.as<op::Map>();
  return map != nullptr && (map->op == Multiply || info(map->op).result == ResultKind::Real) &&
         !is_map(node, {ToReal, Chain, Uniform});
}

std::unordered_set<NodeId> nodes_to_round(const Program& program) {
  const Graph& graph = program.graph;
  std::unordered_set<NodeId> found;
  for (const NodeId user : graph.reachable(program.roots())) {
    for (NodeId operand : graph[user].operands) {
      while (is_transparent(graph, graph[operand])) operand = graph[operand].operands[0];
      if (might_be_regrouped(graph, graph[user], graph[operand])) found.insert(operand);
    }
  }
  return found;
}

Tensor as_rounded(const Tensor& x) { return select(compare(x, "EQ", x), x, like(x, NAN)); }

Tensor as_rounded_quotient(const Tensor& quotient, const Tensor& dividend) {
  return select(compare(dividend, "EQ", dividend), quotient, dividend);
}

bool needs_exact_quotient(const Program& program, const Node& divide) {
  const Node& dividend = program.graph[divide.operands[0]];
  const Node& divisor = program.graph[divide.operands[1]];
  bool is_whole = divisor.type.element == Element::Whole;
  if (const auto* constant = divisor.as<op::Constant>()) {
    const double value = to_real(constant->value, program.precision);
    if (!std::isnormal(static_cast<float>(1 / value))) return true;
    is_whole = value == std::floor(value);
  }
  return is_whole && dividend.type.element == Element::Whole;
}

Tensor exact_quotient(const Tensor& a, const Tensor& b) {
  const Tensor divisor = pointwise("stablehlo.optimization_barrier", {converted(b, ElementType::F64)});
  return converted(converted(a, ElementType::F64) / divisor, a.type);
}

}  // namespace rosetta::stablehlo
