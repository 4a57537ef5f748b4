#include "ir/tap.h"

namespace rosetta {

LoopNest::LoopNest(const Graph& graph) : graph_(graph) {
  for (std::size_t i = graph.size(); i-- > 0;) {  // a loop is newer than those inside it
    const auto* loop = graph[NodeId(i)].as<op::Loop>();
    if (loop == nullptr) continue;
    if (const std::optional<RegionSet> outer = around(NodeId(i)))
      nests_[loop->region] = *outer | RegionSet{loop->region};
  }
}

std::optional<RegionSet> LoopNest::around(NodeId node) const {
  RegionSet all;
  for (const RegionId region : graph_[node].free) {
    const auto nest = nests_.find(region);
    if (nest == nests_.end()) return {};
    all = all | nest->second;
  }
  return all;
}

}  // namespace rosetta
