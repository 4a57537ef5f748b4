#include "codegen/plan/fuse/fuse.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>

#include "codegen/plan/fuse/kernel.h"
#include "codegen/plan/fuse/tiler.h"

namespace rosetta::plan {
namespace {

constexpr std::size_t kLongestSegment = 256;  // nests that are searched together; it bounds a quadratic cost
constexpr std::size_t kLargestGroup = 96;
constexpr std::size_t kLongestChain = 4;
constexpr double kWorthOfATileSizedPack = 1.02;  // in time, since it saves a copy of the whole operand
constexpr double kWorthOfStayingNarrow = 2;      // which is any time at all
constexpr double kTooSmallToFuse = 2000;         // cycles

using NestSet = std::bitset<kLongestSegment>;

// Groups a run of nests that no loop or effect interrupts. A group is known by one of its nests.
class Fuser {
 public:
  Fuser(const Plan& plan, std::vector<Nest> nests, const Users& users, Tiler& tiler, const Target& target)
      : plan_(plan),
        users_(users),
        tiler_(tiler),
        target_(target),
        followers_(nests.size()),
        nests_(nests.size()) {
    for (Nest& nest : nests) {
      const int position = static_cast<int>(groups_.size());
      groups_.push_back(tiler.alone(std::move(nest), position));
      leader_.push_back(position);
      nests_[position].set(position);
    }
    find_edges();
  }

  // The groups, in an order to run them in.
  std::vector<Group> run() {
    // Joins that leave a kernel two ways to be cut come first, since a later join cannot bring one back.
    for (const std::size_t splits : {2, 0}) {
      fewest_splits_ = splits;
      for (bool changed = true; changed;) {
        changed = false;
        for (const Edge& edge : edges_) changed = try_join(edge) || changed;
        changed = changed || try_chains();
      }
    }
    // Packs come last, or one that lacks a split would keep its reader from having it.
    for (const Edge& edge : edges_) try_pack(edge);
    return in_order();
  }

 private:
  struct Edge {
    int from = 0;
    int to = 0;
    double bytes = 0;
    bool flows = false;  // the later nest reads what the earlier one writes
  };

  void find_edges() {
    struct History {
      std::vector<int> users;
      int writer = -1;
    };
    std::map<BufferId, History> histories;
    for (int nest = 0; nest < static_cast<int>(groups_.size()); ++nest) {
      const Unit& unit = *groups_[nest].members[0].unit;
      for (const Walk& walk : unit.profile.walks) {
        History& history = histories[walk.access->buffer];
        const double bytes = footprint(walk, unit.extents) * static_cast<double>(walk.element_bytes);
        if (history.writer >= 0 && history.writer != nest) {
          followers_[history.writer].set(nest);
          edges_.push_back({history.writer, nest, bytes, true});
        }
        if (!walk.writes && !history.users.empty() && history.users.back() != nest) {
          edges_.push_back({history.users.back(), nest, bytes / 2});
        }
        if (!walk.writes) {
          history.users.push_back(nest);
          continue;
        }
        for (const int reader : history.users) followers_[reader].set(nest);
        history = {.writer = nest};
      }
    }
    // Nests that seldom run choose their kernels last.
    const auto frequency = [&](int nest) { return groups_[nest].members[0].unit->nest.frequency; };
    for (Edge& edge : edges_) edge.bytes *= std::min(frequency(edge.from), frequency(edge.to));
    std::ranges::stable_sort(edges_, std::greater<>(), &Edge::bytes);
  }

  // The nests that must wait for a group, however indirectly, and its own.
  const NestSet& downstream(int group) {
    const auto [known, is_new] = downstream_.try_emplace(group, nests_[group]);
    NestSet& reached = known->second;
    if (!is_new) return reached;
    for (NestSet visited; visited != reached;) {
      for (std::size_t nest = 0; nest < leader_.size(); ++nest) {
        if (!reached[nest] || visited[nest]) continue;
        visited |= nests_[leader_[nest]];
        reached |= nests_[leader_[nest]] | followers_[leader_[nest]];
      }
    }
    return reached;
  }

  // Two groups and all that have to run between them, in an order to run them in.
  std::vector<int> hull(int first, int second) {
    if (downstream(second)[first]) std::swap(first, second);
    const NestSet after_first = downstream(first);
    std::vector<std::pair<std::size_t, int>> found;
    for (int group = 0; group < static_cast<int>(leader_.size()); ++group) {
      if (leader_[group] != group || !(after_first[group] || group == second)) continue;
      const NestSet after = downstream(group);
      if (after[second] || group == first) found.emplace_back(after.count(), group);
    }
    std::ranges::sort(found, std::greater<>());
    std::vector<int> groups;
    for (const auto& [count, group] : found) groups.push_back(group);
    return groups;
  }

  bool is_lone_pack(int group) const {
    return groups_[group].members.size() == 1 && groups_[group].members[0].unit->nest.is_pack;
  }

  // A large array that passes between kernels costs more than the model of each one can see: its lines are
  // written back, and move between cores.
  double worth_of_unstored(const Group& group) const {
    double tiles = 1;
    for (const Split& split : group.splits) tiles *= static_cast<double>(split.tiles());
    double bytes = 0;
    for (const BufferId buffer : users_.locals_of(group)) {
      const auto whole = static_cast<double>(plan_[buffer].bytes());
      // Tiles that end at run time fall to the threads unevenly, so such an array changes cores however
      // small.
      const bool varies = std::ranges::count_if(plan_[buffer].sizes, &SizeId::valid) > 1 && group.parallel;
      bytes +=
          std::max(0.0, whole - std::max(whole / tiles, varies ? 0 : static_cast<double>(target_.l2_bytes)));
    }
    return target_.machine.unstored_byte * bytes;
  }

