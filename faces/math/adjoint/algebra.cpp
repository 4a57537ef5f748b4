#include "faces/math/adjoint/algebra.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rosetta::math::adjoint {
namespace {

AxisSet stated_axes(const Type& type) { return AxisSet(type.axes) | AxisSet(type.virtual_axes); }

bool covers(const Type& type, const AxisSet& axes) {
  return type.axes.empty() || stated_axes(type).includes(axes);
}

AxisOrder merged(AxisOrder order, const AxisOrder& more) {
  for (const AxisId axis : more) {
    if (std::ranges::find(order, axis) == order.end()) order.push_back(axis);
  }
  return order;
}

AxisOrder without(AxisOrder order, const AxisSet& axes) {
  std::erase_if(order, [&](AxisId axis) { return axes.contains(axis); });
  return order;
}

// Whether another factor can follow it without brackets.
bool is_closed(const Term* term) { return !term->is(Kind::Inner) && !term->is(Kind::Reduce); }

// Whether two products are of the same variables, and differ only in their coefficients.
bool are_like(const Product& a, const Product& b) {
  const auto same = [](const Term* x, const Term* y) {
    return x->is(Kind::Name) && x->variable == y->variable;
  };
  return a.below == b.below && a.guards.empty() && b.guards.empty() &&
         std::ranges::equal(a.factors, b.factors, same) && std::ranges::equal(a.divisors, b.divisors, same);
}

bool touches(const Term* term, const AxisSet& axes) { return !(term->axes() & axes).empty(); }

}  // namespace

std::optional<double> constant_of(const Term& term) {
  const bool literal = term.is(Kind::Label) || (term.is(Kind::Number) && term.form.text.empty());
  if (!literal || !term.type().axes.empty()) return std::nullopt;
  return std::visit([](auto value) { return static_cast<double>(value); }, term.form.numbers[0]);
}

Product Product::times(Term* factor) const {
  if (const double constant = constant_of(*factor).value_or(0); constant != 0) return times(constant);
  if (factor->is(Fn::Negate)) return times(-1).times(factor->operands[0]);
  if (factor->is(Fn::Multiply)) return times(factor->operands[0]).times(factor->operands[1]);
  Product product = *this;
  product.factors.push_back(factor);
  return product;
}

Product Product::times(double constant) const {
  Product product = *this;
  product.above *= constant;
  return product;
}

Product Product::times(const Product& other) const {
  Product product = times(other.above);
  product.below *= other.below;
  product.factors.insert(product.factors.end(), other.factors.begin(), other.factors.end());
  product.divisors.insert(product.divisors.end(), other.divisors.begin(), other.divisors.end());
  product.guards.insert(product.guards.end(), other.guards.begin(), other.guards.end());
  return product;
}

Product Product::over(Term* divisor) const {
  Product product = *this;
  if (const auto constant = constant_of(*divisor)) {
    product.below *= *constant;
  } else {
    product.divisors.push_back(divisor);
  }
  return product;
}

Product Product::where(Guard guard) const {
  Product product = *this;
  product.guards.push_back(guard);
  return product;
}

Product Product::hiding(Hazard hazard) const {
  Product product = *this;
  product.hides = std::max(hides, hazard);
  return product;
}

Hazard Product::all_hidden() const {
  Hazard all = hides;
  for (const Guard& guard : guards) all = std::max(all, guard.hides);
  return all;
}

AxisSet Product::axes() const {
  AxisSet axes;
  for (const Term* factor : factors) axes = axes | factor->axes();
  for (const Term* divisor : divisors) axes = axes | divisor->axes();
  for (const Guard& guard : guards) axes = axes | guard.condition->axes();
  return axes;
}

Variable* Product::lone() const {
  const bool alone = above == 1 && below == 1 && factors.size() == 1 && divisors.empty() && guards.empty();
  return alone ? factors[0]->variable : nullptr;
}

Term* Algebra::number(double value) {
  const bool whole = std::abs(value) < 1e15 && value == std::floor(value);
  return draft_.term({.numbers = {whole ? Scalar(static_cast<std::int64_t>(value)) : Scalar(value)}});
}

