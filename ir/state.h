#pragma once

#include <optional>

#include "ir/program.h"

namespace rosetta {

// Takes the first values of a library's state out of its program, which is not yet lowered. They are the
// outputs of the program that this returns, which has the same inputs but reads only Data. Nothing if there
// is no state.
[[nodiscard]] std::optional<Program> take_first_state(Program& program);

}  // namespace rosetta
