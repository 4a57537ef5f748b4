#include "ir/check/lengths.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/edit/padding.h"

namespace rosetta::check {
namespace {

using enum ScalarOp;

ScalarOp operation_of(SizeRule::Kind kind) {
  using enum SizeRule::Kind;
  if (kind == Sum || kind == Difference) return kind == Sum ? Add : Subtract;
  return kind == Product ? Multiply : kind == Quotient ? FloorDivide : Max;
}

}  // namespace

NodeId length(Context& cx, SizeId size) {
  const SizeRule rule = cx.graph.axes.sizes[size];
  if (cx.graph.axes.sizes.counts(size).empty()) return cx.graph.size(size);
  if (rule.kind == SizeRule::Kind::Counted) return cx.counts.at(size);
  const NodeId left = length(cx, SizeId(rule.a));
  return cx.graph.map(operation_of(rule.kind), {left, length(cx, SizeId(rule.b))});
}

// Work may run ahead of the assertion that a formula gives a size.
NodeId length(Context& cx, AxisId axis) {
  const SizeId size = cx.ledger[axis].size;
  const NodeId found = length(cx, size);
  if (!cx.ledger.is_padded(axis) || !cx.graph.axes.sizes[size].is_arithmetic()) return found;
  return cx.graph.map(Max, {found, cx.graph.whole(1)});
}

NodeId coordinate(Context& cx, AxisId axis) {
  return cx.ledger.is_padded(axis) ? edit::padded_coordinate(cx.graph, axis, length(cx, axis))
                                   : cx.graph.add(op::Coordinate{axis});
}

NodeId storage_place(Context& cx, const AxisOrder& order) {
  Graph& graph = cx.graph;
  NodeId place;
  for (auto axis = order.begin(); axis != order.end(); ++axis) {
    const SizeId stride = cx.ledger.volume({axis + 1, order.end()});
    NodeId step = coordinate(cx, *axis);
    if (stride != graph.axes.sizes.constant(1)) step = graph.map(Multiply, {step, length(cx, stride)});
    place = place.valid() ? graph.map(Add, {place, step}) : step;
  }
  return place.valid() ? place : graph.whole(0);
}

NodeId clamped(Context& cx, NodeId index, AxisId axis) {
  Graph& graph = cx.graph;
  const NodeId last = graph.map(Subtract, {length(cx, axis), graph.whole(1)});
  const NodeId below = graph.map(Min, {index, last});
  return graph.map(Max, {below, graph.whole(0)});
}

NodeId nearest(Context& cx, NodeId x, AxisId axis, NodeId index) {
  return cx.graph.add(op::Gather{{axis}}, {x, clamped(cx, index, axis)});
}

NodeId without_padding(Context& cx, NodeId x, const AxisSet& axes, NodeId fill) {
  for (const AxisId axis : axes) {
    if (cx.ledger.is_padded(axis))
      x = cx.graph.map(Where, {cx.graph.add(op::Live{axis}, {length(cx, axis)}), x, fill});
  }
  return x;
}

NodeId ready_to_fold(Context& cx, ScalarOp op, NodeId x, const AxisSet& over) {
  Graph& graph = cx.graph;
  if (std::ranges::none_of(over, [&](AxisId axis) { return cx.ledger.is_padded(axis); })) return x;
  if (op == ScalarOp::Add || op == ScalarOp::Multiply)
    return without_padding(cx, x, over, graph.whole(op == ScalarOp::Add ? 0 : 1));
  const bool is_max = op == ScalarOp::Max;
  // A whole x may yet turn out real, as it can in a loop, and then lie beyond the extremes of 64 bits.
  if (!cx.is_whole(x)) return without_padding(cx, x, over, graph.real(is_max ? -INFINITY : INFINITY));
  const NodeId extreme = graph.whole(is_max ? INT64_MIN : INT64_MAX);
  return without_padding(
      cx, x, over,
      graph.map(is_max ? ScalarOp::Min : ScalarOp::Max, {extreme, graph.add(op::Detach{}, {x})}));
}

NodeId with_padding(Context& cx, NodeId x, const AxisSet& axes) {
  for (const AxisId axis : axes) {
    if (cx.ledger.is_padded(axis)) x = edit::padded(cx.graph, x, axis, length(cx, axis));
  }
  return x;
}

Tensor cropped(Context& cx, Tensor x) {
  for (AxisId& axis : x.type.real) {
    if (!cx.ledger.is_padded(axis)) continue;
    AxisId& exact = cx.cropped_axes[axis];
    if (!exact.valid()) exact = cx.graph.axes.counted_twin(axis);
    x.node = cx.graph.add(op::Crop{axis, exact}, {x.node, length(cx, axis)});
    axis = exact;
  }
  return x;
}

void check_at_run_time(Context& cx, SizeId lesser, SizeId greater, Diagnostic fault) {
  const SizeTable& sizes = cx.graph.axes.sizes;
  if (sizes.counts(lesser).empty() && sizes.counts(greater).empty())
    return cx.program.size_checks.push_back({lesser, greater, cx.reporter.placed(std::move(fault))});
  const NodeId left = length(cx, lesser);
  assert_that(cx, cx.graph.map(LessEqual, {left, length(cx, greater)}), std::move(fault));
}

void assert_that(Context& cx, NodeId condition, Diagnostic fault) {
  if (cx.customs.is_in_rule() && (cx.regions.all().size() > cx.customs.regions ||
                                  !cx.flow.reaching(cx.customs.adjoints, {&condition, 1}).empty())) {
    Fault("effect-in-custom", fault.span,
          "the rule of a `custom` is checked at the call, so it can assert nothing of δ, nor in a block or a "
          "weave of its own")
        .note("This would be its error: " + fault.message)
        .raise();
  }
  const bool is_in_loop = std::ranges::count(cx.regions.all(), Region::Kind::Loop, &Region::kind) > 0;
  cx.regions.perform({.kind = Effect::Kind::Assert,
                      .span = fault.span,
                      .fault = cx.reporter.placed(fault),
                      .guards_state = !is_in_loop && !cx.interface.has_assigned_state},
                     {condition});
}

NodeId guarded(Context& cx, NodeId node) {
  const Region* branch = cx.regions.branch();
  if (branch == nullptr || cx.graph[node].free.contains(branch->id)) return node;
  return cx.graph.add(op::Enter{branch->id}, {node});
}

Value entered(Context& cx, const Value& value) {
  if (cx.regions.branch() == nullptr) return value;
  return map_leaves(value, [&](Tensor leaf) {
    if (!cx.known_values.obstacle(leaf.node).empty()) leaf.node = guarded(cx, leaf.node);
    return leaf;
  });
}

void end_names(Context& cx, SizeId count) {
  cx.ledger.end(count);
  for (Scope* scope : cx.calls)
    std::erase_if(scope->own_axes, [&](const auto& own) { return cx.ledger[own.second].ended; });
}

void end_axes(Context& cx, std::span<const SizeId> counts) {
  for (const SizeId count : counts) {
    end_names(cx, count);
    cx.counts.erase(count);
  }
}

bool ends_with(const Context& cx, AxisId axis, const Region& region) {
  if (!cx.ledger.is_padded(axis)) return false;
  return std::ranges::find_first_of(region.counts, cx.graph.axes.sizes.counts(cx.ledger[axis].size)) !=
         region.counts.end();
}

AxisId ended_axis(const Context& cx, const Value& value) {
  if (!cx.ledger.has_ended_axes()) return {};
  const AxisOrder axes = real_axes(value);
  const auto found = std::ranges::find_if(axes, [&](AxisId axis) { return cx.ledger[axis].ended; });
  return found == axes.end() ? AxisId() : *found;
}

}  // namespace rosetta::check
