#include "outline.h"

#include <fmt/format.h>

#include <optional>
#include <variant>
#include <vector>

namespace rosetta::syntax {
namespace {

struct Outliner {
  template <typename T>
  static std::string list(const std::vector<T>& things, std::string_view separator = ",") {
    std::string text;
    for (const T& thing : things)
      text += (&thing == things.data() ? "" : std::string(separator)) + show(thing);
    return text;
  }
  template <typename T>
  static std::string after(std::string_view mark, const std::optional<T>& thing) {
    return thing ? std::string(mark) + show(*thing) : "";
  }
  template <typename... T>
  static std::string show(const std::variant<T...>& choice) {
    return std::visit([](const auto& thing) { return show(thing); }, choice);
  }

  static std::string show(Primitive primitive) { return std::string(row_of(primitive).glyph); }
  static std::string show(const Name& name) { return name.text; }
  static std::string show(const Place& place) {
    return place.name.text + (place.fields.empty() ? "" : ".") + list(place.fields, ".");
  }
  static std::string show(const Pattern& pattern) {
    return pattern.is_tuple() ? "(" + list(pattern.parts) + ")" : show(pattern.place);
  }
  static std::string show(const Phrase& phrase) {
    std::string text;
    for (const Item& item : phrase.items) {
      if (!text.empty()) text += item.space_before ? " " : "·";
      text += show(item.atom) + list(item.suffixes, "");
    }
    return text;
  }
  static std::string show(const Window& window) {
    return fmt::format("window({},{}*{},{}*{}{})", window.source.text, window.stride, window.position.text,
                       window.dilation, window.kernel.text,
                       after(window.subtracts_offset ? ",-" : ",+", window.offset));
  }
  static std::string show(const Entry& entry) {
    if (entry.kind == Entry::Kind::Rest) return "…";
    if (entry.kind == Entry::Kind::Window) return show(*entry.window);
    if (entry.kind == Entry::Kind::Rename) return list(entry.from, "*") + "→" + list(entry.to, "*");
    return (entry.kind == Entry::Kind::Virtual ? "virtual " : "") + entry.axis.text + after("=", entry.value);
  }
  static std::string show(const Brackets& brackets) { return "[" + list(brackets.entries) + "]"; }
  static std::string show(const Number& number) {
    return number.whole ? std::to_string(*number.whole) : fmt::format("{}r", number.real);
  }
  static std::string show(const Numbers& numbers) { return list(numbers.values, "_"); }
  static std::string show(const Text::Piece& piece) {
    return piece.is_name ? piece.text : "'" + piece.text + "'";
  }
  static std::string show(const Text& text) { return "text(" + list(text.pieces) + ")"; }
  static std::string show(const Glyph& glyph) {
    switch (glyph.form) {
      case Glyph::Form::Reduce: return show(glyph.f) + "/";
      case Glyph::Form::Scan: return show(glyph.f) + "\\";
      case Glyph::Form::Inner: return show(glyph.f) + "." + show(glyph.g);
      case Glyph::Form::Outer: return "∘." + show(glyph.g);
      case Glyph::Form::Plain: break;
    }
    return show(glyph.f);
  }
  static std::string show(const Derivative& derivative) {
    return (derivative.jacobian ? "∂" : "∇") + show(derivative.target);
  }
  static std::string show(const Group& group) { return "(" + show(group.phrase) + ")"; }
  static std::string show(const Tuple& tuple) {
    return "tuple(" + list(tuple.fields) + ":" + list(tuple.parts) + ")";
  }
  static std::string show(const Block& block) { return "{" + list(block.statements, "; ") + "}"; }
  static std::string show(const Suffix& suffix) {
    if (suffix.kind == Suffix::Kind::Square) return "²";
    if (suffix.kind == Suffix::Kind::Field) return "." + suffix.field.text;
    return (suffix.kind == Suffix::Kind::Weave ? "¨" : "") + show(suffix.brackets);
  }
  static std::string show(const AxisClause& clause) {
    constexpr std::string_view kKinds[] = {"size", "bound", "labels", "alias", "product", "sum"};
    return fmt::format("{} {}({}{})", clause.axis.text, kKinds[static_cast<int>(clause.kind)],
                       after("", clause.size), list(clause.names));
  }

  static std::string show(const Axes& axes) { return "axes " + list(axes.clauses); }
  static std::string show(const Windows& windows) { return list(windows.windows); }
  static std::string show(const Declaration& declaration) {
    return (declaration.is_state   ? "state "
            : declaration.is_input ? "input "
                                   : "declare ") +
           declaration.name.text + after("", declaration.axes) + (declaration.is_int ? " int" : "") +
           after(" ← ", declaration.value);
  }
  static std::string show(const Assignment& set) {
    return "assign " + show(set.target) + " ← " + show(set.value);
  }
  static std::string show(const Update& update) {
    return "update " + show(update.target) + show(update.indices) + " ← " + show(update.value);
  }
  static std::string show(const Definition& function) {
    return fmt::format("define{} {}[{}] {} {}", after(" ", function.left), function.name.text,
                       list(function.axes), show(function.right), show(function.body));
  }
  static std::string show(const Loop& loop) {
    return "for " + loop.axis.text + after("=", loop.size) + " " + show(loop.body) +
           after(" until ", loop.until);
  }
  static std::string show(const Conditional& choice) {
    return "if " + show(choice.condition) + " " + show(choice.then) + " else " + show(choice.otherwise);
  }
  static std::string show(const Assertion& assertion) {
    return "assert " + show(assertion.condition) + after(", ", assertion.text);
  }
  static std::string show(const Expression& expression) { return show(expression.value); }
  static std::string show(const Use& use) { return "use " + show(use.path); }
  static std::string show(const Outputs& outputs) { return "outputs " + list(outputs.places); }
  static std::string show(const SetPrecision& precision) { return precision.f32 ? "f32" : "f64"; }
  static std::string show(const Seed& seed) { return "seed " + show(seed.value); }
  static std::string show(const Save& save) { return "save " + show(save.path) + " " + list(save.places); }
  static std::string show(const Broken& broken) { return "broken(" + list(broken.names) + ")"; }
  static std::string show(const Statement& statement) { return show(statement.form); }
};

}  // namespace

std::string outline(const Module& module) { return Outliner::list(module.statements, "; "); }

}  // namespace rosetta::syntax
