#include "ir/check/chosen_sizes.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/check/expressions/expressions.h"
#include "ir/check/names.h"
#include "ir/check/statements/statements.h"
#include "ir/varying.h"

namespace rosetta::check {
namespace {

void require_within_bound(Context& cx, const AxisOrder& axes, std::int64_t size, const std::string& source,
                          Span span) {
  const std::int64_t most = cx.graph.axes.sizes.most(cx.ledger.volume(axes));
  if (size >= 1 && size <= most) return;
  Fault("data-size", span,
        fmt::format("{} takes a size from 1 to {}, but {} has {} along it", cx.say.axes(axes), most, source,
                    size))
      .note(cx.say.origins(axes))
      .raise();
}

}  // namespace

AxisId declare_bound(Context& cx, Scope& scope, const syntax::AxisClause& clause) {
  require_top_level(cx, scope, fmt::format("`axis {} ≤ …`", clause.axis.text), clause.span);
  const AxisId axis = axis_named(cx, scope, clause.axis);
  const std::int64_t bound =
      evaluate_whole(cx, scope, *clause.size, "the bound of axis " + clause.axis.text, "not-whole", 1);
  const bool is_repeated =
      std::ranges::count(cx.interface.bounded, axis) > 0 && cx.graph.axes.size(axis) == bound;
  if (is_repeated || cx.ledger[cx.ledger[axis].root].overridden) {
    cx.ledger.mention(axis, clause.span);
    return axis;
  }
  cx.ledger.set_size(axis, cx.graph.axes.sizes.given(bound), clause.span);
  cx.interface.bounded.push_back(axis);
  return axis;
}

void choose_size(Context& cx, const AxisOrder& axes, std::int64_t size, const std::string& source,
                 Span span) {
  require_within_bound(cx, axes, size, source, span);
  const auto [earlier, is_new] = cx.program.chosen.try_emplace(cx.ledger.volume(axes), size);
  if (earlier->second == size) return;
  Fault("data-size", span,
        fmt::format("{} has size {} in an earlier input, but {} has {} along it", cx.say.axes(axes),
                    earlier->second, source, size))
      .note("L1: an axis has one size in the whole of a call.")
      .raise();
}

void fill_varying(Context& cx, const AxisOrder& axes, std::int64_t size, const std::string& source,
                  Span span) {
  if (!cx.interface.default_sizes) {
    Fault(
        "varying-axis", span,
        fmt::format("the size of {} is found at run time, so {} cannot fill it, except as an input's default",
                    cx.say.axes(axes), source))
        .note(cx.say.origins(axes))
        .note("Give the data an axis of their own, and index it, as in `P[place = ⍳[t]]`.")
        .raise();
  }
  require_within_bound(cx, axes, size, source, span);
  cx.interface.default_sizes->emplace_back(axes, size);
}

void finish_sizes(Context& cx) {
  const SizeTable& sizes = cx.graph.axes.sizes;
  for (const AxisId axis : cx.interface.bounded) {
    const SizeId size = cx.ledger[axis].size;
    const auto has_size = [&](const NamedTensor& input) {
      return std::ranges::any_of(input.tensor.type.real,
                                 [&](AxisId own) { return cx.ledger[own].size == size; });
    };
    if (std::ranges::none_of(cx.interface.inputs, has_size)) {
      throw Error(
          "varying-axis",
          fmt::format(
              "no input has axis {0}, so nothing can choose its size; declare one, as in `X : [{0}]`, "
              "or write `=` for `≤`",
              cx.say.name(axis)),
          cx.ledger[axis].declared);
    }
    if (const auto fallback = cx.interface.sizes_of_defaults.find(size);
        fallback != cx.interface.sizes_of_defaults.end())
      cx.program.chosen.insert(*fallback);
    if (cx.options.assumed_size)
      cx.program.chosen.try_emplace(size, std::min(*cx.options.assumed_size, sizes.most(size)));
    if (cx.options.mode != CheckOptions::Mode::Run || cx.program.chosen.contains(size)) continue;
    throw Error(
        "unsized-axis",
        fmt::format(
            "no data give axis {0} its size in this run; pass an input that has it, or use `-D {0}=8`",
            cx.say.name(axis)),
        cx.ledger[axis].declared);
  }
  if (!cx.is_library()) fix_chosen_sizes(cx.program);
}

}  // namespace rosetta::check
