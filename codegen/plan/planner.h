#pragma once

#include <memory>
#include <string>
#include <vector>

#include "codegen/target.h"
#include "ir/program.h"
#include "support/call.h"

namespace rosetta {

namespace plan {
struct Plan;
}

// A plan, and what those who run it need to know.
struct Planned {
  struct StoredArray {
    NodeId node;  // the value that it holds
    std::int64_t bytes = 0;
  };

  std::shared_ptr<const plan::Plan> plan;
  ArenaSize arena;
  std::vector<StoredArray> stored;  // in the arena, largest first
  std::vector<NodeId> checks;       // every node that CallState::fault may name
  int kernels = 0;
  bool uses_threads = false;
};

// Decides the layouts, loops and memory of a lowered program.
[[nodiscard]] Planned make_plan(const Program& program, const Target& target);

// The plan as indented loops, for people.
[[nodiscard]] std::string describe(const Planned& planned);

}  // namespace rosetta
