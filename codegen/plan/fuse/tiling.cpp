#include "codegen/plan/fuse/tiling.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "codegen/plan/cpu/traffic.h"

namespace rosetta::plan {
namespace {

constexpr double kTooSmallToCut = 4000;  // cycles
constexpr double kWorthAThoroughSearch = 1e6;
constexpr std::int64_t kMiddlingTile = 64;
// A call may have far fewer rows than their bound, and then waits for its weights unless they pass in one
// tile.
constexpr std::int64_t kFewestVaryingRows = 48;
constexpr std::int64_t kTaskGoals[] = {1, 2, 4, 8, 16, 32, 64};

// The tiles worth trying along a split, in rising order.
std::vector<std::int64_t> tile_sizes(const Group& group, SplitId split, const Forced& forced) {
  const std::int64_t extent = group.splits[split].extent;
  std::int64_t panels = 1;
  std::int64_t vectors = 1;
  std::int64_t register_tile = 1;  // of the longest product
  std::int64_t least = 1;
  double longest = 0;
  for (const Group::Member& member : group.members) {
    const LoopId loop = member.loops[split];
    if (!loop.valid()) continue;
    const Unit& unit = *member.unit;
    for (const Walk& walk : unit.profile.walks) {
      if (walk.access->panel_loop == loop) panels = std::lcm(panels, walk.panel);
      if (group.splits[split].length && walk.panel && (walk.loops & unit.profile.varying) == 0)
        least = std::min(extent, kFewestVaryingRows);
      if (walk.strides[loop] == 1) vectors = std::max<std::int64_t>(vectors, unit.profile.width);
    }
    const double length = unit.profile.compute_bound ? unit.nest.volume(unit.nest.all_loops()) : 0;
    if (length > longest) register_tile = unit.speeds->schedule.tile(loop);
    longest = std::max(longest, length);
  }
  std::set<std::int64_t> sizes = {extent};
  for (std::int64_t power = 1; power < extent; power *= 2) {
    for (const std::int64_t size : {power, divide_up(extent, 2 * power), divide_up(extent, 3 * power)}) {
      const auto add = [&](std::int64_t multiple) {
        sizes.insert(std::min(extent, round_up(size, std::lcm(panels, multiple))));
      };
      add(size < vectors ? 1 : vectors);
      if (register_tile > 1 && size > register_tile / 2) add(register_tile);
    }
  }
  if (const auto wanted = forced.tile.find(group.splits[split].name); wanted != forced.tile.end())
    return {*sizes.lower_bound(std::min(wanted->second, extent))};
  return {sizes.lower_bound(least), sizes.end()};
}

class TilingSearch {
 public:
  TilingSearch(const Plan& plan, Group group, const Users& users, const Target& target)
      : group_(std::move(group)), model_(plan, group_, users, target) {
    for (const SplitId split : group_.splits.ids()) {
      sizes_.push_back(tile_sizes(group_, split, target.forced));
      set_tile(split, group_.splits[split].tile);
      reduced_.push_back(std::ranges::any_of(
          group_.members, [&](const Group::Member& member) { return member.reduces_along(split); }));
    }
  }

  // Starts again from tiles of about this size, with every reduction whole.
  void start_from(std::int64_t size) {
    for (const SplitId split : sizes_.ids()) set_tile(split, reduced_[split] ? INT64_MAX : size);
  }

  const Group& measured() {
    share_out();
    const TimeModel::Estimate estimate = model_.estimate();
    group_.cycles = estimate.cycles;
    group_.parallel = estimate.parallel;
    return group_;
  }

  // Changes one number at a time, while that helps.
  const Group& descend() {
    double best = measured().cycles;
    const auto improve = [&](std::int64_t& number, std::span<const std::int64_t> choices) {
      std::int64_t kept = number;
      for (const std::int64_t choice : choices) {
        number = choice;
        if (measured().cycles >= best * 0.9995) continue;
        best = group_.cycles;
        kept = choice;
      }
      number = kept;
    };
    for (double before = 2 * best; best < 0.99 * before;) {
      before = best;
      for (const SplitId split : sizes_.ids()) improve(group_.splits[split].tile, sizes_[split]);
      if (std::ranges::count(reduced_, true) > 0) improve(task_goal_, kTaskGoals);
    }
    return measured();
  }

 private:
  void set_tile(SplitId split, std::int64_t at_least) {
    group_.splits[split].tile =
        *std::ranges::lower_bound(sizes_[split], std::min(at_least, sizes_[split].back()));
  }

  // Each tile is a task of its own, up to the first split of a reduction. From there on, tiles form runs,
  // which are only as many as the goal needs.
  void share_out() {
    std::int64_t tasks = 1;
    bool in_runs = false;
    for (const SplitId at : sizes_.ids()) {
      Split& split = group_.splits[at];
      in_runs = in_runs || (reduced_[at] && split.tiles() > 1);
      split.run = in_runs ? split.tiles() : 1;
      tasks *= split.chunks();
    }
    for (const bool reduced : {false, true}) {
      for (const SplitId at : sizes_.ids()) {
        Split& split = group_.splits[at];
        if (reduced_[at] != reduced || split.run == 1) continue;
        split.run = divide_up(split.tiles(), divide_up(task_goal_, tasks));
        tasks *= split.chunks();
      }
    }
  }

  Group group_;
  TimeModel model_;
  PerSplit<std::vector<std::int64_t>> sizes_;
  PerSplit<bool> reduced_;
  std::int64_t task_goal_ = 16;
};

}  // namespace

void choose_tiling(const Plan& plan, Group& group, const Users& users, const Target& target) {
  const Group inherited = group;
  TilingSearch search(plan, group, users, target);
  search.start_from(INT64_MAX);
  group = search.measured();
  if (group.cycles < kTooSmallToCut) return;
  const auto keep_best = [&](const Group& trial) {
    if (trial.cycles < group.cycles) group = trial;
  };
  keep_best(search.descend());
  if (group.splits.size() < 2) return;
  const auto search_from = [&](const Group& start, bool thoroughly) {
    TilingSearch again(plan, start, users, target);
    keep_best(again.descend());
    if (!thoroughly) return;
    again.start_from(kMiddlingTile);
    keep_best(again.descend());
  };
  search_from(inherited, true);

  // The order matters only where tiles share an operand.
  if (std::ranges::none_of(group.members,
                           [](const Group::Member& member) { return member.unit->profile.compute_bound; }))
    return;
  for (const Group& start : {Group(group), inherited}) {
    for (const SplitId moved : start.splits.ids()) {
      if (moved == SplitId(0) || start.splits[moved].tiles() == 1) continue;
      std::vector<SplitId> order = start.splits.all_ids();
      std::erase(order, moved);
      order.insert(order.begin(), moved);
      Group reordered = start;
      reordered.select_splits(order);
      search_from(reordered, group.cycles > kWorthAThoroughSearch);
    }
    if (group.members.size() > 2) break;
  }
}

}  // namespace rosetta::plan
