#include "ir/passes/variables.h"

#include <utility>

#include "ir/edit/rewrite.h"
#include "ir/edit/stabiliser.h"

namespace rosetta::passes {

using namespace edit;

void erase_idle_variables(Program& program) {
  Graph& graph = program.graph;
  NodeSet targets;
  for (const NodeId id : program.graph.reachable(program.roots())) {
    const Node& node = graph[id];
    if (node.is<op::Gradient>()) targets.insert(node.operands.begin() + 1, node.operands.end());
  }
  rewrite(program, [&](NodeId node, Nodes operands) {
    if (graph[node].is<op::Variable>() && !targets.contains(node)) return operands[0];
    if (const auto* constant = graph[node].as<op::Constant>())
      return graph.add(op::Constant{constant->value});
    if (const auto* size = graph[node].as<op::Size>()) {
      const std::int64_t most = graph.axes.sizes.most(size->formula);
      return graph.axes.sizes.least(size->formula) == most ? graph.whole(most) : graph.size(size->formula);
    }
    return graph.with_operands(node, std::move(operands));
  });
}

void stabilise(Program& program) {
  Graph& graph = program.graph;
  Constants constants(program);
  Stabiliser stabiliser(graph, constants);
  rewrite(program, [&](NodeId node, Nodes operands) {
    if (graph[node].is<op::Variable>() || graph[node].is<op::Custom>()) return operands[0];
    if (graph[node].is<op::Determinant>()) return operands.back();
    return stabiliser(graph.with_operands(node, std::move(operands)));
  });
}

}  // namespace rosetta::passes
