#include "ir/check/statements/effects.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "ir/check/expressions/expressions.h"
#include "ir/check/expressions/reading.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

void print(Context& cx, const Operand& value, const syntax::Name* name) {
  // A leaf's number alone would read as a value.
  const Tuple* tuple = value.value.tuple();
  const bool is_numbered = tuple != nullptr && tuple->fields.empty();
  const std::string prefix = !is_numbered ? "" : name != nullptr ? name->text : "(…)";
  perform(cx, {.kind = Effect::Kind::Print, .span = value.span}, named_leaves(value.value, prefix));
  record_effect(cx, "", {{is_numbered && name != nullptr ? name->text : "", value.value}}, value.span);
}

record::ExprId print(Context& cx, const Template& line, Span span) {
  perform(cx, {.kind = Effect::Kind::Print, .text = line.pieces, .span = span}, line.scalars);
  std::map<std::string, Value> names;
  for (const NamedTensor& scalar : line.scalars) names.try_emplace(scalar.name, scalar.tensor);
  record_effect(cx, '"' + line.spelled() + '"', {names.begin(), names.end()}, span);
  return cx.recorder.add(
      {.kind = record::Kind::Text, .operands = line.exprs, .span = span, .text = line.spelled()}, {});
}

}  // namespace

std::string Template::spelled() const {
  std::string text = pieces.front();
  for (std::size_t at = 0; at < scalars.size(); ++at) text += "{" + scalars[at].name + "}" + pieces[at + 1];
  return text;
}

Template read_template(Context& cx, Scope& scope, const syntax::Text& text, Template::Numbers numbers) {
  Template made;
  syntax::Text run{.span = text.span};  // since the last scalar
  for (const syntax::Text::Piece& piece : text.pieces) {
    const syntax::Name name{piece.text, piece.span};
    const Found found = piece.is_name ? read_name(cx, scope, name) : Found();
    const Tensor* array = found ? found.binding->value.tensor() : nullptr;
    if (array == nullptr || !array->type.is_scalar() ||
        (numbers == Template::Numbers::KnownAreFilled && cx.known_values.obstacle(array->node).empty())) {
      run.pieces.push_back(piece);
      continue;
    }
    const Operand scalar = name_operand(cx, found, name);
    made.pieces.back() = interpolate(cx, scope, std::exchange(run, {.span = text.span}));
    made.pieces.emplace_back();
    // The name must be one that can be assigned, for the statement that repeats the effect.
    made.scalars.push_back({name.text == "⍺"   ? "left_"
                            : name.text == "⍵" ? "right_"
                                               : name.text,
                            scalar.placed()});
    made.exprs.push_back(scalar.expr);
  }
  made.pieces.back() = interpolate(cx, scope, run);
  return made;
}

void perform(Context& cx, Effect effect, const std::vector<NamedTensor>& values) {
  const std::string deed =
      effect.kind == Effect::Kind::Save ? "`save`" : "print `" + cx.say.quote(effect.span) + "`";
  if (const Region* weave = cx.regions.weave()) {
    throw Error(
        "effect-in-weave",
        fmt::format("the slices of the weave `¨[{0}]` have no order, so it cannot {1}; use a loop, `for {0}`",
                    cx.say.name(weave->axis), deed),
        effect.span);
  }
  if (cx.customs.is_in_rule()) {
    throw Error("effect-in-custom",
                "the rule of a `custom` runs only as a part of a derivative, so it cannot " + deed,
                effect.span);
  }
  if (cx.is_library()) return;
  std::vector<NodeId> nodes;
  for (const NamedTensor& value : values) {
    const Tensor shown = cropped(cx, value.tensor);
    effect.values.push_back({.name = value.name, .order = shown.type.real, .span = effect.span});
    nodes.push_back(shown.node);
  }
  cx.regions.perform(std::move(effect), std::move(nodes));
}

void record_effect(Context& cx, std::string text, const Recorder::NamedValues& names, Span span) {
  cx.at(span);
  cx.recorder.happened({.kind = record::Provenance::Event::Kind::Effect, .text = std::move(text)}, names);
}

record::ExprId check_printing(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  const syntax::Item& item = phrase.items.front();
  if (const auto* text = std::get_if<syntax::Text>(&item.atom);
      text != nullptr && phrase.items.size() == 1 && item.suffixes.empty())
    return print(cx, read_template(cx, scope, *text, Template::Numbers::AllAreLeft), phrase.span);
  declare_plain_sizes(cx, scope, phrase);
  const Operand value = evaluate(cx, scope, phrase);
  if (const Text* text = value.value.text()) return print(cx, Template{{text->text}}, phrase.span);
  require_data(cx, value);
  print(cx, value, bare_name(phrase));
  return value.expr;
}

}  // namespace rosetta::check
