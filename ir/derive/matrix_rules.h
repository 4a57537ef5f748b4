#pragma once

#include "ir/derive/algebra.h"

// The adjoints of linear algebra. Each is made of solves and products, so it has derivatives of its own.
namespace rosetta::derive {

// Of the matrix, or with `of_right` of the right-hand side. `g` has all the routine's axes.
[[nodiscard]] Adjoint routine_adjoint(Algebra& algebra, NodeId routine, Adjoint g, bool of_right);
[[nodiscard]] Adjoint determinant_adjoint(Algebra& algebra, NodeId determinant, Adjoint g);

}  // namespace rosetta::derive
