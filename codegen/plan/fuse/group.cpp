#include "codegen/plan/fuse/group.h"

#include <algorithm>
#include <map>

#include "codegen/plan/cpu/schedule.h"

namespace rosetta::plan {
namespace {

// Where a split cuts a buffer: its dimension, and what is added to the split's coordinate there.
using Cut = std::optional<std::pair<int, Linear>>;

struct Sharing {
  bool written = false;
  PerSplit<Cut> cuts;  // for each split, if all the group's accesses agree
};

bool is_as_long(const Split& a, const Split& b) { return a.extent == b.extent && a.length == b.length; }

Cut cut_of(const Access& access, LoopId loop) {
  const int dimension = cut_dimension(access, loop);
  if (dimension < 0) return {};
  return std::pair(dimension, access.index[dimension] - Linear(local(loop)));
}

std::map<BufferId, Sharing> sharing(const Group& group) {
  std::map<BufferId, Sharing> buffers;
  for (const Group::Member& member : group.members) {
    for (const Walk& walk : member.unit->profile.walks) {
      const auto [entry, fresh] = buffers.try_emplace(walk.access->buffer);
      Sharing& shared = entry->second;
      shared.written = shared.written || walk.writes;
      shared.cuts.resize(group.splits.size());
      for (const SplitId split : group.splits.ids()) {
        const Cut cut = cut_of(*walk.access, member.loops[split]);
        shared.cuts[split] = fresh || shared.cuts[split] == cut ? cut : Cut();
      }
    }
  }
  return buffers;
}

// For each split of `a`, the split of `b` that is the same, if any.
PerSplit<SplitId> match_splits(const Group& a, const Group& b) {
  const std::map<BufferId, Sharing> of_a = sharing(a);
  const std::map<BufferId, Sharing> of_b = sharing(b);
  const auto same = [&](SplitId first, SplitId second) {
    bool related = false;
    for (const auto& [buffer, here] : of_a) {
      const auto there = of_b.find(buffer);
      if (there == of_b.end()) continue;
      const bool agree = here.cuts[first] && here.cuts[first] == there->second.cuts[second];
      if (!agree && (here.written || there->second.written)) return false;
      related = related || agree;
    }
    return related && is_as_long(a.splits[first], b.splits[second]);
  };
  PerSplit<SplitId> matches(a.splits.size());
  for (const SplitId first : a.splits.ids()) {
    for (const SplitId second : b.splits.ids()) {
      if (!matches[first].valid() && !matches.find(second).valid() && same(first, second))
        matches[first] = second;
    }
  }
  return matches;
}

Group combined(Group group, const Group& other, const PerSplit<SplitId>& matches) {
  for (const Group::Member& member : other.members) {
    Group::Member& added = group.members.emplace_back(Group::Member{member.unit});
    for (const SplitId split : matches) added.loops.push_back(split.valid() ? member.loops[split] : LoopId());
  }
  std::ranges::sort(group.members, {}, [](const Group::Member& member) { return member.unit->position; });
  return group;
}

Unit::Speeds speeds_of(const Plan& plan, const Profile& profile, const Target& target) {
  const Nest& nest = *profile.nest;
  Unit::Speeds speeds{choose_schedule(profile, target).schedule};
  if (profile.compute_bound) {
    for (const LoopId loop : nest.loops.ids()) {
      if (speeds.schedule.tile(loop) == 1) continue;
      Extents thin = nest.extents();
      thin[loop] = 1;
      speeds.alternatives.push_back(best_tile(profile, thin).schedule);
    }
    return speeds;
  }
  Nest flat = nest;
  flatten(plan, flat);
  speeds.cycles_per_element =
      choose_schedule(Profile(plan, flat, target), target).cycles / nest.volume(nest.all_loops());
  return speeds;
}

}  // namespace

Unit::Unit(const Plan& plan, Nest of, int at, const Target& target, std::shared_ptr<const Speeds> known)
    : nest(std::move(of)),
      position(at),
      profile(plan, nest, target),
      extents(nest.extents()),
      speeds(known ? std::move(known) : std::make_shared<Speeds>(speeds_of(plan, profile, target))),
      diagonal(find_diagonal(nest)),
      liveness(uniform_liveness(nest).exprs) {}

std::pair<const Schedule*, double> Unit::speed(const Extents& tile) const {
  const auto& [schedule, alternatives, cycles_per_element] = *speeds;
  if (profile.compute_bound) {
    std::pair best(&schedule, profile.cycles(schedule, tile));
    for (const Schedule& other : alternatives) {
      const double cycles = profile.cycles(other, tile);
      if (cycles < best.second) best = {&other, cycles};
    }
    // Each piece of a reduction is added to the others.
    if (volume(profile.reduced, tile) < nest.volume(profile.reduced))
      best.second += profile.target->machine.resuming * volume(nest.all_loops() & ~profile.reduced, tile) /
                     profile.width;
    return best;
  }
  const double terms = volume(profile.reduced, tile);
  double elements = volume(nest.all_loops(), tile);
  if (schedule.lane.valid() && tile[schedule.lane] < extents[schedule.lane]) {
    elements *= static_cast<double>(round_up(tile[schedule.lane], schedule.width)) /
                static_cast<double>(tile[schedule.lane]);
  }
  // Each piece of a reduction has to be finished, and added to the others.
  const double finish = has(profile.reduced, schedule.lane) ? 12 : 4.0 / schedule.width;
  return {&schedule,
          elements * (cycles_per_element + (terms < nest.volume(profile.reduced) ? finish / terms : 0))};
}

void Group::select_splits(const std::vector<SplitId>& kept) {
  const auto select = [&](auto& all) {
    std::remove_reference_t<decltype(all)> chosen;
    for (const SplitId split : kept) chosen.push_back(all[split]);
    all = std::move(chosen);
  };
  select(splits);
  for (Member& member : members) select(member.loops);
}

int cut_dimension(const Access& access, LoopId loop) {
  if (!loop.valid()) return -1;
  const auto cut = std::ranges::find(access.index, loop, &Linear::plain_local);
  return cut == access.index.end() ? -1 : static_cast<int>(cut - access.index.begin());
}

Group group_of(std::shared_ptr<const Unit> unit, bool cuts_reductions) {
  const Nest& nest = unit->nest;
  const bool in_pieces = cuts_reductions && !nest.condition.valid() && nest.sole_reduction();
  Group group{.members = {{unit}}};
  for (const LoopId loop : unit->speeds->schedule.order) {
    const NestLoop& cut = nest.loops[loop];
    if (cut.role == NestLoop::Role::Overlapping || (cut.role == NestLoop::Role::Reduced && !in_pieces))
      continue;
    group.splits.push_back(
        {.name = cut.name, .extent = cut.extent, .tile = cut.extent, .length = cut.length});
    group.members[0].loops.push_back(loop);
  }
  return group;
}

Group joined(const Group& a, const Group& b) {
  const PerSplit<SplitId> matches = match_splits(a, b);
  Group group = combined(a, b, matches);
  std::vector<SplitId> kept;
  for (const SplitId split : matches.ids()) {
    if (matches[split].valid()) kept.push_back(split);
  }
  group.select_splits(kept);
  return group;
}

Group with_pack(const Group& group, const Group& pack) {
  // The pack's source is not the group's concern, even if other nests read it.
  const BufferId copy = pack.members[0].unit->nest.stores[0].access.buffer;
  const Sharing read = sharing(group).at(copy);
  const Sharing written = sharing(pack).at(copy);
  PerSplit<SplitId> matches;
  for (const SplitId split : group.splits.ids()) {
    const SplitId same = written.cuts.find(read.cuts[split]);
    const bool cuts = read.cuts[split] && same.valid() && is_as_long(pack.splits[same], group.splits[split]);
    matches.push_back(cuts ? same : SplitId());
  }
  return combined(group, pack, matches);
}

Users::Users(const Plan& plan) : counts_(plan.buffers.size()) {
  for (const Step& step : plan.steps) {
    std::vector<BufferId> used;
    for_each_use(step, [&](BufferId buffer, bool) { used.push_back(buffer); });
    for (const BufferId buffer : IdSet<BufferId>(used)) ++counts_[buffer.index()];
  }
  for (std::size_t n = 0; n < counts_.size(); ++n) {
    if (plan.buffers[n].dense || plan.buffers[n].external() || plan.buffers[n].carried || counts_[n] < 2)
      counts_[n] = -1;
  }
}

IdSet<BufferId> Users::locals_of(const Group& group) const {
  std::map<BufferId, int> inside;
  for (const Group::Member& member : group.members) {
    std::vector<BufferId> used;
    for (const Walk& walk : member.unit->profile.walks) used.push_back(walk.access->buffer);
    for (const BufferId buffer : IdSet<BufferId>(used)) ++inside[buffer];
  }
  IdSet<BufferId> locals;
  for (const auto& [buffer, count] : inside) {
    if (buffer.index() < counts_.size() && counts_[buffer.index()] == count) locals.insert(buffer);
  }
  return locals;
}

}  // namespace rosetta::plan
