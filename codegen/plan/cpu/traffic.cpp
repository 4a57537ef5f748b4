#include "codegen/plan/cpu/traffic.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "codegen/plan/cpu/prefetch.h"
#include "codegen/plan/cpu/schedule.h"
#include "codegen/plan/cpu/write_behind.h"
#include "codegen/plan/fuse/pieces.h"
#include "codegen/plan/fuse/skipping.h"

namespace rosetta::plan {
namespace {

constexpr double kOwnKernel = 500;    // code that is not tiled shares its kernel, which is quicker to compile
constexpr double kLongestTile = 1e8;  // cycles, since an interrupt is seen only between tiles
constexpr double kTailCode = 0.01;
constexpr double kLikelyLengths[] = {1, 0.75, 0.5, 0.3};  // as shares of the extent

bool has_narrow_tiles(const Target& target) { return target.vector_registers < 32; }

// The share of the accesses that miss a cache, when so many bytes pass between two uses of a line.
double overflow(double distance, double capacity) {
  return std::clamp((distance / capacity - 0.65) / 0.7, 0.0, 1.0);
}

// Elements that are not neighbours bring with them those between, up to a cache line.
double bytes_fetched(const Walk& walk, const Extents& extents) {
  std::int64_t step = 0;
  for (const LoopId loop : extents.ids()) {
    const std::int64_t stride = std::abs(walk.strides[loop]);
    if (extents[loop] > 1 && stride != 0 && (step == 0 || stride < step)) step = stride;
  }
  return footprint(walk, extents) *
         static_cast<double>(std::clamp(step * walk.element_bytes, walk.element_bytes, kCacheLine));
}

// Whether each term of the reduction is in another cache line.
bool goes_down_columns(const Profile& profile, const Walk& walk) {
  for (const LoopId loop : loops_in(walk.loops & profile.reduced)) {
    if (std::abs(walk.strides[loop]) * walk.element_bytes <= 4 * kCacheLine) return false;
  }
  return walk.feeds;
}

double exact_tiles(const Split& split) {
  return static_cast<double>(split.extent) / static_cast<double>(split.tile);
}

// The busiest thread's work over the average. That is the first, since short tiles come last.
double imbalance_of(const Splits& splits, double threads) {
  auto tasks = static_cast<double>(count_tasks(splits));
  double left = std::ceil(tasks / threads);  // of its tasks
  double share = 0;                          // of all the work
  double chunk = 1;                          // the share of the chunk that those lie in
  for (const Split& split : splits) {
    const auto chunks = static_cast<double>(split.chunks());
    tasks /= chunks;
    const double done = std::floor(left / tasks);
    const double each = std::min(1.0, static_cast<double>(split.run) / exact_tiles(split));
    share += chunk * std::min(1.0, done * each);
    chunk *= std::clamp(1 - done * each, 0.0, each);
    left -= done * tasks;
  }
  return splits.empty() ? threads : share * threads;
}

}  // namespace

TimeModel::TimeModel(const Plan& plan, const Group& group, const Users& users, const Target& target)
    : group_(group),
      target_(target),
      machine_(target.machine),
      last_level_(static_cast<double>(target.l3_bytes)),
      all_splits_(group.splits.all_ids()) {
  const IdSet<BufferId> locals = users.locals_of(group);
  std::map<BufferId, std::size_t> numbers;
  for (std::size_t at = 0; at < group.members.size(); ++at) {
    const Group::Member& member = group.members[at];
    const auto splits_of = [&](LoopMask loops) {
      IdSet<SplitId> splits;
      for (const SplitId split : group.splits.ids()) {
        if (has(loops, member.loops[split])) splits.insert(split);
      }
      return splits;
    };
    member_splits_.push_back(splits_of(member.unit->nest.all_loops()));
    tiles_.push_back(member.unit->extents);
    first_visit_.push_back(visits_.size());
    for (const Walk& walk : member.unit->profile.walks) {
      const BufferId buffer = walk.access->buffer;
      const auto [number, fresh] = numbers.try_emplace(buffer, arrays_.size());
      if (fresh) arrays_.push_back({&plan[buffer], locals.contains(buffer), at});
      Array& array = arrays_[number->second];
      const double bytes = bytes_fetched(walk, member.unit->extents);
      visits_.push_back({&walk, at, number->second, fresh ? -1 : static_cast<int>(array.last),
                         splits_of(walk.loops), bytes});
      array.last = at;
      if (fresh && !array.is_local) shared_bytes_ += bytes;
    }
  }
  first_visit_.push_back(visits_.size());
  runs_.resize(group.members.size());
}

// How often the tile changes along these splits.
double TimeModel::changes(const IdSet<SplitId>& splits) const {
  double count = 1;
  bool repeats = false;  // an inner loop has been through its tiles
  for (const bool steps : {true, false}) {
    for (const SplitId at : std::views::reverse(all_splits_.items())) {
      const Split& split = group_.splits[at];
      const auto chunks = static_cast<double>(split.chunks());
      const double turns = steps ? exact_tiles(split) / std::min(chunks, exact_tiles(split))
                                 : std::min(chunks, exact_tiles(split));
      repeats = repeats || (turns > 1 && splits.contains(at));
      if (repeats) count *= turns;
    }
  }
  return count;
}

double TimeModel::miss_cycles(double distance) const {
  return machine_.first_level_miss * overflow(distance, static_cast<double>(target_.l1_bytes)) +
         machine_.second_level_miss * overflow(distance, static_cast<double>(target_.l2_bytes)) +
         machine_.last_level_miss * overflow(distance, last_level_);
}

// The bytes that a visit takes in a row.
double TimeModel::run_bytes(const Visit& visit, const Runs& runs) const {
  const Walk& walk = *visit.walk;
  const Extents& tile = tiles_[visit.member];
  // An element that stands alone has been charged for its whole line.
  const double run = runs.length == 1 ? visit.tile_bytes / footprint(walk, tile)
                                      : static_cast<double>(runs.length * walk.element_bytes);

  // A register tile that moves down a column, or across rows, takes a little of each run at a time.
  const Unit& unit = *group_.members[visit.member].unit;
  const LoopId lane = unit.speeds->schedule.lane;
  if (unit.profile.compute_bound || !has(walk.loops, lane)) return run;
  const auto piece = static_cast<double>(unit.speeds->schedule.tile(lane) * walk.element_bytes);
  const bool down = !has(unit.profile.reduced, lane) &&
                    volume(walk.loops & unit.profile.reduced, tile) > machine_.streams &&
                    static_cast<double>(tile[lane] * walk.element_bytes) > 4 * piece;
  const bool across =
      std::abs(walk.strides[lane]) > 64 && visit.tile_bytes > static_cast<double>(target_.l2_bytes) / 8;
  return down || across ? std::min(run, 64.0) : run;
}

// Returns the bytes that one tile keeps busy.
double TimeModel::measure_tiles() {
  for (Array& array : arrays_) array.tile_bytes = 0;
  const double tiles = changes(all_splits_);
  bytes_before_.assign(1, 0);
  for (std::size_t member = 0; member < group_.members.size(); ++member) {
    for (const SplitId split : group_.splits.ids()) {
      const LoopId loop = group_.members[member].loops[split];
      if (loop.valid()) tiles_[member][loop] = group_.splits[split].tile;
    }
    runs_[member] = changes(member_splits_[member]) * group_.members[member].unit->nest.frequency;
    const double presence = runs_[member] / tiles;
    bytes_before_.push_back(bytes_before_.back());
    for (std::size_t at = first_visit_[member]; at < first_visit_[member + 1]; ++at) {
      Visit& visit = visits_[at];
      visit.tile_bytes = bytes_fetched(*visit.walk, tiles_[member]);
      arrays_[visit.array].tile_bytes =
          std::max(arrays_[visit.array].tile_bytes, presence * visit.tile_bytes);
      if (visit.previous != static_cast<int>(member)) bytes_before_.back() += presence * visit.tile_bytes;
    }
  }

  // Local arrays take over one another's memory, and element-wise work is done in place.
  std::vector<double> change(group_.members.size() + 1);
  double lasting = 0;
  for (const Array& array : arrays_) {
    if (!array.is_local || runs_[array.first] < tiles) {
      lasting += array.tile_bytes;
      continue;
    }
    change[array.first] += array.tile_bytes;
    change[array.last + (group_.members[array.last].unit->profile.compute_bound ? 1 : 0)] -= array.tile_bytes;
  }
  double live = 0;
  double most = 0;
  for (const double bytes : change) most = std::max(most, live += bytes);
  return lasting + most;
}

// Nests over the rows and columns of a causal mask run about half as long, as skipping.h describes.
// Returns that share.
double TimeModel::allow_for_skipping() {
  const auto masked = std::ranges::find_if(
      group_.members, [](const Group::Member& member) { return member.unit->diagonal.has_value(); });
  if (masked == group_.members.end()) return 1;
  const Unit& unit = *masked->unit;
  const SplitId rows = split_for_skipping(unit.nest, *unit.diagonal, masked->loops, group_.splits);
  if (!rows.valid()) return 1;
  const Split& split = group_.splits[rows];
  const double shown = 0.5 + 0.5 * static_cast<double>(split.tile) / static_cast<double>(split.extent);
  const double elements = unit.nest.volume(unit.nest.all_loops());
  for (std::size_t member = 0; member < group_.members.size(); ++member) {
    const auto is_as_large = [&](const Walk& walk) {
      return volume(walk.loops, group_.members[member].unit->extents) == elements;
    };
    if (std::ranges::any_of(group_.members[member].unit->profile.walks, is_as_large)) runs_[member] *= shown;
  }
  return shown;
}

TimeModel::Waiting TimeModel::fetching(const Visit& visit, double working_set) const {
  const Array& array = arrays_[visit.array];
  const double runs = runs_[visit.member];
  const Profile& profile = group_.members[visit.member].unit->profile;
  // The rows of a product pass slowly enough for the processor to fetch ahead by itself. A panel does not.
  const bool panel =
      visit.walk->feeds && has(visit.walk->loops, group_.members[visit.member].unit->speeds->schedule.lane);
  const double of_product = has_narrow_tiles(target_) ? machine_.exposed_in_narrow_tiles
                            : panel                   ? machine_.exposed_panels
                                                      : machine_.exposed_rows;
  const double exposure = profile.compute_bound ? of_product : 1;
  if (visit.previous == static_cast<int>(visit.member)) return {};
  if (visit.previous >= 0) {
    const double between = 0.7 * (bytes_before_[visit.member + 1] - bytes_before_[visit.previous]);
    const bool same_tile = 2 * runs_[visit.previous] >= runs;
    return {exposure * runs * visit.tile_bytes *
            miss_cycles(same_tile ? std::min(between, working_set) : working_set)};
  }
  const bool may_spill = visit.walk->writes && !array.buffer->external();
  const double excess = (array.is_local ? 4 * visit.tile_bytes : visit.whole_bytes) / last_level_;
  const double spilling =
      may_spill && excess > 1 ? machine_.spill * last_level_ * excess * std::log2(excess) : 0;
  if (array.is_local) return {exposure * runs * visit.tile_bytes * miss_cycles(working_set) + spilling};

  const double fresh = std::min(runs, changes(visit.splits)) * visit.tile_bytes;
  const double first_time = std::min(fresh, visit.whole_bytes);
  const double far =
      first_time * miss_cycles(std::max(2 * shared_bytes_, 0.8 * static_cast<double>(target_.l2_bytes))) +
      (fresh - first_time) * miss_cycles(shared_bytes_ + working_set);
  const double near = exposure * (runs * visit.tile_bytes - fresh) * miss_cycles(working_set) + spilling;
  if (visit.walk->writes && array.last == visit.member &&
      suits_writing_behind(*array.buffer, *visit.walk, tiles_[visit.member], shared_bytes_, target_))
    return {near,
            far * (visit.tile_bytes > static_cast<double>(target_.l1_bytes) / 2 ? machine_.writing_far_behind
                                                                                : machine_.writing_behind)};
  const Runs shape = runs_of(*visit.walk, tiles_[visit.member]);
  const double run = run_bytes(visit, shape);
  const double moving =
      far * (run < visit.whole_bytes ? 1 + machine_.run_start / run : 1) * (visit.walk->writes ? 1.5 : 1);
  if (visit.splits.contains(fastest_split(group_.splits)) &&
      can_prefetch(*array.buffer, *visit.walk, shape, target_))
    return {near, moving};
  // Each short run of a product's rows starts with a miss that nothing hides.
  double cold_starts = profile.compute_bound && run < visit.whole_bytes ? 2 * machine_.run_start / run : 0;
  if (profile.compute_bound && !panel && goes_down_columns(profile, *visit.walk)) cold_starts = 2;
  return {near + moving * (visit.walk->writes ? 1 : exposure + cold_starts)};
}

// A register tile reads a panel of one operand once for each of its rows, and the other once for each panel.
double TimeModel::rereading(std::size_t member, const Schedule& schedule) const {
  const Unit& unit = *group_.members[member].unit;
  const Extents& tile = tiles_[member];
  const LoopId lane = schedule.lane;
  if (!unit.profile.compute_bound || !lane.valid()) return 0;
  const LoopMask kept = unit.nest.all_loops() & ~unit.profile.reduced;
  const auto passes = [&](LoopMask loops) {
    double count = 1;
    for (const LoopId loop : loops_in(loops))
      count *= static_cast<double>(divide_up(tile[loop], schedule.tile(loop)));
    return count;
  };
  const std::span<const Visit> visits(&visits_[first_visit_[member]],
                                      first_visit_[member + 1] - first_visit_[member]);
  const Visit* panelled = nullptr;
  for (const Visit& visit : visits) {
    if (!panelled && visit.walk->feeds && has(visit.walk->loops, lane)) panelled = &visit;
  }
  const double panel = panelled ? panelled->tile_bytes / passes(panelled->walk->loops & kept) : 0;
  // Slabs are a last resort, for a reduction that the kernel cannot cut.
  const bool can_cut = std::ranges::any_of(group_.members[member].loops,
                                           [&](LoopId loop) { return has(unit.profile.reduced, loop); });
  const std::int64_t slab = can_cut ? 0 : slab_for(unit.profile, schedule, tile, target_);
  const double share = slab == 0 ? 1 : static_cast<double>(slab) / volume(unit.profile.reduced, tile);
  double cycles = 0;
  for (const Visit& visit : visits) {
    if (!visit.walk->feeds) continue;
    const double distance =
        1.2 * panel + (&visit == panelled ? 0 : visit.tile_bytes / volume(unit.profile.batch, tile));
    const auto outgrows = [&](std::int64_t bytes) {
      return overflow(share * distance, static_cast<double>(bytes));
    };
    double each = machine_.second_level_miss * outgrows(target_.l2_bytes);
    if (&visit == panelled && has_narrow_tiles(target_))
      each += machine_.long_narrow_panel * outgrows(target_.l1_bytes);
    cycles += (passes(kept & ~visit.walk->loops) - 1) * visit.tile_bytes * each;
  }
  return cycles * runs_[member];
}

// Tasks that share a reduction each write a result of their own, and another kernel combines them.
double TimeModel::combining(std::size_t member) const {
  const Pieces pieces =
      pieces_of(group_.members[member].unit->nest, group_.members[member].loops, group_.splits);
  const double bytes =
      static_cast<double>(pieces.results) * visits_[first_visit_[member + 1] - 1].whole_bytes;
  const double widening =
      pieces.widens ? machine_.double_sum_byte * bytes * static_cast<double>(pieces.run) : 0;
  if (pieces.results == 1) return widening;
  return widening + 3 * bytes * (machine_.second_level_miss + machine_.spill * overflow(bytes, last_level_)) +
         500;
}

// Where a split ends at run time, the threads must share less than its extent well too.
double TimeModel::imbalance(double threads) const {
  if (std::ranges::none_of(group_.splits, [](const Split& split) { return split.length.has_value(); }))
    return imbalance_of(group_.splits, threads);
  double sum = 0;
  for (const double share : kLikelyLengths) {
    Splits shorter = group_.splits;
    for (Split& split : shorter) {
      if (split.length) split.extent = std::llround(std::ceil(share * static_cast<double>(split.extent)));
    }
    sum += imbalance_of(shorter, threads);
  }
  return sum / std::size(kLikelyLengths);
}

// A short last tile along the lanes still takes whole vectors.
double TimeModel::rounding_of_tails(std::size_t member, const Schedule& schedule) const {
  for (const SplitId at : group_.splits.ids()) {
    const Split& split = group_.splits[at];
    if (schedule.lane.valid() && group_.members[member].loops[at] == schedule.lane &&
        split.tile % schedule.width == 0)
      return static_cast<double>(round_up(split.extent, schedule.width)) / static_cast<double>(split.extent);
  }
  return 1;
}

TimeModel::Estimate TimeModel::estimate() {
  double working_set = measure_tiles();
  const double shown = allow_for_skipping();
  working_set *= shown;
  const double tiles = changes(all_splits_);
  double work = 0;
  double repeated = 0;  // by each thread
  for (std::size_t member = 0; member < group_.members.size(); ++member) {
    const auto [schedule, cycles] = group_.members[member].unit->speed(tiles_[member]);
    const double once = cycles * rounding_of_tails(member, *schedule) + machine_.nest_start;
    work += runs_[member] * once + rereading(member, *schedule) + combining(member);
    if (runs_[member] < tiles && group_.members[member].unit->nest.is_pack)
      repeated += runs_[member] == 1 ? 2 * once : once / 2;
  }
  Waiting waiting;
  for (const Visit& visit : visits_) {
    const Waiting more = fetching(visit, working_set);
    waiting = {waiting.exposed + more.exposed, waiting.prefetched + more.prefetched};
  }
  if (shown < 1) waiting = {waiting.exposed + waiting.prefetched};
  work = std::max(work, waiting.prefetched) +
         machine_.exposed_by_prefetch * std::min(work, waiting.prefetched) + waiting.exposed;
  work *= 1 + kTailCode * static_cast<double>(std::ranges::count_if(group_.splits, &Split::has_tail));

  work *= 1 + 0.01 * std::max(0.0, std::log2(work / tiles / kLongestTile));

  // The machine's threads matter most, and many more must not go idle.
  const double threads = machine_.threads;
  const auto idle = [&](double times) {
    return imbalance(std::clamp(std::floor(work / machine_.work_per_thread), threads, times * threads)) - 1;
  };
  const double shared =
      (work + repeated) / threads * (imbalance(threads) + 0.025 * idle(4) + 0.005 * idle(32)) +
      machine_.threads_start;
  const double alone = work + (tiles > 1 ? kOwnKernel : 0);
  return {std::min(shared, alone), shared < alone};
}

}  // namespace rosetta::plan
