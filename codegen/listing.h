#pragma once

#include <string>

#include "codegen/target.h"
#include "ir/program.h"

namespace rosetta {

enum class Stage { Plan, Llvm, Assembly };

// One stage in the compilation of a lowered program, as text.
[[nodiscard]] std::string list(Stage stage, Program& program, const Target& target);

}  // namespace rosetta
