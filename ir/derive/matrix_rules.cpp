#include "ir/derive/matrix_rules.h"

#include "ir/routines.h"

namespace rosetta::derive {
namespace {

using enum ScalarOp;

NodeId compared(Graph& graph, ScalarOp op, AxisId a, AxisId b) {
  return graph.map(op, {graph.add(op::Coordinate{a}), graph.add(op::Coordinate{b})});
}

RoutineKind transposed(RoutineKind solve) {
  using enum RoutineKind;
  if (solve == Solve || solve == SolveTransposed) return solve == Solve ? SolveTransposed : Solve;
  return solve == SolveLower ? SolveLowerTransposed : SolveLower;
}

// δB solves the transposed system, and δA is −δB Xᵀ.
Adjoint solve_adjoint(Algebra& algebra, NodeId id, Adjoint g, bool of_right) {
  Graph& graph = algebra.graph();
  op::Routine back = *graph[id].as<op::Routine>();
  back.kind = transposed(back.kind);
  Nodes operands = graph[id].operands;
  operands.back() = g.node;
  const Adjoint right{graph.add(back, operands), g.scale};
  if (of_right) return right;
  const Adjoint whole =
      algebra.scaled(algebra.contracted(right, id, graph.axes_of(id) - graph.axes_of(operands[0])), -1);
  if (operands.size() == 3) return whole;
  return algebra.only_where(compared(graph, LessEqual, back.axes[1], back.axes[0]), true, whole);
}

// L⁻ᵀ Φ(Lᵀ δL) L⁻¹, where Φ keeps the lower triangle and half of the diagonal. Only its symmetric part
// matters.
Adjoint cholesky_adjoint(Algebra& algebra, NodeId lower, Adjoint g) {
  Graph& graph = algebra.graph();
  const AxisOrder axes = graph[lower].as<op::Routine>()->axes;
  const AxisId i = axes[0];
  const AxisId j = axes[1];
  const AxisId k = graph.axes.twin(j);
  const NodeId product = graph.contract(lower, graph.rename(g.node, {{j, k}}), {i});
  const NodeId share = graph.map(Where, {compared(graph, Equal, j, k), graph.real(0.5), graph.real(1)});
  NodeId x = graph.map(
      Where, {compared(graph, LessEqual, k, j), graph.map(Multiply, {share, product}), graph.real(0)});
  const op::Routine solve{RoutineKind::SolveLowerTransposed, axes};
  x = graph.rename(graph.add(solve, {lower, x}), {{i, k}, {k, j}});
  return {graph.rename(graph.add(solve, {lower, x}), {{k, j}}), g.scale};
}

// V C Vᵀ, where C has δλ on its diagonal, and elsewhere (Vᵀ δV)ₖⱼ ÷ (λⱼ − λₖ).
Adjoint eigen_adjoint(Algebra& algebra, NodeId eigen, Adjoint g) {
  Graph& graph = algebra.graph();
  const op::Routine kind = *graph[eigen].as<op::Routine>();
  const EigenParts parts = eigen_parts(kind);
  const bool is_packed = kind != parts.values && kind != parts.vectors;
  const AxisOrder& axes = kind.axes;
  const AxisId i = axes[0];
  const AxisId j = axes[1];
  const AxisId l = graph.axes.twin(j);
  const NodeId vectors =
      is_packed ? other_rows(graph, eigen, axes) : graph.add(parts.vectors, graph[eigen].operands);
  const auto times_transpose = [&](NodeId left) {
    return Adjoint{graph.rename(graph.contract(left, graph.rename(vectors, {{i, l}}), {j}), {{l, j}}),
                   g.scale};
  };
  if (kind == parts.values) return times_transpose(graph.map(Multiply, {g.node, vectors}));

  const AxisId k = graph.axes.twin(j);
  const NodeId values =
      is_packed ? first_row(graph, eigen, axes) : graph.add(parts.values, graph[eigen].operands);
  const NodeId along_k = graph.rename(vectors, {{j, k}});
  const NodeId is_diagonal = compared(graph, Equal, k, j);
  const NodeId gaps = graph.map(
      Where, {is_diagonal, graph.real(1), graph.map(Subtract, {values, graph.rename(values, {{j, k}})})});
  const NodeId turning = algebra.value(algebra.over(
      {graph.contract(along_k, is_packed ? other_rows(graph, g.node, axes) : g.node, {i})}, gaps));
  const NodeId core =
      graph.map(Where, {is_diagonal, is_packed ? first_row(graph, g.node, axes) : graph.real(0), turning});
  return times_transpose(graph.contract(along_k, core, {k}));
}

// The same determinant, from factors in which a pivot of 0 has the size of a rounding error in its column.
// The determinant times the inverse is then the matrix of cofactors, even where there is no inverse.
NodeId without_zero_pivots(Algebra& algebra, NodeId determinant) {
  Graph& graph = algebra.graph();
  const op::Determinant kind = *graph[determinant].as<op::Determinant>();
  const NodeId a = graph[determinant].operands[0];
  const NodeId factors = graph[determinant].operands[1];
  const AxisId j = kind.axes[1];
  const auto unless_zero = [&](NodeId x, NodeId otherwise) { return graph.map(Where, {x, x, otherwise}); };
  const NodeId column = graph.reduce(Max, graph.map(Abs, {graph.add(op::Detach{}, {a})}), {kind.axes[0]});
  const NodeId size = unless_zero(column, unless_zero(graph.reduce(Max, column, {j}), graph.real(1)));
  const double rounding = algebra.constants().precision() == Precision::F32 ? 0x1p-25 : 0x1p-54;
  const NodeId row = graph.map(Subtract, {graph.add(op::Coordinate{kind.axes[2]}), graph.whole(1)});
  const NodeId mended =
      graph.map(Where, {graph.map(Equal, {row, graph.add(op::Coordinate{j})}),
                        unless_zero(factors, graph.map(Multiply, {size, graph.real(rounding)})), factors});
  return graph.add(kind, {a, mended, determinant_of(graph, mended, kind.axes)});
}

}  // namespace

EigenParts eigen_parts(const op::Routine& eigen) {
  const AxisId i = eigen.axes[0];
  const AxisId j = eigen.axes[1];
  return {{RoutineKind::Eigen, {i, j, j}}, {RoutineKind::Eigen, {i, j, i}}};
}

Adjoint routine_adjoint(Algebra& algebra, NodeId routine, Adjoint g, bool of_right) {
  Graph& graph = algebra.graph();
  const op::Routine kind = *graph[routine].as<op::Routine>();
  if (kind.kind != RoutineKind::Cholesky && kind.kind != RoutineKind::Eigen)
    return solve_adjoint(algebra, routine, g, of_right);
  const Adjoint share = kind.kind == RoutineKind::Cholesky ? cholesky_adjoint(algebra, routine, g)
                                                           : eigen_adjoint(algebra, routine, g);
  // What the eigenvalues give is symmetric already.
  if (!algebra.is_textbook() || kind == eigen_parts(kind).values) return share;
  const NodeId transposed =
      graph.rename(share.node, {{kind.axes[0], kind.axes[1]}, {kind.axes[1], kind.axes[0]}});
  return algebra.scaled(algebra.plus(share, {transposed, share.scale}), 0.5);
}

// A⁻ᵀ, times the determinant unless that is a logarithm.
Adjoint determinant_adjoint(Algebra& algebra, NodeId determinant, Adjoint g) {
  Graph& graph = algebra.graph();
  const op::Determinant kind = *graph[determinant].as<op::Determinant>();
  if (!kind.is_logarithm && !algebra.is_textbook()) determinant = without_zero_pivots(algebra, determinant);
  const Nodes& operands = graph[determinant].operands;
  const AxisId i = kind.axes[0];
  const AxisId k = graph.axes.twin(i);
  const NodeId identity =
      graph.broadcast(graph.as_real(compared(graph, Equal, i, k)), graph.axes_of(determinant));
  const NodeId inverse =
      graph.add(op::Routine{RoutineKind::Solve, kind.axes, false}, {operands[0], operands[1], identity});
  return algebra.times(kind.is_logarithm ? g : algebra.times(g, determinant),
                       graph.rename(inverse, {{k, i}}));
}

}  // namespace rosetta::derive
