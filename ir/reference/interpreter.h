#pragma once

#include <vector>

#include "ir/host.h"

namespace rosetta {

// Runs a lowered program in the plainest way, and returns its outputs. It exists to check compiled code.
[[nodiscard]] std::vector<Array> interpret(const Program& program, Host& host);

// A scalar that depends on no argument, draw, gradient or open region, evaluated in f64 and int64 whatever
// the precision. It may be a node of an unlowered graph.
[[nodiscard]] Scalar evaluate_constant(const Program& program, NodeId node);

}  // namespace rosetta
