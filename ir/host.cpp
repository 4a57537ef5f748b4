#include "ir/host.h"

#include <fmt/format.h>

#include "ir/routines.h"

namespace rosetta {

Error index_fault(const Graph& graph, NodeId check, std::string_view index) {
  const AxisId axis = std::get<op::CheckIndex>(graph[check].operation).axis;
  if (graph.axes.varies(axis)) {
    return {"bad-index",
            fmt::format(
                "index {0} is no coordinate of axis {1}, which takes the whole numbers from 0 to ≢[{1}] − 1",
                index, graph.axes[axis].name),
            graph[check].span};
  }
  return {"bad-index",
          fmt::format("index {} is no coordinate of axis {}, which takes the whole numbers from 0 to {}",
                      index, graph.axes[axis].name, graph.axes.size(axis) - 1),
          graph[check].span};
}

Error index_fault(const Graph& graph, NodeId check, double index) {
  return index_fault(graph, check, fmt::to_string(index));
}

Error overflow_fault(const Graph& graph, NodeId node) {
  if (const auto* map = graph[node].as<op::Map>(); map != nullptr && is_rounded_quotient(map->op)) {
    return {"zero-divisor",
            "this rounded quotient of whole numbers divides by 0, or would overflow; for ∞, make one of them "
            "real",
            graph[node].span};
  }
  return {"overflow", "whole numbers overflow 64 bits here; make one of them real, as in 1.0 × N",
          graph[node].span};
}

Error matrix_fault(const Graph& graph, NodeId routine) {
  if (graph[routine].as<op::Routine>()->kind == RoutineKind::Cholesky) {
    return {
        "not-positive-definite",
        "`cholesky` needs a positive definite matrix, and this is not one; if rounding is the cause, add a "
        "little to its diagonal",
        graph[routine].span};
  }
  return {"singular-matrix", "`solve` met a zero pivot, so the matrix is singular", graph[routine].span};
}

Error fault_at(const Program& program, NodeId node, std::string_view index) {
  const Graph& graph = program.graph;
  if (const auto* effect = graph[node].as<op::Effect>())
    return Error(program.effects[effect->effect.index()].fault);
  if (graph[node].is<op::Routine>()) return matrix_fault(graph, node);
  return graph[node].is<op::CheckIndex>() ? index_fault(graph, node, index) : overflow_fault(graph, node);
}

Error interruption() { return {"interrupted", "the run was interrupted"}; }

}  // namespace rosetta
