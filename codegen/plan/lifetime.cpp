#include "codegen/plan/lifetime.h"

#include <algorithm>

namespace rosetta::plan {

Lifetimes::Lifetimes(const Plan& plan)
    : uses_(plan.buffers.size()), around_(plan.steps.size()), end_(plan.steps.size()) {
  int open = -1;
  for (int step = 0; step < static_cast<int>(plan.steps.size()); ++step) {
    if (std::holds_alternative<LoopEnd>(plan.steps[step])) {
      end_[open] = step;
      open = around_[open];
    }
    around_[step] = open;
    if (std::holds_alternative<LoopBegin>(plan.steps[step])) open = step;
    for_each_use(plan.steps[step],
                 [&](BufferId buffer, bool writes) { uses_[buffer.index()].push_back({step, writes}); });
  }
  for (std::vector<Use>& uses : uses_) std::ranges::sort(uses, {}, &Use::time);
}

std::vector<BufferId> Lifetimes::used() const {
  std::vector<BufferId> buffers;
  for (std::size_t n = 0; n < uses_.size(); ++n) {
    if (!uses_[n].empty()) buffers.emplace_back(n);
  }
  return buffers;
}

LiveRange Lifetimes::between(int first, int last) const {
  LiveRange range{first, last};
  for (int loop = around_[first / 2]; loop >= 0 && end_[loop] < last / 2; loop = around_[loop]) {
    range.first = 2 * loop;
  }
  for (int loop = around_[last / 2]; loop >= 0 && loop > first / 2; loop = around_[loop]) {
    range.last = 2 * end_[loop];
  }
  return range;
}

int Lifetimes::through_loops(int time) const {
  for (int loop = around_[time / 2]; loop >= 0; loop = around_[loop]) time = 2 * end_[loop];
  return time;
}

LiveRange Lifetimes::whole(BufferId buffer) const {
  const std::vector<Use>& all = uses(buffer);
  return all.empty() ? LiveRange{} : between(all.front().time(), all.back().time());
}

}  // namespace rosetta::plan
