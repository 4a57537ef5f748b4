#pragma once

#include <optional>

#include "ir/edit/loop.h"

namespace rosetta::derive {

// The values that an array takes in one iteration of a loop that changes only slices of it. Each can be had
// from the next, and the slices that were overwritten.
//
//   B ← A ⋄ B[j] ← v    is undone by    A ← B ⋄ A[j] ← old
struct History {
  struct Version {
    edit::Nodes names;  // the nodes of the body that have this value
    NodeId change;      // that made it from the one before: an Update, a Scatter or an inner loop's Result
  };

  std::size_t slot = 0;
  // From the slot's next value to its present one, which has no change. In an `if` that has no names either.
  std::vector<Version> versions;
  double overwritten = 0;  // elements, in one iteration
};

// Nothing if the loop makes the slot's next value in any other way.
[[nodiscard]] std::optional<History> history_of(const Graph& graph, const edit::Loop& loop, std::size_t slot);

// The elements that an Update or a Scatter changes, as they were.
[[nodiscard]] NodeId overwritten_slice(Graph& graph, NodeId change);

// Its base, made from it and that slice.
[[nodiscard]] NodeId with_slice_restored(Graph& graph, NodeId change);

}  // namespace rosetta::derive
