#include "ir/passes/compact.h"

#include <map>
#include <utility>

#include "ir/edit/loop.h"

namespace rosetta::passes {

using namespace edit;

void compact(Program& program) {
  compact(program, [&](NodeId id) { return program.graph[id].span; });
}

void compact(Program& program, const std::function<Span(NodeId)>& span_of) {
  const Graph& old = program.graph;
  Graph graph;
  graph.axes = old.axes;
  std::map<RegionId, RegionId> regions;
  Nodes moved(old.size());
  for (const NodeId id : program.graph.reachable(program.roots())) {
    Node node = old[id];
    for (NodeId& operand : node.operands) operand = moved[operand.index()];
    if (RegionId* region = region_of(node.operation)) {
      const auto [entry, is_new] = regions.try_emplace(*region);
      if (is_new) entry->second = graph.new_region(old.region_axis(*region));
      *region = entry->second;
    }
    graph.span = span_of(id);
    moved[id.index()] = graph.add(std::move(node.operation), std::move(node.operands), std::move(node.type));
  }

  for (Output& output : program.outputs) output.node = moved[output.node.index()];
  if (program.last_effect.valid()) program.last_effect = moved[program.last_effect.index()];
  graph.superseded = graph.size();
  program.graph = std::move(graph);
}

}  // namespace rosetta::passes
