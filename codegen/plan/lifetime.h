#pragma once

#include <vector>

#include "codegen/plan/plan.h"

namespace rosetta::plan {

// Step n reads at time 2n and writes at time 2n + 1. Both ends are included.
struct LiveRange {
  int first = 0;
  int last = -1;
};

struct Use {
  int step = 0;
  bool writes = false;

  [[nodiscard]] int time() const { return 2 * step + (writes ? 1 : 0); }
};

// Where in a plan's steps each buffer is used, and which loops are around them.
class Lifetimes {
 public:
  explicit Lifetimes(const Plan& plan);

  // The buffers that any step uses.
  [[nodiscard]] std::vector<BufferId> used() const;
  // In order of time.
  [[nodiscard]] const std::vector<Use>& uses(BufferId buffer) const { return uses_[buffer.index()]; }
  // From one time to a later one, widened over each loop that holds one of them but not the other.
  [[nodiscard]] LiveRange between(int first, int last) const;
  // The end of the outermost loop around a time, or else that time.
  [[nodiscard]] int through_loops(int time) const;
  [[nodiscard]] LiveRange whole(BufferId buffer) const;
  // The same in steps, since all the buffers of one step are live at once.
  [[nodiscard]] LiveRange steps(BufferId buffer) const {
    const LiveRange times = whole(buffer);
    return {times.first / 2, times.last / 2};
  }
  // The step that begins the innermost loop around a step, or −1.
  [[nodiscard]] int loop_around(int step) const { return around_[step]; }
  [[nodiscard]] int end_of(int loop) const { return end_[loop]; }

 private:
  std::vector<std::vector<Use>> uses_;
  std::vector<int> around_;
  std::vector<int> end_;  // for the step that begins a loop, the one that ends it
};

}  // namespace rosetta::plan
