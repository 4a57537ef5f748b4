#pragma once

#include <optional>
#include <utility>

#include "ir/derive/algebra.h"

namespace rosetta::derive {

// If the node ends a formula whose adjoint is shorter than those of its steps, that formula's argument and
// the argument's adjoint. No Variable lies within such a formula, so no derivative needs its steps.
//
//   P = softmax Z      dZ = P × (dP − +/ dP×P)
//   Y = layernorm X    dX = (dY − (mean dY) + Y × mean dY×Y) ÷ the deviation
[[nodiscard]] std::optional<std::pair<NodeId, Adjoint>> formula_adjoint(Algebra& algebra, NodeId node,
                                                                        Adjoint g);

}  // namespace rosetta::derive
