#include "faces/math/adjoint/m_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "faces/math/adjoint/algebra.h"
#include "ir/elementary.h"
#include "lexer/lexer.h"

namespace rosetta::math::adjoint {
namespace {

[[noreturn]] void refuse(const std::string& what, Span span) {
  throw Error("no-adjoint-equations", fmt::format("the adjoint equations cannot be written out for {}", what),
              span);
}

std::string number_text(const Scalar& value) {
  std::string text;
  for (const char c : std::visit([](auto x) { return fmt::format("{}", x); }, value)) {
    text += c == '-' ? "¯" : c == '+' ? "" : std::string(1, c);
  }
  if (text.ends_with("inf")) return text.substr(0, text.size() - 3) + "∞";
  if (text.ends_with("nan")) return "(0÷0)";
  const bool looks_whole = text.find_first_of(".e") == std::string::npos;
  return looks_whole && std::holds_alternative<double>(value) ? text + ".0" : text;
}

std::string glyph(Fn fn) {
  // clang-format off
  static const std::map<Fn, std::string> kGlyphs = {
      {Fn::Same, "+"}, {Fn::Negate, "−"}, {Fn::Sign, "×"}, {Fn::Reciprocal, "÷"}, {Fn::Exp, "*"}, {Fn::Log, "⍟"},
      {Fn::Ceiling, "⌈"}, {Fn::Floor, "⌊"}, {Fn::Abs, "|"}, {Fn::Sqrt, "√"}, {Fn::Square, "²"}, {Fn::Not, "~"},
      {Fn::Logistic, "sigmoid"}, {Fn::Softplus, "softplus"}, {Fn::Detach, "detach"}, {Fn::Add, "+"},
      {Fn::Subtract, "−"}, {Fn::Multiply, "×"}, {Fn::Divide, "÷"}, {Fn::Power, "pow"}, {Fn::Max, "⌈"}, {Fn::Min, "⌊"},
      {Fn::Modulo, "|"}, {Fn::Equal, "="}, {Fn::NotEqual, "≠"}, {Fn::Less, "<"}, {Fn::LessEqual, "≤"},
      {Fn::Greater, ">"}, {Fn::GreaterEqual, "≥"}, {Fn::And, "∧"}, {Fn::Or, "∨"}, {Fn::Where, "where"}};
  // clang-format on
  const PrimitiveRow* row = elementary_row(fn);
  return row != nullptr ? std::string(row->glyph) : kGlyphs.at(fn);
}

}  // namespace

// A tuple of every slice along an axis is written as the `unstack` that it is.
std::string MText::expression(const Tree<Term*>& value) const {
  if (value.parts.empty()) return expression(value.leaf);
  const Term* first = value.parts[0].leaf;
  bool unstacks = value.fields.empty() && first != nullptr && first->is(Kind::Index) &&
                  first->form.axes.size() == 1 &&
                  draft_.axes.size(first->form.axes[0]) == std::ssize(value.parts) &&
                  !draft_.source_names.contains("unstack");
  bool names = value.fields.empty();
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < value.parts.size(); ++at) {
    const Term* leaf = value.parts[at].leaf;
    unstacks = unstacks && leaf != nullptr && leaf->is(Kind::Index) && leaf->form.axes == first->form.axes &&
               leaf->operands[0] == first->operands[0] &&
               constant_of(*leaf->operands[1]) == static_cast<double>(at);
    parts.push_back((value.fields.empty() ? "" : value.fields[at] + ": ") + expression(value.parts[at]));
    names = names && leaf != nullptr && leaf->is(Kind::Name) && parts.back().find('.') == std::string::npos;
  }
  if (unstacks) return prefixed("unstack" + along(*first), *first->operands[0]).text;
  return fmt::format("({})", fmt::join(parts, names ? " " : ", "));
}

