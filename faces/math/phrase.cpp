#include "faces/math/phrase.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/elementary.h"

namespace rosetta::math {
namespace {

using record::Fn;

constexpr double kWidestExponent = 14;  // in letters; past it, exp(…) reads better

const Node& first_of(const Formula& formula) {
  const Node* node = formula.get();
  while ((node->form == Form::Row || node->form == Form::Scripts || node->form == Form::Limits) &&
         !node->parts.empty()) {
    node = node->parts[0].get();
  }
  return *node;
}

const Node& last_of(const Formula& formula) {
  const Node* node = formula.get();
  while (node->form == Form::Row && !node->parts.empty()) node = node->parts.back().get();
  return *node;
}

bool is_condition(const Phrase& phrase) { return phrase.level <= Level::Relation; }

// What follows a sign: a + (−b), never a + −b.
Phrase after_sign(Level least, const Phrase& phrase) {
  const Node& first = first_of(phrase.formula);
  if (phrase.level >= least && !(first.form == Form::Sign && first.text == "−")) return phrase;
  return {fenced(phrase.formula)};
}

// What another factor follows.
Formula before_factor(Level least, const Phrase& phrase) {
  return phrase.open ? fenced(phrase.formula) : at_least(least, phrase);
}

// A sign in front passes to the whole product, so it needs no brackets; a contraction does.
Formula first_factor(const Phrase& phrase) {
  return before_factor(phrase.level == Level::Negation ? Level::Negation : Level::Product, phrase);
}

Phrase product(const Phrase& a, Formula sign, const Phrase& b) {
  const bool negative = a.level == Level::Negation && !a.open;
  return {row({first_factor(a), std::move(sign), b.formula}), negative ? Level::Negation : Level::Product,
          b.open};
}

Phrase unsigned_number(std::string digits, SymbolId symbol) {
  const std::size_t e = digits.find('e');
  if (e == std::string::npos) return {leaf(Form::Number, digits, symbol)};
  const Phrase power =
      raised({leaf(Form::Number, "10", symbol)}, whole(std::stoi(digits.substr(e + 1))).formula);
  digits.resize(e);
  return digits == "1" ? power : times({leaf(Form::Number, digits, symbol)}, power, {}, "×");
}

Phrase named(std::string_view name, const std::vector<Phrase>& arguments, SymbolId symbol) {
  return applied(leaf(Form::Function, name, symbol), arguments);
}

// max(a, max(b, c)) is max(a, b, c).
Phrase extreme(std::string_view name, const Phrase& a, Phrase b, SymbolId symbol) {
  const auto& parts = b.formula->parts;
  if (b.level == Level::Atom && b.formula->form == Form::Row && parts.size() == 2 &&
      parts[0]->form == Form::Function && parts[0]->text == name) {
    b = {parts[1]->parts[0]};
  }
  return named(name, {a, b}, symbol);
}

Phrase exponential(const Phrase& x, SymbolId symbol, Idioms idioms) {
  if (!idioms.e_to_the || x.formula->height != Height::Line || x.formula->width > kWidestExponent) {
    return named("exp", {x}, symbol);
  }
  return raised({leaf(Form::Letter, "e", symbol)}, x.formula);
}

Phrase logarithm(const Phrase& x, SymbolId symbol) {
  const bool of_sum = x.level == Level::Product && first_of(x.formula).form == Form::Large;
  return of_sum ? prefixed(leaf(Form::Function, "log", symbol), x) : named("log", {x}, symbol);
}

// tanh²(x), as trigonometry has it.
Phrase squared(const Phrase& x, SymbolId symbol) {
  constexpr std::string_view kTrigonometric[] = {"sin", "cos", "tan", "sinh", "cosh", "tanh"};
  const Formula two = leaf(Form::Number, "2", symbol);
  const auto& parts = x.formula->parts;
  if (x.level == Level::Atom && x.formula->form == Form::Row && parts.size() == 2 &&
      parts[0]->form == Form::Function && std::ranges::count(kTrigonometric, parts[0]->text) > 0) {
    return {row({raised({parts[0]}, two).formula, parts[1]}), Level::Factor};
  }
  return raised(x, two);
}

// Some names are a programmer's alone.
Phrase elementary(const PrimitiveRow& function, const Phrase& x, SymbolId symbol, Idioms idioms) {
  switch (function.id) {
    case Primitive::Asin: return named("arcsin", {x}, symbol);
    case Primitive::Acos: return named("arccos", {x}, symbol);
    case Primitive::Atan: return named("arctan", {x}, symbol);
    case Primitive::Log1p: return logarithm(plus(whole(1), x), symbol);
    case Primitive::Expm1: return minus(exponential(x, symbol, idioms), whole(1));
    case Primitive::Lgamma: return prefixed(leaf(Form::Function, "log", symbol), named("Γ", {x}, symbol));
    default: return named(function.glyph, {x}, symbol);
  }
}

Phrase connected(Level level, std::string_view sign, const std::vector<Phrase>& arguments, SymbolId symbol) {
  const Phrase a = as_condition(arguments[0]);
  const Phrase b = as_condition(arguments[1]);
  return {row({before_factor(level, a), leaf(Form::Operator, sign, symbol), at_least(level, b)}), level,
          b.open};
}

// A choice in the last case carries on the same list.
Phrase choice(const Phrase& condition, const Phrase& a, const Phrase& b, SymbolId symbol) {
  const Phrase both = cases({{a, as_condition(condition).formula}, {b, nullptr}}, symbol);
  if (b.formula->form != Form::Cases || b.formula->parts.size() > 8) return both;
  std::vector<Formula> rows = b.formula->parts;
  rows.insert(rows.begin(), both.formula->parts[0]);
  return {make(Form::Cases, std::move(rows), "}", symbol), Level::Factor};
}

}  // namespace

Formula at_least(Level least, const Phrase& phrase) {
  return phrase.level >= least ? phrase.formula : fenced(phrase.formula);
}

Phrase number(const Scalar& value, SymbolId symbol) {
  const std::string digits = std::visit([](auto x) { return fmt::format("{}", x); }, value);
  const bool negative = digits.starts_with('-');
  const std::string size = digits.substr(negative ? 1 : 0);
  const Phrase phrase = size == "inf" ? Phrase{leaf(Form::Sign, "∞", symbol)} : unsigned_number(size, symbol);
  return negative ? negated(phrase) : phrase;
}

Phrase plus(const Phrase& a, const Phrase& b, SymbolId symbol) {
  return {
      row({at_least(Level::Sum, a), leaf(Form::Operator, "+", symbol), after_sign(Level::Sum, b).formula}),
      Level::Sum};
}

Phrase minus(const Phrase& a, const Phrase& b, SymbolId symbol) {
  return {row({at_least(Level::Sum, a), leaf(Form::Operator, "−", symbol),
               after_sign(Level::Contraction, b).formula}),
          Level::Sum};
}

Phrase negated(const Phrase& a, SymbolId symbol) {
  const Phrase operand = after_sign(Level::Product, a);
  return {row({leaf(Form::Sign, "−", symbol), operand.formula}), Level::Negation, operand.open};
}

Phrase times(const Phrase& a, const Phrase& b, SymbolId symbol, std::string_view sign) {
  // 2x, not x·2
  if (b.formula->form == Form::Number && a.level >= Level::Product &&
      first_of(a.formula).form != Form::Number) {
    return times(b, a, symbol, sign);
  }
  const Phrase right = after_sign(Level::Product, b);
  const Node& start = first_of(right.formula);
  const Formula left = first_factor(a);
  const Node& end = last_of(left);
  // 2 ½ would be a mixed number.
  const bool mixed = end.form == Form::Number && start.form == Form::Fraction &&
                     start.parts[0]->form == Form::Number && start.parts[1]->form == Form::Number;
  if (start.form == Form::Number || mixed) return product(a, leaf(Form::Operator, sign, symbol), right);
  const bool simple = end.form == Form::Letter || end.form == Form::Number || end.form == Form::Fence;
  const bool tight = simple && (start.form == Form::Letter || start.form == Form::Fence) && start.text != "δ";
  const bool spaced_by_tex = start.form == Form::Large || start.form == Form::Function ||
                             (start.form == Form::Fence && start.height == Height::Tall);
  return product(a, leaf(Form::Times, tight || spaced_by_tex ? "" : " ", symbol), right);
}

Phrase hadamard(const Phrase& a, const Phrase& b, SymbolId symbol) {
  return product(a, leaf(Form::Operator, "⊙", symbol), after_sign(Level::Product, b));
}

Phrase contraction(const Phrase& a, Formula sign, const Phrase& b) {
  return {row({before_factor(Level::Factor, a), std::move(sign), at_least(Level::Factor, b)}),
          Level::Contraction};
}

Phrase over(const Phrase& a, const Phrase& b, SymbolId symbol) {
  return {make(Form::Fraction, {a.formula, b.formula}, {}, symbol), Level::Factor};
}

Phrase raised(const Phrase& base, const Formula& exponent) {
  const Node& node = *base.formula;
  if (base.level == Level::Atom && node.form == Form::Limits && node.parts[1]->form == Form::Shape) {
    return {limits(raised({node.parts[0], base.level}, exponent).formula, node.parts[1]), Level::Factor};
  }
  const Formula under = at_least(Level::Atom, base);
  if (under->form == Form::Scripts && !under->parts[2]) {
    return {make(Form::Scripts, {under->parts[0], under->parts[1], exponent}), Level::Factor};
  }
  return {make(Form::Scripts, {under, nullptr, exponent}), Level::Factor};
}

Phrase subscripted(const Phrase& base, const std::vector<Formula>& indices) {
  if (indices.empty()) return base;
  const Formula formula =
      base.formula->form == Form::Scripts ? fenced(base.formula) : at_least(Level::Atom, base);
  return {subscript(formula, listed(indices))};
}

Phrase applied(Formula function, const std::vector<Phrase>& arguments) {
  return {row({std::move(function),
               arguments.size() == 1 ? fenced(at_end(arguments[0])) : tuple(arguments).formula})};
}

Phrase prefixed(Formula head, const Phrase& body) {
  return {row({std::move(head), after_sign(Level::Contraction, body).formula}),
          body.level == Level::Contraction ? Level::Contraction : Level::Product, true};
}

Phrase tuple(const std::vector<Phrase>& parts) {
  std::vector<Formula> items;
  items.reserve(parts.size());
  for (const Phrase& part : parts) items.push_back(as_number(part).formula);
  return {fenced(listed(items))};
}

Phrase compared(const Phrase& a, std::string_view relation, const Phrase& b, SymbolId symbol) {
  return {row({a.formula, leaf(Form::Relation, relation, symbol), b.formula}), Level::Relation};
}

Phrase as_number(const Phrase& phrase) {
  return is_condition(phrase) ? Phrase{fenced(phrase.formula, "[]")} : phrase;
}

Phrase as_condition(const Phrase& phrase) {
  return is_condition(phrase) ? phrase : compared(phrase, "≠", whole(0));
}

Phrase cases(const std::vector<Case>& choices, SymbolId symbol) {
  std::vector<Formula> rows;
  for (const Case& choice : choices) {
    const Formula when = choice.condition ? row({leaf(Form::Prose, "if ", symbol), choice.condition})
                                          : leaf(Form::Prose, "otherwise", symbol);
    rows.push_back(make(Form::Row, {as_number(choice.value).formula, when}));
  }
  return {make(Form::Cases, std::move(rows), "}", symbol), Level::Factor};
}

Formula at_end(const Phrase& phrase) {
  const Formula formula = as_number(phrase).formula;
  if (last_of(formula).form != Form::Cases) return formula;
  std::vector<Formula> parts = formula->parts;
  if (formula->form == Form::Cases) return make(Form::Cases, std::move(parts), {}, formula->symbol);
  parts.back() = at_end({parts.back()});
  return row(std::move(parts));
}

Phrase elementwise(Fn fn, const std::vector<Phrase>& arguments, SymbolId symbol, Idioms idioms) {
  const Phrase a = as_number(arguments[0]);
  const Phrase b = as_number(arguments.back());
  switch (fn) {
    case Fn::Same: return arguments[0];
    case Fn::Negate: return negated(a, symbol);
    case Fn::Sign: return named("sgn", {a}, symbol);
    case Fn::Reciprocal: return over(whole(1), a, symbol);
    case Fn::Exp: return exponential(a, symbol, idioms);
    case Fn::Log: return logarithm(a, symbol);
    case Fn::Ceiling: return {fenced(a.formula, "⌈⌉", symbol)};
    case Fn::Floor: return {fenced(a.formula, "⌊⌋", symbol)};
    case Fn::Abs: return {fenced(a.formula, "||", symbol)};
    case Fn::Sqrt: return {make(Form::Root, {a.formula}, {}, symbol), Level::Factor};
    case Fn::Square: return squared(a, symbol);
    case Fn::Not:
      if (!is_condition(arguments[0])) return compared(a, "=", whole(0), symbol);
      return {row({leaf(Form::Sign, "¬", symbol), fenced(arguments[0].formula)}), Level::Relation};
    case Fn::Logistic:
      return idioms.sigma ? applied(leaf(Form::Letter, "σ", symbol), {a}) : named("sigmoid", {a}, symbol);
    case Fn::Softplus: return named("softplus", {a}, symbol);
    case Fn::Detach: return named("detach", {a}, symbol);
    case Fn::Add: return plus(a, b, symbol);
    case Fn::Subtract: return minus(a, b, symbol);
    case Fn::Multiply: return times(a, b, symbol);
    case Fn::Divide: return over(a, b, symbol);
    case Fn::Power: return raised(a, b.formula);
    case Fn::Max: return extreme("max", a, b, symbol);
    case Fn::Min: return extreme("min", a, b, symbol);
    case Fn::Modulo:
      return {row({before_factor(Level::Factor, b), leaf(Form::Operator, "mod", symbol),
                   at_least(Level::Factor, a)}),
              Level::Modulo};
    case Fn::Equal: return compared(a, "=", b, symbol);
    case Fn::NotEqual: return compared(a, "≠", b, symbol);
    case Fn::Less: return compared(a, "<", b, symbol);
    case Fn::LessEqual: return compared(a, "≤", b, symbol);
    case Fn::Greater: return compared(a, ">", b, symbol);
    case Fn::GreaterEqual: return compared(a, "≥", b, symbol);
    case Fn::And: return connected(Level::And, "∧", arguments, symbol);
    case Fn::Or: return connected(Level::Or, "∨", arguments, symbol);
    case Fn::Where: return choice(arguments[0], as_number(arguments[1]), b, symbol);
    case Fn::Elementary: break;
  }
  return elementary(*elementary_row(fn), a, symbol, idioms);
}

Formula fold_sign(Fn fold, SymbolId symbol) {
  if (fold == Fn::Max || fold == Fn::Min)
    return leaf(Form::Function, fold == Fn::Max ? "max" : "min", symbol);
  return leaf(Form::Large,
              fold == Fn::Add        ? "∑"
              : fold == Fn::Multiply ? "∏"
              : fold == Fn::And      ? "⋀"
                                     : "⋁",
              symbol);
}

Phrase folded(Fn fold, const std::vector<Formula>& heads, const Phrase& body) {
  if (heads.empty()) return body;
  if (fold != Fn::And && fold != Fn::Or) return prefixed(row(heads), as_number(body));
  return {row({row(heads), fenced(as_condition(body).formula)}), Level::Relation, true};
}

}  // namespace rosetta::math
