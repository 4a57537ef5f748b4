#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/graph.h"

namespace rosetta::check {

// Whether data flows from a variable to a value, in the sense that makes a derivative legal: along any
// path, even one whose derivative is 0.
class Flow {
 public:
  explicit Flow(const Graph& graph) : graph_(graph) {}

  // `variable` also depends on `sources`, which the graph no longer shows: indices that were constant, say.
  void note_sources(NodeId variable, std::vector<NodeId> sources) { hidden_[variable] = std::move(sources); }
  // From now on, a path through the loop runs through all its iterations.
  void note_closed(NodeId loop) { loops_[graph_[loop].as<op::Loop>()->region] = loop; }
  // `variable` is one of the values that the name with this serial number has held.
  void note_name(NodeId variable, int serial);

  // Those of the targets that flow to one of the values.
  [[nodiscard]] std::unordered_set<NodeId> reaching(std::span<const NodeId> targets,
                                                    std::span<const NodeId> values) const;
  // Every value that the name has held.
  [[nodiscard]] std::vector<NodeId> variables_of(int serial) const;
  [[nodiscard]] const std::unordered_map<NodeId, std::vector<NodeId>>& hidden() const { return hidden_; }

  // The graph has been replaced: see Session::move_to.
  void move_to(std::span<const NodeId> moved);

 private:
  [[nodiscard]] std::vector<NodeId> sources(NodeId id) const;

  const Graph& graph_;
  std::unordered_map<NodeId, std::vector<NodeId>> hidden_;
  std::unordered_map<RegionId, NodeId> loops_;
  std::unordered_map<int, std::vector<NodeId>> variables_;
};

}  // namespace rosetta::check
