#include "codegen/plan/cpu/schedule.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include "codegen/plan/summation.h"

namespace rosetta::plan {
namespace {

constexpr double kTinyReduction = 16;    // terms; it is written out in full
constexpr std::int64_t kLongRow = 8;     // vectors
constexpr double kWorthUnrolling = 512;  // evaluations, over the whole run

class TileSearch {
 public:
  TileSearch(const Profile& profile, LoopId lane, const Extents& extents)
      : profile_(profile), extents_(extents) {
    trial_ = {.lane = lane,
              .width = lane.valid() ? profile.width_for(extents[lane]) : 1,
              .unroll = PerLoop<int>(extents.size(), 1),
              .compute_bound = profile.compute_bound};
    best_ = {trial_, profile.cycles(trial_, extents)};
  }

  Scheduled run() {
    const Nest& nest = *profile_.nest;
    if (volume(nest.all_loops(), extents_) * nest.trips < kWorthUnrolling) return best_;
    try_vectors();
    try_more_sums();
    const LoopMask serial = profile_.reduced & ~bit(trial_.lane);
    if (serial != 0 && !profile_.compute_bound && !nest.running &&
        volume(serial, extents_) <= kTinyReduction) {
      for (const LoopId loop : loops_in(serial)) trial_.unroll[loop] = static_cast<int>(extents_[loop]);
      try_vectors();
    }
    return best_;
  }

 private:
  bool is_as_forced() const {
    const auto& forced = profile_.target->forced.unroll;
    return forced.empty() || !profile_.compute_bound || std::ranges::all_of(extents_.ids(), [&](LoopId loop) {
             const auto wanted = forced.find(profile_.nest->loops[loop].name);
             const std::int64_t cells = divide_up(extents_[loop], loop == trial_.lane ? trial_.width : 1);
             return wanted == forced.end() || trial_.unroll[loop] == std::min(wanted->second, cells);
           });
  }

  void consider() {
    if (!is_as_forced()) return;
    const double cycles = profile_.cycles(trial_, extents_);
    if (cycles < best_.cycles) best_ = {trial_, cycles};
  }

  bool can_be_rows(LoopId loop) const {
    return loop != trial_.lane && !has(profile_.reduced | profile_.tested, loop) && trial_.unroll[loop] == 1;
  }

  // Long rows that share nothing gain nothing by being interleaved, and many at once outrun the processor's
  // fetching.
  bool are_separate_streams(LoopId loop) const {
    const LoopId lane = trial_.lane;
    return profile_.reduced == 0 && lane.valid() && extents_[lane] >= kLongRow * trial_.width &&
           std::ranges::all_of(profile_.walks, [&](const Walk& walk) {
             return has(walk.loops, loop) && std::abs(walk.strides[lane]) == 1;
           });
  }

  // A small tile waits for each addition, unless it keeps several sums along the reduction.
  void try_more_sums() {
    if (profile_.nest->running) return;
    const Schedule plain = std::exchange(trial_, best_.schedule);
    for (const LoopId loop : loops_in(profile_.reduced & ~bit(trial_.lane))) {
      for (const int sums : {2, 4, 7, 8}) {
        trial_.unroll[loop] = sums;
        if (sums < extents_[loop]) consider();
      }
      trial_.unroll[loop] = 1;
    }
    trial_ = plain;
  }

  void try_vectors() {
    if (!trial_.lane.valid()) return try_rows(4);
    const std::int64_t vectors = divide_up(extents_[trial_.lane], trial_.width);
    for (const int count : {1, 2, 3, 4, 5, 6, 8}) {
      if (count > vectors) break;
      trial_.unroll[trial_.lane] = count;
      try_rows(profile_.registers / count);
    }
    const int block = profile_.longest_block(trial_.lane) / trial_.width;
    if (block > 1 && block <= vectors && !profile_.nest->running) try_whole_block(block);
    trial_.unroll[trial_.lane] = 1;
  }

  // Only in a tile that holds a whole quantised block are the places of its fields constants.
  void try_whole_block(int vectors) {
    trial_.unroll[trial_.lane] = vectors;
    if (!has(profile_.reduced, trial_.lane)) return try_rows(2);
    for (const int sums : {1, 4}) {
      trial_.vectors_per_sum = std::max(1, vectors / sums);
      try_rows(profile_.registers / 2 / sums);
    }
    trial_.vectors_per_sum = 1;
  }

  void try_rows(int most) {
    consider();
    for (const LoopId loop : extents_.ids()) {
      if (!can_be_rows(loop) || are_separate_streams(loop)) continue;
      const int limit = static_cast<int>(std::min<std::int64_t>(most, extents_[loop]));
      for (int rows = 2; rows <= limit; ++rows) {
        const bool round = (rows & (rows - 1)) == 0 || rows == extents_[loop];
        if (!profile_.compute_bound && (!round || rows > 16)) continue;
        trial_.unroll[loop] = rows;
        consider();
        if (profile_.compute_bound && rows <= 7) try_more_rows(loop, most / rows);
      }
      trial_.unroll[loop] = 1;
    }
  }

