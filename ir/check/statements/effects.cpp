#include <fmt/format.h>

#include "ir/check/expressions/expressions.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/statements/file_order.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

void perform(Context& cx, Effect effect, const std::vector<NamedTensor>& values) {
  if (const Region* weave = cx.regions.weave()) {
    throw Error(
        "effect-in-weave",
        fmt::format(
            "the slices of the weave `¨[{0}]` have no order, so it cannot {1}; use a loop, `for {0}`",
            cx.say.name(weave->axis),
            effect.kind == Effect::Kind::Save ? "`save`" : "print `" + cx.say.quote(effect.span) + "`"),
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

}  // namespace

void print(Context& cx, const Operand& value, const syntax::Name* name) {
  // A leaf's number alone would read as a value.
  const Tuple* tuple = value.value.tuple();
  const bool is_numbered = tuple != nullptr && tuple->fields.empty();
  const std::string prefix = !is_numbered ? "" : name != nullptr ? name->text : "(…)";
  perform(cx, {.kind = Effect::Kind::Print, .span = value.span}, named_leaves(value.value, prefix));
  record_effect(cx, "", {{is_numbered && name != nullptr ? name->text : "", value.value}}, value.span);
}

record::Statement check_save(Context& cx, Scope& scope, const syntax::Save& save, Span span) {
  if (cx.is_library()) {
    throw Error("save-in-library",
                "a library cannot `save`; make the values outputs, and let its caller write them", span);
  }
  const std::string written = interpolate(cx, scope, save.path);
  const std::string path = cx.locate(written, span).string();
  std::map<std::string, Value> read;
  std::vector<std::string> places;
  std::vector<NamedTensor> values;
  std::set<std::string> names;
  std::vector<record::ExprId> exprs;
  for (const syntax::Place& place : save.places) {
    const Operand saved = read_place(cx, scope, place);
    require_data(cx, saved);
    exprs.push_back(saved.expr);
    read[place.name.text] = find_name(scope, place.name.text).binding->value;
    places.push_back(name_of(place));
    for (NamedTensor& leaf : named_leaves(saved.value, name_of(place))) {
      if (names.insert(leaf.name).second) values.push_back(std::move(leaf));
    }
  }
  perform(cx, {.kind = Effect::Kind::Save, .path = path, .span = span}, values);
  record_effect(cx, fmt::format("save \"{}\" ({})", cx.from_main_file(written, span), fmt::join(places, " ")),
                {read.begin(), read.end()}, span);
  note_save(cx, path, span);
  return {.kind = record::Statement::Kind::Save,
          .value = cx.recorder.add_targets(std::move(exprs),
                                           cover(save.places.front().span, save.places.back().span))};
}

}  // namespace rosetta::check
