#include "ir/state.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/edit/rewrite.h"

namespace rosetta {

std::optional<Program> take_first_state(Program& program) {
  const auto is_first = [](const Output& output) { return output.role == Output::Role::FirstState; };
  if (std::ranges::none_of(program.outputs, is_first)) return {};
  Program start = program;
  std::erase_if(program.outputs, is_first);
  std::erase_if(start.outputs, std::not_fn(is_first));
  start.last_effect = {};

  // A first value is older than its own input, and may read those declared before it.
  std::unordered_map<InputId, NodeId> firsts;
  for (Output& output : start.outputs) {
    firsts[output.state] = output.node;
    output.role = Output::Role::Result;
  }
  Graph& graph = start.graph;
  edit::Rewriter rewriter(graph);
  rewriter.run(graph.reachable(start.roots()), [&](NodeId node, edit::Nodes operands) {
    const auto* input = graph[node].as<op::Input>();
    if (input != nullptr && firsts.contains(input->input)) return rewriter(firsts.at(input->input));
    return graph.with_operands(node, std::move(operands));
  });
  rewriter.move_roots(start);
  return start;
}

}  // namespace rosetta
