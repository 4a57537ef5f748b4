#pragma once

#include <span>
#include <string_view>

#include "ir/graph.h"
#include "support/routines/routine.h"

// What each kind of op::Routine takes and gives. i and j have one size, and p is one longer. Other axes pass
// through; a right-hand side has all of its matrix's, and any of its own.
//
//   kind                       axes       operands            result
//   GradeUp, GradeDown         a, kept    x[a]                [kept]
//   Factorise                  i, j, p    A[i,j]              [p,j]
//   Solve                      i, j, p    A, F[p,j], B[i]     [j]
//   SolveTransposed            i, j, p    A, F[p,j], B[j]     [i]
//   Cholesky                   i, j       A[i,j]              [i,j]
//   SolveLower                 i, j       L[i,j], B[i]        [j]
//   SolveLowerTransposed       i, j       L[i,j], B[j]        [i]
//   Eigen                      i, j, p    A[i,j]              [p,j]
//
// A solve reads only the factors F, and has A for the sake of its derivative. The A of Cholesky and Eigen has
// been made symmetric.
namespace rosetta {

// The axes of one slice, outermost first.
struct RoutineSlices {
  AxisOrder matrix;  // or what is graded
  AxisOrder right;   // none unless it solves
  AxisOrder result;
};
[[nodiscard]] RoutineSlices slices_of(const op::Routine& routine);

[[nodiscard]] std::string_view name_of(RoutineKind kind);
[[nodiscard]] constexpr bool is_grade(RoutineKind kind) {
  return kind == RoutineKind::GradeUp || kind == RoutineKind::GradeDown;
}

// The operands that it reads: the matrix, and then any right-hand side.
[[nodiscard]] std::span<const NodeId> operands_read(const Node& routine);

// The two parts of what Factorise or Eigen gives: the first row, along j, and the matrix, along i and j.
[[nodiscard]] NodeId first_row(Graph& graph, NodeId packed, const AxisOrder& axes);
[[nodiscard]] NodeId other_rows(Graph& graph, NodeId packed, const AxisOrder& axes);

// From what Factorise gives: the diagonal of U, along j; and the determinant.
[[nodiscard]] NodeId pivots_of(Graph& graph, NodeId factors, const AxisOrder& axes);
[[nodiscard]] NodeId determinant_of(Graph& graph, NodeId factors, const AxisOrder& axes);

}  // namespace rosetta
