#include "faces/math/adjoint/textbook.h"

#include <algorithm>

#include "faces/math/adjoint/algebra.h"

namespace rosetta::math::adjoint {
namespace {

class Matcher {
 public:
  explicit Matcher(const std::function<bool(const Variable*)>& transparent) : transparent_(transparent) {}

  // (*z) ÷ +/ *z
  [[nodiscard]] std::optional<Textbook> softmax(Located at) const {
    if (at.term->is(Kind::Call) && at.term->form.text == "softmax") {
      return Textbook{"softmax", at.term->form.axes, argument(at)};
    }
    if (!at.term->is(Fn::Divide)) return std::nullopt;
    const Located top = operand(at, 0);
    std::optional<Textbook> found = sum_of_exponentials(operand(at, 1));
    if (!found || !top.term->is(Fn::Exp) || !same(argument(top).term, found->argument.term))
      return std::nullopt;
    found->function = "softmax";
    return found;
  }

  // ÷ 1 + *−x
  [[nodiscard]] std::optional<Textbook> logistic(Located at) const {
    if (at.term->is(Fn::Logistic)) return Textbook{"sigmoid", {}, argument(at)};
    if (!at.term->is(Fn::Reciprocal) && !(at.term->is(Fn::Divide) && is_one(operand(at, 0))))
      return std::nullopt;
    std::optional<Textbook> found = one_plus_exponential(operand(at, at.term->operands.size() - 1));
    if (found) *found = {"sigmoid", {}, found->argument, !found->negates_argument};
    return found;
  }

  [[nodiscard]] std::optional<Textbook> logarithm(Located at) const {
    if (!at.term->is(Fn::Log)) return std::nullopt;
    const Located inside = operand(at, 0);
    if (auto found = sum_of_exponentials(inside)) return found;
    if (auto found = one_plus_exponential(inside)) return found;
    if (auto found = softmax(inside)) return Textbook{"logsoftmax", found->axes, found->argument};
    // log σ(x) = −softplus(−x), and log(1 − σ(x)) = −softplus(x).
    const bool complement = inside.term->is(Fn::Subtract) && is_one(operand(inside, 0));
    const std::optional<Textbook> found = logistic(complement ? operand(inside, 1) : inside);
    if (!found) return std::nullopt;
    return Textbook{"softplus", {}, found->argument, found->negates_argument == complement, true};
  }

 private:
  static Located argument(Located at) { return {at.term->operands[0], at.owner}; }
  static bool is_one(Located at) { return constant_of(*at.term) == 1.0; }

  [[nodiscard]] Located operand(Located at, std::size_t which) const {
    at.term = at.term->operands[which];
    while (at.term->is(Kind::Name) && transparent_(at.term->variable))
      at = {at.term->variable->step->value, at.term->variable};
    return at;
  }

  // As the logsumexp that its logarithm is.
  [[nodiscard]] std::optional<Textbook> sum_of_exponentials(Located at) const {
    if (!at.term->is(Kind::Reduce) || at.term->form.fold != Fn::Add || !operand(at, 0).term->is(Fn::Exp))
      return std::nullopt;
    return Textbook{"logsumexp", at.term->form.axes, argument(operand(at, 0))};
  }

  // As the softplus that its logarithm is.
  [[nodiscard]] std::optional<Textbook> one_plus_exponential(Located at) const {
    for (const std::size_t one : {0, 1}) {
      if (!at.term->is(Fn::Add) || !is_one(operand(at, one)) || !operand(at, 1 - one).term->is(Fn::Exp))
        continue;
      const Located exponent = argument(operand(at, 1 - one));
      const bool negated = exponent.term->is(Fn::Negate);
      return Textbook{"softplus", {}, negated ? argument(exponent) : exponent, negated};
    }
    return std::nullopt;
  }

  // An earlier sweep may have named one of two equal terms.
  [[nodiscard]] bool same(const Term* a, const Term* b) const {
    if (a == b || (a->is(Kind::Name) && a->variable == b->variable)) return true;
    if (a->is(Kind::Name) != b->is(Kind::Name)) {
      const Variable* named = a->is(Kind::Name) ? a->variable : b->variable;
      return named->stem.empty() && transparent_(named) &&
             same(named->step->value, a->is(Kind::Name) ? b : a);
    }
    const bool plain = a->is(Kind::Map) || a->is(Kind::Number) || a->is(Kind::Label) || a->is(Kind::Size) ||
                       a->is(Kind::Reduce) || a->is(Kind::Inner) || a->is(Kind::Index) ||
                       a->is(Kind::Coordinate);
    const record::Expr& x = a->form;
    const record::Expr& y = b->form;
    return plain && x.kind == y.kind && x.fn == y.fn && x.fold == y.fold && x.axes == y.axes &&
           x.numbers == y.numbers &&
           std::ranges::equal(a->operands, b->operands,
                              [&](const Term* p, const Term* q) { return same(p, q); });
  }

  const std::function<bool(const Variable*)>& transparent_;
};

}  // namespace

bool is_plainly_assigned(const Variable* variable) {
  const Step* step = variable->step;
  return step != nullptr && step->kind == Step::Kind::Assign && step->value != nullptr &&
         step->base == nullptr && !variable->transient && step->value->axes() == AxisSet(variable->type.axes);
}

std::optional<Textbook> recognise(const Term& term, const std::function<bool(const Variable*)>& transparent) {
  if (!term.is(Fn::Log) && !term.is(Fn::Divide) && !term.is(Fn::Reciprocal)) return std::nullopt;
  const Matcher matcher(transparent);
  Term whole = term;  // what is found points only at what is under it
  if (auto found = matcher.logarithm({&whole})) return found;
  if (auto found = matcher.softmax({&whole})) return found;
  return matcher.logistic({&whole});
}

}  // namespace rosetta::math::adjoint
