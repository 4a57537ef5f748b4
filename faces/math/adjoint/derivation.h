#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "faces/walk.h"
#include "ir/derive/annotations.h"
#include "ir/record.h"

namespace rosetta::math::adjoint {

using edit::Nodes;
using edit::NodeSet;
using record::Provenance;
using record::SymbolId;
using rosetta::Node;  // and not a formula's
using Event = Provenance::Event;

// Thrown for what M can say only of axes that have names.
struct NeedsNames {};

// Each leaf of a value, called `name`, `name.w` or `name.0`.
[[nodiscard]] std::vector<Provenance::Named> named_leaves(const Provenance::Named& whole);

// A checked program with its derivatives taken by ir/derive, in operations that M can write, and with what
// the source called each node. Every node of the checked graph has an image in this one.
class Derivation {
 public:
  // What the source calls a node, at the top level and in a function. An empty name is none.
  struct Labels {
    Provenance::Named top_level;
    Provenance::Named local;
    [[nodiscard]] const Provenance::Named& any() const { return top_level.name.empty() ? local : top_level; }
  };
  struct Adjoint {
    NodeId primal;
    Labels labels;        // of the primal, which may have been a variable of its own
    bool is_sum = false;  // of a slot, as in derive::Annotations
  };
  // In the graph, a draw reads an array that holds its numbers for every iteration and slice.
  struct Draw {
    NodeId all;
    NodeId here;     // those of the present iteration of the top-level loops
    AxisOrder axes;  // of `all`, one for each of the event's regions
  };

  // `finite` are the losses and gradients. `replaced` gives Gradient nodes that have further targets. With
  // `name_all`, each unnamed axis gets a name, and so does each that a loop counts.
  Derivation(Program checked, const record::Record& source, const Nodes& finite,
             const std::map<NodeId, NodeId>& replaced, bool name_all);

  [[nodiscard]] NodeId operator()(NodeId original) const { return program_.outputs[original.index()].node; }
  [[nodiscard]] const Graph& graph() const { return program_.graph; }
  // The oldest node of the checked graph that has this image; no valid id for a step of a derivative.
  [[nodiscard]] NodeId origin(NodeId node) const { return find(origins_, node); }
  [[nodiscard]] const Labels& labels(NodeId node) const { return find(labels_, node); }
  [[nodiscard]] const Provenance::Call* call(NodeId node) const { return find(calls_, node); }
  [[nodiscard]] const Event* event(NodeId node) const { return find(events_, node); }
  [[nodiscard]] const Draw& draw(const Event& event) const { return draws_.at(&event); }
  [[nodiscard]] const Array& data(const op::Input& input) const {
    return program_.inputs[input.input.index()].data.value();
  }
  // Null unless the node, or that slot of a loop, is an adjoint.
  [[nodiscard]] const Adjoint* adjoint(NodeId node) const;
  [[nodiscard]] const Adjoint* adjoint(RegionId region, int slot) const;
  // Those of the axes that have a name here, and none or another in the source.
  [[nodiscard]] AxisOrder newly_named(AxisOrder order) const;
  // Whether the source has an axis with the size that a loop counts, where the equations have one with the
  // size of its bound. That one outlives its loop, and may be collected.
  [[nodiscard]] bool is_padded(AxisId axis) const {
    return axis.index() < record.axes.count() && is_counted(record.axes, axis) &&
           !is_counted(graph().axes, axis);
  }
  [[nodiscard]] bool names_a_bound(const std::string& axis) const { return bounds_.contains(axis); }
  // The nodes of the checked graph with which a loop or a block begins and ends.
  [[nodiscard]] NodeId position(RegionId region) const { return positions_.at(region); }
  [[nodiscard]] NodeId loop(RegionId region) const { return loops_.at(region); }
  // The size that the source gives a padded axis; no valid id unless a loop counts just that.
  [[nodiscard]] NodeId count(AxisId axis) const;

  const record::Record& record;

 private:
  template <typename Value>
  static const Value& find(const std::unordered_map<NodeId, Value>& table, NodeId node) {
    static const Value kNone{};
    const auto found = table.find(node);
    return found == table.end() ? kNone : found->second;
  }

  void find_regions();
  void name_axes(bool name_all);
  void name_counted_axes(bool name_all);
  NodeId watch(NodeId node);
  void abstract_draws(const std::map<NodeId, NodeId>& replaced);
  void erase_variables();
  void differentiate();
  void spell_out(const Nodes& finite);
  void index_nodes();

  Program program_;  // its outputs follow nodes through the passes: first every original, then those watched
  std::size_t originals_;
  std::map<RegionId, NodeId> positions_;
  std::map<RegionId, NodeId> loops_;
  std::map<RegionId, NodeId> counts_;    // of the loops that have an `until`
  std::map<std::string, SizeId> exact_;  // the counted axes that are not padded, by name
  std::set<std::string> bounds_;         // the names of those that are
  derive::Annotations annotations_;
  std::unordered_map<std::int64_t, Labels> variables_;  // by serial
  NodeSet inputs_;                                      // the originals that `input` or `state` assigns
  std::map<std::int64_t, Adjoint> adjoints_;            // by serial
  std::map<std::pair<RegionId, int>, Adjoint> slots_;
  std::map<const Event*, Draw> draws_;
  std::unordered_map<NodeId, NodeId> origins_;
  std::unordered_map<NodeId, Labels> labels_;
  std::unordered_map<NodeId, const Provenance::Call*> calls_;
  std::unordered_map<NodeId, const Event*> events_;
};

}  // namespace rosetta::math::adjoint
