#include "faces/math/draws.h"

#include "faces/walk.h"

namespace rosetta::math {
namespace {

using record::Expr;
using record::ExprId;
using record::Fn;
using record::Kind;

bool is_draw(const Expr& expr) { return expr.kind == Kind::Normal || expr.kind == Kind::Uniform; }

// One number for all the elements, which does not flip their sign for all to see.
bool is_a_scale(const record::Record& record, ExprId id) {
  bool suits = true;
  each_expr(record, id, [&](const Expr& expr) {
    const bool is_negative =
        (expr.kind == Kind::Map && expr.fn == Fn::Negate) ||
        (expr.kind == Kind::Number && std::visit([](auto x) { return x < 0; }, expr.numbers[0]));
    suits = suits && !expr.value.is_tuple() && expr.value.axes.empty() && !is_draw(expr) && !is_negative;
  });
  return suits;
}

}  // namespace

std::optional<Formula> distribution_of(ExprId id, const Context& context, IndexStyle& elements) {
  const record::Record& record = context.record;
  const Expr& expr = record[id];
  if (is_draw(expr)) return context.distribution(expr);
  if (expr.kind != Kind::Map || (expr.fn != Fn::Multiply && expr.fn != Fn::Divide)) return std::nullopt;
  const bool draws_first = expr.fn == Fn::Divide || is_draw(record[expr.operands[0]]);
  const Expr& draw = record[expr.operands[draws_first ? 0 : 1]];
  const ExprId scale = expr.operands[draws_first ? 1 : 0];
  if (!is_draw(draw) || !is_a_scale(record, scale)) return std::nullopt;

  // A normal distribution shows its variance.
  const bool squares = draw.kind == Kind::Normal;
  const bool is_root = squares && record[scale].kind == Kind::Map && record[scale].fn == Fn::Sqrt;
  Phrase spread = as_number(elements.element(is_root ? record[scale].operands[0] : scale, {}));
  if (squares && !is_root) spread = elementwise(Fn::Square, {spread}, {}, {});
  return context.distribution(draw, expr.fn == Fn::Divide ? over(whole(1), spread, expr.symbol) : spread);
}

}  // namespace rosetta::math
