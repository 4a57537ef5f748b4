#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "ir/node.h"

namespace rosetta {

// What the driver tells the faces of a plan. Its nodes are those of the lowered graph, and its sizes are
// bytes.
struct PlanSummary {
  struct Array {
    NodeId node;
    double bytes = 0;
  };
  // A loop that is cut into more than one tile. Axes that were merged are named as "batch×token".
  struct Split {
    std::string name;
    std::int64_t tile = 1;
  };
  struct Work {
    NodeId node;
    int kernel = 0;                  // from 1, as in --emit=plan; 0 for a routine, such as a sort
    std::vector<std::string> tiled;  // its own names for the kernel's splits
  };

  std::vector<Array> arrays;  // those that are stored whole, with their copies
  double inputs = 0;
  double outputs = 0;
  double working = 0;  // the most at any one time, with each thread's tiles
  int threads = 1;
  bool has_checkpoints = false;

  std::vector<std::vector<Split>> kernels;
  std::vector<Work> work;   // in order; a node is computed by each kernel that it is fused into
  std::set<NodeId> stored;  // the values that are written to a whole array
};

}  // namespace rosetta
