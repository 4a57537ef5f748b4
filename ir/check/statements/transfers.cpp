#include <fmt/format.h>

#include <algorithm>

#include "ir/check/expressions/expressions.h"
#include "ir/check/names.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

// Relative to the source file that names it.
std::filesystem::path locate(const Context& cx, const std::string& path, Span written) {
  return std::filesystem::path(cx.sources[written.file].name()).parent_path() / path;
}

DeclaredAxis as_declared(Context& cx, AxisId axis) {
  return {cx.ledger.name(axis), cx.ledger.find_size(axis), cx.graph.axes[axis].labels};
}

// The path or a key: a text, or a name that holds one.
std::string read_text(Context& cx, Scope& scope, const syntax::Item& item, const AxisOrder& kept) {
  const auto* text = std::get_if<syntax::Text>(&item.atom);
  if (text != nullptr && item.suffixes.empty()) return interpolate(cx, scope, *text, kept);
  const auto* name = std::get_if<syntax::Name>(&item.atom);
  if (name != nullptr && require_name(cx, scope, *name).binding->value.text() != nullptr) {
    return evaluate(cx, scope, item).value.text()->text;
  }
  throw Error(
      "misplaced-load",
      fmt::format(
          "`load` is the whole right side, and takes only texts, but `{}` is none; compute in the next "
          "statement",
          cx.say.quote(item.span)),
      item.span);
}

// The axis of `load[species]`.
std::optional<DeclaredAxis> read_label_axis(Context& cx, Scope& scope, const syntax::Item& load) {
  if (load.suffixes.empty()) return std::nullopt;
  const std::vector<syntax::Entry>& entries = load.suffixes[0].brackets.entries;
  if (load.suffixes.size() == 1 && load.suffixes[0].kind == syntax::Suffix::Kind::Brackets &&
      entries.size() == 1 && entries[0].kind == syntax::Entry::Kind::Axis) {
    const AxisId axis = axis_named(cx, scope, entries[0].axis);
    if (cx.ledger[axis].labelled) return as_declared(cx, axis);
    if (cx.ledger.is_excused(axis)) throw AlreadyReported{};
  }
  throw Error("bad-brackets",
              fmt::format("`{}` needs one axis that has labels, as after `axis species = {{cat, dog}}`",
                          cx.say.quote(load.span)),
              load.span);
}

void note_file(Context& cx, const std::filesystem::path& path) {
  std::vector<std::filesystem::path>& files = cx.interface.files;
  if (std::ranges::find(files, path) == files.end()) files.push_back(path);
}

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
    effect.values.push_back({.name = value.name, .order = value.tensor.type.real, .span = effect.span});
    nodes.push_back(value.tensor.node);
  }
  cx.regions.perform(std::move(effect), std::move(nodes));
}

}  // namespace

LoadRequest request_for(Context& cx, const AxisOrder& axes) {
  LoadRequest request{.real = cx.program.dtype(Element::Real)};
  for (const AxisId axis : axes) request.axes.push_back(as_declared(cx, axis));
  return request;
}

void size_from_data(Context& cx, const AxisOrder& axes, const std::vector<std::int64_t>& shape,
                    const std::string& source, Span span) {
  if (shape.size() != axes.size()) {
    throw Error("data-size",
                fmt::format("{} has {}, but the declaration has {}", source,
                            count_of(shape.size(), "dimension"), cx.say.axes(axes)),
                span);
  }
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const std::optional<std::int64_t> size = cx.ledger.find_size(axes[at]);
    if (shape[at] >= 1 && size.value_or(shape[at]) == shape[at]) {
      const Span declared = cx.ledger[axes[at]].declared;
      cx.ledger.set_size(axes[at], shape[at], declared.valid() ? declared : span);
      continue;
    }
    Fault("data-size", span,
          fmt::format("axis {} has {}, but {} has {} along it; its shape is ({})", cx.say.name(axes[at]),
                      size ? fmt::format("size {}", *size) : "at least one coordinate", source, shape[at],
                      fmt::join(shape, ", ")))
        .note(cx.say.origins({axes[at]}))
        .note(
            "L1: an axis has one size in the whole program. The data's dimensions are the declared axes, in "
            "order.")
        .raise();
  }
}

