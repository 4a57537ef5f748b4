#pragma once

#include "ir/derive/algebra.h"

// The adjoints of linear algebra. Each is made of solves and products, so it has derivatives of its own.
namespace rosetta::derive {

// The two parts of an Eigen as nodes of their own, for a textbook, which has no axis to pack them along. No
// engine meets these. In place of that axis, the values have j and the vectors i.
struct EigenParts {
  op::Routine values;
  op::Routine vectors;
};
[[nodiscard]] EigenParts eigen_parts(const op::Routine& eigen);

// Of the matrix, or with `of_right` of the right-hand side. `g` has all the routine's axes. In a textbook,
// Cholesky and Eigen take the symmetric part of their operand themselves.
[[nodiscard]] Adjoint routine_adjoint(Algebra& algebra, NodeId routine, Adjoint g, bool of_right);
[[nodiscard]] Adjoint determinant_adjoint(Algebra& algebra, NodeId determinant, Adjoint g);

}  // namespace rosetta::derive
