#pragma once

#include <string>

#include "ir/program.h"

namespace rosetta {

// The nodes that a program needs, one to a line, with its inputs, outputs and effects: `mc --emit=ir`.
[[nodiscard]] std::string describe(const Program& program);

// One such line, as `%7 : real[i] = reduce add [k] %6`.
[[nodiscard]] std::string describe(const Graph& graph, NodeId node);
[[nodiscard]] std::string describe(const Graph& graph, const Operation& operation);

}  // namespace rosetta
