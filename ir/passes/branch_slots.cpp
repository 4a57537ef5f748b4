#include "ir/passes/branch_slots.h"

#include <utility>

#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;

Nodes through_slots(Graph& graph, Loop loop) {
  if (!is_branch(graph, loop)) return {};
  Rewriter rewriter(graph);
  const Nodes results = loop.results(graph);
  for (int at = 1; at < std::ssize(loop.slots); ++at) {
    const Type& type = graph[results[at]].type;
    const NodeId value = entering_value(graph, loop, loop.slots[at].first);
    if (type.element == Element::Token || graph[value].type != type) continue;
    rewriter.replace(graph.add(op::Enter{loop.region}, {value}),
                     graph.add(op::Carried{loop.region, at}, {}, type));
  }
  rewriter.copy(loop.body(graph));
  loop.update(rewriter);
  return loop.results(graph);
}

}  // namespace

void enter_through_slots(Program& program) {
  rewrite_loops(program, [&](Loop loop) { return through_slots(program.graph, std::move(loop)); });
}

}  // namespace rosetta::passes
