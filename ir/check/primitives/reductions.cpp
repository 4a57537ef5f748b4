#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/check/lengths.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/primitives/primitives.h"
#include "ir/element_wise.h"

namespace rosetta::check {
namespace {

// `∧` and `∨` fold as the minimum and the maximum of truth values.
ScalarOp fold_of(Primitive f) {
  if (f == Primitive::Plus) return ScalarOp::Add;
  if (f == Primitive::Times) return ScalarOp::Multiply;
  return f == Primitive::Max || f == Primitive::Or ? ScalarOp::Max : ScalarOp::Min;
}

NodeId folded_values(Graph& graph, Primitive f, NodeId x) {
  return f == Primitive::And || f == Primitive::Or ? graph.map(ScalarOp::NotEqual, {x, graph.whole(0)}) : x;
}

NodeId fold(Context& cx, Primitive f, NodeId x, const AxisSet& over) {
  if (over.empty()) return x;
  return cx.graph.reduce(fold_of(f), ready_to_fold(cx, fold_of(f), folded_values(cx.graph, f, x), over),
                         over);
}

// The reduced axes stay as virtual ones.
ArrayType reduced(const ArrayType& type, const AxisSet& over) {
  ArrayType result = type.without(over);
  result.repeats = result.repeats | over;
  return result;
}

// The record has one expression for all the leaves of a tuple.
void note_axes(Application& call, const AxisOrder& axes) {
  for (const AxisId axis : axes) {
    if (std::ranges::count(call.expr.axes, axis) == 0) call.expr.axes.push_back(axis);
  }
}

AxisOrder contracted_axes(const Application& call, const Tensor& a, const Tensor& b) {
  const Wording& say = call.cx.say;
  AxisOrder shared;
  std::ranges::copy_if(a.type.real, std::back_inserter(shared),
                       [&](AxisId axis) { return b.type.has(axis); });
  if (call.brackets() != nullptr ? call.brackets()->all : shared.size() == 1) return shared;
  if (call.brackets() != nullptr) {
    AxisOrder axes = call.named_axes("");
    call.require_real(a, axes);
    call.require_real(b, axes);
    return axes;
  }
  std::string problem = fmt::format("{} and {} share none", say.type(a.type), say.type(b.type));
  for (const AxisId from : b.type.real) {
    for (const AxisId to : a.type.real) {
      if (!call.cx.ledger.is_congruent(from, to)) continue;
      problem = fmt::format("{} and {} share none; rename with `ρ[{}→{}]`", say.type(a.type),
                            say.type(b.type), say.name(from), say.name(to));
    }
  }
  if (!shared.empty()) {
    problem = fmt::format("these share {}; name those to contract, as in `{}[{}]`", say.axes(shared),
                          call.name(), say.name(shared.back()));
  }
  Fault("ambiguous-axis", call.span,
        fmt::format("a bare `{}` needs exactly one shared real axis, but {}", call.name(), problem))
      .label(a.span, say.type(a.type))
      .label(b.span, say.type(b.type))
      .note(say.origins(shared.empty() ? contraction_order(a.type.real, b.type.real) : shared))
      .note(shared.empty() ? "L1, L3: a contracted axis is in both arguments, by name and not only by size."
                           : "E4: the axis may be left out only if the arguments share just one.")
      .raise();
}

NodeId sum_products(Context& cx, NodeId a, NodeId b, const AxisSet& over) {
  a = ready_to_fold(cx, ScalarOp::Add, a, over);
  return cx.graph.contract(a, ready_to_fold(cx, ScalarOp::Add, b, over), over);
}

Tensor contract(Context& cx, Primitive f, Primitive g, const Tensor& a, const Tensor& b,
                const AxisSet& over) {
  const bool is_sum_of_products = f == Primitive::Plus && g == Primitive::Times && !over.empty();
  return {is_sum_of_products ? sum_products(cx, a.node, b.node, over)
                             : fold(cx, f, map_two(cx.graph, meaning(g, true), a.node, b.node), over),
          ArrayType{contraction_order(a.type.real, b.type.real)}.without(over)};
}

}  // namespace

Value reduce(Application& call, Primitive f) {
  call.expr.kind = record::Kind::Reduce;
  call.expr.fold = meaning(f, true);
  return call.each_leaf([&](const Tensor& x) {
    const AxisOrder axes = call.axes_in(x);
    note_axes(call, axes);
    return Tensor{fold(call.cx, f, x.node, AxisSet(axes)), reduced(x.type, AxisSet(axes))};
  });
}

Value scan(Application& call, Primitive f) {
  call.expr.kind = record::Kind::Scan;
  call.expr.fold = meaning(f, true);
  Graph& graph = call.cx.graph;
  return call.each_leaf([&](const Tensor& x) {
    const AxisId axis = call.axis_in(x);
    note_axes(call, {axis});
    const NodeId terms = ready_to_fold(call.cx, fold_of(f), folded_values(graph, f, x.node), {axis});
    return Tensor{with_padding(call.cx, graph.add(op::Scan{fold_of(f), axis}, {terms}), {axis}), x.type};
  });
}

Value best_coordinate(Application& call, ScalarOp best) {
  call.expr.kind = best == ScalarOp::Max ? record::Kind::ArgMax : record::Kind::ArgMin;
  Graph& graph = call.cx.graph;
  return call.each_leaf([&](const Tensor& x) {
    const AxisId axis = call.axis_in(x);
    note_axes(call, {axis});
    // A NaN makes the extreme NaN, which equals nothing, so then only the NaNs are candidates.
    const NodeId is_extreme = graph.map(ScalarOp::Equal, {x.node, graph.reduce(best, x.node, {axis})});
    const NodeId is_nan = graph.map(ScalarOp::NotEqual, {x.node, x.node});
    const NodeId candidates =
        graph.map(ScalarOp::Where, {graph.map(ScalarOp::Or, {is_extreme, is_nan}),
                                    graph.add(op::Coordinate{axis}), graph.whole(graph.axes.size(axis) - 1)});
    return Tensor{graph.reduce(ScalarOp::Min, candidates, {axis}), reduced(x.type, {axis})};
  });
}

Value total(Application& call) {
  call.expr.kind = record::Kind::Total;
  Graph& graph = call.cx.graph;
  NodeId sum;
  for (const Tensor& leaf : leaves(call.right->value)) {
    const NodeId own = fold(call.cx, Primitive::Plus, leaf.node, leaf.type.axes());
    sum = sum.valid() ? graph.map(ScalarOp::Add, {sum, own}) : own;
  }
  return Tensor{sum};
}

Value inner_product(Application& call, Primitive f, Primitive g) {
  call.expr.kind = record::Kind::Inner;
  call.expr.fold = meaning(f, true);
  call.expr.fn = meaning(g, true);
  return pair_leaves(call.cx, call.span, std::array{*call.left, *call.right}, [&](std::span<const Tensor> x) {
    const AxisOrder axes = contracted_axes(call, x[0], x[1]);
    note_axes(call, axes);
    return contract(call.cx, f, g, x[0], x[1], AxisSet(axes));
  });
}

std::optional<Value> sum_of_product(Application& sum) {
  const AxisOrder axes = sum.named_axes("");
  const AxisSet over(axes);
  const auto has_all = [&](const Operand& factor) {
    return factor.value.is_data() && std::ranges::all_of(leaves(factor.value), [&](const Tensor& x) {
             return x.type.axes().includes(over);
           });
  };
  if (!has_all(*sum.left) || !has_all(*sum.right)) return std::nullopt;
  sum.expr.kind = record::Kind::Inner;
  sum.expr.fold = record::Fn::Add;
  sum.expr.fn = record::Fn::Multiply;
  sum.expr.axes = axes;
  return pair_leaves(sum.cx, sum.span, std::array{*sum.left, *sum.right}, [&](std::span<const Tensor> x) {
    Tensor result = contract(sum.cx, Primitive::Plus, Primitive::Times, x[0], x[1], over);
    result.type.repeats = over;
    return result;
  });
}

}  // namespace rosetta::check
