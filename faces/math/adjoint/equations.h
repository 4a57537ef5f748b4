#pragma once

#include <map>
#include <string>
#include <vector>

#include "faces/math/adjoint/m_text.h"
#include "faces/math/adjoint/outline.h"

namespace rosetta::math::adjoint {

// Writes the statements that the source lacks: definitions, loops, blocks, and the draws and effects of its
// calls.
class Equations {
 public:
  Equations(const Derivation& derivation, const Outline& outline, Script& script)
      : derivation_(derivation),
        graph_(derivation.graph()),
        outline_(outline),
        script_(script),
        text_(derivation, script) {}

  // Whatever the step needs before it. Afterwards its roots can be written as phrases.
  void prepare(Outline::Time time);
  // One of the source's loops, whose header is at `header`, and which ends at that time.
  void open(Script::Place header, Outline::Time end);
  // Has the innermost loop collect whatever has a name by now, and the `ready` node.
  void collect(NodeId ready = {});
  void close(Outline::Time time);
  // After the line that ends that loop.
  void note_count(Outline::Time time);
  // A block of one of the source's `if`s, whose first line is at `header`.
  void open_block(RegionId region, Script::Place header);
  void close_block();

  // The adjoint will have this name.
  void reserve(NodeId adjoint, std::string name) {
    reserved_[edit::serial_of(graph_, adjoint)] = std::move(name);
  }
  // What this adjoint, or a batch of it, was last called; null if it was never written.
  [[nodiscard]] const Piece* find(NodeId adjoint) const;
  // The same for the adjoints of each of the source's names.
  [[nodiscard]] const std::map<std::string, Piece>& adjoints() const { return adjoints_; }

 private:
  struct Stack {
    NodeId result;
    Piece name;
    bool is_updated = false;  // it is declared before the loop, since it cannot be collected
  };
  struct Slot {
    NodeId next;
    Provenance::Named held;  // the node is its Carried, if that is read
    bool is_assigned = false;
  };
  // Or a block, which collects nothing.
  struct OpenLoop {
    RegionId region;
    std::string name;
    Script::Place header;
    std::multimap<NodeId, Stack> waiting;  // by the value collected
    std::vector<Stack> stacks;
    std::vector<Slot> slots;
  };

  void prepare(const Nodes& roots);
  void define(NodeId id);
  void define_eigen(NodeId part);
  [[nodiscard]] Provenance::Named name_slot(const Outline::Loop& loop, int index);
  void write_blocks(const Outline::Loop& earlier, const Outline::Loop* later);
  void write_block(const Outline::Loop& block, const std::map<int, Provenance::Named>& names,
                   Script::Place header);
  [[nodiscard]] std::string until(const edit::Loop& loop, const std::string& name);
  void name_count(const Nodes& results, const std::string& axis);
  void write_assertion(const Event& event);
  void assign_slot(Slot& slot);
  void write_loop(NodeId result);
  void add_stacks(const Nodes& results, bool is_reversed);
  void write_stack(NodeId value, const Stack& stack);
  void finish_loop();
  void write_event(const Event& event);
  void write_draw(const Event& event);
  [[nodiscard]] std::string name_for(NodeId id);
  [[nodiscard]] std::string stem_of(const Derivation::Adjoint& adjoint);
  [[nodiscard]] record::Value type_of(NodeId node, const record::Value& like) const;

  const Derivation& derivation_;
  const Graph& graph_;
  const Outline& outline_;
  Script& script_;
  MText text_;
  Outline::Time time_ = 0;
  std::vector<OpenLoop> loops_;
  std::map<NodeId, std::string> stems_;           // what each node was called
  std::map<std::int64_t, std::string> reserved_;  // by serial
  std::map<NodeId, Provenance::Named> destined_;  // what the blocks around are about to assign
  std::map<std::int64_t, Piece> by_serial_;
  std::map<std::string, Piece> adjoints_;
};

}  // namespace rosetta::math::adjoint
