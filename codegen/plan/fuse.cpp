#include "codegen/plan/fuse.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <utility>

#include "codegen/plan/kernel.h"
#include "codegen/plan/tiling.h"

namespace rosetta::plan {
namespace {

constexpr std::size_t kLongestSegment = 256;  // nests that are searched together; it bounds a quadratic cost
constexpr std::size_t kLargestGroup = 48;
constexpr double kTooSmallToFuse = 2000;  // cycles

using NestSet = std::bitset<kLongestSegment>;

// Groups a run of nests that no loop or effect interrupts. A group is known by one of its nests.
class Fuser {
 public:
  Fuser(const Plan& plan, std::vector<Nest> nests, const Users& users, const Target& target)
      : plan_(plan), users_(users), target_(target), followers_(nests.size()), nests_(nests.size()) {
    for (Nest& nest : nests) {
      const int position = static_cast<int>(groups_.size());
      groups_.push_back(group_of(std::make_shared<Unit>(plan, std::move(nest), position, target)));
      choose_tiling(plan, groups_.back(), users, target);
      leader_.push_back(position);
      nests_[position].set(position);
    }
    find_edges();
  }

  // The groups, in an order to run them in.
  std::vector<Group> run() {
    for (bool changed = true; changed;) {
      changed = false;
      for (const Edge& edge : edges_) changed = try_join(edge) || changed;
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
    std::ranges::stable_sort(edges_, std::greater<>(), &Edge::bytes);
  }

  // Whether some third group has to run between two.
  bool separated(int first, int second) const {
    NestSet reached = followers_[first] & ~(nests_[first] | nests_[second]);
    NestSet visited;
    for (bool grew = true; grew;) {
      grew = false;
      for (std::size_t nest = 0; nest < leader_.size(); ++nest) {
        if (!reached[nest] || visited[nest]) continue;
        if (leader_[nest] == second) return true;
        visited |= nests_[leader_[nest]];
        reached |= followers_[leader_[nest]];
        grew = true;
      }
    }
    return false;
  }

  bool is_lone_pack(int group) const {
    return groups_[group].members.size() == 1 && groups_[group].members[0].unit->nest.is_pack;
  }

  bool keep_if_faster(Group both, int a, int b) {
    choose_tiling(plan_, both, users_, target_);
    if (both.cycles > groups_[a].cycles + groups_[b].cycles) return false;
    groups_[a] = std::move(both);
    groups_[b] = {};
    nests_[a] |= nests_[b];
    followers_[a] |= followers_[b];
    std::ranges::replace(leader_, b, a);
    return true;
  }

  bool try_join(const Edge& edge) {
    const int a = leader_[edge.from];
    const int b = leader_[edge.to];
    const std::size_t sizes[] = {groups_[a].members.size(), groups_[b].members.size()};
    if (a == b || sizes[0] + sizes[1] > kLargestGroup || is_lone_pack(a) || (is_lone_pack(b) && !edge.flows))
      return false;
    if (std::max(groups_[a].cycles, groups_[b].cycles) < kTooSmallToFuse) return false;
    if (separated(a, b) || separated(b, a) || !tried_.emplace(a, sizes[0], b, sizes[1]).second) return false;
    const bool a_leads = groups_[a].cycles >= groups_[b].cycles;
    return keep_if_faster(joined(groups_[a_leads ? a : b], groups_[a_leads ? b : a]), a, b);
  }

  void try_pack(const Edge& edge) {
    const int pack = leader_[edge.from];
    const int reader = leader_[edge.to];
    if (!edge.flows || pack == reader || !is_lone_pack(pack) || separated(pack, reader)) return;
    const Nest& copy = groups_[pack].members[0].unit->nest;
    for (const Group::Member& member : groups_[reader].members) {
      if (writes(member.unit->nest, copy.exprs[0].access.buffer)) return;
    }
    keep_if_faster(with_pack(groups_[reader], groups_[pack]), reader, pack);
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
  const Target& target_;
  std::vector<Group> groups_;
  std::vector<int> leader_;         // each nest's group
  std::vector<NestSet> followers_;  // the nests that must wait for each group
  std::vector<NestSet> nests_;      // in each group
  std::vector<Edge> edges_;
  std::set<std::tuple<int, std::size_t, int, std::size_t>> tried_;
};

}  // namespace

void fuse_into_kernels(Plan& plan, const Target& target) {
  const Users users(plan);
  KernelWriter writer(plan, users, target);
  std::vector<Nest> segment;
  const auto finish_segment = [&] {
    for (Group& group : Fuser(plan, std::exchange(segment, {}), users, target).run())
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
