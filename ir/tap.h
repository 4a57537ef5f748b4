#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ir/graph.h"

// What the page asks of a running program, and what the driver reports back.
namespace rosetta {

inline constexpr std::int64_t kMostSnapshots = 64;

// The corner of an array that holds the first `extents[i]` coordinates of each `axes[i]`.
struct Tap {
  NodeId node;  // of the checked program, and in no weave
  AxisOrder axes;
  std::vector<std::int64_t> extents;
  bool summarised = false;  // also reduce the whole array
};

// Which loops of a checked graph stand inside which. A node's free regions do not tell: a carried value
// depends on an outer loop only by way of its first value.
class LoopNest {
 public:
  explicit LoopNest(const Graph& graph);
  // The loops in whose iterations a node may differ. Nothing if it is in a weave, where it cannot be tapped.
  [[nodiscard]] std::optional<RegionSet> around(NodeId node) const;

 private:
  const Graph& graph_;
  std::map<RegionId, RegionSet> nests_;  // each loop with those around it
};

struct Snapshot {
  struct Summary {
    double least = 0;
    double mean = 0;
    double greatest = 0;
  };
  std::vector<double> cells;  // last axis fastest
  std::optional<Summary> summary;
};

// One training loop's loss, at evenly spaced steps if it has very many.
struct LossCurve {
  AxisOrder loops;  // outermost first; a step counts through them all
  std::vector<std::int64_t> steps;
  std::vector<double> losses;
};

struct Sightings {
  std::vector<LossCurve> curves;      // the first is the main one
  std::vector<std::int64_t> moments;  // the steps of the main curve at which snapshots were taken
  // For each tap, a snapshot per moment, or just one if the main loops do not change it. Any other loop is
  // seen in its last iteration.
  std::vector<std::vector<Snapshot>> snapshots;
};

}  // namespace rosetta
