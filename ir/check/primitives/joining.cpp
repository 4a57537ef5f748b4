#include <fmt/format.h>

#include <algorithm>

#include "ir/check/lengths.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/primitives/primitives.h"

namespace rosetta::check {
namespace {

// The parts of the sum that the ledger gives for the axis in the brackets, which go in the record.
AxisOrder summands(Application& call) {
  Context& cx = call.cx;
  const AxisId axis = call.named_axis(call.name() + "[J]");
  const AxisOrder& parts = cx.ledger[axis].sum;
  if (parts.empty()) {
    if (cx.ledger.is_doubted()) throw AlreadyReported{};
    Fault("undeclared-relation", call.span,
          fmt::format("`{0}` needs axis {1} to be a sum, as after `axis {1} ≅ a + b`{2}", call.name(),
                      cx.say.name(axis), cx.ledger.suggestion(axis)))
        .note(cx.say.origins({axis}))
        .note("L8: the ledger gives the parts of a concatenation, and their order.")
        .raise();
  }
  call.expr.axes = parts;
  call.expr.axes.insert(call.expr.axes.begin(), axis);
  return parts;
}

std::vector<Operand> parts_of(const Application& call, AxisId axis, std::int64_t count) {
  const Tuple* tuple = call.right->value.tuple();
  if (tuple == nullptr || std::ssize(tuple->parts) != count) {
    const Wording& say = call.cx.say;
    Fault("tuple-mismatch", call.span,
          fmt::format("`{}` along axis {} needs a tuple of {}, but is given {}", call.name(), say.name(axis),
                      count_of(count, "part"),
                      tuple != nullptr ? count_of(tuple->parts.size(), "part") : "one array"))
        .label(call.span, "")
        .label(call.right->span, say.type(call.right->value))
        .note(say.origins({axis}))
        .raise();
  }
  std::vector<Operand> parts;
  for (std::size_t part = 0; part < tuple->parts.size(); ++part) parts.push_back(call.right->part(part));
  return parts;
}

AxisOrder replaced(AxisOrder order, AxisId from, AxisId to) {
  std::ranges::replace(order, from, to);
  return order;
}

bool are_fixed(const Context& cx, const AxisOrder& axes) {
  return std::ranges::all_of(axes, [&](AxisId axis) { return cx.ledger.is_fixed(axis); });
}

// Where each part starts along the sum.
std::vector<SizeId> starts_of(Context& cx, const AxisOrder& along) {
  SizeTable& sizes = cx.graph.axes.sizes;
  std::vector<SizeId> starts = {sizes.constant(0)};
  for (const AxisId axis : along)
    starts.push_back(sizes.combined(SizeRule::Kind::Sum, starts.back(), cx.ledger[axis].size));
  return starts;
}

NodeId join_varying(Context& cx, AxisId joined, const AxisOrder& along, const std::vector<NodeId>& parts) {
  Graph& graph = cx.graph;
  const std::vector<SizeId> starts = starts_of(cx, along);
  NodeId all;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const NodeId place = coordinate(cx, joined);
    const NodeId within = graph.map(ScalarOp::Subtract, {place, length(cx, starts[part])});
    const NodeId own = nearest(cx, parts[part], along[part], within);
    all = all.valid()
              ? graph.map(ScalarOp::Where, {graph.map(ScalarOp::Less, {within, graph.whole(0)}), all, own})
              : own;
  }
  return all;
}

std::int64_t fixed_size(const Application& call, AxisId axis) {
  Context& cx = call.cx;
  const SizeId size = cx.ledger.size(axis, call.span);
  if (cx.ledger.is_fixed(axis)) return cx.graph.axes.sizes.most(size);
  Fault("varying-axis", call.span,
        fmt::format(
            "`{}` needs an axis of fixed size, since a tuple has one, but that of {} is found at run time",
            call.name(), cx.say.name(axis)))
      .note(cx.say.origins({axis}))
      .raise();
}

Tensor join_leaves(const Application& call, AxisId joined, const AxisOrder& along,
                   std::span<const Tensor> parts) {
  const std::string result = fmt::format("the result of `{}`", call.name());
  std::vector<Tensor> relabelled(parts.begin(), parts.end());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (!parts[part].type.has(along[part])) {
      require_real(call.cx, fmt::format("part {} of `{}`", part + 1, call.name()), call.span, parts[part],
                   {along[part]});
    }
    relabelled[part].type = parts[part].type.with_real(replaced(parts[part].type.real, along[part], joined));
    require_distinct(call.cx, relabelled[part].type.real, result, call.span);
  }
  const ArrayType agreed = agree(call, relabelled);
  AxisOrder order = relabelled.front().type.real;
  std::ranges::copy_if(agreed.real, std::back_inserter(order),
                       [&](AxisId axis) { return !relabelled.front().type.has(axis); });

