#include "ir/routines.h"

#include <array>

#include "base/error.h"

namespace rosetta {

RoutineSlices slices_of(const op::Routine& routine) {
  const AxisId i = routine.axes.at(0);
  const AxisId j = routine.axes.at(1);
  const AxisId p = routine.axes.back();
  switch (routine.kind) {
    case RoutineKind::GradeUp:
    case RoutineKind::GradeDown: return {{i}, {}, {j}};
    case RoutineKind::Factorise:
    case RoutineKind::Eigen: return {{i, j}, {}, {p, j}};
    case RoutineKind::Solve: return {{p, j}, {i}, {j}};
    case RoutineKind::SolveTransposed: return {{p, j}, {j}, {i}};
    case RoutineKind::Cholesky: return {{i, j}, {}, {i, j}};
    case RoutineKind::SolveLower: return {{i, j}, {i}, {j}};
    case RoutineKind::SolveLowerTransposed: return {{i, j}, {j}, {i}};
  }
  throw InternalError("there is no such routine");
}

std::string_view name_of(RoutineKind kind) {
  constexpr std::array kNames = {"grade up",
                                 "grade down",
                                 "factorise",
                                 "solve",
                                 "solve transposed",
                                 "cholesky",
                                 "solve lower",
                                 "solve lower transposed",
                                 "eigen"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::span<const NodeId> operands_read(const Node& routine) {
  return std::span(routine.operands).subspan(routine.operands.size() == 3 ? 1 : 0);
}

NodeId first_row(Graph& graph, NodeId packed, const AxisOrder& axes) {
  return graph.view(packed, {{axes[2], {}}}, graph.axes_of(packed) - AxisSet{axes[2]});
}

NodeId other_rows(Graph& graph, NodeId packed, const AxisOrder& axes) {
  return graph.view(packed, {{axes[2], {{{axes[0]}}, 1}}},
                    (graph.axes_of(packed) - AxisSet{axes[2]}) | AxisSet{axes[0]});
}

NodeId pivots_of(Graph& graph, NodeId factors, const AxisOrder& axes) {
  return graph.view(factors, {{axes[2], {{{axes[1]}}, 1}}}, graph.axes_of(factors) - AxisSet{axes[2]});
}

NodeId determinant_of(Graph& graph, NodeId factors, const AxisOrder& axes) {
  using enum ScalarOp;
  const NodeId pivots = pivots_of(graph, factors, axes);
  const NodeId is_swapped =
      graph.map(NotEqual, {first_row(graph, factors, axes), graph.add(op::Coordinate{axes[1]})});
  return graph.reduce(Multiply, graph.map(Where, {is_swapped, graph.map(Negate, {pivots}), pivots}),
                      {axes[1]});
}

}  // namespace rosetta
