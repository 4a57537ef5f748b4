#include <fmt/format.h>

#include <cmath>

#include "ir/check/expressions/expressions.h"
#include "ir/check/expressions/reading.h"
#include "ir/check/index/indexer.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/primitives/primitives.h"

namespace rosetta::check {
namespace {

// `+/[a,b]`, but not a bare `+/` or `+/[…]`.
bool is_named_sum(const Step& step, const Function& function) {
  const Builtin* builtin = function.builtin();
  return step.left == nullptr && builtin != nullptr && builtin->form == syntax::Glyph::Form::Reduce &&
         builtin->f == Primitive::Plus && function.weaves.empty() && function.brackets &&
         !function.brackets->all && function.brackets->groups.empty() && !function.brackets->axes.empty();
}

// The floor or ceiling of a quotient as one operation, which is exact and whole for whole numbers.
Operand rounded_quotient(Context& cx, Operand rounded) {
  rounded.value = map_leaves(rounded.value, [&](const Tensor& leaf) {
    const Node& rounding = cx.graph[leaf.node];
    const bool is_floor = rounding.as<op::Map>()->op == ScalarOp::Floor;
    std::vector<NodeId> sides = cx.graph[rounding.operands[0]].operands;
    if (cx.known_values.folded(sides[1]).value_or(std::int64_t{0}) == Scalar(std::int64_t{0}))
      sides[1] = guarded(cx, sides[1]);
    return Tensor{cx.graph.map(is_floor ? ScalarOp::FloorDivide : ScalarOp::CeilingDivide, std::move(sides)),
                  leaf.type};
  });
  cx.recorder.set_value(rounded.expr, rounded.value);
  return rounded;
}

// Applies the steps of one phrase from right to left.
class PhraseEvaluator {
 public:
  PhraseEvaluator(Context& cx, Scope& scope, const syntax::Phrase& phrase)
      : cx_(cx), scope_(scope), reading_(read_phrase(cx, scope, phrase)) {}

  Operand run() {
    evaluate_functions();
    while (open_summed_parentheses()) evaluate_functions();

    Operand result = evaluate(cx_, scope_, *reading_.last);
    for (std::size_t at = reading_.steps.size(); at-- > 0;) {
      const Step& step = reading_.steps[at];
      std::optional<Operand> left;
      refresh(at);
      if (step.left != nullptr) left = evaluate(cx_, scope_, *step.left);
      if (const auto summed = left ? contraction(at, *left, result) : std::nullopt) {
        result = *summed;
        --at;
      } else if (rounds_quotient(at)) {
        result = rounded_quotient(
            cx_, apply(cx_, functions_[at], step.function->atom_span, nullptr, &result, step.span));
      } else {
        result =
            apply(cx_, functions_[at], step.function->atom_span, left ? &*left : nullptr, &result, step.span);
      }
    }
    return result;
  }

 private:
  void evaluate_functions() {
    while (functions_.size() < reading_.steps.size()) {
      functions_.push_back(evaluate(cx_, scope_, *reading_.steps[functions_.size()].function));
      axes_claimed_.push_back(cx_.axes_claimed);
    }
  }

  // The `k` of `+/[k] X` is the call's own if `X` has just declared it.
  void refresh(std::size_t at) {
    const syntax::Item& function = *reading_.steps[at].function;
    if (axes_claimed_[at] == cx_.axes_claimed || function.suffixes.empty()) return;
    if (cx_.indexer != nullptr)
      cx_.indexer->forget_axes(cover(function.suffixes[0].span, function.span), axes_claimed_[at]);
    functions_[at] = evaluate(cx_, scope_, function);
    axes_claimed_[at] = cx_.axes_claimed;
  }

  // `⌊ A÷B` or `⌈ (A ÷ B)`.
  bool rounds_quotient(std::size_t at) {
    const Function& function = *functions_[at].value.function();
    if (reading_.steps[at].left != nullptr || !(function.is(Primitive::Min) || function.is(Primitive::Max)))
      return false;
    const auto divides = [](const Step& step) {
      return step.left != nullptr && is_plain(*step.function, Primitive::Divide);
    };
    if (at + 1 < reading_.steps.size()) return divides(reading_.steps[at + 1]);
    for (const syntax::Item* item = reading_.last;;) {
      const auto* group = item->suffixes.empty() ? std::get_if<syntax::Group>(&item->atom) : nullptr;
      if (group == nullptr || is_side_by_side(cx_, scope_, group->phrase)) return false;
      const Reading inner = read_phrase(cx_, scope_, group->phrase);
      if (!inner.steps.empty()) return divides(inner.steps.front());
      item = inner.last;
    }
  }

