#pragma once

#include "codegen/plan/cpu/scheduler.h"

namespace rosetta::plan {

// Makes one nest of two that run over the same loops, where that is faster, and drops the stores to local
// buffers that are then never read.
//
//   for k: e[k] = exp z[k]    becomes    for k: e[k] = t = exp z[k]; s += t
//   for k: s += e[k]
void merge_nests(const Plan& plan, Kernel& kernel, Scheduler& scheduler);

}  // namespace rosetta::plan
