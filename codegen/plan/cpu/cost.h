#pragma once

#include <vector>

#include "codegen/plan/walk.h"
#include "codegen/target.h"

namespace rosetta::plan {

// How many vectors are interleaved through an expression. An elementary function is one long chain of
// instructions, too long for the processor to overlap with the next by itself.
[[nodiscard]] int interleave_count(const Expr& expr);

// What decides how fast a nest runs from the first-level cache, under any schedule. It points to the nest
// and the target.
struct Profile {
  // The arithmetic that depends on one set of loops.
  struct Work {
    LoopMask loops = 0;
    double vector = 0;    // instructions, whatever the number of lanes
    double per_lane = 0;  // those that no vector unit has
    double chained = 0;   // those among the first that wait unless vectors are interleaved
  };

  Profile(const Plan& plan, const Nest& nest, const Target& processor);

  // A vector's lanes, when it runs along a loop of this extent.
  [[nodiscard]] int width_for(std::int64_t extent) const;
  [[nodiscard]] bool can_be_lane(LoopId loop) const;
  // The elements of the longest quantised block that lies along a loop; 0 if none does.
  [[nodiscard]] int longest_block(LoopId loop) const;

  // Infinite for a schedule that cannot be emitted, or that needs more registers than there are.
  [[nodiscard]] double cycles(const Schedule& schedule, const Extents& extents) const;

  const Nest* nest;
  const Target* target;
  std::vector<Walk> walks;          // as references() lists them
  std::vector<std::size_t> scaled;  // those that may be summed before they are scaled (scales.h)
  std::vector<Work> work;
  LoopMask reduced = 0;
  LoopMask varying = 0;
  LoopMask tested = 0;  // by the nest's condition, one iteration at a time
  LoopMask batch = 0;   // if it is compute bound, the free loops that move every operand
  LoopId forced_lane;
  int reductions = 0;
  int temporaries = 0;  // registers for working out a term that is no plain product
  int width = 1;
  int registers = 0;
  bool has_quick_masks = false;
  // At least two operands are each used many times, so a register tile pays.
  bool compute_bound = false;
};

}  // namespace rosetta::plan
