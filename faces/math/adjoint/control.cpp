#include "faces/math/adjoint/control.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "faces/math/adjoint/textbook.h"
#include "faces/walk.h"
#include "ir/edit/constants.h"

namespace rosetta::math::adjoint {
namespace {

using namespace edit;
using enum ScalarOp;

// The slot of the other block of the same `if` whose result this one starts from.
std::optional<Loop::Slot> opposite_slot(const Graph& graph, const Loop& block, const Loop::Slot& slot) {
  const auto* result = graph[slot.first].as<op::Result>();
  if (result == nullptr) return std::nullopt;
  const Loop other = Loop::of(graph, graph[slot.first].operands[0]);
  return are_opposite(graph, block, other) ? std::optional(other.slots[result->index]) : std::nullopt;
}

// Rewrites a node whose operand has turned out to be 0.
NodeId without_zeros(Graph& graph, Constants& constants, NodeId id, Nodes operands) {
  const Node& node = graph[id];
  const auto is_gone = [&](std::size_t at) {
    return operands[at] != node.operands[at] && constants.of(operands[at]) == 0.0;
  };
  if (node.is<op::Enter>() && is_gone(0)) return operands[0];
  if (is_map(node, Add) && (is_gone(0) || is_gone(1)))
    return conformed(graph, operands[is_gone(0) ? 1 : 0], node.type);
  if (is_map(node, Subtract) && is_gone(0))
    return conformed(graph, graph.map(Negate, {operands[1]}), node.type);
  return graph.with_operands(id, std::move(operands));
}

Nodes without_carrying(Graph& graph, Constants& constants, Loop block) {
  Rewriter rewriter(graph);
  for (const Loop::Slot& slot : block.slots | std::views::drop(1)) {
    if (!slot.carried.valid() || graph[slot.carried].type.element == Element::Token) continue;
    const NodeId first =
        conformed(graph, opposite_slot(graph, block, slot).value_or(slot).first, graph[slot.carried].type);
    rewriter.replace(slot.carried, constants.of(first) ? first : graph.add(op::Enter{block.region}, {first}));
  }
  rewriter.run(block.body(graph), [&](NodeId node, Nodes operands) {
    return without_zeros(graph, constants, node, std::move(operands));
  });
  block.update(rewriter);
  Nodes results = block.results(graph);
  for (std::size_t at = 1; at < block.slots.size(); ++at) {
    const Loop::Slot& slot = block.slots[at];
    const bool is_alike = opposite_slot(graph, block, slot).value_or(Loop::Slot()).next == slot.next;
    if (is_alike && constants.of(slot.next))
      results[at] = conformed(graph, slot.next, graph[results[at]].type);
  }
  return results;
}

Nodes with_one_count(Graph& graph, Loop loop) {
  Nodes results = loop.results(graph);
  loop.stacks.clear();
  results[0] = stop_of(graph, loop).valid() ? loop.results(graph)[0] : loop.slots[0].first;
  return results;
}

class Unpadder {
 public:
  Unpadder(Graph& graph, const AxisTable& written, Constants& constants)
      : graph_(graph), written_(written), constants_(constants) {}

  NodeId rewritten(NodeId id, Nodes operands) {
    const Node& node = graph_[id];
    const auto is_live = [&](NodeId x) {
      return graph_[x].is<op::Live>() && is_exact(graph_[x].as<op::Live>()->axis);
    };
    if (is_map(node, Where) && is_live(node.operands[0])) return conformed(graph_, operands[1], node.type);
    // The source's own ⍳ is padded already, so only padding reads the bare one.
    if (is_map(node, Min) && is_exact(axis_counted_by(node.operands[0]))) return operands[0];
    if (const auto* gather = node.as<op::Gather>(); gather != nullptr && stays(gather->axes, operands.back()))
      return operands[0];
    if (const auto* scatter = node.as<op::Scatter>();
        scatter != nullptr &&
        (stays(scatter->axes, operands.back()) || pads(scatter->axes, operands.back()))) {
      const bool is_first = constants_.of(operands[0]) == 0.0;
      return conformed(graph_, is_first ? operands[1] : graph_.map(Add, {operands[0], operands[1]}),
                       node.type);
    }
    if (node.operation == Operation(op::Result{0})) {
      const op::Loop& loop = *graph_[node.operands[0]].as<op::Loop>();
      const AxisId axis = graph_.region_axis(loop.region);
      if (loop.counted && is_exact(axis)) return graph_.size_of({axis});
    }
    return graph_.with_operands(id, std::move(operands));
  }

