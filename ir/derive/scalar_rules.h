#pragma once

#include <optional>
#include <span>

#include "ir/derive/algebra.h"

namespace rosetta::derive {

// The operands of a Map in which its derivative is not simply 0.
[[nodiscard]] std::span<const NodeId> differentiable_operands(ScalarOp op, std::span<const NodeId> operands);

// From the adjoint of a Map, that of one such operand. Nothing if it is 0 whatever the adjoint.
[[nodiscard]] std::optional<Adjoint> map_adjoint(Algebra& algebra, NodeId map, std::size_t operand,
                                                 Adjoint g);

}  // namespace rosetta::derive
