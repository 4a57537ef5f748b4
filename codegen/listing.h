#pragma once

#include <string>

#include "codegen/plan/planner.h"

namespace rosetta {

enum class Stage { Plan, Llvm, Assembly };

// One stage in the compilation of a planned program, as text.
[[nodiscard]] std::string list(Stage stage, const Planned& planned, const Target& target);

}  // namespace rosetta
