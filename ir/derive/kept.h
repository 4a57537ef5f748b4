#pragma once

#include "ir/derive/annotations.h"

namespace rosetta::derive {

// Whether a reverse loop may compute the node again, even without checkpoints.
[[nodiscard]] bool is_cheap(const Node& node, const Annotations* annotations = nullptr);

// An Update or a Scatter of less than its whole array may be computed again too.
[[nodiscard]] bool changes_a_slice(const Graph& graph, const Node& node);

struct Keeping {
  const Annotations* annotations = nullptr;
  RegionId only_slots_of;  // with checkpoints, the loop's region
  edit::NodeSet given;     // values that the reverse loop has in some other way
};

// Of an iteration's values, oldest first, which to keep so that each wanted one is kept or can be recomputed.
[[nodiscard]] edit::Nodes choose_kept(const Graph& graph, const edit::Nodes& values,
                                      const edit::NodeSet& wanted, const Keeping& keeping);

}  // namespace rosetta::derive
