#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "ir/check/expressions/expressions.h"
#include "ir/check/expressions/reading.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/own_axes.h"

namespace rosetta::check {
namespace {

using Form = syntax::Glyph::Form;

Scalar value_of(const syntax::Number& number) {
  return number.whole ? Scalar(*number.whole) : Scalar(number.real);
}

// A lone item, without any parentheses around it.
const syntax::Item& innermost(const syntax::Phrase& phrase) {
  const auto* group = std::get_if<syntax::Group>(&phrase.items.front().atom);
  return group != nullptr ? innermost(group->phrase) : phrase.items.front();
}

// One call operator per kind of atom.
class Atoms {
 public:
  Atoms(Context& cx, Scope& scope, Span span) : cx_(cx), scope_(scope), span_(span) {}

  Operand operator()(const syntax::Name& name) const {
    const Found found = read_name(cx_, scope_, name);
    Operand operand = name_operand(cx_, found, name);
    if (!found.binding->coordinate_of.valid()) operand.value = entered(cx_, operand.value);
    if (operand.value.function() != nullptr && operand.value.function()->is(Primitive::Load)) {
      throw Error(
          "misplaced-load",
          "`load` is the whole right side of a declaration, as in `X : [a] ← load \"x.npy\"`; compute with "
          "`X` afterwards",
          name.span);
    }
    return operand;
  }

  Operand operator()(const syntax::Numbers& numbers) const {
    const std::vector<syntax::Number>& values = numbers.values;
    if (values.size() == 1) return number_operand(cx_, value_of(values[0]), span_);
    const bool is_whole =
        std::ranges::all_of(values, [](const syntax::Number& x) { return x.whole.has_value(); });
    const Array data(is_whole ? DType::I64 : DType::F64, {std::ssize(values)});
    record::Expr expr{.kind = record::Kind::Number, .span = span_};
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (is_whole) {
        data.elements<std::int64_t>()[at] = *values[at].whole;
      } else {
        data.elements<double>()[at] = values[at].real;
      }
      expr.numbers.push_back(value_of(values[at]));
    }
    const AxisOrder order = {cx_.ledger.unnamed(std::ssize(values))};
    const NodeId node = cx_.add_input({.role = Input::Role::Data,
                                       .port = {.name = "numbers", .order = order, .span = span_},
                                       .dtype = data.dtype(),
                                       .data = data});
    cx_.known_values.note_literal(node);
    return recorded(Tensor{node, {order}}, std::move(expr));
  }

  Operand operator()(const syntax::Text& text) const {
    const std::string written = interpolate(cx_, scope_, text);
    return recorded(Value(Text{written}), {.kind = record::Kind::Text, .span = span_, .text = written});
  }

  Operand operator()(const syntax::Glyph& glyph) const {
    Builtin builtin{glyph.form, glyph.f};
    if (glyph.form == Form::Inner || glyph.form == Form::Outer) {
      const auto* name = std::get_if<syntax::Name>(&glyph.g);
      builtin.g = name != nullptr ? paired_function(*name) : std::get<Primitive>(glyph.g);
    }
    return {Value(Function{builtin}), span_};
  }

  Operand operator()(const syntax::Derivative& derivative) const {
    // `∇` takes three bytes, and an ASCII spelling takes all the letters after its backslash.
    const PrimitiveRow& row = row_of(derivative.jacobian ? Primitive::Jacobian : Primitive::Gradient);
    const std::string_view glyph = cx_.sources.text(span_).starts_with(row.ascii) ? row.ascii : row.glyph;
    const Span glyph_span{span_.file, span_.begin, span_.begin + static_cast<std::uint32_t>(glyph.size())};
    return {Value(Function{Differentiation{&derivative, &scope_, glyph_span}}), span_};
  }

  Operand operator()(const syntax::Group& group) const {
    if (is_side_by_side(cx_, scope_, group.phrase)) {
      std::vector<Operand> parts;
      for (const syntax::Item& item : group.phrase.items) parts.push_back(evaluate(cx_, scope_, item));
      return tuple_of(parts, {});
    }
    Operand operand = evaluate(cx_, scope_, group.phrase);
    operand.span = span_;
    return operand;
  }

