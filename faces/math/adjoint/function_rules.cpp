// The calculus of element-wise functions, and of the prelude's.

#include <functional>

#include "base/error.h"
#include "faces/math/adjoint/sweep.h"
#include "faces/math/adjoint/textbook.h"
#include "ir/elementary.h"

namespace rosetta::math::adjoint {
namespace {

constexpr double kLayernormEpsilon = 1e-5;

// Writes out the derivative in an elementary function's row. Taking its argument or its result may name it,
// so they are asked for only where they are read.
struct SlopeWriter {
  Algebra& make;
  std::function<Term*()> argument;
  std::function<Term*()> result;

  [[nodiscard]] Product times(const Product& adjoint, const Slope& slope) const {
    if (!slope.is(Fn::Divide)) return adjoint.times(term(slope));
    const Product above = times(adjoint, slope.operands[0]);
    return above.over(term(slope.operands[1]));
  }

  [[nodiscard]] Term* term(const Slope& slope) const {
    switch (slope.kind) {
      case Slope::Kind::Argument: return argument();
      case Slope::Kind::Result: return result();
      case Slope::Kind::Pi: return make.pi();
      case Slope::Kind::Number: return make.number(slope.number);
      case Slope::Kind::Map: break;
    }
    Term* first = term(slope.operands[0]);
    return slope.operands.size() == 1 ? make.map(slope.fn, first)
                                      : make.map(slope.fn, first, term(slope.operands[1]));
  }
};

bool has_pole(const Slope& slope) {
  if (!slope.is(Fn::Divide) && !slope.is(Fn::Reciprocal)) return false;
  const Slope& divisor = slope.operands.back();
  return divisor.reads(Slope::Kind::Argument) || divisor.reads(Slope::Kind::Result);
}

}  // namespace

bool has_rule(std::string_view function) {
  static const std::set<std::string_view> kFunctions = {
      "relu", "gelu", "mean", "softmax", "logsoftmax", "logsumexp", "layernorm", "crossentropy"};
  return kFunctions.contains(function);
}

// A formula may be taken whole unless this sweep wants the adjoint of one of its steps.
bool Sweep::textbook(Term* term, const Product& adjoint, Variable* result) {
  const std::optional<Textbook> found = recognise(term, [&](const Variable* variable) {
    const Step* step = variable->step;
    return step != nullptr && step->kind == Step::Kind::Assign && step->value != nullptr &&
           step->base == nullptr && variable->block == block_ && !variable->transient &&
           !is_target(variable) && step->value->axes() == AxisSet(variable->type.axes);
  });
  if (!found) return false;
  Term* x = draft_.name(hoist(found->argument.term, found->argument.owner));
  if (found->negates_argument) x = make_.map(Fn::Negate, x);
  Term* whole =
      found->axes.empty()
          ? make_.map(found->function == "sigmoid" ? Fn::Logistic : Fn::Softplus, x)
          : draft_.term(
                {.kind = Kind::Call, .value = term->type(), .axes = found->axes, .text = found->function},
                {x});
  rule(whole, found->negated ? adjoint.times(-1) : adjoint, found->negated ? nullptr : result);
  return true;
}

// Before a local derivative that may be infinite: what was not chosen must get 0, not 0 × ∞.
Product Sweep::shielded(const Product& adjoint) {
  if (!adjoint.masked) return adjoint;
  Product guarded = adjoint.where(make_.map(Fn::NotEqual, adjoint.factors[0], make_.number(0)));
  guarded.masked = false;
  return guarded;
}

void Sweep::elementwise(Term* term, const Product& adjoint, Variable* result) {
  Term* operand = term->operands[0];
  const auto x = [&] { return value(operand); };
  const auto y = [&] { return result_of(term, result); };
  const auto one_minus = [&](Term* value) { return make_.map(Fn::Subtract, make_.number(1), value); };
  const auto pass = [&](const Product& product) { back(operand, product, term->axes()); };
  if (const PrimitiveRow* row = elementary_row(term->form.fn)) {
    const Product product = SlopeWriter{make_, x, y}.times(adjoint, slope_of(*row));
    return pass(has_pole(slope_of(*row)) ? shielded(product) : product);
  }
  switch (term->form.fn) {
    case Fn::Negate: return pass(adjoint.times(-1));
    case Fn::Reciprocal: return pass(shielded(adjoint).times(-1).over(make_.map(Fn::Square, x())));
    case Fn::Exp: return pass(shielded(adjoint).times(y()));
    case Fn::Log: return pass(shielded(adjoint).over(x()));
    case Fn::Abs: return pass(adjoint.times(make_.map(Fn::Sign, x())));
    case Fn::Sqrt: return pass(shielded(adjoint).over(make_.number(2)).over(y()));
    case Fn::Square: return pass(adjoint.times(2).times(x()));
    case Fn::Logistic: return pass(adjoint.times(y()).times(one_minus(y())));
    case Fn::Softplus: return pass(adjoint.times(make_.map(Fn::Logistic, x())));
    case Fn::Same: return pass(adjoint);
    default: throw InternalError("a function of one argument has no adjoint equation");
  }
}

void Sweep::two_arguments(Term* term, const Product& adjoint, Variable* result) {
  Term* a = term->operands[term->operands.size() - 2];
  Term* b = term->operands.back();
  const auto pass = [&](Term* operand, const auto& product) {
    if (is_active(operand)) back(operand, product(), term->axes());
  };
  // Taking a value may name it, so that comes first: its adjoint then gets an equation too.
  const Fn fn = term->form.fn;
  const bool linear = fn == Fn::Add || fn == Fn::Subtract || fn == Fn::Where;
  const bool needs_a = !linear && (is_active(b) || (fn != Fn::Multiply && fn != Fn::Divide));
  const bool needs_b = !linear && (is_active(a) || fn != Fn::Multiply);
  Term* left = needs_a ? value(a) : nullptr;
  Term* right = needs_b ? value(b) : nullptr;
  switch (fn) {
    case Fn::Multiply:
      pass(a, [&] { return adjoint.times(right); });
      return pass(b, [&] { return adjoint.times(left); });
    case Fn::Divide:
      pass(a, [&] { return (b->type().axes.empty() ? adjoint : shielded(adjoint)).over(right); });
      return pass(b,
                  [&] { return shielded(adjoint).times(-1).times(left).over(make_.map(Fn::Square, right)); });
    case Fn::Power: {
      // A*0 and 0*B are constant, though the formulas would give 0 × ∞ there.
      const auto unless_zero = [&](Term* x) {
        const std::optional<double> constant = constant_of(*x);
        if (constant) return shielded(adjoint).times(*constant == 0 ? 0 : 1);
        return shielded(adjoint).where(make_.map(Fn::NotEqual, x, make_.number(0)));
      };
      pass(a, [&] {
        const std::optional<double> n = constant_of(*right);
        if (n == 1.0 || n == 2.0) return n == 1.0 ? adjoint : adjoint.times(2).times(left);
        Term* less = n ? make_.number(*n - 1) : make_.map(Fn::Subtract, right, make_.number(1));
        return unless_zero(right).times(right).times(make_.map(Fn::Power, left, less));
      });
      return pass(b, [&] {
        Term* power = result != nullptr ? read(result) : make_.map(Fn::Power, left, right);
        return unless_zero(left).times(power).times(make_.map(Fn::Log, left));
      });
    }
    case Fn::Max:
    case Fn::Min:
      pass(a, [&] {
        return adjoint.where(make_.map(fn == Fn::Max ? Fn::GreaterEqual : Fn::LessEqual, left, right));
      });
      return pass(
          b, [&] { return adjoint.where(make_.map(fn == Fn::Max ? Fn::Greater : Fn::Less, right, left)); });
    case Fn::Modulo:
      pass(a,
           [&] { return adjoint.times(-1).times(make_.map(Fn::Floor, make_.map(Fn::Divide, right, left))); });
      return pass(b, [&] { return adjoint; });
    case Fn::Where: {
      Term* condition = value(term->operands[0]);
      pass(a, [&] { return adjoint.where(condition); });
      return pass(b, [&] { return adjoint.where(condition, false); });
    }
    case Fn::Add:
    case Fn::Subtract:
      pass(a, [&] { return adjoint; });
      return pass(b, [&] { return fn == Fn::Subtract ? adjoint.times(-1) : adjoint; });
    default: throw InternalError("a function of two arguments has no adjoint equation");
  }
}

void Sweep::prelude(Term* term, const Product& adjoint, Variable* result) {
  const std::string function = term->form.text;
  const AxisOrder axes = term->form.axes;
  Term* operand = term->operands.back();
  const auto pass = [&](const Product& product) { back(operand, product, term->axes() | operand->axes()); };
  const auto minus = [&](Term* a, Term* b) { return make_.map(Fn::Subtract, a, b); };
  const auto sum = [&](const Product& product) { return make_.term(make_.summed(product, AxisSet(axes))); };
  const auto softmax = [&] { return make_.along(Kind::Call, axes, value(operand), "softmax"); };

  if (function == "mean") return pass(adjoint.over(make_.size(axes)));
  if (function == "relu") return pass(adjoint.where(make_.map(Fn::Greater, value(operand), make_.number(0))));
  if (function == "logsumexp") return pass(adjoint.times(softmax()));
  if (function == "logsoftmax") {
    return pass(
        Product().times(minus(make_.term(adjoint), make_.map(Fn::Multiply, softmax(), sum(adjoint)))));
  }
  if (function == "crossentropy") {
    Term* right = make_.map(Fn::Equal, make_.coordinate(axes[0]), value(term->operands[0]));
    return pass(adjoint.times(minus(softmax(), right)));
  }
  if (function == "gelu") {
    Term* x = value(operand);
    Term* two = make_.number(2);
    Term* chance = make_.map(
        Fn::Add, make_.number(1),
        make_.map(elementary_fn(Primitive::Erf), make_.map(Fn::Divide, x, make_.map(Fn::Sqrt, two))));
    Term* bell =
        make_.map(Fn::Exp, make_.map(Fn::Negate, make_.map(Fn::Divide, make_.map(Fn::Square, x), two)));
    Term* tau = make_.map(Fn::Multiply, two, make_.pi());
    return pass(adjoint.times(make_.sum(
        {Product().times(chance).over(two), Product().times(x).times(bell).over(make_.map(Fn::Sqrt, tau))})));
  }
  Term* y = result_of(term, result);
  if (function == "softmax")
    return pass(Product().times(y).times(minus(make_.term(adjoint), sum(adjoint.times(y)))));

  // layernorm
  Term* whole = in_full(term, adjoint);
  Term* x = value(operand);
  Term* variance = make_.mean(make_.map(Fn::Square, minus(x, make_.mean(x, axes))), axes);
  Term* spread = draft_.name(
      make_.assign(draft_.variable("s", variance->type()),
                   make_.map(Fn::Sqrt, make_.map(Fn::Add, variance, make_.number(kLayernormEpsilon)))));
  Term* along_result = make_.map(Fn::Multiply, y, make_.mean(make_.map(Fn::Multiply, whole, y), axes));
  pass(Product().times(minus(minus(whole, make_.mean(whole, axes)), along_result)).over(spread));
}

}  // namespace rosetta::math::adjoint
