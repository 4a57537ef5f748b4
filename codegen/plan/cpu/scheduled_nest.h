#pragma once

#include <optional>
#include <vector>

#include "codegen/plan/nest.h"

namespace rosetta::plan {

// A register tile, and the loops that move it.
struct Schedule {
  LoopId lane;                // the loop that vectors run along, if any
  int width = 1;              // lanes in a vector
  PerLoop<int> unroll;        // the iterations in a tile; for the lane loop, the vectors
  std::vector<LoopId> order;  // outermost first, the reduced loops last
  // If not 0, the whole nest runs once for each so many iterations of its one reduced loop, and adds up.
  std::int64_t slab = 0;
  bool compute_bound = false;  // as a matrix product is
  // The vectors along a reduced lane loop that go into each register, which take them in turn. More than one
  // lets a tile hold whole blocks of quantised weights.
  int vectors_per_sum = 1;

  [[nodiscard]] std::int64_t tile(LoopId loop) const {
    return std::int64_t{unroll[loop]} * (loop == lane ? width : 1);
  }
  [[nodiscard]] int lane_sums() const { return unroll[lane] / vectors_per_sum; }
  // The reduced loops that are written out in full. Their terms go into one register, one after another.
  [[nodiscard]] LoopMask chained(LoopMask reduced, const Extents& extents) const {
    LoopMask mask = 0;
    for (const LoopId loop : loops_in(reduced & ~bit(lane)))
      mask |= unroll[loop] >= extents[loop] ? bit(loop) : 0;
    return mask;
  }

  bool operator==(const Schedule&) const = default;
};

// Cache lines that a later tile will need: runs of them at even steps, numbered straight through.
struct Prefetch {
  BufferId buffer;
  Linear start;             // an element
  std::int64_t lead = 0;    // bytes past that
  std::int64_t run = 0;     // lines
  std::int64_t stride = 0;  // bytes from one run to the next
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t group = 1;  // the neighbouring lines that one burst asks for

  bool operator==(const Prefetch&) const = default;
};

// What a nest moves between memory and the caches while it works, in even bursts.
struct Transfers {
  struct Flush {
    double lines = 0;        // that fall due in each burst
    std::int64_t group = 1;  // they wait until there are so many

    bool operator==(const Flush&) const = default;
  };

  std::vector<Prefetch> prefetches;
  std::vector<Flush> flushes;  // none, or one for each array that the kernel writes behind
  LoopId loop;                 // that makes the bursts; with none, one comes before the nest
  bool at_every_turn = false;  // or else at each of its shortest strips
  double bursts = 1;
  bool ends_early = false;  // they are paced for loops that stop short, and a longer run makes no more

  bool operator==(const Transfers&) const = default;
};

// A flattened nest, with all that the emitter has to be told.
struct ScheduledNest : Nest {
  // So many turns of a loop, which then pauses.
  struct Strip {
    std::int64_t turns = 1;
    std::optional<std::size_t> total;  // that the sums of floats then go into, to start again from 0

    bool operator==(const Strip&) const = default;
  };

  Schedule schedule;
  // The loops as they are opened: those around the accumulators, and those that add to them.
  std::vector<LoopId> outer, inner;
  PerLoop<std::vector<Strip>> strips;  // the shortest first
  std::vector<ValueType> totals;       // innermost first: each is added up in the next
  Transfers transfers;
  int vectors_per_scale = 1;         // so many along the lanes are summed before they are scaled (scales.h)
  bool prefetches_results = false;   // each register tile asks for the lines of its stores before it reduces
  bool frees_registers = false;      // no vector stays in a register from before it
  bool adds_by_multiplying = false;  // a sum of reals takes term × 1, which gives the same bits

  [[nodiscard]] std::int64_t turns(LoopId loop) const {
    return divide_up(loops[loop].extent, schedule.tile(loop));
  }

  bool operator==(const ScheduledNest&) const = default;
};

}  // namespace rosetta::plan
