#include "ir/passes/induction.h"

#include <limits>
#include <map>

#include "ir/edit/loop.h"
#include "ir/passes/range.h"

namespace rosetta::passes {
namespace {

using namespace edit;
using enum ScalarOp;

// What each iteration adds to the slot, if that is one whole number.
NodeId step_of(const Graph& graph, const Loop::Slot& slot, RegionId region) {
  const Node& next = graph[slot.next];
  if (!is_map(next, Add) || next.type != Type{.element = Element::Whole}) return {};
  for (const std::size_t side : {0, 1}) {
    const NodeId step = next.operands[1 - side];
    if (next.operands[side] == slot.carried && !graph[step].free.contains(region)) return step;
  }
  return {};
}

Nodes without_counters(Graph& graph, Ranges& ranges, Loop loop) {
  if (loop.counted) return {};
  const AxisId axis = graph.region_axis(loop.region);
  const SizeId count = graph.axes.formula({axis});
  const std::int64_t greatest_step = std::numeric_limits<std::int64_t>::max() / graph.axes.size(axis);
  Rewriter rewriter(graph);
  std::map<std::size_t, NodeId> lasts;
  for (std::size_t at = 0; at < loop.slots.size(); ++at) {
    const Loop::Slot& slot = loop.slots[at];
    const NodeId step = step_of(graph, slot, loop.region);
    if (!step.valid() || ranges.of(step).least < -greatest_step || ranges.of(step).greatest > greatest_step) {
      continue;
    }
    graph.span = graph[slot.next].span;
    const auto after = [&](NodeId steps) {
      return graph.map(Add, {slot.first, graph.map(Multiply, {step, steps})});
    };
    const NodeId position = graph.add(op::Position{loop.region});
    rewriter.replace(
        slot.carried,
        after(loop.reversed ? graph.map(Subtract, {graph.size(graph.axes.sizes.plus(count, -1)), position})
                            : position));
    lasts[at] = after(graph.size(count));
  }
  if (lasts.empty()) return {};
  rewriter.copy(loop.body(graph));
  loop.update(rewriter);
  Nodes results = loop.results(graph);
  for (const auto& [at, last] : lasts) results[at] = last;
  return results;
}

}  // namespace

void replace_counters(Program& program) {
  Ranges ranges(program);
  rewrite_loops(program, [&](Loop loop) { return without_counters(program.graph, ranges, std::move(loop)); });
}

}  // namespace rosetta::passes