  // Short loops fill a tile only together, and a tile of dot products has two sides.
  void try_more_rows(LoopId first, int most) {
    const bool whole = trial_.unroll[first] == extents_[first];
    if (!whole && !has(profile_.reduced, trial_.lane)) return;
    for (const LoopId loop : extents_.ids()) {
      if (!can_be_rows(loop)) continue;
      for (int rows = 2; rows <= std::min<std::int64_t>(most, extents_[loop]); ++rows) {
        trial_.unroll[loop] = rows;
        consider();
      }
      trial_.unroll[loop] = 1;
    }
  }

  const Profile& profile_;
  const Extents& extents_;

  Schedule trial_;
  Scheduled best_;
};

// How far a loop moves through memory, in the first of the walks that it moves at all.
double distance(const std::vector<const Walk*>& walks, LoopId loop) {
  for (const Walk* walk : walks) {
    if (has(walk->computed, loop)) return INFINITY;
    if (walk->access->panel_loop == loop) return static_cast<double>(walk->panel);
    if (walk->strides[loop] != 0) return std::abs(static_cast<double>(walk->strides[loop]));
  }
  return INFINITY;
}

}  // namespace

Scheduled best_tile(const Profile& profile, LoopId lane, const Extents& extents) {
  return TileSearch(profile, lane, extents).run();
}

std::vector<LoopId> loop_order(const Profile& profile, const Schedule& schedule, const Target& target) {
  const Nest& nest = *profile.nest;
  std::vector<const Walk*> walks;
  for (const Walk& walk : profile.walks) walks.push_back(&walk);
  // Scalars that feed a tile have no slack to hide a cache miss in, so their order counts most.
  std::ranges::stable_sort(walks, std::greater<>(), [&](const Walk* walk) {
    const bool broadcast = profile.compute_bound && walk->feeds && !has(walk->loops, schedule.lane);
    return std::tuple(broadcast, nest.volume(walk->loops), !nest.is_pack == walk->writes);
  });

  // A panel of the vector operand stays in cache while all the rows pass it, unless all its panels would.
  const LoopMask batch = profile.batch;
  LoopMask panel = 0;
  if (profile.compute_bound) {
    for (const Walk* walk : walks) {
      if (walk->feeds && has(walk->loops, schedule.lane) && panel == 0) panel = walk->loops;
    }
    const double bytes = nest.volume(panel & ~batch) * target.vector_bytes / profile.width;
    if (bytes <= static_cast<double>(target.l2_bytes) / 2) panel = ~panel;
  }

  std::vector<LoopId> order = nest.loops.all_ids();
  std::ranges::stable_sort(order, {}, [&](LoopId loop) {
    const int rank = has(profile.reduced, loop) ? 3 : has(batch, loop) ? 0 : has(panel, loop) ? 1 : 2;
    return std::tuple(!has(profile.tested, loop), rank, -distance(walks, loop));
  });
  return order;
}

Scheduled best_tile(const Profile& profile, const Extents& extents) {
  Scheduled best = best_tile(profile, LoopId(), extents);
  for (const LoopId lane : profile.nest->loops.ids()) {
    if (extents[lane] == 1 || !profile.can_be_lane(lane)) continue;
    Scheduled trial = best_tile(profile, lane, extents);
    if (trial.cycles < best.cycles) best = std::move(trial);
  }
  return best;
}

std::int64_t slab_for(const Profile& profile, const Schedule& schedule, const Extents& extents,
                      const Target& target) {
  const Nest& nest = *profile.nest;
  const Expr* sum = nest.sole_reduction();
  const bool just_sums = sum && sum->op == ScalarOp::Add && !sum->check.valid() && profile.tested == 0;
  if (!profile.compute_bound || !just_sums || !std::has_single_bit(profile.reduced) ||
      !schedule.lane.valid() || schedule.tile(*loops_in(profile.reduced)) > 1)
    return 0;
  const std::int64_t step = schedule.unroll[schedule.lane] * target.vector_bytes;
  const auto terms = static_cast<std::int64_t>(volume(profile.reduced, extents));
  if (static_cast<double>(terms) * static_cast<double>(step) <= 0.6 * static_cast<double>(target.l2_bytes))
    return 0;
  const std::int64_t shortest = sum->is_float_sum() ? divide_up(terms, most_pieces(nest.summation)) : 0;
  return std::max({std::int64_t{2}, shortest, target.l2_bytes / 8 / step});
}

Scheduled choose_schedule(const Profile& profile, const Target& target) {
  Scheduled best = best_tile(profile, profile.nest->extents());
  best.schedule.order = loop_order(profile, best.schedule, target);
  best.schedule.slab = slab_for(profile, best.schedule, profile.nest->extents(), target);
  return best;
}

}  // namespace rosetta::plan
