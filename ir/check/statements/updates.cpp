#include <fmt/format.h>

#include <algorithm>

#include "ir/check/expressions/expressions.h"
#include "ir/check/index/indexer.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/statements/assigning.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

using Kind = record::Statement::Kind;

bool is_collecting(const Context& cx, Scope& scope, const syntax::Update& update) {
  const Binding* old = scope.local(update.target.name.text);
  const bool has_value = old != nullptr && old->value.function() == nullptr && !old->collected_by.valid() &&
                         old->unreadable.empty() && !ended_axis(cx, old->value).valid();
  return !has_value && has_form_of_collecting(update, scope.loop_names());
}

Collection read_collection(Context& cx, const Scope& scope, const syntax::Update& update) {
  Collection collection;
  for (const syntax::Entry& entry : update.indices.entries) {
    const Region& loop = *(*std::ranges::find(scope.loops, entry.axis.text, [](const OpenLoop* open) {
                            return open->name.text;
                          }))->region;
    cx.recorder.axis(loop.axis, entry.axis.span);
    if (cx.indexer != nullptr) cx.indexer->axes(entry.axis, {loop.axis});
    if (cx.ledger[loop.axis].per_slice) {
      throw Error("varying-axis",
                  fmt::format("in a weave each slice stops by itself, so nothing can be collected along {}",
                              entry.axis.text),
                  entry.span);
    }
    collection.axes.push_back(loop.axis);
    collection.loops.push_back(loop.id);
  }
  std::ranges::sort(collection.loops);
  return collection;
}

// The slices would have different lengths.
void refuse_ending_axes(Context& cx, const Scope& scope, const syntax::Name& name,
                        const Collection& collection, const Operand& slice) {
  const auto refuse = [&](AxisId axis) {
    throw Error(
        "bad-collection",
        fmt::format(
            "`{}` cannot be collected with axis {}, which is counted anew in each iteration; reduce it first",
            name.text, cx.say.name(axis)),
        slice.span);
  };
  const RegionId outermost = collection.loops.front();
  for (const OpenLoop* loop : scope.loops) {
    const Region& region = *loop->region;
    const bool is_listed = std::ranges::count(collection.loops, region.id) > 0;
    if (is_listed && region.id != outermost && !cx.ledger[region.axis].sized) refuse(region.axis);
  }
  AxisOrder axes = real_axes(slice.value);
  axes.insert(axes.end(), collection.axes.begin(), collection.axes.end());
  for (const AxisId axis : axes) {
    for (const Region& region : cx.regions.all()) {
      if (region.id >= outermost && ends_with(cx, axis, region)) refuse(axis);
    }
  }
}

record::Statement collect(Context& cx, Scope& scope, const syntax::Update& update, const Operand& slice) {
  const syntax::Name& name = update.target.name;
  const Collection collection = read_collection(cx, scope, update);
  const Binding* old = scope.local(name.text);
  if (old != nullptr && old->collected_by.valid() && old->collection != collection)
    refuse_collected(name, *old);
  refuse_ending_axes(cx, scope, name, collection, slice);
  for (const Tensor& leaf : leaves(slice.value)) {
    AxisOrder axes = collection.axes;
    axes.insert(axes.end(), leaf.type.real.begin(), leaf.type.real.end());
    require_distinct(cx, axes, fmt::format("the collected `{}`", name.text), slice.span);
  }
  if (old != nullptr) scope.local(name.text)->must_be_read = false;  // the last write in an iteration wins
  Binding& binding = bind(cx, scope, name, slice.value, collection.loops.back());
  binding.collection = collection;
  binding.declared = {};
  note_assigned(cx, scope, name, binding, true);
  return {.kind = Kind::Collect,
          .target = name_operand(cx, {&binding, &scope}, name).expr,
          .value = slice.expr,
          .symbol = cx.recorder.arrow(update.indices.span, update.value.span),
          .axis = collection.axes.front(),
          .axes = collection.axes};
}

void require_updatable(Context& cx, Scope& scope, const syntax::Update& update) {
  const syntax::Name& name = update.target.name;
  const Found found = find_name(scope, name.text);
  if (found && found.binding->collected_by.valid()) refuse_collected(name, *found.binding);
  if (found && found.binding->value.function() == nullptr) return;
  if (cx.recovery.any_name_may_exist) throw AlreadyReported{};
  Fault("bad-collection", name.span,
        fmt::format("`{0}` has no value to update; declare it first, or collect it with `{0}[a] ← …` inside "
                    "`for a {{…}}`",
                    name.text))
      .label(cover(name.span, update.indices.span), "")
      .note("Collecting takes bare axes, of loops that enclose it in the same scope.")
      .raise();
}

}  // namespace

record::Statement check_update(Context& cx, Scope& scope, const syntax::Update& update) {
  const bool collects = is_collecting(cx, scope, update);
  if (!collects) require_updatable(cx, scope, update);
  const Operand slice = right_side(cx, scope, {}, update.value);
  require_data(cx, slice);
  if (collects) return collect(cx, scope, update, slice);

  const std::vector<Index> indices = read_indices(cx, scope, update.indices);
  Operand old = read_place(cx, scope, update.target);
  require_data(cx, old);
  old.value = entered(cx, old.value);
  const Value updated = check::update(cx, old, indices, update.indices.span, slice);
  replace(cx, scope, update.target, updated, true);
  const Operand target = place_operand(cx, scope, update.target);
  return {.kind = Kind::Assign,
          .target = record_index(cx, target, indices, update.indices.span, slice.value),
          .value = slice.expr,
          .symbol = cx.recorder.arrow(update.indices.span, update.value.span)};
}

}  // namespace rosetta::check
