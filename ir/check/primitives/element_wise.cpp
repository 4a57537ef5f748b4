#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/check/primitives/agreement.h"
#include "ir/check/primitives/primitives.h"

namespace rosetta::check {
namespace {

using record::Fn;

struct OneArgument {
  Primitive primitive;
  Fn fn;
  std::optional<ScalarOp> op;  // none where map_one() builds it from others
};

struct TwoArguments {
  Primitive primitive;
  Fn fn;
  ScalarOp op;
  bool swapped = false;
};

constexpr OneArgument kOneArgument[] = {
    {Primitive::Plus, Fn::Same},
    {Primitive::Minus, Fn::Negate, ScalarOp::Negate},
    {Primitive::Times, Fn::Sign, ScalarOp::Sign},
    {Primitive::Divide, Fn::Reciprocal},
    {Primitive::Star, Fn::Exp, ScalarOp::Exp},
    {Primitive::Log, Fn::Log, ScalarOp::Log},
    {Primitive::Max, Fn::Ceiling, ScalarOp::Ceiling},
    {Primitive::Min, Fn::Floor, ScalarOp::Floor},
    {Primitive::Bar, Fn::Abs, ScalarOp::Abs},
    {Primitive::Root, Fn::Sqrt, ScalarOp::Sqrt},
    {Primitive::Not, Fn::Not, ScalarOp::Not},
    {Primitive::Square, Fn::Square},
    {Primitive::Sin, Fn::Sin, ScalarOp::Sin},
    {Primitive::Cos, Fn::Cos, ScalarOp::Cos},
    {Primitive::Tanh, Fn::Tanh, ScalarOp::Tanh},
    {Primitive::Erf, Fn::Erf, ScalarOp::Erf},
    {Primitive::Detach, Fn::Detach},
};

constexpr TwoArguments kTwoArguments[] = {
    {Primitive::Plus, Fn::Add, ScalarOp::Add},
    {Primitive::Minus, Fn::Subtract, ScalarOp::Subtract},
    {Primitive::Times, Fn::Multiply, ScalarOp::Multiply},
    {Primitive::Divide, Fn::Divide, ScalarOp::Divide},
    {Primitive::Star, Fn::Power, ScalarOp::Power},
    {Primitive::Pow, Fn::Power, ScalarOp::Power},
    {Primitive::Max, Fn::Max, ScalarOp::Max},
    {Primitive::Min, Fn::Min, ScalarOp::Min},
    {Primitive::Bar, Fn::Modulo, ScalarOp::Modulo},
    {Primitive::Equal, Fn::Equal, ScalarOp::Equal},
    {Primitive::NotEqual, Fn::NotEqual, ScalarOp::NotEqual},
    {Primitive::Less, Fn::Less, ScalarOp::Less},
    {Primitive::LessEqual, Fn::LessEqual, ScalarOp::LessEqual},
    {Primitive::Greater, Fn::Greater, ScalarOp::Less, true},
    {Primitive::GreaterEqual, Fn::GreaterEqual, ScalarOp::LessEqual, true},
    {Primitive::And, Fn::And, ScalarOp::And},
    {Primitive::Or, Fn::Or, ScalarOp::Or},
};

template <typename Row, std::size_t kCount>
const Row* find_row(const Row (&rows)[kCount], Primitive primitive) {
  const Row* row = std::ranges::find(rows, primitive, &Row::primitive);
  return row == std::end(rows) ? nullptr : row;
}

NodeId map_one(Context& cx, Fn fn, NodeId x) {
  Graph& graph = cx.graph;
  switch (fn) {
    case Fn::Same: return x;
    case Fn::Reciprocal: return graph.map(ScalarOp::Divide, {graph.whole(1), x});
    case Fn::Square: return graph.map(ScalarOp::Multiply, {cx.as_real(x), cx.as_real(x)});
    case Fn::Detach: return graph.add(op::Detach{}, {x});
    case Fn::Logistic: return graph.map(ScalarOp::Logistic, {x});
    case Fn::Softplus: return graph.map(ScalarOp::Softplus, {x});
    default: return graph.map(std::ranges::find(kOneArgument, fn, &OneArgument::fn)->op.value(), {x});
  }
}

void warn_of_power(const Application& call, const Tensor& base, const Tensor& exponent) {
  const Wording& say = call.cx.say;
  call.cx.report(
      Fault("array-exponent", call.span,
            fmt::format("`*` is power, and this exponent has {}; to multiply write `×`, and for power `pow`",
                        say.axes(exponent.type.real)))
          .label(base.span, say.type(base.type))
          .label(exponent.span, say.type(exponent.type))
          .warning());
}

}  // namespace

bool is_element_wise(Primitive primitive) {
  return find_row(kOneArgument, primitive) != nullptr || find_row(kTwoArguments, primitive) != nullptr;
}

Fn meaning(Primitive primitive, bool has_left) {
  return has_left ? find_row(kTwoArguments, primitive)->fn : find_row(kOneArgument, primitive)->fn;
}

NodeId map_pair(Graph& graph, Primitive primitive, NodeId a, NodeId b) {
  const TwoArguments& row = *find_row(kTwoArguments, primitive);
  return row.swapped ? graph.map(row.op, {b, a}) : graph.map(row.op, {a, b});
}

Value apply_one(Application& call, Fn fn) {
  call.expr.kind = record::Kind::Map;
  call.expr.fn = fn;
  return call.each_leaf([&](const Tensor& x) { return Tensor{map_one(call.cx, fn, x.node), x.type}; });
}

Value apply_two(Application& call, Primitive primitive, bool is_outer) {
  call.expr.kind = record::Kind::Map;
  call.expr.fn = meaning(primitive, true);
  call.expr.outer = is_outer;
  return pair_leaves(call.cx, call.span, std::array{*call.left, *call.right}, [&](std::span<const Tensor> x) {
    ArrayType type = is_outer ? outer_type(call, x[0], x[1]) : agree(call, x);
    if (primitive == Primitive::Star && !is_outer && !x[1].type.is_scalar()) warn_of_power(call, x[0], x[1]);
    return Tensor{map_pair(call.cx.graph, primitive, x[0].node, x[1].node), std::move(type)};
  });
}

Value choose(Application& call) {
  const Operand& pair = *call.right;
  if (pair.value.tuple() == nullptr || pair.value.tuple()->parts.size() != 2) {
    Fault("tuple-mismatch", call.span,
          fmt::format("`{0}` chooses from a pair, as in `C {0} (A, B)`, but is given {1}", call.name(),
                      call.cx.say.type(pair.value)))
        .label(pair.span, call.cx.say.type(pair.value))
        .note(pair.value.tuple() == nullptr ? "Numbers side by side, `(1 0)`, are a vector; write `(1, 0)`."
                                            : "")
        .raise();
  }
  call.expr.kind = record::Kind::Map;
  call.expr.fn = Fn::Where;
  call.expr.operands = call.cx.recorder.choices(pair);
  call.expr.operands.insert(call.expr.operands.begin(), call.left->expr);
  return pair_leaves(
      call.cx, call.span, std::array{*call.left, pair.part(0), pair.part(1)}, [&](std::span<const Tensor> x) {
        ArrayType type = agree(call, x);
        return Tensor{call.cx.graph.map(ScalarOp::Where, {x[0].node, x[1].node, x[2].node}), std::move(type)};
      });
}

Value sigma(Application& call) {
  for (const Tensor& leaf : leaves(call.right->value)) {
    if (leaf.type.real.size() < 2) continue;
    const Wording& say = call.cx.say;
    Fault("ambiguous-sigma", call.span,
          fmt::format("on {} `σ` could mean either; say which with `σ ← softmax[{}]` or `σ ← sigmoid`",
                      say.axes(leaf.type.real), say.name(leaf.type.real.back())))
        .label(call.span, "")
        .label(call.right->span, say.type(leaf.type))
        .note("L6: softmax names the axis that it normalises.")
        .raise();
  }
  return apply_one(call, Fn::Logistic);
}

}  // namespace rosetta::check
