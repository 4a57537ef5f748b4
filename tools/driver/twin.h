#pragma once

#include "tools/driver/taps.h"

namespace rosetta::driver {

// As `observe`, for a twin of the original that runs the same loops but has its derivatives written out, and
// so no traces. The original is run first, for its losses and their moments.
[[nodiscard]] Sightings observe_twin(Program& twin, Program& original, const std::vector<Tap>& taps,
                                     const RunOptions& options, bool progress = false);

}  // namespace rosetta::driver