Term* Algebra::pi() { return draft_.term({.numbers = {std::numbers::pi}, .text = "π"}); }

Term* Algebra::size(const AxisOrder& axes) {
  if (std::ranges::none_of(axes, [&](AxisId axis) { return draft_.is_unnamed(axis); })) {
    return draft_.term({.kind = Kind::Size, .axes = axes});
  }
  return number(static_cast<double>(draft_.axes.volume(AxisSet(axes))));
}

Term* Algebra::coordinate(AxisId axis) {
  return draft_.term(
      {.kind = Kind::Coordinate, .value = {.axes = {axis}, .repeats_over_any = true}, .axes = {axis}});
}

Term* Algebra::label(AxisId axis, std::int64_t coordinate) {
  return draft_.term({.kind = Kind::Label, .axes = {axis}, .numbers = {coordinate}});
}

Term* Algebra::map(Fn fn, Term* x) {
  return draft_.term({.kind = Kind::Map, .value = x->type(), .fn = fn}, {x});
}

Term* Algebra::map(Fn fn, Term* a, Term* b) {
  const bool a_covers = covers(a->type(), b->axes());
  const bool b_covers = covers(b->type(), a->axes());
  const bool agree =
      (a_covers && (b_covers || b->type().repeats_over_any)) || (b_covers && a->type().repeats_over_any);
  Type type{.axes = merged(a->type().axes, b->type().axes),
            .repeats_over_any = a->type().repeats_over_any && b->type().repeats_over_any};
  if (a->type().axes.empty() || b->type().axes.empty()) type = a->type().axes.empty() ? b->type() : a->type();
  return draft_.term({.kind = Kind::Map, .value = type, .fn = fn, .outer = !agree}, {a, b});
}

Term* Algebra::reduce(Term* x, const AxisSet& axes, Fn fold) {
  if (axes.empty()) return x;
  const AxisOrder kept = without(x->type().axes, axes);
  const AxisOrder summed = without(x->type().axes, AxisSet(kept));
  return draft_.term(
      {.kind = Kind::Reduce, .value = {.axes = kept, .virtual_axes = summed}, .fold = fold, .axes = summed},
      {x});
}

Term* Algebra::index(Term* x, const AxisOrder& axes, const std::vector<Term*>& indices) {
  Type type = x->type();
  type.axes = without(type.axes, AxisSet(axes));
  // X[a=i][b=j] is X[a=i, b=j].
  const bool nested =
      x->is(Kind::Index) && std::all_of(x->operands.begin() + 1, x->operands.end(),
                                        [](const Term* index) { return index->type().axes.empty(); });
  std::vector<Term*> operands = nested ? x->operands : std::vector{x};
  for (Term* index : indices) {
    type.axes = merged(type.axes, index->type().axes);
    operands.push_back(index);
  }
  type.virtual_axes = without(type.virtual_axes, AxisSet(type.axes));
  return draft_.term({.kind = Kind::Index, .value = type, .axes = nested ? merged(x->form.axes, axes) : axes},
                     operands);
}

Term* Algebra::rename(Term* x, const std::vector<record::Renaming>& arrows) {
  if (arrows.empty()) return x;
  Type type = x->type();
  for (const record::Renaming& arrow : arrows) type.axes = without(type.axes, AxisSet(arrow.from));
  for (const record::Renaming& arrow : arrows) type.axes = merged(type.axes, arrow.to);
  type.virtual_axes = without(type.virtual_axes, AxisSet(type.axes));
  return draft_.term({.kind = Kind::Rename, .value = type, .renamings = arrows}, {x});
}

Term* Algebra::along(Kind kind, const AxisOrder& axes, Term* x, std::string function) {
  return draft_.term(
      {.kind = kind, .value = {.axes = x->type().axes}, .axes = axes, .text = std::move(function)}, {x});
}

