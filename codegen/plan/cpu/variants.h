#pragma once

#include "codegen/plan/cpu/scheduler.h"

namespace rosetta::plan {

// Gives each stage a flattened, scheduled nest for its full tile, and one for each kind of short last tile.
//
//   i = 100 in tiles of 32, for j = 3    becomes    for i×j = 96, by vectors    and    for i×j = 12, by
//   vectors
void schedule_variants(const Plan& plan, Kernel& kernel, Scheduler& scheduler);

}  // namespace rosetta::plan