  [[nodiscard]] bool sums_at(std::size_t at) const {
    return is_named_sum(reading_.steps[at], *functions_[at].value.function());
  }

  // `+/[a] (A × B)` is read as `+/[a] A × B`, so that the sum can see the product.
  bool open_summed_parentheses() {
    const auto* group = std::get_if<syntax::Group>(&reading_.last->atom);
    if (group == nullptr || !reading_.last->suffixes.empty() || functions_.empty() ||
        !sums_at(functions_.size() - 1) || is_side_by_side(cx_, scope_, group->phrase)) {
      return false;
    }
    const Reading inner = read_phrase(cx_, scope_, group->phrase);
    reading_.steps.insert(reading_.steps.end(), inner.steps.begin(), inner.steps.end());
    reading_.last = inner.last;
    return true;
  }

  // The step at `at` and the one before it, if together they are `+/[axes] A × B`.
  std::optional<Operand> contraction(std::size_t at, const Operand& left, const Operand& right) {
    if (at == 0 || !functions_[at].value.function()->is(Primitive::Times) || !sums_at(at - 1))
      return std::nullopt;
    refresh(at - 1);
    const Step& step = reading_.steps[at - 1];
    const Function& function = *functions_[at - 1].value.function();
    Application sum{cx_, function, step.function->span, step.function->atom_span, &left, &right};
    cx_.at(sum.span);
    const std::optional<Value> value = sum_of_product(sum);
    if (!value) return std::nullopt;
    cx_.recorder.primitive(Primitive::Times, true, reading_.steps[at].function->atom_span);
    sum.expr.symbol = cx_.recorder.builtin(*function.builtin(), false,
                                           functions_[at - 1].symbol.valid() ? Span{} : sum.name_span);
    sum.expr.operands = {left.expr, right.expr};
    sum.expr.span = step.span;
    return Operand{*value, step.span, cx_.recorder.add(std::move(sum.expr), *value)};
  }

  Context& cx_;
  Scope& scope_;
  Reading reading_;
  std::vector<Operand> functions_;         // of each step
  std::vector<std::size_t> axes_claimed_;  // as each of those was evaluated
};

}  // namespace

Operand evaluate(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  const Context::Nested nested(cx, phrase.span);
  if (phrase.items.size() == 1) return evaluate(cx, scope, phrase.items.front());
  return PhraseEvaluator(cx, scope, phrase).run();
}

Operand evaluate_data(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  Operand operand = evaluate(cx, scope, phrase);
  require_data(cx, operand);
  return operand;
}

std::int64_t known_whole(Context& cx, const Operand& operand, const std::string& what,
                         const std::string& error, std::int64_t least) {
  require_data(cx, operand);
  const Tensor* scalar = operand.value.tensor();
  if (scalar == nullptr || !scalar->type.is_scalar()) {
    throw Error("not-scalar", fmt::format("{} must be a scalar, but is {}", what, cx.say.type(operand.value)),
                operand.span);
  }
  if (const std::string_view obstacle = cx.known_values.obstacle(scalar->node); !obstacle.empty()) {
    Fault("not-constant", operand.span,
          fmt::format("{} must be known at compile time, but `{}` depends on {}", what,
                      cx.say.quote(operand.span), obstacle))
        .note("Numbers, `≢[…]` and names that hold such values are known; `-D name=…` can override them.")
        .raise();
  }
  const Scalar number = cx.known_values.value(scalar->node);
  const std::optional<std::int64_t> whole = as_whole(number);
  if (whole && *whole >= least) return *whole;
  const bool has_fraction = !whole && std::get<double>(number) != std::floor(std::get<double>(number));
  throw Error(error,
              fmt::format("{} must be a whole number{}, but is {}{}", what,
                          least >= 0 ? fmt::format(" of at least {}", least) : "", spelled(number),
                          has_fraction ? "; round it with `⌊` or `⌈`"
                          : whole      ? ""
                                       : ", which overflows 64 bits"),
              operand.span);
}

std::int64_t evaluate_whole(Context& cx, Scope& scope, const syntax::Phrase& phrase, const std::string& what,
                            const std::string& error, std::int64_t least) {
  return known_whole(cx, evaluate(cx, scope, phrase), what, error, least);
}

}  // namespace rosetta::check
