#pragma once

#include "codegen/footprint.h"

namespace rosetta {

// Lowers a checked program and plans it. If it then needs more memory than `memory`, or than this process may
// have, it gives the loops with the largest tapes checkpoints until it fits, or else comes as near as it can.
// The choice does not depend on the number of threads.
[[nodiscard]] Fitted lower_to_fit(Program& program, const Target& target, std::optional<std::int64_t> memory,
                                  const PlanOptions& options = {});

}  // namespace rosetta
