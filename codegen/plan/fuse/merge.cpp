#include "codegen/plan/fuse/merge.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace rosetta::plan {
namespace {

constexpr std::size_t kLargestNest = 160;  // expressions
constexpr double kGainOfSlabs = 0.5;       // which a nest loses with an epilogue
constexpr double kNestStart = 10;          // cycles

bool order_matters(const Nest& a, const Nest& b) {
  const auto disturbs = [](const Nest& writer, const Nest& other) {
    return std::ranges::any_of(writer.stores, [&](const Store& store) {
      return reads(other, store.access.buffer) || writes(other, store.access.buffer);
    });
  };
  return disturbs(a, b) || disturbs(b, a);
}

bool is_plain(const Nest& nest) {
  return !nest.running && !nest.condition.valid() && std::ranges::none_of(nest.stores, &Store::adds);
}

// For each loop of the second nest, the loop of the first that runs along the same dimension of some buffer.
std::optional<PerLoop<LoopId>> match_loops(const Nest& first, const Nest& second) {
  PerLoop<LoopId> to(second.rank());
  bool related = false;
  const std::vector<Reference> earlier = references(first);
  for (const Reference& late : references(second)) {
    for (const Reference& early : earlier) {
      if (early.access->buffer != late.access->buffer) continue;
      related = true;
      for (std::size_t dimension = 0; dimension < late.access->index.size(); ++dimension) {
        const LoopId from = late.access->index[dimension].plain_local();
        const LoopId onto = early.access->index[dimension].plain_local();
        const bool fits = from.valid() && onto.valid() &&
                          second.loops[from].extent == first.loops[onto].extent &&
                          second.loops[from].length == first.loops[onto].length;
        if (fits && !to[from].valid() && !to.find(onto).valid()) to[from] = onto;
      }
    }
  }
  if (!related || to.find({}).valid()) return {};
  return to;
}

// Whether each iteration of one nest meets the other only at the element of the same iteration.
bool meet_in_step(const Nest& first, const Nest& second) {
  const std::vector<Reference> earlier = references(first);
  return std::ranges::all_of(references(second), [&](const Reference& late) {
    return std::ranges::all_of(earlier, [&](const Reference& early) {
      if (early.access->buffer != late.access->buffer || !(early.writes || late.writes)) return true;
      return *early.access == *late.access && inputs_of(*late.access).empty();
    });
  });
}

bool needs_its_own_result(const Nest& nest) {
  const std::vector<LoopMask> masks = dependence(nest);
  const std::vector<bool> inside = needed_inside(nest, masks);
  for (std::size_t at = 0; at < masks.size(); ++at) {
    if (inside[at] && (masks[at] & kAfterReduction)) return true;
  }
  return false;
}

std::optional<Nest> merged(const Kernel::Stage& early, const Kernel::Stage& late) {
  const Nest& first = early.nest;
  if (!is_plain(first) || !is_plain(late.nest) || first.exprs.size() + late.nest.exprs.size() > kLargestNest)
    return {};
  const std::optional<PerLoop<LoopId>> to = match_loops(first, late.nest);
  if (!to) return {};
  for (const SplitId split : late.loops.ids()) {
    if (early.loops[split] != (late.loops[split].valid() ? (*to)[late.loops[split]] : LoopId())) return {};
  }
  LoopMask covered = 0;
  for (const LoopId loop : *to) covered |= bit(loop);
  Nest second = late.nest;
  renumber_loops(second, *to);
  const bool epilogue = second.reduced() == 0 && covered == (first.all_loops() & ~first.reduced());
  const bool same_roles =
      first.reduced() == second.reduced() || first.reduced() == 0 || second.reduced() == 0;
  if (!(epilogue || (covered == first.all_loops() && same_roles)) || !meet_in_step(first, second)) return {};

  Nest both = first;
  if (second.reduced() != 0) {
    both.loops = second.loops;
    both.summation = first.reduced() == 0 ? second.summation : std::max(first.summation, second.summation);
  }
  std::erase_if(both.stores, [&](const Store& store) { return writes(second, store.access.buffer); });
  append(both, std::move(second));
  tidy(both, [&](ExprId id) {
    if (id.index() < first.exprs.size() || both[id].kind != Expr::Kind::Load) return ExprId{};
    const auto stored = std::ranges::find(first.stores, both[id].access, &Store::access);
    return stored == first.stores.end() ? ExprId{} : stored->value;
  });
  if (needs_its_own_result(both)) return {};
  return both;
}

class Merger {
 public:
  Merger(const Plan& plan, Kernel& kernel, Scheduler& scheduler)
      : plan_(plan), stages_(kernel.stages), locals_(kernel.locals), scheduler_(scheduler) {}

  void run() {
    for (std::size_t late = 1; late < stages_.size(); ++late) {
      for (std::size_t early = late; early-- > 0;) {
        if (!try_merge(early, late)) continue;
        --late;
        break;
      }
    }
  }

 private:
  double cycles(Nest nest) const {
    flatten(plan_, nest);
    const Scheduled& best = scheduler_(nest);
    return best.cycles * (best.schedule.slab != 0 ? kGainOfSlabs : 1) + kNestStart;
  }

  bool try_merge(std::size_t early, std::size_t late) {
    const auto can_cross = [&](std::size_t moved) {
      for (std::size_t between = early + 1; between < late; ++between) {
        if (order_matters(stages_[between].nest, stages_[moved].nest)) return false;
      }
      return true;
    };
    std::optional<Nest> both = merged(stages_[early], stages_[late]);
    if (!both) return false;
    const bool rises = can_cross(late);
    if (!rises && !can_cross(early)) return false;

    std::erase_if(both->stores, [&](const Store& store) {
      for (std::size_t other = 0; other < stages_.size(); ++other) {
        if (other != early && other != late && reads(stages_[other].nest, store.access.buffer)) return false;
      }
      return locals_.contains(store.access.buffer) && !reads(*both, store.access.buffer);
    });
    tidy(*both);
    // The later stage overwrote the reduction's result, and without a reduction its loops would not run.
    if (both->reduced() != 0 && !both->reduces()) return false;
    if (both->stores.empty() || cycles(*both) > cycles(stages_[early].nest) + cycles(stages_[late].nest))
      return false;
    stages_[rises ? early : late] = {std::move(*both), stages_[early].loops};
    stages_.erase(stages_.begin() + static_cast<std::ptrdiff_t>(rises ? late : early));
    return true;
  }

  const Plan& plan_;
  std::vector<Kernel::Stage>& stages_;
  const IdSet<BufferId>& locals_;
  Scheduler& scheduler_;
};

}  // namespace

void merge_nests(const Plan& plan, Kernel& kernel, Scheduler& scheduler) {
  Merger(plan, kernel, scheduler).run();
}

}  // namespace rosetta::plan
