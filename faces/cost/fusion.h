#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/plan_summary.h"
#include "ir/program.h"

namespace rosetta::cost {

// What a plan makes of each node of the checked graph. It tells of the values alone, and not of their
// adjoints.
class Fusion {
 public:
  struct Fate {
    int kernel = 0;                  // the first that computes it, from 1; or 0 if none does
    std::vector<std::string> tiled;  // the axes along which that kernel takes it a tile at a time
    bool is_stored = true;           // as a whole array
  };

  Fusion() = default;
  // `lowered` was made from a copy of `checked` that had marks.
  Fusion(const Program& checked, const Graph& lowered, const PlanSummary& plan);

  [[nodiscard]] const Fate& operator[](NodeId node) const { return fates_.at(node.index()); }
  [[nodiscard]] const std::vector<PlanSummary::Split>& splits(int kernel) const {
    return kernels_.at(kernel - 1);
  }
  // Those that compute the results from what was there after the node `latest`.
  [[nodiscard]] std::set<int> kernels_after(NodeId latest, std::span<const NodeId> results) const;

 private:
  void find_work(const Graph& lowered, const PlanSummary& plan);
  void follow_aliases(const std::vector<Output>& outputs);

  Graph graph_;
  std::vector<Fate> fates_;
  std::vector<std::vector<PlanSummary::Split>> kernels_;
};

}  // namespace rosetta::cost