  std::vector<NodeId> nodes;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const AxisOrder full = replaced(order, joined, along[part]);
    require_distinct(call.cx, full, fmt::format("part {} of `{}`", part + 1, call.name()), call.span);
    nodes.push_back(call.cx.graph.broadcast(parts[part].node, AxisSet(full)));
  }
  if (!are_fixed(call.cx, call.expr.axes))
    return {join_varying(call.cx, joined, along, nodes), agreed.with_real(order)};
  return {call.cx.graph.add(op::Concatenate{joined, along}, std::move(nodes)), agreed.with_real(order)};
}

// One value for each piece of the right argument. Of a tuple, each piece is such a tuple.
Value pieces(const Application& call, std::int64_t count,
             const std::function<Tensor(const Tensor&, std::int64_t)>& cut) {
  require_leaves_within_limit(count, call.span);
  require_leaves_within_limit(count * leaves(call.right->value).size(), call.span);
  std::vector<Value> parts;
  for (std::int64_t piece = 0; piece < count; ++piece) {
    parts.push_back(call.each_leaf([&](const Tensor& x) { return cut(x, piece); }));
  }
  return {std::move(parts), {}, call.span};
}

}  // namespace

Value join(Application& call) {
  call.expr.kind = record::Kind::Join;
  const AxisOrder along = summands(call);
  const AxisId joined = call.expr.axes.front();
  return pair_leaves(call.cx, call.span, parts_of(call, joined, std::ssize(along)),
                     [&](std::span<const Tensor> parts) { return join_leaves(call, joined, along, parts); });
}

Value split(Application& call) {
  call.expr.kind = record::Kind::Split;
  Graph& graph = call.cx.graph;
  const AxisOrder along = summands(call);
  const AxisId joined = call.expr.axes.front();
  const std::vector<SizeId> starts = starts_of(call.cx, along);
  return pieces(call, std::ssize(along), [&](const Tensor& x, std::int64_t piece) {
    call.require_real(x, {joined});
    const AxisOrder order = replaced(x.type.real, joined, along[piece]);
    require_distinct(call.cx, order, fmt::format("part {} of `{}`", piece + 1, call.name()), call.span);
    if (!are_fixed(call.cx, call.expr.axes)) {
      const NodeId within = coordinate(call.cx, along[piece]);
      const NodeId place = graph.map(ScalarOp::Add, {within, length(call.cx, starts[piece])});
      return Tensor{nearest(call.cx, x.node, joined, place), x.type.with_real(order)};
    }
    const Affine index{{{along[piece]}}, graph.axes.sizes.most(starts[piece])};
    return Tensor{graph.view(x.node, {{joined, index}}, AxisSet(order)), x.type.with_real(order)};
  });
}

Value stack(Application& call) {
  Context& cx = call.cx;
  const AxisId axis = call.named_axis(call.name() + "[G] (a b)");
  call.expr.kind = record::Kind::Stack;
  call.expr.axes = {axis};
  return pair_leaves(
      cx, call.span, parts_of(call, axis, fixed_size(call, axis)), [&](std::span<const Tensor> parts) {
        const ArrayType slice = agree(call, parts);
        ArrayType type = slice.stacked(axis);
        require_distinct(cx, type.real, fmt::format("the result of `{}`", call.name()), call.span);
        std::vector<NodeId> nodes;
        for (const Tensor& part : parts) nodes.push_back(cx.graph.broadcast(part.node, slice.axes()));
        return Tensor{cx.graph.add(op::Concatenate{axis, AxisOrder(parts.size())}, std::move(nodes)),
                      std::move(type)};
      });
}

Value unstack(Application& call) {
  Graph& graph = call.cx.graph;
  const AxisId axis =
      call.axis_in({.type = leaves(call.right->value).front().type, .span = call.right->span});
  call.expr.kind = record::Kind::Unstack;
  call.expr.axes = {axis};
  return pieces(call, fixed_size(call, axis), [&](const Tensor& x, std::int64_t piece) {
    call.require_real(x, {axis});
    ArrayType type = x.type.without({axis});
    return Tensor{graph.view(x.node, {{axis, {.offset = piece}}}, type.axes()), std::move(type)};
  });
}

}  // namespace rosetta::check
