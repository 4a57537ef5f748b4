#include "ir/passes/branch_slots.h"

#include <utility>

#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;

// What a slot starts with whenever its loop runs. An `else` starts with what the skipped block left
// unchanged.
NodeId entering_value(const Graph& graph, const Loop& loop, NodeId first) {
  const Node& count = graph[loop.slots[0].first];
  const auto* result = graph[first].as<op::Result>();
  if (result == nullptr || !is_map(count, ScalarOp::Not)) return first;
  const Node& before = graph[graph[first].operands[0]];
  const op::Loop& kind = *before.as<op::Loop>();
  const bool was_skipped =
      kind.counted && before.operands[0] == count.operands[0] && result->index < kind.slots;
  return was_skipped ? before.operands[result->index] : first;
}

Nodes through_slots(Graph& graph, Loop loop) {
  if (!loop.counted || graph.axes.size(graph.region_axis(loop.region)) > 1) return {};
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
