#pragma once

#include <map>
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
  std::string entry;                  // the name of its Entry
  std::vector<std::size_t> prepared;  // the PreparedArrays that must be filled first, in this order
};

// What is made once from a program's loaded data, for all calls. The plans of one library share these.
struct PreparedArrays {
  struct Array {
    std::size_t slot = 0;  // among the Entry's arrays
    std::int64_t bytes = 0;
    std::uint64_t key = 0;  // the same for arrays that are made alike from data of the same names
    Planned planned;
  };

  std::size_t first_slot = 0;
  std::map<std::size_t, std::string> names;  // of the slots that hold data
  std::vector<Array> arrays;
};

struct PlanOptions {
  std::string name;                    // one of its own, if the plan shares its library with others
  PreparedArrays* prepared = nullptr;  // with none, each call does all the work
};

// Decides the layouts, loops and memory of a lowered program.
[[nodiscard]] Planned make_plan(const Program& program, const Target& target,
                                const PlanOptions& options = {});

// The plan as indented loops, for people.
[[nodiscard]] std::string describe(const Planned& planned);

}  // namespace rosetta
