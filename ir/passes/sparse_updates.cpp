#include "ir/passes/sparse_updates.h"

#include <cmath>
#include <optional>
#include <utility>

#include "ir/edit/constants.h"
#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;

constexpr std::int64_t kLeastSparsity = 8;  // elements of the table, for each one that is touched

// table `op` rate × gradient
struct Step {
  ScalarOp op;
  NodeId table;
  NodeId rate;
  NodeId gradient;
};

class Sparsifier {
 public:
  explicit Sparsifier(Program& program)
      : graph_(program.graph), constants_(program), uses_(count_uses(program)) {}

  // The parts are nodes of the program as it was.
  std::optional<Step> match(NodeId id) {
    const Node& node = graph_[id];
    const bool adds = is_map(node, ScalarOp::Add);
    if (!adds && !is_map(node, ScalarOp::Subtract)) return {};
    for (std::size_t side = 0; side < (adds ? 2 : 1); ++side) {
      const NodeId change = node.operands[1 - side];
      Step step{node.as<op::Map>()->op, node.operands[side], graph_.real(1), change};
      if (is_map(graph_[change], ScalarOp::Multiply) && uses_[change.index()] == 1) {
        step.rate = graph_[change].operands[0];
        step.gradient = graph_[change].operands[1];
        if (!graph_.axes_of(step.rate).empty()) std::swap(step.rate, step.gradient);
      }
      if (graph_.axes_of(step.rate).empty() && is_sparse(step.gradient) &&
          graph_[step.table].type == graph_[step.gradient].type)
        return step;
    }
    return {};
  }

  NodeId build(const Step& step) {
    const NodeId rows = stepped(step, rows_of(step, step.table), rows_of(step, step.gradient));
    const NodeId table = with_rows(step, step.table, rows);
    return std::isfinite(constants_.of(step.rate).value_or(NAN)) ? table : with_the_rest(step, table);
  }

 private:
  bool is_sparse(NodeId id) {
    const Node& node = graph_[id];
    return node.is<op::Scatter>() && node.type.element == Element::Real && uses_[id.index()] == 1 &&
           constants_.of(node.operands[0]) == 0 &&
           graph_.axes.volume(graph_.axes_of(node.operands[1])) <=
               graph_.axes.volume(node.type.axes) / kLeastSparsity;
  }

  NodeId stepped(const Step& step, NodeId table, NodeId gradient) {
    return graph_.map(step.op, {table, graph_.map(ScalarOp::Multiply, {step.rate, gradient})});
  }

  // The touched rows.
  NodeId rows_of(const Step& step, NodeId table) { return at_indices<op::Gather>(step, {table}); }
  NodeId with_rows(const Step& step, NodeId table, NodeId rows) {
    return at_indices<op::Update>(step, {table, rows});
  }
  template <typename Kind>
  NodeId at_indices(const Step& step, Nodes operands) {
    const Node& scatter = graph_[step.gradient];
    operands.insert(operands.end(), scatter.operands.begin() + 2, scatter.operands.end());
    return graph_.add(Kind{scatter.as<op::Scatter>()->axes}, std::move(operands));
  }

  // Steps the other rows by a gradient of 0, which takes no work unless the rate times 0 is NaN.
  NodeId with_the_rest(const Step& step, NodeId first) {
    const NodeId zero = graph_.real(0);
    const NodeId spoils =
        graph_.map(ScalarOp::NotEqual, {graph_.map(ScalarOp::Multiply, {step.rate, zero}), zero});
    Loop branch{.region = graph_.new_region(graph_.axes.add({.name = "if", .size = 1})), .counted = true};
    const NodeId count = graph_.add(op::Carried{branch.region, 0}, {}, {.element = Element::Whole});
    const NodeId table = graph_.add(op::Carried{branch.region, 1}, {}, graph_[first].type);
    const NodeId next = with_rows(step, stepped(step, table, zero), rows_of(step, table));
    branch.slots = {{spoils, count, count}, {first, next, table}};
    return branch.results(graph_)[1];
  }

  Graph& graph_;
  Constants constants_;
  std::vector<int> uses_;
};

}  // namespace

void update_sparsely(Program& program) {
  Sparsifier sparsifier(program);
  Rewriter rewriter(program.graph);
  rewriter.run(program.graph.reachable(program.roots()), [&](NodeId node, Nodes operands) {
    const std::optional<Step> step = sparsifier.match(node);
    if (!step) return program.graph.with_operands(node, std::move(operands));
    return sparsifier.build(
        {step->op, rewriter(step->table), rewriter(step->rate), rewriter(step->gradient)});
  });
  rewriter.move_roots(program);
}

}  // namespace rosetta::passes
