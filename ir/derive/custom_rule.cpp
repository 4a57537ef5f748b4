#include "ir/derive/custom_rule.h"

#include <algorithm>
#include <utility>

#include "ir/custom.h"
#include "ir/edit/loop.h"

namespace rosetta::derive {
namespace {

using namespace edit;

// Each copy of a loop is another recurrence, so it gets a region of its own.
void copy_with_new_loops(Graph& graph, Rewriter& copies, const Nodes& nodes) {
  std::map<RegionId, RegionId> regions;
  for (const NodeId node : nodes) {
    const auto* loop = graph[node].as<op::Loop>();
    if (loop != nullptr && !regions.contains(loop->region))
      regions[loop->region] = graph.new_region(graph.region_axis(loop->region));
  }
  copies.run(nodes, [&](NodeId node, Nodes operands) {
    Operation operation = graph[node].operation;
    RegionId* region = region_of(operation);
    if (region == nullptr || !regions.contains(*region))
      return graph.with_operands(node, std::move(operands));
    *region = regions.at(*region);
    return graph.add(std::move(operation), std::move(operands), graph[node].type);
  });
}

}  // namespace

std::vector<Adjoint> apply_custom_rule(Algebra& algebra, NodeId rule,
                                       const std::map<int, Adjoint>& adjoints) {
  Graph& graph = algebra.graph();
  const CustomRule parts = CustomRule::of(graph[rule]);
  Rewriter copies(graph);
  for (int leaf = 0; const NodeId value : parts.build(graph)) {
    const auto found = adjoints.find(leaf);
    const Adjoint g = found != adjoints.end() ? found->second : Adjoint{graph.real(0)};
    copies.replace(parts.values[leaf], value);
    copies.replace(parts.adjoints[leaf++], graph.as_real(algebra.value(g, graph.axes_of(value))));
  }
  const auto may_change = [&](NodeId node) {
    return !copies.has_met(node) && (node > parts.call || !graph[rule].free.includes(graph[node].free));
  };
  copy_with_new_loops(graph, copies, graph.reachable(parts.results, may_change));

  std::vector<Adjoint> shares;
  for (std::size_t at = 0; at < parts.results.size(); ++at) {
    const NodeId result = graph.as_real(copies(parts.results[at]));
    shares.push_back(algebra.sum({result}, graph.axes_of(result) - graph.axes_of(parts.arguments[at])));
  }
  return shares;
}

}  // namespace rosetta::derive
