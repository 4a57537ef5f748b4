#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "ir/graph.h"

namespace rosetta::page {

// Some cells of an array: those whose coordinate on each listed axis is in its set.
using Cells = std::map<AxisId, std::set<std::int64_t>>;

// The cells of each node that these cells of `result` are computed from, as a union. Where that depends on
// data, as in a gather, or on earlier iterations, it is all that they might be computed from.
[[nodiscard]] std::map<NodeId, std::vector<Cells>> find_reads(const Graph& graph, NodeId result,
                                                              const Cells& cells);

}  // namespace rosetta::page
