#pragma once

#include <optional>
#include <span>

#include "ir/derive/share.h"

namespace rosetta::derive {

// The operands in which a node's derivative is not simply 0: neither indices nor conditions.
[[nodiscard]] std::span<const NodeId> differentiable_operands(const Node& node);

// Sends each such operand that passes `is_wanted` its share of the node's adjoint. Loops are the sweep's.
void send_shares(Algebra& algebra, NodeId node, Adjoint g, const passes::NodeTest& is_wanted,
                 const std::function<void(NodeId operand, Share share)>& send);

}  // namespace rosetta::derive
