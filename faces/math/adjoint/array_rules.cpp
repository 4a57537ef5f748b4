// How the adjoint of a term reaches its operands, and the calculus of whatever works along axes.

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "faces/math/adjoint/sweep.h"
#include "ir/elementary.h"

namespace rosetta::math::adjoint {
namespace {

constexpr std::size_t kMostFactors = 3;

bool is_call(const Term& term, std::string_view function) {
  return term.is(Kind::Call) && term.form.text == function;
}

bool needs_result(const Term& term) {
  if (const PrimitiveRow* row = term.is(Kind::Map) ? elementary_row(term.form.fn) : nullptr)
    return slope_of(*row).reads(Slope::Kind::Result);
  const bool extreme = term.is(Kind::Reduce) && (term.form.fold == Fn::Max || term.form.fold == Fn::Min);
  return extreme || term.is(Fn::Exp) || term.is(Fn::Sqrt) || term.is(Fn::Logistic) ||
         is_call(term, "softmax") || is_call(term, "layernorm");
}

// A name, a slice of one, or a small scalar.
bool is_simple(const Term* term) {
  return term->operands.empty() || (term->type().axes.empty() && is_light(*term)) ||
         (term->is(Kind::Index) && std::ranges::all_of(term->operands, is_simple));
}

}  // namespace

// `adjoint` stands for an array with `axes`, over which the term was repeated if it lacks some. A term is
// named where an adjoint would otherwise be written twice, or grow long.
void Sweep::back(Term* term, const Product& adjoint, const AxisSet& axes) {
  if (!is_active(term) || adjoint.above == 0) return;
  if (!axes.includes(term->axes())) return flatten(term, adjoint);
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
    back(x, {.factors = {whole}, .hides = adjoint.all_hidden()}, x->axes());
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
      Term* each = value(x);
      Term* extreme = result_of(term, result);
      Term* best = or_nan(make_.map(Fn::Equal, each, extreme), extreme);
      Term* ties = make_.reduce(best, AxisSet(form.axes));
      ties->form.text = kTies;
      return back(x, adjoint.over(ties).where({.condition = best, .hides = Hazard::Overflow}), x->axes());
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
      // Here 0 × ∞ is NaN, so no guard may cover the other factor.
      const auto with = [&](Term* other) {
        const bool covers = !adjoint.guards.empty() && may_be(*other, kNotFinite, Hazard::Written);
        return (covers ? make_.whole(adjoint) : adjoint).times(other);
      };
      Term* left = is_active(y) ? value(x) : nullptr;
      if (is_active(x)) back(x, with(value(y)), all);
      if (left != nullptr) back(y, with(left), all);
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
        back(term->operands[at], Product().times(part).hiding(adjoint.all_hidden()), part->axes());
      }
      return;
    }
    default: throw InternalError("a term has no adjoint equation");
  }
}

// A declaration laid an unnamed vector out along other axes, so its adjoint is read back in storage order.
void Sweep::flatten(Term* term, const Product& adjoint) {
  const AxisOrder axes = place_->target->type.axes;
  const AxisId along = term->type().axes[0];
  std::int64_t stride = draft_.axes.size(along);
  std::vector<Term*> indices;
  for (const AxisId axis : axes) {
    stride /= draft_.axes.size(axis);
    std::vector<Scalar> places;
    for (std::int64_t at = 0; at < draft_.axes.size(along); ++at)
      places.emplace_back(at / stride % draft_.axes.size(axis));
    indices.push_back(make_.vector(along, std::move(places)));
  }
  Term* flat = make_.index(make_.repeated(make_.term(adjoint), axes), axes, indices);
  back(term, Product().times(flat).hiding(adjoint.all_hidden()), term->axes());
}

// The adjoint of reading each source axis at a place: δX[s] = ∑ [s = place] δ. Each axis is summed as soon as
// no later place needs it.
void Sweep::scatter(Term* term, const Product& adjoint, const AxisOrder& sources,
                    const std::vector<Term*>& places) {
  Term* source = term->operands[0];
  AxisSet left_to_sum = term->axes() - (source->axes() - AxisSet(sources));
  AxisSet in_use = term->axes();
  std::vector<record::Renaming> renamed;
  Product product = adjoint.guards.empty() ? adjoint : make_.whole(adjoint);
  for (std::size_t at = sources.size(); at-- > 0;) {
    const AxisId axis =
        in_use.contains(sources[at]) ? draft_.primed(sources[at], in_use | source->axes()) : sources[at];
    in_use.insert(axis);
    if (axis != sources[at]) renamed.push_back({{axis}, {sources[at]}});
    AxisSet now = left_to_sum;
    for (std::size_t later = 0; later < at; ++later) now = now - places[later]->axes();
    left_to_sum = left_to_sum - now;
    product =
        make_.summed(only_where(product, make_.map(Fn::Equal, make_.coordinate(axis), places[at])), now);
  }
  if (!renamed.empty())
    product = Product().times(make_.rename(make_.term(product), renamed)).hiding(product.hides);
  if (term->is(Kind::Index)) {
    hoist(source);
    product.hides = Hazard::Data;
  }
  back(source, product, source->axes());
}

// The mask holds 1 and 0. What it passes over gets 0 even from an infinite adjoint.
Product Sweep::only_where(const Product& adjoint, Term* mask) {
  return product_may_be(adjoint, kNotFinite, Hazard::Pole) ? adjoint.where({mask}) : adjoint.times(mask);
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
  back(fill, only_where(adjoint, outside), term->axes());
}

// Each factor's adjoint is the product of the others, which is right even where some are 0. In a running
// product it is summed over the results that the factor is in.
void Sweep::product(Term* term, const Product& adjoint) {
  Term* x = term->operands[0];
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
                 .hiding(adjoint.all_hidden())
                 .where({make_.map(Fn::GreaterEqual, make_.coordinate(result), make_.coordinate(axis))});
  }
  Term* factors = make_.choose(left_out, make_.number(1), make_.rename(value(x), arrows));
  back(x, chain(weight, make_.reduce(factors, in_use - x->axes(), Fn::Multiply)), axes);
}

// A running maximum reads the earliest best element so far.
void Sweep::running_best(Term* term, const Product& adjoint) {
  const AxisId axis = term->form.axes[0];
  const bool greatest = term->form.fold == Fn::Max;
  const AxisId other = draft_.primed(axis, term->axes());
  Term* so_far = make_.map(Fn::LessEqual, make_.coordinate(other), make_.coordinate(axis));
  Term* worst = make_.number((greatest ? -1 : 1) * std::numeric_limits<double>::infinity());
  Term* candidates = make_.choose(so_far, make_.rename(value(term->operands[0]), {{{axis}, {other}}}), worst);
  Term* best = draft_.term(
      {.kind = greatest ? Kind::ArgMax : Kind::ArgMin, .value = {.axes = term->type().axes}, .axes = {other}},
      {candidates});
  scatter(term, adjoint.hiding(Hazard::Pole), {axis}, {best});
}

Term* Sweep::result_of(Term* term, Variable* result) {
  return result != nullptr ? read(result) : value(term);
}

Term* Sweep::in_full(const Term* term, const Product& adjoint) {
  return make_.repeated(make_.term(adjoint), term->type().axes);
}

}  // namespace rosetta::math::adjoint
