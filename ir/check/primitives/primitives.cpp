#include "ir/check/primitives/primitives.h"

#include <fmt/format.h>

#include "ir/element_wise.h"

namespace rosetta::check {
namespace {

using Form = syntax::Glyph::Form;

const PrimitiveRow& governing_row(const Builtin& builtin) {
  switch (builtin.form) {
    case Form::Plain: break;
    case Form::Reduce: return row_of(Primitive::Reduce);
    case Form::Scan: return row_of(Primitive::Scan);
    case Form::Inner: return row_of(Primitive::Inner);
    case Form::Outer: return row_of(Primitive::Outer);
  }
  return row_of(builtin.f);
}

void check_arity(const Application& call, const Builtin& builtin) {
  const PrimitiveRow& row = governing_row(builtin);
  if (call.left == nullptr && !row.one.exists()) {
    throw Error("missing-argument",
                fmt::format("`{}` needs a left argument too, as in `{}`", call.name(), row.two.form),
                call.span);
  }
  if (call.left != nullptr && !row.two.exists()) {
    Fault("extra-argument", call.span,
          fmt::format("`{}` takes no left argument; {}", call.name(),
                      builtin.is(Primitive::Log) ? "the logarithm of B to the base A is `(⍟B) ÷ ⍟A`"
                                                 : "to multiply, put `×` before it"))
        .label(call.left->span, "the left argument")
        .label(call.span, "")
        .raise();
  }
}

// The answer is a plain number from here on, as one from -D is.
Value exists(Application& call) {
  Context& cx = call.cx;
  const Text* written = call.right->value.text();
  if (written == nullptr) {
    throw Error("not-text",
                fmt::format("`{}` takes a path, as in `exists \"x.npy\"`, but `{}` is {}", call.name(),
                            cx.say.quote(call.right->span), cx.say.type(call.right->value)),
                call.right->span);
  }
  const std::filesystem::path path = cx.locate(written->text, call.span);
  cx.interface.note_file(path);
  const std::int64_t answer = cx.files().exists(path) ? 1 : 0;
  call.expr.kind = record::Kind::Number;
  call.expr.operands.clear();
  call.expr.numbers = {answer};
  return Tensor{cx.graph.whole(answer)};
}

Value apply_plain(Application& call, Primitive primitive) {
  using enum Primitive;
  if (is_element_wise(primitive)) {
    return call.left != nullptr ? apply_two(call, primitive, false)
                                : apply_one(call, meaning(primitive, false));
  }
  switch (primitive) {
    case Iota: return coordinates(call);
    case Size: return size_of(call);
    case Window: return slide(call);
    case Transpose: return transpose(call);
    case Reverse: return reverse(call);
    case GradeUp:
    case GradeDown: return grade(call, primitive);
    case Solve: return solve(call);
    case Cholesky: return cholesky(call);
    case Det:
    case LogDet: return determinant(call, primitive == LogDet);
    case Eigh: return eigen(call);
    case Custom: return custom(call);
    case Exists: return exists(call);
    case Where: return choose(call);
    case Sigma: return sigma(call);
    case Total: return total(call);
    case Argmax: return best_coordinate(call, ScalarOp::Max);
    case Argmin: return best_coordinate(call, ScalarOp::Min);
    case Rho: return rename(call);
    case Join: return join(call);
    case Split: return split(call);
    case Stack: return stack(call);
    case Unstack: return unstack(call);
    case Normal: return draw(call, ScalarOp::Normal);
    case Uniform: return draw(call, ScalarOp::Uniform);
    case Shuffle: return shuffle(call);
    default: throw InternalError("a function's primitive is a function");
  }
}

Value class_label(Application& call) {
  const AxisId axis = call.named_axis("label crossentropy[class] Z");
  call.expr.kind = record::Kind::Map;
  return call.each_leaf([&](const Tensor& label) {
    if (!label.type.has(axis)) return label;
    Fault("one-hot-label", call.span,
          fmt::format("the label has axis {0}, but must be a coordinate of it; for a one-hot label, pass "
                      "`argmax[{0}] label`",
                      call.cx.say.name(axis)))
        .note(
            fmt::format("For soft labels P, write `−P +.×[{0}] logsoftmax[{0}] Z`.", call.cx.say.name(axis)))
        .raise();
  });
}

// A gain in the place of ε would otherwise pass for it.
Value epsilon(Application& call) {
  call.expr.kind = record::Kind::Map;
  const Tensor* value = call.right->value.tensor();
  if (value != nullptr && value->type.is_scalar()) return *value;
  throw Error(
      "not-scalar",
      fmt::format("the left argument is ε, which must be a scalar, but is {}; multiply by a gain afterwards",
                  call.cx.say.type(call.right->value)),
      call.span);
}

}  // namespace

Value apply_builtin(Application& call, const Builtin& builtin) {
  check_arity(call, builtin);
  switch (builtin.form) {
    case Form::Plain: break;
    case Form::Reduce:
      return call.indices.empty() ? reduce(call, builtin.f) : reduce_in_groups(call, builtin.f);
    case Form::Scan: return scan(call, builtin.f);
    case Form::Inner: return inner_product(call, builtin.f, builtin.g);
    case Form::Outer: return apply_two(call, builtin.g, true);
  }
  return apply_plain(call, builtin.f);
}

Value apply_private(Application& call, Private builtin) {
  if (builtin == Private::ClassLabel) return class_label(call);
  if (builtin == Private::Epsilon) return epsilon(call);
  return apply_one(call, builtin == Private::Logistic ? record::Fn::Logistic : record::Fn::Softplus);
}

}  // namespace rosetta::check
