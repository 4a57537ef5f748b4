#include <fmt/format.h>

#include <span>

#include "ir/check/chosen_sizes.h"
#include "ir/check/expressions/expressions.h"
#include "ir/check/names.h"
#include "ir/check/statements/file_order.h"
#include "ir/check/statements/statements.h"
#include "ir/edit/padding.h"

namespace rosetta::check {
namespace {

DeclaredAxis as_declared(Context& cx, AxisId axis) {
  const std::optional<std::int64_t> size = cx.ledger.find_size(axis);
  return {cx.ledger.name(axis), cx.ledger.is_fixed(axis) ? size : std::nullopt, cx.graph.axes[axis].labels};
}

// The path or a key: a text, or a name that holds one.
std::string read_text(Context& cx, Scope& scope, const syntax::Item& item, const AxisOrder& kept) {
  const auto* text = std::get_if<syntax::Text>(&item.atom);
  if (text != nullptr && item.suffixes.empty()) return interpolate(cx, scope, *text, kept);
  const auto* name = std::get_if<syntax::Name>(&item.atom);
  if (name != nullptr && require_name(cx, scope, *name).binding->value.function() == nullptr) {
    const Operand held = evaluate(cx, scope, item);
    if (held.value.text() != nullptr) return held.value.text()->text;
  }
  throw Error(
      "misplaced-load",
      fmt::format(
          "`load` is the whole right side, and takes only a path, texts and numbers of columns, not `{}`; "
          "compute in the next statement",
          cx.say.quote(item.span)),
      item.span);
}

std::size_t read_column_place(Context& cx, const syntax::Number& number) {
  if (number.whole.value_or(-1) >= 0) return static_cast<std::size_t>(*number.whole);
  throw Error(
      "file-key",
      fmt::format("`{}` is no column's place, which is a whole number from 0; a heading goes in quotes",
                  cx.say.quote(number.span)),
      number.span);
}

// What follows the path. `field` ends the key of a tuple's leaf.
std::vector<Selector> read_selectors(Context& cx, Scope& scope, const syntax::Phrase& phrase,
                                     const AxisOrder& axes, const std::string& field,
                                     bool is_one_of_several) {
  std::vector<Selector> selectors;
  for (const syntax::Item& item : std::span(phrase.items).subspan(2)) {
    const auto* places = std::get_if<syntax::Numbers>(&item.atom);
    if (places == nullptr || !item.suffixes.empty()) {
      selectors.emplace_back(read_text(cx, scope, item, axes) + field);
      continue;
    }
    if (is_one_of_several) {
      throw Error("misplaced-load",
                  "numbers choose the columns of one array, not of a tuple; load each by itself", item.span);
    }
    for (const syntax::Number& number : places->values) selectors.emplace_back(read_column_place(cx, number));
  }
  return selectors;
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

std::string load_text(const LoadRequest& request, const std::string& path) {
  std::string text =
      fmt::format("load{} \"{}\"", request.label_axis ? "[" + request.label_axis->name + "]" : "", path);
  for (const Selector& selector : request.selectors) {
    const auto* key = std::get_if<std::string>(&selector);
    text += key != nullptr ? " \"" + *key + '"' : fmt::format(" {}", std::get<std::size_t>(selector));
  }
  return text;
}

// Along a varying axis, the data keep an axis of their own size.
NodeId add_data(Context& cx, Port port, const Array& data, const std::string& source) {
  op::Gather stretch;
  std::vector<NodeId> operands(1);
  for (std::size_t at = 0; AxisId & axis : port.order) {
    const std::int64_t size = data.shape()[at++];
    if (cx.ledger.is_fixed(axis)) continue;
    fill_varying(cx, {axis}, size, source, port.span);
    operands.push_back(edit::padded_coordinate(cx.graph, axis, cx.graph.whole(size)));
    axis = stretch.axes.emplace_back(cx.graph.axes.add({.name = cx.ledger.name(axis), .size = size}));
  }
  operands[0] =
      cx.add_input({.role = Input::Role::Data, .port = std::move(port), .dtype = data.dtype(), .data = data});
  return stretch.axes.empty() ? operands[0] : cx.graph.add(std::move(stretch), std::move(operands));
}

}  // namespace

LoadRequest request_for(Context& cx, const AxisOrder& axes) {
  LoadRequest request{.real = cx.program.dtype(Element::Real)};
  for (const AxisId axis : axes) request.axes.push_back(as_declared(cx, axis));
  return request;
}

Loaded read_data(Context& cx, const LoadRequest& request, Span span) try {
  Loaded loaded = cx.files().load(request);
  if (loaded.warning) {
    loaded.warning->span = span;
    cx.report(*loaded.warning);
  }
  return loaded;
} catch (Error& error) {
  error.diagnostic.span = span;
  throw;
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
    if (!cx.ledger.is_fixed(axes[at])) continue;
    if (shape[at] >= 1 && size.value_or(shape[at]) == shape[at]) {
      const Span declared = cx.ledger[axes[at]].declared;
      cx.ledger.set_size(axes[at], shape[at], declared.valid() ? declared : span);
      continue;
    }
    Fault("data-size", span,
          fmt::format("{} has {}, but {} has {} along it; its shape is ({})",
                      cx.ledger[axes[at]].unnamed ? "the vector's axis" : cx.say.axes({axes[at]}),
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
  const std::filesystem::path path = cx.locate(written, phrase.span);
  const auto note_file = [&](const std::filesystem::path& file) {
    note_load(cx, file, phrase.span);
    cx.interface.note_file(file);
  };
  note_file(path);
  const bool is_one_of_several = among_others || like.tuple() != nullptr;

  std::vector<NodeId> nodes;
  for (const NamedTensor& leaf : named_leaves(like, name)) {
    const AxisOrder& axes = leaf.tensor.type.real;
    LoadRequest request = request_for(cx, axes);
    request.path = path;
    request.variable = leaf.name;
    request.label_axis = label_axis;
    request.keeps_narrow = true;
    request.selectors =
        read_selectors(cx, scope, phrase, axes, leaf.name.substr(name.size()), is_one_of_several);
    if (request.selectors.empty() && is_one_of_several) request.selectors = {leaf.name};
    const Loaded loaded = read_data(cx, request, phrase.span);
    for (const std::filesystem::path& shard : loaded.shards) note_file(shard);
    const Array& data = loaded.array;
    size_from_data(cx, axes, data.shape(), written, phrase.span);
    nodes.push_back(add_data(cx, {.name = leaf.name, .order = axes, .span = phrase.span}, data, written));
    cx.at(phrase.span);
    cx.recorder.happened({.kind = record::Provenance::Event::Kind::Load,
                          .text = load_text(request, cx.from_main_file(written, phrase.span))},
                         {{leaf.name, Tensor{nodes.back(), leaf.tensor.type}}});
  }
  const Value value = with_nodes(like, nodes);
  record::Expr expr{.kind = record::Kind::Load,
                    .symbol = cx.recorder.primitive(Primitive::Load, false, phrase.items[0].atom_span),
                    .span = phrase.span,
                    .text = written};
  return {value, phrase.span, cx.recorder.add(std::move(expr), value)};
}

}  // namespace rosetta::check
