#pragma once

#include "ir/plan_summary.h"
#include "tools/driver/pipeline.h"

namespace rosetta::driver {

// Lowers a checked program, and plans it as `run` would.
[[nodiscard]] PlanSummary summarise_plan(Program& program, const RunOptions& options);

}  // namespace rosetta::driver
