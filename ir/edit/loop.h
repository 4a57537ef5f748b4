#pragma once

#include "ir/edit/rewrite.h"

namespace rosetta::edit {

// A Loop node taken apart, to be changed and put together again.
struct Loop {
  struct Slot {
    NodeId first;
    NodeId next;
    NodeId carried;  // no valid id if no body ever read it
  };
  struct Stack {
    NodeId value;
    AxisId axis;
  };

  // What reads each node in the body, with no valid id for each output that it is.
  using Users = std::unordered_map<NodeId, Nodes>;

  RegionId region;
  bool reversed = false;
  bool counted = false;
  std::vector<Slot> slots;
  std::vector<Stack> stacks;

  [[nodiscard]] static Loop of(const Graph& graph, NodeId loop);

  // What an iteration computes: each slot's next value, then each collected one. Results are in this order.
  [[nodiscard]] Nodes outputs() const;
  // The nodes behind the outputs that have the region free.
  [[nodiscard]] Nodes body(const Graph& graph) const;
  [[nodiscard]] Users users(const Graph& graph) const;
  // Gives the number of the result that holds the value's stack.
  int collect(NodeId value, AxisId axis);
  // Puts the rewriter's replacements into the outputs.
  void update(const Rewriter& rewriter);

  [[nodiscard]] NodeId build(Graph& graph) const;
  // Builds the loop, and gives all its results.
  [[nodiscard]] Nodes results(Graph& graph) const;
};

// The nodes, in order, that add to the slot, subtract from it or scatter to it, if the body does nothing else
// with it.
[[nodiscard]] Nodes running_sum(const Graph& graph, const Loop::Slot& slot, const Loop::Users& users);

// Whether it runs once or not at all, as an `if` does.
[[nodiscard]] bool is_branch(const Graph& graph, const Loop& loop);

// What a slot of such a loop starts with whenever it runs. An `else` starts with what the skipped block left
// unchanged.
[[nodiscard]] NodeId entering_value(const Graph& graph, const Loop& loop, NodeId first);

// The region that a Position, a Carried, an Enter, a Loop or a Weave names; otherwise null.
[[nodiscard]] RegionId* region_of(Operation& operation);

// Whether the node is the region's Position, checked or not.
[[nodiscard]] bool is_position(const Graph& graph, NodeId node, RegionId region);

// The slice of a stack that belongs to the region's present iteration.
[[nodiscard]] NodeId present_slice(Graph& graph, NodeId stack, AxisId axis, RegionId region);

// If the node is such a slice, of a stack made outside the region, the stack's axis; otherwise no valid id.
[[nodiscard]] AxisId sliced_axis(const Graph& graph, NodeId node, RegionId region);

// Calls `rule` for each loop that the program needs, inner ones first. It gives the replacements of the
// loop's results, or nothing to keep them.
void rewrite_loops(Program& program, const std::function<Nodes(Loop loop)>& rule);

}  // namespace rosetta::edit