Term* Algebra::mean(Term* x, const AxisOrder& axes) {
  Term* total = reduce(x, AxisSet(axes));
  if (draft_.source_names.contains("mean")) return map(Fn::Divide, total, size(axes));
  return draft_.term({.kind = Kind::Call, .value = total->type(), .axes = axes, .text = "mean"}, {x});
}

Term* Algebra::part(Term* x, const AxisOrder& axes, std::size_t which) {
  Term* place = coordinate(axes[which + 1]);
  for (std::size_t before = 0; before < which; ++before)
    place = map(Fn::Add, place, size({axes[before + 1]}));
  return index(x, {axes[0]}, {place});
}

Term* Algebra::vector(AxisId axis, std::vector<Scalar> numbers) {
  Term* literal = draft_.term({.value = {.axes = {axis}}, .numbers = std::move(numbers)});
  if (draft_.is_unnamed(axis)) return literal;
  return draft_.name(
      draft_.add({.target = draft_.variable({}, literal->type()), .value = literal, .declares = true})
          .target);
}

// Scalars come first and sums last, as they do by hand.
Term* Algebra::multiplied(double constant, const std::vector<Term*>& factors) {
  std::vector<Term*> ordered = factors;
  std::ranges::stable_partition(ordered, [](const Term* factor) { return factor->type().axes.empty(); });
  std::ranges::stable_partition(ordered, is_closed);
  if (constant != 1 || ordered.empty()) ordered.insert(ordered.begin(), number(constant));
  Term* product = ordered.back();
  for (auto factor = ordered.rbegin() + 1; factor != ordered.rend(); ++factor)
    product = map(Fn::Multiply, *factor, product);
  return product;
}

// `where` has no outer form. One argument may lean on its `…`, if another has all the axes.
Term* Algebra::choose(Term* condition, Term* a, Term* b) {
  const AxisSet axes = condition->axes() | a->axes() | b->axes();
  a = repeatable(a, axes);
  b = repeatable(b, axes);
  const bool led = a->axes() == axes || b->axes() == axes;
  if (!condition->type().repeats_over_any || !led) condition = repeatable(condition, axes);
  const Type type{.axes = merged(merged(a->type().axes, b->type().axes), condition->type().axes)};
  return draft_.term({.kind = Kind::Map, .value = type, .fn = Fn::Where}, {condition, a, b});
}

Term* Algebra::term(const Product& product) {
  const bool cancels =
      std::abs(product.above) == product.below && std::isfinite(product.below) && product.below != 0;
  const double above = cancels ? 1 : std::abs(product.above);
  const double below = cancels ? 1 : product.below;
  Term* result = nullptr;
  const auto is_size = [](const Term* divisor) { return divisor->is(Kind::Size); };
  if (product.divisors.empty() && below == 1) {
    result = multiplied(above, product.factors);
  } else if (std::ranges::all_of(product.divisors, is_size) && !product.factors.empty()) {
    result = map(Fn::Multiply, map(Fn::Divide, number(above), multiplied(below, product.divisors)),
                 multiplied(1, product.factors));
  } else if (product.factors.size() == 1 && product.factors[0]->is(Kind::Inner)) {
    result = map(Fn::Multiply, map(Fn::Divide, number(above), multiplied(below, product.divisors)),
                 product.factors[0]);
  } else {
    result = map(Fn::Divide, multiplied(above, product.factors), multiplied(below, product.divisors));
  }
  if (product.above < 0) result = map(Fn::Negate, result);
  for (auto guard = product.guards.rbegin(); guard != product.guards.rend(); ++guard) {
    result = guard->holds ? choose(guard->condition, result, number(0))
                          : choose(guard->condition, number(0), result);
    if (guard->is_shield) result->form.text = kShield;
  }
  return result;
}

Product Algebra::whole(const Product& product) {
  return {.factors = {term(product)}, .hides = product.all_hidden()};
}