std::string MText::indices(const AxisOrder& order, const std::vector<Term*>& places) const {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < order.size(); ++at) {
    const Term& place = *places[at];
    const Axis& axis = draft_.axes[order[at]];
    const bool own = place.is(Kind::Name) && place.variable->role == Variable::Role::Counter &&
                     place.variable->block->axis == order[at];
    const auto coordinate = place.is(Kind::Label) ? std::get<std::int64_t>(place.form.numbers[0]) : -1;
    const bool labelled =
        coordinate >= 0 && !axis.labels.empty() && !draft_.source_names.contains(axis.labels[coordinate]);
    parts.push_back(own ? axis.name
                        : axis.name + "=" + (labelled ? axis.labels[coordinate] : expression(&place)));
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string MText::type(const Type& type) const {
  std::string text = axes(type.axes, ", ");
  for (const AxisId axis : type.virtual_axes) text += ", (" + draft_.axes[axis].name + ")";
  return "[" + text + (type.repeats_over_any ? ", …]" : "]");
}

MText::Piece MText::piece(const Term& term) const {
  const record::Expr& form = term.form;
  const auto x = [&]() -> const Term& { return *term.operands[0]; };
  switch (form.kind) {
    case Kind::Name: return {name_(term.variable)};
    case Kind::Label: return {number_text(form.numbers[0])};
    case Kind::Number: {
      if (form.text == "π" && !draft_.source_names.contains("π")) return {"π"};
      std::vector<std::string> numbers;
      for (const Scalar& number : form.numbers) numbers.push_back(number_text(number));
      return {numbers.size() == 1 ? numbers[0] : fmt::format("({})", fmt::join(numbers, " "))};
    }
    case Kind::Coordinate: return {"⍳" + along(term)};
    case Kind::Size:
      if (along(term).empty()) return {std::to_string(draft_.axes.volume(AxisSet(form.axes)))};
      return {"≢" + along(term)};
    case Kind::Shuffle: return {word("shuffle", term) + along(term)};
    case Kind::Normal:
    case Kind::Uniform: {
      const std::string draw = word(term.is(Kind::Normal) ? "normal" : "uniform", term);
      return term.operands.empty() ? Piece{draw + "[" + axes(form.value.axes) + "]"} : prefixed(draw, x());
    }
    case Kind::Map: return map(term);
    case Kind::Reduce: {
      // Over a product it would be read as a contraction, which keeps no other virtual axis.
      const bool keeps =
          form.value.repeats_over_any || !AxisSet(form.axes).includes(AxisSet(form.value.virtual_axes));
      const bool fenced = keeps && x().is(Fn::Multiply) && form.fold == Fn::Add;
      return prefixed(glyph(form.fold) + "/" + along(term) + (fenced ? " +" : ""), x());
    }
    case Kind::Scan: return prefixed(glyph(form.fold) + "\\" + along(term), x());
    case Kind::ArgMax: return prefixed(word("argmax", term) + along(term), x());
    case Kind::ArgMin: return prefixed(word("argmin", term) + along(term), x());
    case Kind::Inner:
      if (form.value.virtual_axes.empty())
        return dyadic(x(), "+.×" + along(term), Hold::Product, *term.operands[1]);
      return {"+/" + along(term) + " " + dyadic(x(), "×", Hold::Product, *term.operands[1]).text,
              Hold::Prefixed};
    case Kind::Index:
      return {atom(x()) + indices(form.axes, {term.operands.begin() + 1, term.operands.end()})};
    case Kind::Reverse: return prefixed("⌽" + along(term), x());
    case Kind::Transpose: return prefixed("⍉", x());
    case Kind::Rename: {
      std::vector<std::string> arrows;
      for (const record::Renaming& arrow : form.renamings)
        arrows.push_back(axes(arrow.from, "×") + "→" + axes(arrow.to, "×"));
      return prefixed(fmt::format("{}[{}]", word("ρ", term), fmt::join(arrows, ", ")), x());
    }
    case Kind::Window: return window(term);
    case Kind::Join:
    case Kind::Stack:
      return {fmt::format("{}[{}] {}", word(term.is(Kind::Join) ? "join" : "stack", term),
                          draft_.axes[form.axes[0]].name, listed(term.operands)),
              Hold::Prefixed};
    case Kind::Call:
      if (form.text == "softmax" && draft_.source_names.contains(form.text)) {
        return {fmt::format("(*{0}) ÷ +/{1} *{0}", atom(x()), along(term)), Hold::Product};
      }
      if (term.operands.size() == 1) return prefixed(form.text + along(term), x());
      return dyadic(x(), form.text + along(term), Hold::Unranked, *term.operands[1]);
    case Kind::Gradient:
    case Kind::Jacobian:
      return prefixed((term.is(Kind::Gradient) ? "∇" : "∂") + name_(x().variable), *term.operands[1]);
    case Kind::Text: refuse(form.text, form.span);
    default: throw InternalError("a draft holds a term that it should have taken apart");
  }
}

MText::Piece MText::map(const Term& term) const {
  const Fn fn = term.form.fn;
  const Term& a = *term.operands[0];
  const Term& b = *term.operands.back();
  if (fn == Fn::Square) return {atom(a) + "²"};
  if (fn == Fn::Logistic && draft_.source_names.contains("sigmoid"))
    return {"÷ 1 + *−" + atom(a), Hold::Prefixed};
  if (fn == Fn::Softplus && draft_.source_names.contains("softplus"))
    return {"⍟ 1 + *" + atom(a), Hold::Prefixed};
  if (fn == Fn::Power && b.type().axes.empty() && !term.form.outer)
    return {atom(a) + "*" + atom(b), Hold::Unranked};
  const std::string function = word(glyph(fn), term);
  if (fn == Fn::Where)
    return {atom(a) + " where " + listed({term.operands[1], term.operands[2]}), Hold::Unranked};
  if (term.operands.size() == 1) {
    const Piece operand = piece(a);
    const bool bracketed = fn == Fn::Negate && operand.hold <= Hold::Sum;
    const bool tight = operand.hold == Hold::Atom && !read_name(function);
    return {function + (bracketed ? "(" + operand.text + ")" : (tight ? "" : " ") + operand.text),
            Hold::Prefixed};
  }
  const Hold rank = fn == Fn::Add || fn == Fn::Subtract                          ? Hold::Sum
                    : fn == Fn::Multiply || fn == Fn::Divide || fn == Fn::Modulo ? Hold::Product
                    : fn >= Fn::Equal && fn <= Fn::GreaterEqual                  ? Hold::Comparison
                                                                                 : Hold::Unranked;
  return dyadic(a, term.form.outer ? "∘." + (fn == Fn::Power ? "*" : function) : function, rank, b);
}

// The right argument goes without brackets only where school rules would read it as M does.
MText::Piece MText::dyadic(const Term& a, const std::string& function, Hold rank, const Term& b) const {
  const Piece right = piece(b);
  const bool regroups = !function.ends_with("−") && !function.ends_with("÷") && !function.ends_with("|") &&
                        rank != Hold::Comparison;
  const bool bare = right.hold >= Hold::Prefixed ||
                    (rank != Hold::Unranked && (right.hold > rank || (right.hold == rank && regroups)));
  return {fmt::format("{} {} {}", atom(a), function, bare ? right.text : "(" + right.text + ")"), rank};
}

MText::Piece MText::prefixed(const std::string& function, const Term& x) const {
  return {function + " " + piece(x).text, Hold::Prefixed};
}

MText::Piece MText::window(const Term& term) const {
  const auto steps = [&](std::int64_t size, AxisId axis) {
    return (size == 1 ? "" : std::to_string(size) + " ") + draft_.axes[axis].name;
  };
  std::vector<std::string> arrows;
  for (const record::Window& window : term.form.windows) {
    arrows.push_back(fmt::format("{} → {} + {}", draft_.axes[window.source].name,
                                 steps(window.stride, window.position),
                                 steps(window.dilation, window.kernel)));
    if (window.offset != 0)
      arrows.back() += fmt::format(" {} {}", window.offset < 0 ? "−" : "+", std::abs(window.offset));
  }
  const std::string function = fmt::format("⧉[{}]", fmt::join(arrows, ", "));
  if (term.operands.size() == 1) return prefixed(function, *term.operands[0]);
  return dyadic(*term.operands[1], function, Hold::Unranked, *term.operands[0]);
}

std::string MText::atom(const Term& term) const {
  const Piece written = piece(term);
  return written.hold == Hold::Atom ? written.text : "(" + written.text + ")";
}

std::string MText::listed(const std::vector<Term*>& terms) const {
  std::vector<std::string> parts;
  for (const Term* term : terms) parts.push_back(expression(term));
  return fmt::format("({})", fmt::join(parts, ", "));
}

std::string MText::axes(const AxisOrder& order, std::string_view separator) const {
  std::vector<std::string> names;
  for (const AxisId axis : order) names.push_back(draft_.axes[axis].name);
  return fmt::format("{}", fmt::join(names, separator));
}

// An unnamed axis can be meant only by leaving the brackets out.
std::string MText::along(const Term& term) const {
  const AxisOrder& order = term.form.axes;
  if (std::ranges::none_of(order, [&](AxisId axis) { return draft_.is_unnamed(axis); })) {
    return order.empty() ? "" : "[" + axes(order) + "]";
  }
  return order.size() > 1 && !term.is(Kind::Size) ? "[…]" : "";
}

std::string MText::word(const std::string& predefined, const Term& term) const {
  if (draft_.source_names.contains(predefined))
    refuse(fmt::format("a program that rebinds `{}`", predefined), term.form.span);
  return predefined;
}

}  // namespace rosetta::math::adjoint
