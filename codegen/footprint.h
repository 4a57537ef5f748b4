#pragma once

#include <optional>

#include "codegen/plan/planner.h"
#include "ir/checkpoints.h"

// Sizes are reals here, since they may be too large to count.
namespace rosetta {

// A plan, and how it came by its size.
struct Fitted {
  Planned planned;
  std::optional<std::int64_t> memory;  // the bytes that the user allows
  std::vector<Tape> tapes;
  bool has_checkpoints = false;
};

// For the arena and the outputs, with the arrays that are loaded already.
[[nodiscard]] double bytes_needed(const Program& program, const Planned& planned, int threads);

// What this process may have, or `memory` if that is less.
[[nodiscard]] double bytes_allowed(std::optional<std::int64_t> memory);

// Throws an Error that names the largest arrays and tapes if the program needs more than it is allowed.
void check_footprint(const Program& program, const Fitted& fitted, int threads);

}  // namespace rosetta
