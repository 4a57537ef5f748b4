#pragma once

#include <map>
#include <set>
#include <vector>

#include "faces/math/adjoint/derivation.h"
#include "ir/edit/loop.h"

namespace rosetta::math::adjoint {

// What a loop collects into this result.
[[nodiscard]] edit::Loop::Stack collected(const Graph& graph, NodeId result);
// Whether this result is the number of iterations that ran.
[[nodiscard]] bool is_count(const Graph& graph, NodeId result);

// Decides what is written: which of the source's statements change, and which nodes get a statement of their
// own.
class Outline {
 public:
  using Time = std::size_t;  // a place in steps()

  // A statement of the top level. A loop or an `if` is several steps, with its statements between them.
  struct Step {
    enum class Kind { Statement, Open, Until, Close, If, Else, EndIf };
    Kind kind = Kind::Statement;
    const record::Statement* statement = nullptr;
    RegionSet open;    // the loops and blocks around it, and its own loop
    RegionSet blocks;  // just the blocks
    NodeId latest;
    std::vector<const Provenance::Binding*> bindings;
    std::vector<const Provenance::Derivative*>
        spliced;  // replaced by their results, in the statement's own text
    std::vector<const Event*> events;
    // Its right side is written from the graph, for the sake of a draw or a ∇ in a call, or of a value in it
    // that the equations name.
    enum class Expansion { None, ForNames, Needed } expansion = Expansion::None;
    Nodes tapes;  // of a Close: the stacks that its loop must also collect, and its count

    [[nodiscard]] bool works_out_value() const {
      return kind == Kind::Statement || kind == Kind::Until || kind == Kind::If;
    }
    [[nodiscard]] bool repeats_events() const {
      return expansion == Expansion::Needed || (!spliced.empty() && are_events_spliced());
    }
    [[nodiscard]] bool is_spliced(const Event& event) const;
    [[nodiscard]] bool are_events_spliced() const;
  };

  // The loops that run one recurrence, and differ only in what they collect. They are written as one.
  struct Loop {
    edit::Loop parts;
    std::map<int, Nodes> slots;  // those that are needed, each with the Result nodes that read it
    Nodes stacks;                // Result nodes
  };

  // `extra` are further nodes of the checked graph to compute, each along with its derivative.
  Outline(const Derivation& derivation, const std::vector<const Provenance::Derivative*>& written,
          const std::multimap<const Provenance::Derivative*, NodeId>& extra);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  // What must be computed before the step is written.
  [[nodiscard]] Nodes roots(Time time) const;
  // The indices of the step's target that it works out itself.
  [[nodiscard]] std::vector<const record::Expr*> indices(Time time) const;
  // The nodes that the text of this one reads. For a loop's result, that is all that the loop reads.
  [[nodiscard]] Nodes parts(NodeId node, Time time) const;
  // Whether the source has computed it by then, under a name that may since have been reassigned.
  [[nodiscard]] bool is_held(NodeId node, Time time) const;
  [[nodiscard]] bool is_defined(NodeId node) const { return defined_.contains(node); }
  [[nodiscard]] int uses(NodeId node) const { return uses_.contains(node) ? uses_.at(node) : 0; }
  [[nodiscard]] const Loop& loop_of(NodeId result) const {
    return loops_.at(recurrence(graph_[result].operands[0]));
  }
  // The block that is best written as the `else` of this one, or as its `if`; null if there is none.
  [[nodiscard]] const Loop* opposite(const Loop& block, const std::set<NodeId>& wanted) const;
  // What the header and the `until` of a counted loop read.
  [[nodiscard]] Nodes controls(const edit::Loop& loop) const;
  // The adjoint whose name the node takes, since that is just this node again; or else the node.
  [[nodiscard]] NodeId owner(NodeId node) const {
    return owners_.contains(node) ? owner(owners_.at(node)) : node;
  }

 private:
  using Recurrence = std::pair<RegionId, Nodes>;

  void add_steps(const std::vector<record::StatementId>& body, const RegionSet& open,
                 const RegionSet& blocks);
  void assign_to_steps(const std::vector<const Provenance::Derivative*>& written);
  [[nodiscard]] Time time_of(NodeId original) const;
  [[nodiscard]] Recurrence recurrence(NodeId loop) const;
  // When the source's own loop that could collect this result ends; or no step, if there is none.
  [[nodiscard]] Time collector(NodeId result, Time time) const;
  [[nodiscard]] bool is_visible(Time since, NodeId node, Time time) const;
  void count(Time time);
  void note_loop(NodeId node, Time time, Nodes& waiting);
  void choose_definitions();
  void reuse_definitions();
  void expand(Time time, Step::Expansion expansion);

  const Derivation& derivation_;
  const Graph& graph_;
  std::vector<Step> steps_;
  std::vector<std::pair<NodeId, Time>> ends_;  // the latest node of each step that makes any
  std::multimap<Time, NodeId> extra_;
  std::unordered_multimap<NodeId, Time> held_since_;
  std::map<Recurrence, Time> source_loops_;
  std::map<Recurrence, Loop> loops_;
  std::map<NodeId, int> uses_;
  std::set<const Loop*> counted_;
  NodeSet defined_;
  std::unordered_map<NodeId, NodeId> owners_;
  bool has_changed_ = true;  // more is to be written than was counted
};

}  // namespace rosetta::math::adjoint