// Like terms are gathered, and what is subtracted comes last.
Term* Algebra::sum(const std::vector<Product>& products) {
  std::vector<Product> gathered;
  for (const Product& product : products) {
    const auto like =
        std::ranges::find_if(gathered, [&](const Product& other) { return are_like(product, other); });
    if (like == gathered.end()) {
      gathered.push_back(product);
    } else {
      like->above += product.above;
    }
  }
  if (gathered.size() == 1) return term(gathered[0]);
  std::vector<Term*> added;
  std::vector<Term*> subtracted;
  for (const Product& product : gathered) {
    (product.above < 0 ? subtracted : added).push_back(term(product.times(product.above < 0 ? -1 : 1)));
  }
  const auto total = [&](const std::vector<Term*>& terms) {
    Term* all = terms.back();
    for (auto next = terms.rbegin() + 1; next != terms.rend(); ++next) all = map(Fn::Add, *next, all);
    return all;
  };
  if (subtracted.empty()) return added.empty() ? number(0) : total(added);
  return added.empty() ? map(Fn::Negate, total(subtracted))
                       : map(Fn::Subtract, total(added), total(subtracted));
}

Product Algebra::summed(const Product& product, const AxisSet& axes) {
  if (axes.empty()) return product;
  const bool guarded_inside = std::ranges::any_of(
      product.guards, [&](const Product::Guard& guard) { return touches(guard.condition, axes); });
  if (guarded_inside) return summed(whole(product), axes);

  // Allowing for more than poles beyond a sum would put a shield on every layer before a mask.
  Product outside{.above = product.above,
                  .below = product.below,
                  .guards = product.guards,
                  .hides = std::min(product.hides, Hazard::Pole)};
  Product inside;
  for (Term* factor : product.factors) (touches(factor, axes) ? inside : outside).factors.push_back(factor);
  for (Term* divisor : product.divisors)
    (touches(divisor, axes) ? inside : outside).divisors.push_back(divisor);
  const AxisSet present = inside.axes() & axes;
  if (present != axes) outside = outside.times(size((axes - present).items()));
  if (present.empty()) return outside;

  std::ranges::stable_partition(inside.factors, is_closed);
  if (inside.factors.size() > 1 && inside.divisors.empty()) {
    Term* last = inside.factors.back();
    Term* rest = multiplied(1, {inside.factors.begin(), inside.factors.end() - 1});
    if (last->axes().includes(present) && rest->axes().includes(present)) {
      const AxisOrder all = merged(rest->type().axes, last->type().axes);
      return outside.times(draft_.term({.kind = Kind::Inner,
                                        .value = {.axes = without(all, present)},
                                        .fn = Fn::Multiply,
                                        .axes = without(all, AxisSet(all) - present)},
                                       {rest, last}));
    }
  }
  return outside.times(reduce(term(inside), present));
}

Term* Algebra::repeatable(Term* x, const AxisSet& axes) {
  if (covers(x->type(), axes)) return x;
  const Type type{.axes = x->type().axes, .virtual_axes = (axes - x->axes()).items()};
  return draft_.name(assign(draft_.variable({}, type), x));
}

Term* Algebra::repeated(Term* x, const AxisOrder& axes) {
  if (x->axes().includes(AxisSet(axes))) return x;
  return draft_.name(assign(draft_.variable({}, {.axes = merged(axes, x->type().axes)}), x));
}

// No declaration can name an unnamed axis, so a scalar is added to a vector of zeros instead.
Variable* Algebra::assign(Variable* target, Term* value) {
  const Type& type = target->type;
  const bool is_plain_vector = type.axes.size() == 1 && draft_.is_unnamed(type.axes[0]) &&
                               type.virtual_axes.empty() && !type.repeats_over_any;
  if (is_plain_vector && value->type().axes.empty()) {
    value = map(Fn::Add, value,
                vector(type.axes[0], std::vector<Scalar>(draft_.axes.size(type.axes[0]), std::int64_t{0})));
  }
  if (!value->type().repeats_over_any) value = repeatable(value, AxisSet(type.axes));
  const bool declares = !type.axes.empty() && !is_plain_vector;
  return draft_.add({.target = target, .value = draft_.copy(value), .declares = declares}).target;
}

}  // namespace rosetta::math::adjoint
