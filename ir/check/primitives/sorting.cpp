#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ir/check/lengths.h"
#include "ir/check/primitives/indexing.h"
#include "ir/check/primitives/primitives.h"
#include "ir/element_wise.h"
#include "ir/routines.h"

namespace rosetta::check {
namespace {

// The sorted axis, and the one that is kept of it.
std::pair<AxisId, AxisId> graded_axes(const Application& call, const Tensor& x) {
  if (call.brackets() == nullptr || call.brackets()->renamings.empty())
    return {call.axis_in(x), call.axis_in(x)};
  Context& cx = call.cx;
  const AxisId axis = call.brackets()->renamings[0].from[0];
  const AxisId kept = call.brackets()->renamings[0].to[0];
  call.require_real(x, {axis});
  cx.ledger.require_at_most(cx.ledger.size(kept, call.span), cx.ledger.size(axis, call.span), [&] {
    return Fault("too-many-kept", call.span,
                 fmt::format("`{}` cannot keep more than it sorts, but axis {} is longer than axis {}",
                             call.name(), cx.say.name(kept), cx.say.name(axis)))
        .note(cx.say.origins({kept, axis}))
        .error();
  });
  return {axis, kept};
}

// Ties keep their order, so padding that ties with the last to come comes later still.
NodeId padded_grade(Context& cx, RoutineKind kind, NodeId x, AxisId axis, AxisId kept) {
  x = kind == RoutineKind::GradeUp ? without_padding(cx, x, {axis}, cx.graph.reduce(ScalarOp::Max, x, {axis}))
                                   : ready_to_fold(cx, ScalarOp::Max, x, {axis});
  return nearest(cx, cx.graph.add(op::Routine{kind, {axis, axis}}, {x}), axis, coordinate(cx, kept));
}

// The axes of V and the indices, in the order met.
AxisOrder axes_met(const Tensor& values, const std::vector<Index>& indices) {
  AxisOrder axes = values.type.real;
  for (const Index& index : indices) {
    std::ranges::copy_if(index.coordinate.type.real, std::back_inserter(axes),
                         [&](AxisId axis) { return std::ranges::count(axes, axis) == 0; });
  }
  return axes;
}

Tensor grouped(const Application& call, ScalarOp op, const Tensor& values, const AxisOrder& reduced) {
  Context& cx = call.cx;
  Graph& graph = cx.graph;
  ArrayType type{call.expr.axes};
  const AxisOrder met = axes_met(values, call.indices);
  const AxisSet over(reduced);
  for (const AxisId axis : reduced) {
    if (std::ranges::count(met, axis) == 0 || !values.type.allows(axis)) call.require_real(values, {axis});
  }
  std::ranges::copy_if(met, std::back_inserter(type.real), [&](AxisId axis) { return !over.contains(axis); });
  require_distinct(cx, type.real, fmt::format("the result of `{}`", call.name()), call.span);

  std::vector<NodeId> operands(2);
  AxisSet indexed;
  for (const Index& index : call.indices) {
    operands.push_back(as_coordinate(cx, index));
    indexed = indexed | index.coordinate.type.axes();
  }
  cx.at(call.span);
  operands[2] = graph.broadcast(operands[2], over - indexed);
  const NodeId terms =
      graph.broadcast(op == ScalarOp::Add ? values.node : graph.as_real(values.node), AxisSet(met));
  operands[1] = ready_to_fold(cx, op, terms, over);
  const NodeId start =
      op == ScalarOp::Add ? graph.whole(0) : graph.real(op == ScalarOp::Max ? -INFINITY : INFINITY);
  operands[0] = graph.broadcast(start, type.axes());
  const NodeId node = graph.add(
      op == ScalarOp::Add ? Operation(op::Scatter{call.expr.axes}) : op::ScatterExtreme{op, call.expr.axes},
      std::move(operands));
  return {with_padding(cx, node, AxisSet(call.expr.axes)), std::move(type)};
}

}  // namespace

Value grade(Application& call, Primitive primitive) {
  Context& cx = call.cx;
  const bool rises = primitive == Primitive::GradeUp;
  const RoutineKind kind = rises ? RoutineKind::GradeUp : RoutineKind::GradeDown;
  call.expr.kind = rises ? record::Kind::GradeUp : record::Kind::GradeDown;
  return call.each_leaf([&](const Tensor& x) {
    const auto [axis, kept] = graded_axes(call, x);
    call.expr.axes = {axis, kept};
    AxisOrder order = x.type.real;
    std::ranges::replace(order, axis, kept);
    require_distinct(cx, order, fmt::format("the result of `{}`", call.name()), call.span);
    const bool is_padded = cx.ledger.is_padded(axis) || cx.ledger.is_padded(kept);
    return Tensor{is_padded ? padded_grade(cx, kind, x.node, axis, kept)
                            : cx.graph.add(op::Routine{kind, {axis, kept}}, {x.node}),
                  x.type.with_real(std::move(order))};
  });
}

Value reduce_in_groups(Application& call, Primitive f) {
  if (f != Primitive::Plus && f != Primitive::Max && f != Primitive::Min) {
    throw Error("bad-brackets",
                fmt::format("`{}` cannot reduce in groups; only `+/`, `⌈/` and `⌊/` can", call.name()),
                call.span);
  }
  const AxisOrder reduced = call.named_axes("");
  call.expr.kind = record::Kind::Group;
  call.expr.fold = meaning(f, true);
  for (const Index& index : call.indices) {
    call.cx.ledger.size(index.axis, index.span);
    call.expr.axes.push_back(index.axis);
    call.expr.operands.push_back(index.expr);
  }
  call.expr.renamings = {{reduced, call.expr.axes}};
  const ScalarOp op = f == Primitive::Plus  ? ScalarOp::Add
                      : f == Primitive::Max ? ScalarOp::Max
                                            : ScalarOp::Min;
  return call.each_leaf([&](const Tensor& values) { return grouped(call, op, values, reduced); });
}

}  // namespace rosetta::check
