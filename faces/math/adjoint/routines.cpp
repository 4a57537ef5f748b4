#include "faces/math/adjoint/routines.h"

#include <utility>

#include "ir/derive/matrix_rules.h"
#include "ir/routines.h"

namespace rosetta::math::adjoint {

using namespace edit;

namespace {

NodeId unsymmetrised(Graph& graph, NodeId matrix, AxisId i, AxisId j) {
  const Node& sum = graph[matrix];
  if (sum.is<op::Enter>()) return graph.with_operands(matrix, {unsymmetrised(graph, sum.operands[0], i, j)});
  if (!is_map(sum, ScalarOp::Add)) return matrix;
  const NodeId half = sum.operands[0];
  const bool is_symmetric_part =
      is_map(graph[half], ScalarOp::Multiply) && graph.axes_of(half).includes({i, j}) &&
      graph[half].operands[0] == graph.real(0.5) && sum.operands[1] == graph.rename(half, {{i, j}, {j, i}});
  return is_symmetric_part ? graph[half].operands[1] : matrix;
}

}  // namespace

void simplify_routines(Program& program) {
  Graph& graph = program.graph;
  rewrite(program, [&](NodeId node, Nodes operands) {
    const auto* routine = graph[node].as<op::Routine>();
    if (routine != nullptr && (routine->kind == RoutineKind::Cholesky || routine->kind == RoutineKind::Eigen))
      operands[0] = unsymmetrised(graph, operands[0], routine->axes[0], routine->axes[1]);
    if (!graph[node].is<op::View>() || !is_eigen(graph[operands[0]]))
      return graph.with_operands(node, std::move(operands));
    const Node& packed = graph[operands[0]];
    const op::Routine& kind = *packed.as<op::Routine>();
    const derive::EigenParts parts = derive::eigen_parts(kind);
    return graph.add(graph.axes_of(node).contains(kind.axes[0]) ? parts.vectors : parts.values,
                     packed.operands);
  });
}

bool is_eigen(const Node& node) {
  return node.is<op::Routine>() && node.as<op::Routine>()->kind == RoutineKind::Eigen;
}

Nodes both_eigen_parts(const Graph& graph, NodeId part) {
  const derive::EigenParts parts = derive::eigen_parts(*graph[part].as<op::Routine>());
  Nodes found(2);
  for (NodeId id = graph[part].operands[0]; id.index() < graph.size(); ++id.value) {
    if (!is_eigen(graph[id]) || graph[id].operands != graph[part].operands) continue;
    if (*graph[id].as<op::Routine>() == parts.values) found[0] = id;
    if (*graph[id].as<op::Routine>() == parts.vectors) found[1] = id;
  }
  return found;
}

Nodes operands_shown(const Node& node) {
  const Nodes& operands = node.operands;
  if (node.is<op::Determinant>()) return {operands[0]};
  if (node.is<op::Routine>() && operands.size() == 3) return {operands[0], operands[2]};
  if (node.is<op::Scatter>() || node.is<op::ScatterExtreme>()) return {operands.begin() + 1, operands.end()};
  return operands;
}

}  // namespace rosetta::math::adjoint