  Operand operator()(const syntax::Tuple& tuple) const {
    std::vector<Operand> parts;
    for (const syntax::Phrase& part : tuple.parts) {
      Operand& operand = parts.emplace_back(evaluate(cx_, scope_, part));
      if (!tuple.fields.empty() && operand.value.holds_function()) {
        throw Error(
            "function-as-value",
            fmt::format("a tuple with field names cannot hold a function, as in `{}`; write it as `(f, X)`",
                        cx_.say.quote(part.span)),
            part.span);
      }
      const Builtin* builtin =
          operand.value.function() != nullptr ? operand.value.function()->builtin() : nullptr;
      if (builtin != nullptr && !operand.symbol.valid())
        operand.symbol = cx_.recorder.builtin(*builtin, false, innermost(part).atom_span);
    }
    std::vector<std::string> fields;
    for (const syntax::Name& field : tuple.fields) fields.push_back(field.text);
    return tuple_of(parts, std::move(fields));
  }

  Operand operator()(const syntax::Block& block) const {
    return {Value(Function{
                Closure{.body = &block, .scope = &scope_, .axes_at_definition = cx_.ledger.declarations()}}),
            span_};
  }

 private:
  [[nodiscard]] Operand recorded(const Value& value, record::Expr expr) const {
    return {value, span_, cx_.recorder.add(std::move(expr), value)};
  }

  [[nodiscard]] Operand tuple_of(const std::vector<Operand>& parts, std::vector<std::string> fields) const {
    std::vector<Value> values;
    record::Expr expr{.kind = record::Kind::Tuple, .span = span_};
    for (const Operand& written : parts) {
      const Operand part = as_part(cx_, written);
      values.push_back(part.value);
      expr.operands.push_back(part.expr);
    }
    return recorded({std::move(values), std::move(fields), span_}, std::move(expr));
  }

  // The `pow` of `∘.pow`.
  [[nodiscard]] Primitive paired_function(const syntax::Name& name) const {
    const Function* function = read_name(cx_, scope_, name).binding->value.function();
    if (function != nullptr && function->builtin() != nullptr && function->is(function->builtin()->f)) {
      const PrimitiveRow& row = row_of(function->builtin()->f);
      if (row.id == Primitive::Pow || (row.kind == PrimitiveKind::ElementWise && row.two.exists()))
        return row.id;
    }
    throw Error(
        "not-element-wise",
        fmt::format("`{0}` is not a built-in element-wise function of two arguments, so it cannot follow "
                    "the dot; weave it instead, as in `A {0}¨[a] B`",
                    name.text),
        name.span);
  }

