#include "ir/check/primitives/indexing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/check/lengths.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/primitives/distinct_indices.h"

namespace rosetta::check {
namespace {

void require_axes(Context& cx, const Tensor& x, const std::vector<Index>& indices) {
  for (const Index& index : indices) require_real(cx, "the index", index.span, x, {index.axis});
}

std::optional<std::int64_t> constant_coordinate(Context& cx, const Index& index) {
  const std::optional<Scalar> number = cx.known_values.folded(index.coordinate.node);
  if (!number) return std::nullopt;
  const std::int64_t size = cx.graph.axes.size(index.axis);
  const std::optional<std::int64_t> whole = as_whole(*number);
  if (whole && *whole >= 0 && *whole < size) return cx.ledger.is_fixed(index.axis) ? whole : std::nullopt;
  Fault("bad-index", index.span,
        fmt::format("index {} is no coordinate of axis {}, which takes the whole numbers from 0 to {}",
                    spelled(*number), cx.say.name(index.axis), size - 1))
      .note(cx.say.origins({index.axis}))
      .note(whole && *whole < 0 ? fmt::format("The last coordinate is `≢[{}] − 1`.", cx.say.name(index.axis))
                                : "")
      .raise();
}

// Whole and in range. A loop's coordinate is so already, along any axis that is long enough.
NodeId checked_coordinate(Context& cx, const Index& index) {
  Graph& graph = cx.graph;
  const Node& node = graph[index.coordinate.node];
  const auto* position = node.is<op::Variable>() ? graph[node.operands[0]].as<op::Position>() : nullptr;
  for (const Region& loop : cx.regions.all()) {
    if (position != nullptr && loop.id == position->region && loop.kind == Region::Kind::Loop &&
        graph.axes.sizes.is_at_most(loop.most, cx.ledger[index.axis].size))
      return index.coordinate.node;
  }
  cx.at(index.span);
  const NodeId checked = graph.add(op::CheckIndex{index.axis}, {guarded(cx, index.coordinate.node)});
  if (cx.ledger.is_padded(index.axis)) {
    assert_that(
        cx, graph.map(ScalarOp::Less, {checked, length(cx, index.axis)}),
        {"bad-index",
         fmt::format(
             "an index is no coordinate of axis {0}, which takes the whole numbers from 0 to ≢[{0}] − 1",
             cx.say.name(index.axis)),
         index.span});
  }
  return checked;
}

// A constant index leaves no trace in the graph, yet a derivative may ask whether data flows from it.
NodeId with_flow_from(Context& cx, NodeId node, std::vector<NodeId> constants) {
  std::erase_if(constants, [&](NodeId index) { return cx.graph[index].is<op::Constant>(); });
  if (constants.empty()) return node;
  const NodeId marked = cx.graph.variable(node);
  cx.flow.note_sources(marked, std::move(constants));
  return marked;
}

// Each indexed axis gives way to those axes of its index that the result lacks so far.
AxisOrder selected_order(const AxisOrder& source, const std::vector<Index>& indices) {
  AxisSet taken(source);
  for (const Index& index : indices) taken.erase(index.axis);
  AxisOrder order;
  for (const AxisId axis : source) {
    const auto index = std::ranges::find(indices, axis, &Index::axis);
    if (index == indices.end()) {
      order.push_back(axis);
      continue;
    }
    for (const AxisId added : index->coordinate.type.real) {
      if (!taken.contains(added)) order.push_back(added);
      taken.insert(added);
    }
  }
  return order;
}

Tensor select_leaf(Context& cx, const Tensor& x, const std::vector<Index>& indices) {
  require_axes(cx, x, indices);
  std::vector<IndexMap::Entry> fixed;
  std::vector<NodeId> constants;
  AxisSet unfixed = x.type.axes();
  op::Gather gather;
  std::vector<NodeId> operands = {x.node};
  for (const Index& index : indices) {
    if (const auto coordinate = constant_coordinate(cx, index)) {
      fixed.push_back({index.axis, {.offset = *coordinate}});
      constants.push_back(index.coordinate.node);
      unfixed.erase(index.axis);
    } else {
      gather.axes.push_back(index.axis);
      operands.push_back(checked_coordinate(cx, index));
    }
  }
  if (!fixed.empty()) operands[0] = cx.graph.view(x.node, std::move(fixed), unfixed);
  const NodeId node = gather.axes.empty() ? operands[0] : cx.graph.add(gather, operands);
  return {with_flow_from(cx, node, std::move(constants)),
          x.type.with_real(selected_order(x.type.real, indices))};
}

Tensor update_leaf(Context& cx, const Tensor& x, const std::vector<Index>& indices, Span brackets,
                   const Tensor& slice) {
  require_axes(cx, x, indices);
  op::Update replace;
  std::vector<NodeId> operands = {x.node, {}};
  std::vector<NodeId> constants;
  for (const Index& index : indices) {
    replace.axes.push_back(index.axis);
    const auto coordinate = constant_coordinate(cx, index);
    if (coordinate) constants.push_back(index.coordinate.node);
    operands.push_back(coordinate ? cx.graph.whole(*coordinate) : checked_coordinate(cx, index));
  }
  const Span target = cover(x.span, brackets);
  const ArrayType type =
      std::ranges::all_of(indices, [](const Index& index) { return index.coordinate.type.is_scalar(); })
          ? x.type.without(AxisSet(replace.axes))
          : x.type.with_real(selected_order(x.type.real, indices));
  const NodeId values =
      conform(cx, slice, type,
              {.subject = fmt::format("the slice `{}` is", cx.say.quote(target)), .span = target})
          .node;
  const AxisSet added = type.axes() - (x.type.axes() - AxisSet(replace.axes));
  require_distinct_elements(cx, replace.axes, std::span(operands).subspan(2), added, target);
  // The padding writes the last element again, and must not take its adjoint again.
  const bool pads = std::ranges::any_of(added, [&](AxisId axis) { return cx.ledger.is_padded(axis); });
  operands[1] = pads ? without_padding(cx, values, added, cx.graph.add(op::Detach{}, {values})) : values;
  const NodeId updated = with_padding(cx, cx.graph.add(replace, std::move(operands)), AxisSet(replace.axes));
  return {with_flow_from(cx, updated, std::move(constants)), x.type};
}

}  // namespace

NodeId as_coordinate(Context& cx, const Index& index) {
  const std::optional<std::int64_t> constant = constant_coordinate(cx, index);
  return constant ? cx.graph.whole(*constant) : checked_coordinate(cx, index);
}

Operand select(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets) {
  const Value value = pair_leaves(
      cx, brackets, {&x, 1}, [&](std::span<const Tensor> leaf) { return select_leaf(cx, leaf[0], indices); });
  return {value, cover(x.span, brackets), record_index(cx, x, indices, brackets, value)};
}

Value update(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets,
             const Operand& slice) {
  const Value updated = pair_leaves(cx, brackets, std::array{x, slice}, [&](std::span<const Tensor> leaf) {
    return update_leaf(cx, leaf[0], indices, brackets, leaf[1]);
  });
  // An array of x that met a tuple has become one.
  return conform(cx, {updated, slice.span}, x.value,
                 {.subject = fmt::format("`{}` is", cx.say.quote(x.span)), .span = x.span});
}

record::ExprId record_index(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets,
                            const Value& value) {
  record::Expr expr{.kind = record::Kind::Index, .operands = {x.expr}, .span = cover(x.span, brackets)};
  for (const Index& index : indices) {
    expr.operands.push_back(index.expr);
    expr.axes.push_back(index.axis);
  }
  return cx.recorder.add(std::move(expr), value);
}

}  // namespace rosetta::check
