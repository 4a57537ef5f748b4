#pragma once

#include <vector>

#include "codegen/plan/fuse/group.h"

namespace rosetta::plan {

// Estimates the time that a group takes under a tiling: its arithmetic, its cache misses, and how evenly its
// tasks divide among threads. The estimate is the same whatever number of threads will run it.
// docs/architecture.md works through an example.
class TimeModel {
 public:
  struct Estimate {
    double cycles = 0;
    bool parallel = false;
  };

  // The group's splits may be retiled while the model lives, but not reordered.
  TimeModel(const Plan& plan, const Group& group, const Users& users, const Target& target);

  [[nodiscard]] Estimate estimate();

 private:
  struct Array {
    const Buffer* buffer = nullptr;
    bool is_local = false;
    std::size_t first = 0;  // the members that it is needed between
    std::size_t last = 0;
    double tile_bytes = 0;
  };
  // A load or a store of one member.
  struct Visit {
    const Walk* walk = nullptr;
    std::size_t member = 0;
    std::size_t array = 0;
    int previous = -1;      // the member that last used the array, in the same tile
    IdSet<SplitId> splits;  // that move it
    double whole_bytes = 0;
    double tile_bytes = 0;
  };

  struct Waiting {
    double exposed = 0;     // cycles
    double prefetched = 0;  // those that the kernel's arithmetic can hide
  };

  [[nodiscard]] double changes(const IdSet<SplitId>& splits) const;
  [[nodiscard]] double miss_cycles(double distance) const;
  [[nodiscard]] double run_bytes(const Visit& visit, const Runs& runs) const;
  [[nodiscard]] double measure_tiles();
  [[nodiscard]] double allow_for_skipping();
  [[nodiscard]] Waiting fetching(const Visit& visit, double working_set) const;
  [[nodiscard]] double rereading(std::size_t member, const Schedule& schedule) const;
  [[nodiscard]] double combining(std::size_t member) const;
  [[nodiscard]] double imbalance(double threads) const;
  [[nodiscard]] double rounding_of_tails(std::size_t member, const Schedule& schedule) const;

  const Group& group_;
  const Target& target_;
  const Machine& machine_;
  double last_level_;  // bytes
  std::vector<Array> arrays_;
  std::vector<Visit> visits_;
  std::vector<std::size_t> first_visit_;  // of each member, and then their end
  IdSet<SplitId> all_splits_;
  std::vector<IdSet<SplitId>> member_splits_;
  double shared_bytes_ = 0;

  std::vector<Extents> tiles_;        // each member's extents
  std::vector<double> runs_;          // how often each member runs
  std::vector<double> bytes_before_;  // that the members before each use, in one tile
};

}  // namespace rosetta::plan
