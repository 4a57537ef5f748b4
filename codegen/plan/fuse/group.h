#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "codegen/plan/cpu/cost.h"
#include "codegen/plan/fuse/diagonal.h"

namespace rosetta::plan {

// A nest that is waiting for a kernel, with its speed worked out.
struct Unit {
  struct Speeds {
    Schedule schedule;
    std::vector<Schedule> alternatives;  // for tiles that are thin along a side of its register tile
    double cycles_per_element = 0;
  };

  // `known` may be those of a nest of the same form.
  Unit(const Plan& plan, Nest nest, int position, const Target& target,
       std::shared_ptr<const Speeds> known = {});
  Unit(const Unit&) = delete;

  // The schedule for a tile with these extents, and its cycles.
  [[nodiscard]] std::pair<const Schedule*, double> speed(const Extents& tile) const;

  Nest nest;
  int position;  // in the program's order
  Profile profile;
  Extents extents;
  std::shared_ptr<const Speeds> speeds;
  std::optional<Diagonal> diagonal;
  std::vector<Expr> liveness;  // if the whole nest is live or dead together, the test of that
};

// Nests that are to be one kernel.
struct Group {
  struct Member {
    std::shared_ptr<const Unit> unit;
    PerSplit<LoopId> loops;  // the one that each split cuts; only a pack may lack one

    [[nodiscard]] bool reduces_along(SplitId split) const { return has(unit->profile.reduced, loops[split]); }
  };
  std::vector<Member> members;  // in the program's order
  Splits splits;                // outermost first
  bool parallel = false;
  double cycles = 0;

  // Keeps just these splits, in this order.
  void select_splits(const std::vector<SplitId>& kept);
};

// A group of one nest, with a split for every loop that may be cut. None is cut yet.
[[nodiscard]] Group group_of(std::shared_ptr<const Unit> unit, bool cuts_reductions = true);

// Both groups, with the splits along which each tile of one needs just the same tile of the other.
[[nodiscard]] Group joined(const Group& a, const Group& b);
// A group with the pack that only it reads. The pack keeps the splits that it can, and is repeated over
// others.
[[nodiscard]] Group with_pack(const Group& group, const Group& pack);

// The dimension of an access that a loop runs along step for step, or −1.
[[nodiscard]] int cut_dimension(const Access& access, LoopId loop);

// How many steps of a plan use each buffer.
class Users {
 public:
  explicit Users(const Plan& plan);
  // Those that the group's nests only pass to one another.
  [[nodiscard]] IdSet<BufferId> locals_of(const Group& group) const;

 private:
  std::vector<int> counts_;  // −1 for a buffer that must stay whole
};

}  // namespace rosetta::plan
