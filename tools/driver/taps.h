#pragma once

#include <vector>

#include "ir/tap.h"
#include "tools/driver/pipeline.h"

namespace rosetta::driver {

// Compiles and runs a checked program, which is not yet lowered, for the sake of its taps and traces alone:
// it prints and saves nothing. With `progress`, a long run draws a bar on standard error. Throws an Error for
// a fault in the program or its data.
[[nodiscard]] Sightings observe(Program& program, const std::vector<Tap>& taps, const RunOptions& options,
                                bool progress = false);

// As `observe`, for a twin of the original that runs the same loops but has its derivatives written out, and
// so no traces. The original is run first, for its losses and their moments.
[[nodiscard]] Sightings observe_twin(Program& twin, Program& original, const std::vector<Tap>& taps,
                                     const RunOptions& options, bool progress = false);

}  // namespace rosetta::driver
