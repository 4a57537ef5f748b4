#include "faces/cost/marks.h"

#include <map>

#include "ir/edit/loop.h"

namespace rosetta::cost {

void mark_nodes(Program& program, FileId file) {
  const Graph& checked = program.graph;
  Graph graph;
  graph.axes = checked.axes;
  std::map<RegionId, RegionId> regions;
  std::vector<NodeId> copies(checked.size());
  for (const NodeId id : checked.reachable(program.roots())) {
    Node node = checked[id];
    for (NodeId& operand : node.operands) operand = copies[operand.index()];
    if (RegionId* region = edit::region_of(node.operation)) {
      const auto [entry, is_new] = regions.try_emplace(*region);
      if (is_new) entry->second = graph.new_region(checked.region_axis(*region));
      *region = entry->second;
    }
    const auto mark = static_cast<std::uint32_t>(id.index() + 1);
    graph.span = {file, mark, mark};
    copies[id.index()] = graph.add(std::move(node.operation), std::move(node.operands), std::move(node.type));
  }
  for (Output& output : program.outputs) output.node = copies[output.node.index()];
  if (program.last_effect.valid()) program.last_effect = copies[program.last_effect.index()];
  program.graph = std::move(graph);
}

}  // namespace rosetta::cost