 private:
  [[nodiscard]] bool is_exact(AxisId axis) const { return axis.valid() && is_counted(graph_.axes, axis); }

  [[nodiscard]] AxisId axis_counted_by(NodeId x) const {
    return graph_[x].is<op::Coordinate>() ? graph_[x].as<op::Coordinate>()->axis : AxisId();
  }

  // Whether an index only pads. Adjoints are 0 in the padding, so those that go back this way stay too.
  [[nodiscard]] bool pads(const AxisOrder& axes, NodeId index) const {
    return axes.size() == 1 && axes[0].index() < written_.count() && is_counted(written_, axes[0]) &&
           is_map(graph_[index], Min) && axis_counted_by(graph_[index].operands[0]) == axes[0];
  }

  // Whether an index leaves each element where it is.
  [[nodiscard]] bool stays(const AxisOrder& axes, NodeId index) const {
    return axes.size() == 1 && is_exact(axes[0]) && axis_counted_by(index) == axes[0];
  }

  Graph& graph_;
  const AxisTable& written_;
  Constants& constants_;
};

}  // namespace

bool is_block(const Graph& graph, const Loop& loop) {
  return loop.counted && graph.axes[graph.region_axis(loop.region)].name == kBlockAxis &&
         graph.axes.size(graph.region_axis(loop.region)) == 1;
}

bool are_opposite(const Graph& graph, const Loop& a, const Loop& b) {
  if (!is_block(graph, a) || !is_block(graph, b)) return false;
  const auto [older, younger] = std::minmax(a.slots[0].first, b.slots[0].first);
  return is_map(graph[younger], Not) && graph[younger].operands[0] == older;
}

NodeId condition_of(const Graph& graph, const Loop& block) {
  const Node& count = graph[block.slots[0].first];
  const bool is_test = is_map(count, NotEqual) &&
                       graph[count.operands[1]].operation == Operation(op::Constant{std::int64_t{0}});
  return is_test ? count.operands[0] : block.slots[0].first;
}

NodeId stop_of(const Graph& graph, const Loop& loop) {
  return loop.counted && is_map(graph[loop.slots[0].next], Where) ? graph[loop.slots[0].next].operands[0]
                                                                  : NodeId();
}

void tidy_counted_loops(Program& program) {
  Graph& graph = program.graph;
  Constants constants(program);
  Rewriter rewriter(graph);
  const Nodes nodes = graph.reachable(program.roots());
  const auto is_counted_loop = [&](NodeId id) {
    return graph[id].is<op::Loop>() && graph[id].as<op::Loop>()->counted;
  };
  rewriter.run(nodes, [&](NodeId id, Nodes operands) {
    const NodeId made = without_zeros(graph, constants, id, std::move(operands));
    if (!is_counted_loop(made)) return made;
    const Loop loop = Loop::of(graph, made);
    rewriter.replace_results(
        id, is_block(graph, loop) ? without_carrying(graph, constants, loop) : with_one_count(graph, loop));
    return made;
  });
  rewriter.move_roots(program);
}

void remove_padding(Program& program, const record::Record& record,
                    const std::map<std::string, SizeId>& sizes) {
  if (std::ranges::none_of(record.ledger, [&](const record::LedgerEntry& entry) {
        return is_counted(record.axes, entry.axis);
      }))
    return;
  AxisTable& axes = program.graph.axes;
  for (AxisId id(0); id.index() < axes.count(); ++id.value) {
    const auto size = sizes.find(without_primes(axes[id].name));
    if (size != sizes.end() && axes[id].size) axes[id].formula = size->second;
  }
  Constants constants(program);
  Unpadder unpadder(program.graph, record.axes, constants);
  rewrite(program,
          [&](NodeId node, Nodes operands) { return unpadder.rewritten(node, std::move(operands)); });
}

}  // namespace rosetta::math::adjoint
