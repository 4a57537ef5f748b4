#pragma once

#include <map>

#include "ir/checkpoints.h"
#include "ir/derive/annotations.h"
#include "ir/edit/loop.h"

namespace rosetta::derive {

// A loop that runs the other way, as often, and has no other slots yet.
[[nodiscard]] edit::Loop turned_round(Graph& graph, const edit::Loop& forward);

// Gives reverse sweeps the forward values that they read.
class Tapes {
 public:
  // Either may be null.
  Tapes(Graph& graph, const Annotations* annotations, Taping* taping)
      : graph_(graph), annotations_(annotations), taping_(taping) {}

  // Before the sweep of a loop's body, and so before the loops in it are connected.
  void enter(const edit::Loop& forward);

  // The body of `reverse` was built as if the same iteration of `forward` were still in progress. This makes
  // it read stacks that a copy of `forward` collects instead, or recompute what is cheap and would take more
  // memory to keep than what it is made from. With checkpoints it recomputes all that it can.
  //
  // Where `forward` changes only slices of an array and that keeps less, `reverse` gets a further slot, in
  // which it undoes those changes.
  void connect(const edit::Loop& forward, edit::Loop& reverse);

 private:
  class Connection;

  // An inner loop's result, in an array that the loop around it could restore too.
  struct InnerChange {
    double runs = 1;  // of the inner loop, on one array
    NodeId undone;    // the array before it, if its adjoint restores that
  };

  [[nodiscard]] double runs_of(const edit::Loop& loop, std::size_t slot);
  [[nodiscard]] AxisId axis_of(RegionId region);

  Graph& graph_;
  const Annotations* annotations_;
  Taping* taping_;
  std::map<RegionId, AxisId> axes_;
  edit::NodeSet
      stacks_;  // those made so far, and other forward values: an enclosing loop may tape them in turn
  std::unordered_map<NodeId, InnerChange> inner_changes_;
};

}  // namespace rosetta::derive
