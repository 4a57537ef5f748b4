#include "ir/passes/merge_loops.h"

#include <map>
#include <set>
#include <utility>

#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;

// The loops that run the same recurrence, oldest first, under the oldest.
std::map<NodeId, Nodes> find_families(const Graph& graph, const Nodes& nodes) {
  std::map<std::pair<RegionId, Nodes>, NodeId> oldest;
  std::map<NodeId, Nodes> families;
  for (const NodeId node : nodes) {
    const auto* loop = graph[node].as<op::Loop>();
    if (loop == nullptr) continue;
    const auto operands = graph[node].operands.begin();
    const std::pair recurrence(loop->region, Nodes(operands, operands + 2 * loop->slots));
    families[oldest.emplace(recurrence, node).first->second].push_back(node);
  }
  return families;
}

// A copy in which the loop, and every loop inside it, has a new region.
NodeId with_new_regions(Graph& graph, NodeId loop) {
  std::map<RegionId, RegionId> regions;
  const auto renew = [&](RegionId& region) {
    const auto [entry, is_new] = regions.try_emplace(region);
    if (is_new) entry->second = graph.new_region(graph.region_axis(region));
    region = entry->second;
  };
  Nodes nodes = nested_in(graph, graph[loop].operands, graph[loop].free);
  nodes.push_back(loop);
  Rewriter rewriter(graph);
  rewriter.run(nodes, [&](NodeId node, Nodes operands) {
    Operation operation = graph[node].operation;
    if (RegionId* region = region_of(operation); region != nullptr && !graph[loop].free.contains(*region))
      renew(*region);
    return graph.add(std::move(operation), std::move(operands), graph[node].type);
  });
  return rewriter(loop);
}

}  // namespace

void merge_loops(Program& program) {
  Graph& graph = program.graph;
  const Nodes nodes = program.graph.reachable(program.roots());
  const std::map<NodeId, Nodes> families = find_families(graph, nodes);

  std::unordered_map<NodeId, Nodes> needs;
  for (const auto& [head, family] : families) {
    for (const NodeId member : std::span(family).subspan(1)) {
      for (const Loop::Stack& stack : Loop::of(graph, member).stacks) needs[head].push_back(stack.value);
      needs[member] = {head};
    }
  }

  Rewriter rewriter(graph);
  std::set<RegionId> taken;
  rewriter.run(reordered(graph, nodes, needs), [&](NodeId node, Nodes operands) {
    const NodeId rebuilt = graph.with_operands(node, std::move(operands));
    const auto family = families.find(node);
    if (family == families.end()) return rebuilt;

    Loop merged = Loop::of(graph, rebuilt);
    merged.stacks.clear();
    for (const NodeId member : family->second) {
      for (const auto& [value, axis] : Loop::of(graph, member).stacks) merged.collect(rewriter(value), axis);
    }
    NodeId loop = merged.build(graph);
    if (!taken.insert(merged.region).second) loop = with_new_regions(graph, loop);

    const auto slots = static_cast<int>(merged.slots.size());
    int next_stack = slots;
    for (const NodeId member : family->second) {
      Nodes results(slots + graph[member].as<op::Loop>()->stacks.size());
      for (int index = 0; index < std::ssize(results); ++index) {
        results[index] = graph.result(loop, index < slots ? index : next_stack++);
      }
      rewriter.replace_results(member, std::move(results));
    }
    return loop;
  });
  rewriter.move_roots(program);
}

}  // namespace rosetta::passes
