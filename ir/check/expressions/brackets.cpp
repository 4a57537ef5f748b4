#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/unicode.h"
#include "ir/check/expressions/expressions.h"
#include "ir/check/expressions/reading.h"
#include "ir/check/index/indexer.h"
#include "ir/check/names.h"
#include "ir/check/own_axes.h"
#include "parser/walk.h"

namespace rosetta::check {
namespace {

using Kind = syntax::Entry::Kind;

bool takes_brackets(const Function& function) {
  using enum Primitive;
  if (function.brackets || !function.weaves.empty()) return false;
  if (const auto* closure = std::get_if<Closure>(&function.callee)) {
    const auto has_axes = [&](bool has_left) { return !closure->for_call(has_left).header->axes.empty(); };
    return closure->header != nullptr && (has_axes(false) || has_axes(true));
  }
  const Builtin* builtin = function.builtin();
  if (builtin == nullptr) return std::holds_alternative<Private>(function.callee);
  if (builtin->form != syntax::Glyph::Form::Plain) return builtin->form != syntax::Glyph::Form::Outer;
  constexpr Primitive kWithAxes[] = {Window,  Reverse, Argmax,    Argmin, Rho,      Join, Split,  Stack,
                                     Unstack, GradeUp, GradeDown, Solve,  Cholesky, Det,  LogDet, Eigh};
  return builtin->generates() || std::ranges::count(kWithAxes, builtin->f) > 0;
}

bool takes_entry(const Function& function, const syntax::Entry& entry, std::size_t entries) {
  switch (entry.kind) {
    case Kind::Axis: return true;
    case Kind::Bound:
      return function.builtin() != nullptr &&
             (function.builtin()->generates() || function.is(Primitive::Stack));
    case Kind::Virtual: return false;
    case Kind::Rest: return entries == 1;
    case Kind::Rename:
      if (!function.is(Primitive::GradeUp) && !function.is(Primitive::GradeDown))
        return function.is(Primitive::Rho) && !entry.value;
      return entries == 1 && entry.from.size() == 1 && entry.to.size() == 1;
    case Kind::Window: return function.is(Primitive::Window);
  }
  return false;
}

AxisOrder side_of_arrow(Context& cx, Scope& scope, const std::vector<syntax::Name>& names) {
  AxisOrder axes;
  for (const syntax::Name& name : names) axes.push_back(axis_named(cx, scope, name));
  return axes;
}

// From the arrow on, if the brackets are those of `f/[edge → node=I]`.
std::span<const syntax::Entry> groups_in(const Context& cx, const Function& function,
                                         const syntax::Brackets& brackets) {
  const Builtin* builtin = function.builtin();
  const auto arrow = std::ranges::find(brackets.entries, Kind::Rename, &syntax::Entry::kind);
  if (builtin == nullptr || builtin->form != syntax::Glyph::Form::Reduce || arrow == brackets.entries.end())
    return {};
  const bool is_sound = arrow->value && arrow->from.size() == 1 && arrow->to.size() == 1 &&
                        std::all_of(brackets.entries.begin(), arrow,
                                    [](const auto& entry) { return entry.kind == Kind::Axis; }) &&
                        std::all_of(arrow + 1, brackets.entries.end(),
                                    [](const auto& entry) { return entry.kind == Kind::Bound; });
  if (is_sound) return {arrow, brackets.entries.end()};
  throw Error(
      "bad-brackets",
      fmt::format(
          "a reduction in groups gives each new axis an index, as in `[edge → node=I]`, and `{}` does not",
          cx.say.quote(brackets.span)),
      brackets.span);
}

// The coordinate that `X[a]` stands for.
Operand loop_coordinate(Context& cx, Scope& scope, const syntax::Name& name, AxisId axis) {
  const auto is_its_loop = [&](const Region& region) {
    return region.axis == axis && region.kind == Region::Kind::Loop;
  };
  if (std::ranges::any_of(cx.regions.all(), is_its_loop)) {
    for (const syntax::Name& value : {name, syntax::Name{cx.ledger.name(axis), name.span}}) {
      const Found found = find_name(scope, value.text);
      const bool is_own_name = value.text == cx.ledger.name(axis);
      if (found &&
          (found.binding->coordinate_of == axis || (is_own_name && found.binding->value.is_data()))) {
        return name_operand(cx, read_name(cx, scope, value), value);
      }
    }
  }
  if (cx.ledger.is_excused(axis)) throw AlreadyReported{};
  Fault(
      "no-loop", name.span,
      fmt::format(
          "`[{0}]` is short for `[{0}={0}]` inside `for {0} {{…}}`, but there is no such loop here; give an "
          "index, as in `[{0}=0]`",
          cx.say.name(axis)))
      .note(scope.is_function() ? "A function sees only its own loops, and those at the top level." : "")
      .raise();
}

// `Z[G=f]`, if `f` is a label that no value outranks.
std::optional<Operand> label_coordinate(Context& cx, Scope& scope, const syntax::Entry& entry, AxisId axis) {
  const syntax::Name* name = bare_name(*entry.value);
  if (name == nullptr) return std::nullopt;
  const Found found = find_name(scope, name->text);
  const std::optional<std::int64_t> coordinate = cx.ledger.label(axis, name->text);
  const std::vector<std::string>& labels = cx.graph.axes[axis].labels;
  if (!coordinate) {
    if (labels.empty() || found) return std::nullopt;
    const auto nearest = unicode::nearest(name->text, labels);
    Fault("unknown-name", name->span,
          fmt::format("`{}` is neither a value nor a label of axis {}{}", name->text, cx.say.name(axis),
                      nearest ? fmt::format("; did you mean `{}`?", *nearest) : ""))
        .note("Its labels are declared here.", cx.ledger[axis].declared)
        .raise();
  }
  const Tensor* rival = found ? found.binding->value.tensor() : nullptr;
  if (rival != nullptr && found.owner->is_function() && is_axis_parameter(scope, entry.axis.text))
    return std::nullopt;
  if (cx.indexer != nullptr) cx.indexer->label(*name, axis);
  if (rival != nullptr && cx.is_whole(rival->node)) {
    // A loop that assigns it may make it real, which only carrying it will tell.
    rival = read_name(cx, scope, *name).binding->value.tensor();
    Fault fault(
        "ambiguous-label", name->span,
        fmt::format("`{0}` is both a label of axis {1} and a whole value; rename the value, or write `({0})` "
                    "to index by it",
                    name->text, cx.say.name(axis)));
    fault.label(name->span, "").label(found.binding->span, "the value").note(cx.say.origins({axis}));
    if (cx.graph[rival->node].free.empty()) fault.raise();
    cx.if_whole.emplace_back(rival->node, cx.reporter.placed(fault.error()));
  }
  const Value value = Tensor{cx.graph.whole(*coordinate)};
  record::Expr expr{.kind = record::Kind::Label,
                    .symbol = cx.recorder.axis(axis, name->span),
                    .span = name->span,
                    .axes = {axis},
                    .numbers = {*coordinate},
                    .text = name->text};
  return Operand{value, name->span, cx.recorder.add(std::move(expr), value)};
}

Index read_index(Context& cx, Scope& scope, const syntax::Entry& entry) {
  const AxisId axis = axis_named(cx, scope, entry.kind == Kind::Rename ? entry.to[0] : entry.axis);
  std::optional<Operand> index =
      entry.value ? label_coordinate(cx, scope, entry, axis) : loop_coordinate(cx, scope, entry.axis, axis);
  if (!index) index = evaluate_data(cx, scope, *entry.value);
  if (index->value.tensor() == nullptr) {
    throw Error("tuple-mismatch",
                fmt::format("the index for axis {} is a tuple, but must be one array", cx.say.name(axis)),
                index->span);
  }
  return {axis, index->placed(), index->expr, entry.span};
}

bool is_generator(Scope& scope, const syntax::Atom& atom) {
  if (const auto* glyph = std::get_if<syntax::Glyph>(&atom))
    return Builtin{glyph->form, glyph->f}.generates();
  const auto* name = std::get_if<syntax::Name>(&atom);
  const Found found = name != nullptr ? find_name(scope, name->text) : Found{};
  const Function* function = found ? found.binding->value.function() : nullptr;
  return function != nullptr && function->builtin() != nullptr && function->builtin()->generates();
}

}  // namespace

void attach_brackets(Context& cx, Scope& scope, Function& function, const syntax::Brackets& brackets,
                     Span name) {
  if (!takes_brackets(function)) {
    throw Error("bad-brackets",
                fmt::format(fmt::runtime(function.brackets ? "`{}` has its axes already"
                                                           : "`{}` takes no axes in brackets here"),
                            cx.say.quote(name)),
                brackets.span);
  }
  AxisArguments arguments{
      .groups = groups_in(cx, function, brackets), .scope = &scope, .span = brackets.span};
  for (const syntax::Entry& entry : brackets.entries) {
    if (&entry == arguments.groups.data()) {
      std::ranges::copy(axes_named(cx, scope, entry.from[0]), std::back_inserter(arguments.axes));
      break;
    }
    if (!takes_entry(function, entry, brackets.entries.size())) {
      throw Error("bad-brackets",
                  fmt::format("the brackets of `{}` hold the names of axes, or `…` alone, but not `{}`",
                              cx.say.quote(name), cx.say.quote(entry.span)),
                  entry.span);
    }
    if (entry.kind == Kind::Rest) {
      arguments.all = true;
    } else if (entry.kind == Kind::Bound) {
      arguments.axes.push_back(declare_size(cx, scope, entry.axis, *entry.value));
    } else if (entry.kind == Kind::Rename) {
      if (entry.value) declare_size(cx, scope, entry.to[0], *entry.value);
      arguments.renamings.push_back(
          {side_of_arrow(cx, scope, entry.from), side_of_arrow(cx, scope, entry.to)});
    } else if (entry.kind == Kind::Window) {
      arguments.windows.push_back(read_window(cx, scope, *entry.window));
      arguments.axes.emplace_back();
    } else {
      std::ranges::copy(axes_named(cx, scope, entry.axis), std::back_inserter(arguments.axes));
    }
  }
  function.brackets = std::move(arguments);
}

std::vector<Index> read_indices(Context& cx, Scope& scope, std::span<const syntax::Entry> entries) {
  std::vector<Index> indices;
  for (const syntax::Entry& entry : entries) {
    const Index index = read_index(cx, scope, entry);
    if (std::ranges::count(indices, index.axis, &Index::axis) > 0) {
      throw Error("duplicate-axis", fmt::format("axis {} is indexed twice", cx.say.name(index.axis)),
                  entry.span);
    }
    indices.push_back(index);
  }
  return indices;
}

std::vector<Index> read_indices(Context& cx, Scope& scope, const syntax::Brackets& brackets) {
  if (brackets.entries.empty())
    throw Error("bad-brackets", "empty brackets index nothing; write `[a=2]`", brackets.span);
  for (const syntax::Entry& entry : brackets.entries) {
    if (entry.kind == Kind::Axis || entry.kind == Kind::Bound) continue;
    throw Error("bad-brackets",
                fmt::format("after a value, brackets hold indices such as `[a=2]`, and `{}` is none",
                            cx.say.quote(entry.span)),
                entry.span);
  }
  return read_indices(cx, scope, std::span(brackets.entries));
}

Window read_window(Context& cx, Scope& scope, const syntax::Window& window) {
  claim_if_unsized(cx, scope, window.position.text);
  Window read{axis_named(cx, scope, window.source), axis_named(cx, scope, window.position),
              axis_named(cx, scope, window.kernel), window.stride, window.dilation};
  if (window.offset) {
    read.offset = evaluate_whole(cx, scope, *window.offset, "a window's offset", "not-whole",
                                 -std::numeric_limits<std::int64_t>::max());
  }
  if (window.subtracts_offset) read.offset = -read.offset;
  return read;
}

SizeId read_size(Context& cx, Scope& scope, const syntax::Phrase& phrase, const Operand& value,
                 const std::string& what) {
  const syntax::Item& item = phrase.items.front();
  if (const auto* group = std::get_if<syntax::Group>(&item.atom);
      group != nullptr && phrase.items.size() == 1 && item.suffixes.empty())
    return read_size(cx, scope, group->phrase, value, what);
  const auto* glyph = std::get_if<syntax::Glyph>(&item.atom);
  if (phrase.items.size() == 1 && glyph != nullptr && glyph->f == Primitive::Size &&
      item.suffixes.size() == 1 && item.suffixes[0].brackets.entries.size() == 1) {
    const AxisOrder axes = axes_named(cx, scope, item.suffixes[0].brackets.entries[0].axis);
    if (axes.size() == 1 && !cx.ledger.is_fixed(axes[0])) return cx.ledger.size(axes[0], item.span);
  }
  return cx.graph.axes.sizes.constant(known_whole(cx, value, what, "not-whole", 1));
}

AxisId declare_size(Context& cx, Scope& scope, const syntax::Name& name, const syntax::Phrase& size) {
  // The size comes first, since it may be that of the axis which this one hides.
  const Operand written = evaluate_data(cx, scope, size);
  const std::string what = "the size of axis " + name.text;
  const bool is_known =
      written.value.tensor() == nullptr || cx.known_values.obstacle(written.value.tensor()->node).empty();
  const SizeId varying = is_known || cx.options.defines.contains(name.text)
                             ? SizeId()
                             : read_size(cx, scope, size, written, what);
  claim_axis(cx, scope, name.text);
  const AxisId axis = axis_named(cx, scope, name);
  const Span span = cover(name.span, size.span);
  if (cx.ledger[cx.ledger[axis].root].overridden) {
    // What it would have been may depend on what only the override makes known, or be no size at all.
    cx.ledger.mention(axis, span);
  } else {
    cx.ledger.set_size(axis, varying.valid() ? varying : read_size(cx, scope, size, written, what), span);
  }
  const syntax::Name* size_name = bare_name(size);
  if (size_name != nullptr) cx.ledger.name_size(axis, size_name->text);
  return axis;
}

void for_each_item(const syntax::Phrase& phrase, const std::function<void(const syntax::Item&)>& visit) {
  syntax::for_each_phrase(phrase,
                          [&](const syntax::Phrase& each) { std::ranges::for_each(each.items, visit); });
}

void declare_plain_sizes(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  for_each_item(phrase, [&](const syntax::Item& item) {
    if (item.suffixes.empty() || !is_generator(scope, item.atom)) return;
    for (const syntax::Entry& entry : item.suffixes.front().brackets.entries) {
      if (entry.kind != Kind::Bound || entry.value->items.size() > 1 ||
          would_hide(cx, scope, entry.axis.text))
        continue;
      const syntax::Item& size = entry.value->items.front();
      if (bare_name(size) != nullptr || std::holds_alternative<syntax::Numbers>(size.atom)) {
        declare_size(cx, scope, entry.axis, *entry.value);
      }
    }
  });
}

}  // namespace rosetta::check
