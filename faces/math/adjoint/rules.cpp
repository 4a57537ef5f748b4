// The calculus: how the adjoint of each kind of term reaches its operands.

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "faces/math/adjoint/sweep.h"
#include "faces/math/adjoint/textbook.h"

namespace rosetta::math::adjoint {
namespace {

constexpr std::size_t kMostFactors = 3;
constexpr double kLayernormEpsilon = 1e-5;

bool is_call(const Term& term, std::string_view function) {
  return term.is(Kind::Call) && term.form.text == function;
}

bool needs_result(const Term& term) {
  const bool extreme = term.is(Kind::Reduce) && (term.form.fold == Fn::Max || term.form.fold == Fn::Min);
  return extreme || term.is(Fn::Exp) || term.is(Fn::Sqrt) || term.is(Fn::Tanh) || term.is(Fn::Logistic) ||
         is_call(term, "softmax") || is_call(term, "layernorm");
}

// A name, a slice of one, or a small scalar.
bool is_simple(const Term* term) {
  return term->operands.empty() || (term->type().axes.empty() && is_light(*term)) ||
         (term->is(Kind::Index) && std::ranges::all_of(term->operands, is_simple));
}

}  // namespace

bool has_rule(std::string_view function) {
  static const std::set<std::string_view> kFunctions = {
      "relu", "gelu", "mean", "softmax", "logsoftmax", "logsumexp", "layernorm", "crossentropy"};
  return kFunctions.contains(function);
}

// `adjoint` stands for an array with `axes`, over which the term was repeated if it lacks some. A term is
// named where an adjoint would otherwise be written twice, or grow long.
void Sweep::back(Term* term, const Product& adjoint, const AxisSet& axes) {
  if (!is_active(term) || adjoint.above == 0) return;
  if (!axes.includes(term->axes())) {
    // A declaration laid an unnamed vector out along named axes, which only ∇ can undo.
    Variable* flat = draft_.define({}, draft_.copy(value(term)));
    Variable* shaped = draft_.variable({}, place_->target->type);
    draft_.add({.target = shaped, .value = draft_.name(flat), .declares = true});
    Term* weighed = make_.reduce(make_.term(adjoint.times(draft_.name(shaped))), axes);
    Term* gradient = draft_.term({.kind = Kind::Gradient, .value = flat->type}, {draft_.name(flat), weighed});
    return back(term, Product().times(gradient), term->axes());
  }
  const Product summed = make_.summed(adjoint, axes - term->axes());
  const auto uses =
      std::ranges::count_if(term->operands, [&](const Term* operand) { return is_active(operand); });
  const bool repeats = uses > 1 ||
                       (term->is(Kind::Call) && !term->form.axes.empty() && term->form.text != "mean") ||
                       term->is(Kind::Join) || term->is(Kind::Stack);
  const bool simple = summed.guards.empty() && summed.factors.size() + summed.divisors.size() <= 2 &&
                      std::ranges::all_of(summed.factors, is_simple) &&
                      std::ranges::all_of(summed.divisors, is_simple);
  const bool nested_sums =
      term->is(Kind::Inner) &&
      !std::ranges::all_of(summed.factors, [](const Term* factor) { return is_light(*factor); });
  const bool long_already =
      summed.factors.size() + summed.divisors.size() + summed.guards.size() > kMostFactors;
  const bool scatters = term->is(Kind::Window) || (term->is(Kind::Index) && !is_simple(term));
  if ((repeats && !simple) || nested_sums || (scatters && !summed.guards.empty()) ||
      (long_already && !is_simple(term)) || (needs_result(*term) && !is_light(*term))) {
    hoist(term);
  }
  rule(term, summed, nullptr);
}

void Sweep::rule(Term* term, const Product& adjoint, Variable* result) {
  const record::Expr form = term->form;
  if (term->is(Kind::Name)) return pending(term->variable).push_back({adjoint});
  if (textbook(term, adjoint, result)) return;
  Term* x = term->operands[0];
  const auto pass = [&](Term* whole) {
    back(x, {.factors = {whole}, .masked = adjoint.has_holes()}, x->axes());
  };
  switch (form.kind) {
    case Kind::Map:
      return term->operands.size() == 1 ? elementwise(term, adjoint, result)
                                        : two_arguments(term, adjoint, result);
    case Kind::Call: return prelude(term, adjoint, result);
    case Kind::Reduce: {
      if (form.fold == Fn::Add) return back(x, adjoint, x->axes());
      if (form.fold == Fn::Multiply) return product(term, adjoint);
      // Ties share evenly.
      Term* best = make_.map(Fn::Equal, value(x), result_of(term, result));
      return back(x, adjoint.over(make_.reduce(best, AxisSet(form.axes))).where(best), x->axes());
    }
    case Kind::Scan: {
      if (form.fold != Fn::Add)
        return form.fold == Fn::Multiply ? product(term, adjoint) : running_best(term, adjoint);
      Term* reversed = make_.along(Kind::Reverse, form.axes, in_full(term, adjoint));
      return pass(make_.along(Kind::Reverse, form.axes, make_.along(Kind::Scan, form.axes, reversed)));
    }
    case Kind::Inner: {
      Term* y = term->operands[1];
      const AxisSet all = x->axes() | y->axes();
      Term* left = is_active(y) ? value(x) : nullptr;
      if (is_active(x)) back(x, adjoint.times(value(y)), all);
      if (left != nullptr) back(y, adjoint.times(left), all);
      return;
    }
    case Kind::Index: {
      std::vector<Term*> indices;
      for (std::size_t at = 1; at < term->operands.size(); ++at) indices.push_back(value(term->operands[at]));
      const bool scalars =
          std::ranges::all_of(indices, [](const Term* index) { return index->type().axes.empty(); });
      if (!scalars) return scatter(term, adjoint, form.axes, indices);
      return pending(hoist(x)).push_back({adjoint, form.axes, indices});
    }
    case Kind::Transpose: return back(x, adjoint, x->axes());
    case Kind::Reverse: return pass(make_.along(Kind::Reverse, form.axes, in_full(term, adjoint)));
    case Kind::Rename: {
      std::vector<record::Renaming> inverse = form.renamings;
      for (record::Renaming& arrow : inverse) std::swap(arrow.from, arrow.to);
      return pass(make_.rename(in_full(term, adjoint), inverse));
    }
    case Kind::Window: return window(term, adjoint);
    case Kind::Join:
    case Kind::Stack: {
      Term* whole = in_full(term, adjoint);
      for (std::size_t at = 0; at < term->operands.size(); ++at) {
        Term* part =
            term->is(Kind::Join)
                ? make_.part(whole, form.axes, at)
                : make_.index(whole, form.axes, {make_.label(form.axes[0], static_cast<std::int64_t>(at))});
        back(term->operands[at], Product().times(part), part->axes());
      }
      return;
    }
    default: return refuse(term, "a second derivative through a vector that has no named axis");
  }
}

void Sweep::refuse(Term* term, const std::string& reason) {
  for (Term* operand : term->operands) {
    back(operand, Product().times(make_.refusal(reason, term->form.span, operand->type())), operand->axes());
  }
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
  switch (term->form.fn) {
    case Fn::Negate: return pass(adjoint.times(-1));
    case Fn::Reciprocal: return pass(shielded(adjoint).times(-1).over(make_.map(Fn::Square, x())));
    case Fn::Exp: return pass(shielded(adjoint).times(y()));
    case Fn::Log: return pass(shielded(adjoint).over(x()));
    case Fn::Log1p: return pass(adjoint.over(make_.map(Fn::Add, make_.number(1), x())));
    case Fn::Abs: return pass(adjoint.times(make_.map(Fn::Sign, x())));
    case Fn::Sqrt: return pass(shielded(adjoint).over(make_.number(2)).over(y()));
    case Fn::Square: return pass(adjoint.times(2).times(x()));
    case Fn::Sin: return pass(adjoint.times(make_.map(Fn::Cos, x())));
    case Fn::Cos: return pass(adjoint.times(-1).times(make_.map(Fn::Sin, x())));
    case Fn::Tanh: return pass(adjoint.times(one_minus(make_.map(Fn::Square, y()))));
    case Fn::Erf: {
      Term* bell = make_.map(Fn::Exp, make_.map(Fn::Negate, make_.map(Fn::Square, x())));

      return pass(adjoint.times(2).times(bell).over(make_.map(Fn::Sqrt, make_.pi())));
    }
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
    Term* chance = make_.map(Fn::Add, make_.number(1),
                             make_.map(Fn::Erf, make_.map(Fn::Divide, x, make_.map(Fn::Sqrt, two))));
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

// The adjoint of reading each source axis at a place: δX[s] = ∑ [s = place] δ. Each axis is summed as soon as
// no later place needs it.
void Sweep::scatter(Term* term, const Product& adjoint, const AxisOrder& sources,
                    const std::vector<Term*>& places) {
  Term* source = term->operands[0];
  AxisSet left_to_sum = term->axes() - (source->axes() - AxisSet(sources));
  AxisSet in_use = term->axes();
  std::vector<record::Renaming> renamed;
  Product product = adjoint.guards.empty() ? adjoint : Product().times(make_.term(adjoint));
  for (std::size_t at = sources.size(); at-- > 0;) {
    const AxisId axis =
        in_use.contains(sources[at]) ? draft_.primed(sources[at], in_use | source->axes()) : sources[at];
    in_use.insert(axis);
    if (axis != sources[at]) renamed.push_back({{axis}, {sources[at]}});
    AxisSet now = left_to_sum;
    for (std::size_t later = 0; later < at; ++later) now = now - places[later]->axes();
    left_to_sum = left_to_sum - now;
    product = make_.summed(product.times(make_.map(Fn::Equal, make_.coordinate(axis), places[at])), now);
  }
  if (!renamed.empty()) product = Product().times(make_.rename(make_.term(product), renamed));
  if (term->is(Kind::Index)) {
    hoist(source);
    product.masked = true;
  }
  back(source, product, source->axes());
}

void Sweep::window(Term* term, const Product& adjoint) {
  AxisOrder sources;
  std::vector<Term*> places;
  for (const record::Window& window : term->form.windows) {
    const auto steps = [&](std::int64_t size, AxisId axis) {
      return Product().times(static_cast<double>(size)).times(make_.coordinate(axis));
    };
    std::vector<Product> parts{steps(window.stride, window.position), steps(window.dilation, window.kernel)};
    if (window.offset != 0) parts.push_back(Product().times(static_cast<double>(window.offset)));
    sources.push_back(window.source);
    places.push_back(make_.sum(parts));
  }
  scatter(term, adjoint, sources, places);

  Term* fill = term->operands.back();
  if (term->operands.size() == 1 || !is_active(fill)) return;
  Term* zeros = make_.repeated(make_.number(0), sources);
  Term* outside = draft_.term(term->form, {zeros, make_.number(1)});
  AxisSet axes;
  for (const record::Window& window : term->form.windows)
    axes = axes | AxisSet{window.position, window.kernel};
  outside->form.value = {.axes = axes.items()};
  back(fill, adjoint.times(outside), term->axes());
}

// Each factor's adjoint is the product of the others, which is right even where some are 0. In a running
// product it is summed over the results that the factor is in.
void Sweep::product(Term* term, const Product& adjoint) {
  Term* x = term->operands[0];
  if (draft_.is_unnamed(term->form.axes[0])) return refuse(term, "a product along an axis that has no name");
  std::vector<record::Renaming> arrows;
  AxisSet in_use = x->axes();
  Term* left_out = nullptr;
  for (const AxisId axis : term->form.axes) {
    const AxisId other = draft_.primed(axis, in_use);
    in_use.insert(other);
    arrows.push_back({{axis}, {other}});
    Term* same = make_.map(Fn::Equal, make_.coordinate(other), make_.coordinate(axis));
    left_out = left_out == nullptr ? same : make_.map(Fn::And, left_out, same);
  }
  Product weight = adjoint;
  AxisSet axes = x->axes();
  if (term->is(Kind::Scan)) {
    const AxisId axis = term->form.axes[0];
    const AxisId result = draft_.primed(axis, in_use);
    axes.insert(result);
    left_out = make_.map(Fn::Or, left_out,
                         make_.map(Fn::Greater, make_.coordinate(arrows[0].to[0]), make_.coordinate(result)));
    weight = Product()
                 .times(make_.rename(in_full(term, adjoint), {{{axis}, {result}}}))
                 .where(make_.map(Fn::GreaterEqual, make_.coordinate(result), make_.coordinate(axis)));
  }
  Term* factors = make_.choose(left_out, make_.number(1), make_.rename(value(x), arrows));
  back(x, weight.times(make_.reduce(factors, in_use - x->axes(), Fn::Multiply)), axes);
}

// A running maximum reads the earliest best element so far.
void Sweep::running_best(Term* term, const Product& adjoint) {
  const AxisId axis = term->form.axes[0];
  if (draft_.is_unnamed(axis)) return refuse(term, "a running extreme along an axis that has no name");
  const bool greatest = term->form.fold == Fn::Max;
  const AxisId other = draft_.primed(axis, term->axes());
  Term* so_far = make_.map(Fn::LessEqual, make_.coordinate(other), make_.coordinate(axis));
  Term* worst = make_.number((greatest ? -1 : 1) * std::numeric_limits<double>::infinity());
  Term* candidates = make_.choose(so_far, make_.rename(value(term->operands[0]), {{{axis}, {other}}}), worst);
  Term* best = draft_.term(
      {.kind = greatest ? Kind::ArgMax : Kind::ArgMin, .value = {.axes = term->type().axes}, .axes = {other}},
      {candidates});
  scatter(term, adjoint, {axis}, {best});
}

Term* Sweep::result_of(Term* term, Variable* result) {
  return result != nullptr ? read(result) : value(term);
}

Term* Sweep::in_full(const Term* term, const Product& adjoint) {
  return make_.repeated(make_.term(adjoint), term->type().axes);
}

}  // namespace rosetta::math::adjoint
