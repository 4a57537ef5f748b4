#pragma once

#include <map>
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
  // A variable that holds what a loop left.
  struct Exit {
    enum class Kind {
      Assigned,   // `inner` is the variable of the body's last assignment
      Converted,  // `inner` is that variable, given the type that the loop carries
      Collected,  // `inner` is a slice
      Replayed,   // it is a gradient from a replay of the last iteration, and has no `inner`
    };
    Kind kind = Kind::Assigned;
    NodeId loop;
    NodeId inner;
  };

  explicit Flow(const Graph& graph) : graph_(graph) {}

  // `variable` also depends on `sources`, which the graph no longer shows: indices that were constant, say.
  void note_sources(NodeId variable, std::vector<NodeId> sources) { hidden_[variable] = std::move(sources); }
  // Nothing flows to `variable`, whatever it is made from.
  void note_start(NodeId variable) { starts_.insert(variable); }
  // From now on, a path through the loop runs through all its iterations.
  void note_closed(NodeId loop) { loops_[graph_[loop].as<op::Loop>()->region] = loop; }
  // `variable` is one of the values that the name with this serial number has held.
  void note_name(NodeId variable, int serial);
  void note_exit(NodeId variable, Exit exit);

  // Those of the targets that flow to one of the values, within one iteration of the `open` loops.
  [[nodiscard]] std::unordered_set<NodeId> reaching(std::span<const NodeId> targets,
                                                    std::span<const NodeId> values,
                                                    const RegionSet& open = {}) const;
  // What flows straight into a node.
  [[nodiscard]] std::vector<NodeId> sources(NodeId id) const;
  // Null if the variable is none.
  [[nodiscard]] const Exit* exit(NodeId variable) const;
  [[nodiscard]] const std::vector<NodeId>& exits_of(NodeId loop) const { return exits_of_.at(loop); }
  // Every value that the name has held.
  [[nodiscard]] std::vector<NodeId> variables_of(int serial) const;
  [[nodiscard]] const std::unordered_map<NodeId, std::vector<NodeId>>& hidden() const { return hidden_; }
  [[nodiscard]] const Graph& graph() const { return graph_; }

  // The graph has been replaced: see Session::move_to.
  void move_to(std::span<const NodeId> moved);

 private:
  const Graph& graph_;
  std::unordered_map<NodeId, std::vector<NodeId>> hidden_;
  std::unordered_set<NodeId> starts_;
  std::unordered_map<RegionId, NodeId> loops_;
  std::map<NodeId, Exit> exits_;
  std::unordered_map<NodeId, std::vector<NodeId>> exits_of_;
  std::unordered_map<int, std::vector<NodeId>> variables_;
};

}  // namespace rosetta::check