bool is_load(Scope& scope, const syntax::Phrase& phrase) {
  const auto* name = std::get_if<syntax::Name>(&phrase.items.front().atom);
  const Found found = name != nullptr ? find_name(scope, name->text) : Found{};
  return found && found.binding->value.function() != nullptr &&
         found.binding->value.function()->is(Primitive::Load);
}

Operand load(Context& cx, Scope& scope, const syntax::Phrase& phrase, const Value& like,
             const std::string& name, bool among_others) {
  if (phrase.items.size() == 1)
    throw Error("misplaced-load", "`load` needs a path, as in `load \"x.npy\"`", phrase.span);
  const std::optional<DeclaredAxis> label_axis = read_label_axis(cx, scope, phrase.items[0]);
  const std::string written = read_text(cx, scope, phrase.items[1], {});
  const std::filesystem::path path = locate(cx, written, phrase.span);
  note_file(cx, path);

  std::vector<NodeId> nodes;
  for (const NamedTensor& leaf : named_leaves(like, name)) {
    const AxisOrder& axes = leaf.tensor.type.real;
    LoadRequest request = request_for(cx, axes);
    request.path = path;
    request.variable = leaf.name;
    request.label_axis = label_axis;
    for (std::size_t at = 2; at < phrase.items.size(); ++at) {
      request.texts.push_back(read_text(cx, scope, phrase.items[at], axes) + leaf.name.substr(name.size()));
    }
    if (request.texts.empty() && (among_others || like.tuple() != nullptr)) request.texts = {leaf.name};
    Array data;
    try {
      data = cx.files().load(request);
    } catch (Error& error) {
      error.diagnostic.span = phrase.span;
      throw;
    }
    size_from_data(cx, axes, data.shape(), written, phrase.span);
    nodes.push_back(cx.add_input({.role = Input::Role::Data,
                                  .port = {.name = leaf.name, .order = axes, .span = phrase.span},
                                  .dtype = data.dtype(),
                                  .data = data}));
  }
  const Value value = with_nodes(like, nodes);
  record::Expr expr{.kind = record::Kind::Load,
                    .symbol = cx.recorder.primitive(Primitive::Load, false, phrase.items[0].atom_span),
                    .span = phrase.span,
                    .text = written};
  return {value, phrase.span, cx.recorder.add(std::move(expr), value)};
}

void print(Context& cx, const Operand& value) {
  perform(cx, {.kind = Effect::Kind::Print, .span = value.span}, named_leaves(value.value, ""));
}

record::Statement check_save(Context& cx, Scope& scope, const syntax::Save& save, Span span) {
  if (cx.is_library()) {
    throw Error("save-in-library",
                "a library cannot `save`; make the values outputs, and let its caller write them", span);
  }
  const std::string path = locate(cx, interpolate(cx, scope, save.path), span).string();
  std::vector<NamedTensor> values;
  std::set<std::string> names;
  std::vector<record::ExprId> exprs;
  for (const syntax::Place& place : save.places) {
    const Operand saved = read_place(cx, scope, place);
    require_data(cx, saved);
    exprs.push_back(saved.expr);
    for (NamedTensor& leaf : named_leaves(saved.value, name_of(place))) {
      if (names.insert(leaf.name).second) values.push_back(std::move(leaf));
    }
  }
  perform(cx, {.kind = Effect::Kind::Save, .path = path, .span = span}, values);
  return {.kind = record::Statement::Kind::Save,
          .value = cx.recorder.add_targets(std::move(exprs),
                                           cover(save.places.front().span, save.places.back().span))};
}

void check_use(Context& cx, const syntax::Use& use) {
  const Context::Nested nested(cx, use.path.span);
  const std::filesystem::path path = locate(cx, interpolate(cx, cx.top, use.path), use.path.span);
  if (!cx.interface.note_used(path)) return;
  note_file(cx, path);
  const syntax::Module& module = cx.parse(cx.files().read_source(cx.sources, path, use.path.span));
  if (module.statements.empty() && !module.errors.empty()) throw AlreadyReported{};
  check_top_level(cx, module.statements);
}

}  // namespace rosetta::check