  Context& cx_;
  Scope& scope_;
  Span span_;
};

[[noreturn]] void refuse_suffix(const Context& cx, const Operand& operand, const syntax::Suffix& suffix,
                                const std::string& advice) {
  Fault("misplaced-suffix", suffix.span,
        fmt::format("`{}` cannot follow the {} `{}`; {}", cx.say.quote(suffix.span),
                    operand.value.function() != nullptr ? "function" : "value", cx.say.quote(operand.span),
                    advice))
      .label(operand.span, cx.say.type(operand.value))
      .label(suffix.span, "")
      .raise();
}

Operand extend_function(Context& cx, Scope& scope, Operand operand, const syntax::Suffix& suffix, Span name) {
  using enum syntax::Suffix::Kind;
  Function function = *operand.value.function();
  if (suffix.kind == Weave) {
    if (function.weaves.size() == syntax::kMaxNesting)
      throw Error("too-deep", "weaves are nested more than 1,000 deep", suffix.span);
    function.weaves.push_back(axis_named(cx, scope, suffix.brackets.entries.front().axis));
    cx.recorder.primitive(Primitive::Each, false,
                          {suffix.span.file, suffix.span.begin, suffix.brackets.span.begin});
  } else if (suffix.kind == Brackets) {
    attach_brackets(cx, scope, function, suffix.brackets, name);
  } else {
    refuse_suffix(cx, operand, suffix, "apply the function first, in parentheses");
  }
  const bool is_value =
      suffix.kind == Brackets && function.builtin() != nullptr && function.builtin()->generates();
  operand.value = Value(std::move(function));
  operand.span = cover(operand.span, suffix.span);
  return is_value ? apply(cx, operand, name, nullptr, nullptr, operand.span) : operand;
}

Operand extend_value(Context& cx, Scope& scope, const Operand& operand, const syntax::Suffix& suffix) {
  if (suffix.kind != syntax::Suffix::Kind::Field || operand.value.tuple() == nullptr)
    require_data(cx, operand);
  switch (suffix.kind) {
    case syntax::Suffix::Kind::Brackets:
      return select(cx, operand, read_indices(cx, scope, suffix.brackets), suffix.span);
    case syntax::Suffix::Kind::Field: return field_of(cx, operand, suffix.field);
    case syntax::Suffix::Kind::Square:
      return apply(cx, {Value(Function{Builtin{.f = Primitive::Square}}), suffix.span}, suffix.span, nullptr,
                   &operand, cover(operand.span, suffix.span));
    case syntax::Suffix::Kind::Weave: break;
  }
  refuse_suffix(cx, operand, suffix, "it follows a function, as in `F¨[p] X`");
}

// The limit on nodes does not bound the checker's work, since a call may make none that are new.
void count_terms(Context& cx, const syntax::Item& item, const Value& value) {
  constexpr std::size_t kMaxTerms = 10'000'000;
  const auto* numbers = std::get_if<syntax::Numbers>(&item.atom);
  cx.terms_checked += item.suffixes.size() + (numbers != nullptr ? numbers->values.size() : 1);
  if (value.tuple() != nullptr && std::holds_alternative<syntax::Name>(item.atom))
    cx.terms_checked += value.tuple()->leaves;
  if (cx.terms_checked <= kMaxTerms) return;
  throw Error(
      "too-many-nodes",
      "the program has more than 10,000,000 terms once its functions are inlined; write repeated work "
      "as a `for` loop",
      item.span);
}

}  // namespace

Operand evaluate(Context& cx, Scope& scope, const syntax::Item& item) {
  cx.at(item.span);
  Operand operand = std::visit(Atoms(cx, scope, item.atom_span), item.atom);
  for (const syntax::Suffix& suffix : item.suffixes) {
    operand = operand.value.function() != nullptr
                  ? extend_function(cx, scope, operand, suffix, item.atom_span)
                  : extend_value(cx, scope, operand, suffix);
  }
  count_terms(cx, item, operand.value);
  return operand;
}

Operand number_operand(Context& cx, const Scalar& number, Span span) {
  const Value value = Tensor{cx.graph.add(op::Constant{number})};
  return {value, span,
          cx.recorder.add({.kind = record::Kind::Number, .span = span, .numbers = {number}}, value)};
}

std::string interpolate(Context& cx, Scope& scope, const syntax::Text& text, const AxisOrder& kept) {
  constexpr std::size_t kLongestText = 65'536;
  std::string result;
  for (const syntax::Text::Piece& piece : text.pieces) {
    if (!piece.is_name) {
      result += piece.text;
      continue;
    }
    const syntax::Name name{piece.text, piece.span};
    if (!kept.empty() && (cx.ledger.has(name.text) || is_axis_parameter(scope, name.text) ||
                          own_axis(cx, scope, name.text).valid())) {
      const AxisOrder axes = axes_named(cx, scope, name);
      if (axes.size() == 1 && std::ranges::count(kept, axes[0]) > 0) {
        result += "{" + cx.ledger.name(axes[0]) + "}";
        continue;
      }
    }
    const Operand held = name_operand(cx, read_name(cx, scope, name), name);
    if (held.value.text() == nullptr && !held.value.is_data()) {
      throw Error("not-scalar",
                  fmt::format("`{{{}}}` in a text must be a scalar or a text, but is {}", name.text,
                              cx.say.type(held.value)),
                  name.span);
    }
    result += held.value.text() != nullptr
                  ? held.value.text()->text
                  : std::to_string(known_whole(cx, held, fmt::format("`{{{}}}` in a text", name.text),
                                               "not-whole", std::numeric_limits<std::int64_t>::min()));
    if (result.size() > kLongestText)
      throw Error("too-large", "this text is over 65,536 bytes long", text.span);
  }
  return result;
}

}  // namespace rosetta::check
