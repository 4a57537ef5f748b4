#include "ir/passes/variables.h"

#include <utility>

#include "ir/passes/rewrite.h"
#include "ir/passes/stabilise.h"

namespace rosetta::passes {

void erase_idle_variables(Program& program) {
  Graph& graph = program.graph;
  NodeSet targets;
  for (const NodeId id : needed_nodes(program)) {
    const Node& node = graph[id];
    if (node.is<op::Gradient>()) targets.insert(node.operands.begin() + 1, node.operands.end());
  }
  rewrite(program, [&](NodeId node, Nodes operands) {
    if (graph[node].is<op::Variable>() && !targets.contains(node)) return operands[0];
    return graph.with_operands(node, std::move(operands));
  });
}

void stabilise(Program& program) {
  Graph& graph = program.graph;
  Constants constants(program);
  Stabiliser stabiliser(graph, constants);
  rewrite(program, [&](NodeId node, Nodes operands) {
    if (graph[node].is<op::Variable>()) return operands[0];
    return stabiliser(graph.with_operands(node, std::move(operands)));
  });
}

}  // namespace rosetta::passes
