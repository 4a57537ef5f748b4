#include "ir/passes/replay.h"

#include <utility>

#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;
using Operands = std::span<const NodeId>;

Nodes gradients(Graph& graph, NodeId scalar, std::span<const int> exits, Operands rest);

// What enters the replay is carried, so that to a derivative inside it has no past.
class LastIteration {
 public:
  LastIteration(Graph& graph, NodeId loop)
      : graph_(graph),
        original_(Loop::of(graph, loop)),
        axis_(graph.region_axis(original_.region)),
        last_(original_.counted ? graph.map(ScalarOp::Subtract, {graph.result(loop, 0), graph.whole(1)})
                                : graph.size(graph.axes.sizes.plus(graph.axes.formula({axis_}), -1))),
        once_{.region = graph.new_region(graph.axes.add({.name = "last", .size = 1}))} {}

  // A scalar of the body, whose gradients there are those of `scalar`.
  NodeId weighted_sum(NodeId scalar, Operands exits, Operands inner) {
    const Nodes adjoints = gradients(graph_, scalar, {}, exits);
    NodeId sum = graph_.real(0);
    for (std::size_t at = 0; at < exits.size(); ++at) {
      const AxisSet stacked = graph_.axes_of(exits[at]) - graph_.axes_of(inner[at]);
      const NodeId adjoint =
          stacked.empty() ? adjoints[at] : graph_.add(op::Gather{stacked.items()}, {adjoints[at], last_});
      const NodeId product = graph_.map(ScalarOp::Chain, {carry(adjoint), inner[at]});
      sum = graph_.map(ScalarOp::Add, {sum, graph_.reduce(ScalarOp::Add, product, graph_.axes_of(product))});
    }
    return sum;
  }

  // Values of the body, as they are in the last iteration. A copy of the loop keeps what that started from.
  Nodes values_of(const Nodes& values) {
    Rewriter moved(graph_);
    Loop keeping = original_;
    for (const Loop::Slot& slot : original_.slots) {
      if (!slot.carried.valid()) continue;
      if (graph_[slot.carried].type.element == Element::Token) {
        moved.replace(slot.carried, graph_.add(op::Start{}));  // nothing waits for the replay's effects
      } else {
        keeping.slots.push_back({slot.first, slot.carried});
      }
    }
    const Nodes kept = keeping.results(graph_);

    moved.replace(graph_.add(op::Position{original_.region}), last_);
    for (std::size_t slot = original_.slots.size(); slot < keeping.slots.size(); ++slot)
      moved.replace(keeping.slots[slot].next, carry(kept[slot]));
    moved.run(body_of(graph_, values, original_.region), [&](NodeId node, Nodes operands) {
      return graph_[node].is<op::Variable>() ? graph_.variable(operands[0])
                                             : graph_.with_operands(node, std::move(operands));
    });
    for (const NodeId value : moved(values))
      once_.slots.push_back({graph_.broadcast(graph_.real(0), graph_.axes_of(value)), value});
    const Nodes results = once_.results(graph_);
    return {results.end() - std::ssize(values), results.end()};
  }

 private:
  NodeId carry(NodeId value) {
    const NodeId carried =
        graph_.add(op::Carried{once_.region, static_cast<int>(once_.slots.size())}, {}, graph_[value].type);
    once_.slots.push_back({value, carried});
    return carried;
  }

  Graph& graph_;
  Loop original_;
  AxisId axis_;
  NodeId last_;  // coordinate
  Loop once_;
};

// `exits` and `rest` are what is left of a Replay's counts and operands.
Nodes gradients(Graph& graph, NodeId scalar, std::span<const int> exits, Operands rest) {
  if (exits.empty()) return graph.gradients(scalar, {rest.begin(), rest.end()});
  const auto count = static_cast<std::size_t>(exits[0]);
  LastIteration last(graph, rest[0]);
  const NodeId seeded = last.weighted_sum(scalar, rest.subspan(1, count), rest.subspan(1 + count, count));
  return last.values_of(gradients(graph, seeded, exits.subspan(1), rest.subspan(1 + 2 * count)));
}

}  // namespace

void expand_replays(Program& program) {
  Graph& graph = program.graph;
  Rewriter rewriter(graph);
  rewriter.run(graph.reachable(program.roots()), [&](NodeId node, Nodes operands) {
    const auto* replay = graph[node].as<op::Replay>();
    if (replay == nullptr) return graph.with_operands(node, std::move(operands));
    rewriter.replace_results(node,
                             gradients(graph, operands[0], replay->exits, std::span(operands).subspan(1)));
    return node;
  });
  rewriter.move_roots(program);
}

}  // namespace rosetta::passes
