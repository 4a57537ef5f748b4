#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "ir/graph.h"

namespace rosetta::reference {

struct Block;

// One reading of a block's register. The last one empties it, which frees the value.
struct Use {
  std::size_t reg = 0;
  bool last = false;
};

struct Step {
  NodeId node;
  std::vector<Use> operands;    // for a loop: each slot's first value, then what its body captures
  std::unique_ptr<Block> body;  // for a loop or a weave
  bool on_demand = false;       // too large to be worth storing
};

// The program, or one iteration of a region. Its registers hold the captures, then each step's value.
struct Block {
  std::vector<NodeId> captures;  // made outside the region
  std::vector<Step> steps;
  std::vector<Use> results;
};

// The order in which to evaluate the roots.
[[nodiscard]] Block schedule(const Graph& graph, const std::vector<NodeId>& roots, RegionId region = {});

// A Loop's own description, or a Weave as a loop that only collects.
[[nodiscard]] std::optional<op::Loop> as_loop(const Node& node);

}  // namespace rosetta::reference