  // A pack has an allowance: the factor by which the whole may be slower.
  bool keep_if_faster(Group whole, const std::vector<int>& parts, std::optional<double> allowance = {}) {
    tiler_.tile(whole);
    double apart = 0;
    for (const int part : parts) apart += groups_[part].cycles - worth_of_unstored(groups_[part]);
    const bool is_faster =
        whole.cycles - worth_of_unstored(whole) <= apart + (allowance.value_or(1) - 1) * whole.cycles;
    const bool can_be_forced = !allowance && (is_faster || whole.parallel);
    if (!(can_be_forced ? target_.forced.fuse.value_or(is_faster) : is_faster)) return false;
    for (const int part : parts) {
      groups_[part] = {};
      nests_[parts[0]] |= nests_[part];
      followers_[parts[0]] |= followers_[part];
      std::ranges::replace(leader_, part, parts[0]);
    }
    groups_[parts[0]] = std::move(whole);
    std::erase_if(downstream_, [&](const auto& known) { return (known.second & nests_[parts[0]]).any(); });
    return true;
  }

  bool try_join(const Edge& edge) {
    const int a = leader_[edge.from];
    const int b = leader_[edge.to];
    if (a == b || is_lone_pack(a) || (is_lone_pack(b) && !edge.flows)) return false;
    if (std::max(groups_[a].cycles, groups_[b].cycles) < kTooSmallToFuse) return false;
    return try_join(hull(a, b));
  }

  // A chain of groups may gain from being one kernel though no two neighbours in it do.
  bool try_chains() {
    std::vector<int> large;
    for (int group = 0; group < static_cast<int>(leader_.size()); ++group) {
      if (leader_[group] == group && groups_[group].parallel && !is_lone_pack(group)) large.push_back(group);
    }
    for (std::size_t apart = 2; apart <= kLongestChain; ++apart) {
      for (std::size_t at = 0; at + apart < large.size(); ++at) {
        if (downstream(large[at])[large[at + apart]] && try_join(hull(large[at], large[at + apart])))
          return true;
      }
    }
    return false;
  }

  bool try_join(const std::vector<int>& parts) {
    NestSet nests;
    for (const int part : parts) nests |= nests_[part];
    if (nests.count() > kLargestGroup || tried_.contains(nests)) return false;
    // A tiling would have to suit nests that never run together.
    const auto liveness = [&](int part) -> const auto& { return groups_[part].members[0].unit->liveness; };
    if (std::ranges::any_of(parts, [&](int part) { return liveness(part) != liveness(parts[0]); }))
      return false;
    Group whole = groups_[parts[0]];
    for (const int part : std::span(parts).subspan(1)) {
      const Group& next = groups_[part];
      const double longest = std::max(whole.cycles, next.cycles);
      whole = whole.cycles >= next.cycles ? joined(whole, next) : joined(next, whole);
      whole.cycles = longest;
    }
    if (whole.splits.size() < fewest_splits_) return false;
    tried_.insert(nests);
    return keep_if_faster(std::move(whole), parts);
  }

  void try_pack(const Edge& edge) {
    const int pack = leader_[edge.from];
    const int reader = leader_[edge.to];
    if (!edge.flows || pack == reader || !is_lone_pack(pack) || hull(pack, reader).size() > 2) return;
    const Nest& copy = groups_[pack].members[0].unit->nest;
    for (const Group::Member& member : groups_[reader].members) {
      if (writes(member.unit->nest, copy.exprs[0].access.buffer)) return;
    }
    const bool widens = is_narrow_real(plan_[copy.exprs[0].access.buffer].dtype);
    keep_if_faster(with_pack(groups_[reader], groups_[pack]), {reader, pack},
                   widens ? kWorthOfStayingNarrow : kWorthOfATileSizedPack);
  }

  std::vector<Group> in_order() {
    std::vector<int> waiting;
    for (const int group : leader_) {
      if (std::ranges::count(waiting, group) == 0) waiting.push_back(group);
    }
    std::vector<Group> ordered;
    while (!waiting.empty()) {
      NestSet blocked;
      for (const int group : waiting) blocked |= followers_[group] & ~nests_[group];
      const auto ready =
          std::ranges::find_if(waiting, [&](int group) { return (nests_[group] & blocked).none(); });
      ordered.push_back(std::move(groups_[*ready]));
      waiting.erase(ready);
    }
    return ordered;
  }

  const Plan& plan_;
  const Users& users_;
  Tiler& tiler_;
  const Target& target_;
  std::vector<Group> groups_;
  std::vector<int> leader_;            // each nest's group
  std::vector<NestSet> followers_;     // the nests that must wait for each group
  std::vector<NestSet> nests_;         // in each group
  std::map<int, NestSet> downstream_;  // of the groups for which it is known
  std::vector<Edge> edges_;
  std::unordered_set<NestSet> tried_;
  std::size_t fewest_splits_ = 0;
};

}  // namespace

void fuse_into_kernels(Plan& plan, const Target& target) {
  const Users users(plan);
  KernelWriter writer(plan, users, target);
  Tiler tiler(plan, users, target);
  std::vector<Nest> segment;
  const auto finish_segment = [&] {
    for (Group& group : Fuser(plan, std::exchange(segment, {}), users, tiler, target).run())
      writer.add(std::move(group));
  };
  for (Step& step : std::exchange(plan.steps, {})) {
    if (auto* nest = std::get_if<Nest>(&step)) {
      segment.push_back(std::move(*nest));
      if (segment.size() == kLongestSegment) finish_segment();
      continue;
    }
    finish_segment();
    writer.flush();
    plan.steps.push_back(std::move(step));
  }
  finish_segment();
  writer.flush();
}

}  // namespace rosetta::plan
