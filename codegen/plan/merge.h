#pragma once

#include <vector>

#include "codegen/plan/plan.h"
#include "codegen/target.h"

namespace rosetta::plan {

// A nest over one tile of a kernel.
struct TileNest {
  Nest nest;
  std::vector<int> loops;      // the one that each split cuts, or −1
  bool on_every_tile = false;  // even where only a split that does not cut it has moved
};

// Makes one nest of two that run over the same loops, where that is faster, and drops the stores to private
// buffers that are then never read.
//
//   for k: e[k] = exp z[k]    becomes    for k: e[k] = t = exp z[k]; s += t
//   for k: s += e[k]
void merge_nests(const Plan& plan, std::vector<TileNest>& nests, const IdSet<BufferId>& own,
                 const Target& target);

}  // namespace rosetta::plan
