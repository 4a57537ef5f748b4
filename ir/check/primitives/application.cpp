#include "ir/check/primitives/application.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/unicode.h"

namespace rosetta::check {
namespace {

[[noreturn]] void refuse_missing(Context& cx, const std::string& user, Span where, const Tensor& x,
                                 AxisId axis) {
  if (cx.ledger.is_excused(axis)) throw AlreadyReported{};
  const std::string name = cx.say.name(axis);
  const std::string type = cx.say.type(x.type);
  const std::string array =
      x.span.file == cx.reporter.prelude ? "its argument" : "`" + cx.say.quote(x.span) + "`";
  const bool is_virtual = !x.type.is_scalar() && x.type.repeats.contains(axis);
  std::string advice = cx.ledger.suggestion(axis);
  for (const AxisId other : x.type.real) {
    if (cx.ledger.is_congruent(other, axis))
      advice = fmt::format("; rename with `ρ[{}→{}]`", cx.say.name(other), name);
  }
  AxisOrder concerned = {axis};
  concerned.insert(concerned.end(), x.type.real.begin(), x.type.real.end());
  Fault("missing-axis", where,
        is_virtual ? fmt::format("{} needs a real axis {}, but {} is {}, where it is only virtual", user,
                                 name, array, type)
                   : fmt::format("{} needs axis {}, but {} {}{}", user, name, array,
                                 x.type.is_scalar() ? "is a scalar" : "is " + type, advice))
      .label(where, "")
      .label(x.span, type)
      .note(cx.say.origins(concerned))
      .note("L6: only an axis that an array really has can be reduced, indexed or rearranged.")
      .raise();
}

}  // namespace

AxisOrder Application::named_axes(const std::string& example) const {
  if (brackets() == nullptr || brackets()->all) {
    throw Error("bad-brackets", fmt::format("`{}` needs its axes by name, as in `{}`", name(), example),
                span);
  }
  require_distinct(cx, brackets()->axes, fmt::format("the brackets of `{}`", name()), span);
  return brackets()->axes;
}

AxisId Application::named_axis(const std::string& example) const {
  if (brackets() == nullptr || brackets()->axes.size() != 1) {
    throw Error("bad-brackets", fmt::format("`{}` takes one axis, by name, as in `{}`", name(), example),
                span);
  }
  return brackets()->axes.front();
}

AxisOrder Application::axes_in(const Tensor& x) const {
  if (brackets() == nullptr && x.type.real.size() != 1)
    refuse_ambiguous_axis(*this, {x, x.span}, x.type.real);
  if (brackets() == nullptr || brackets()->all) return x.type.real;
  AxisOrder axes = named_axes("");
  require_real(x, axes);
  return axes;
}

AxisId Application::axis_in(const Tensor& x) const {
  const AxisOrder axes = axes_in(x);
  if (axes.size() == 1) return axes.front();
  Fault("bad-brackets", span,
        fmt::format("`{}` works along one axis, but is given {}", name(), cx.say.axes(axes)))
      .label(span, "")
      .label(x.span, cx.say.type(x.type))
      .raise();
}

void Application::require_real(const Tensor& x, const AxisOrder& axes) const {
  if (!x.type.axes().includes(AxisSet(axes))) check::require_real(cx, "`" + name() + "`", span, x, axes);
}

Value Application::each_leaf(const std::function<Value(const Tensor&)>& change) const {
  return pair_leaves(cx, span, {right, 1}, [&](std::span<const Tensor> x) { return change(x[0]); });
}

Value pair_leaves(Context& cx, Span where, std::span<const Operand> arguments, const LeafFunction& apply) {
  const auto model =
      std::ranges::find_if(arguments, [](const Operand& x) { return x.value.tuple() != nullptr; });
  if (model == arguments.end()) {
    std::vector<Tensor> arrays;
    arrays.reserve(arguments.size());
    for (const Operand& argument : arguments) arrays.push_back(argument.placed());
    return apply(arrays);
  }
  const Tuple& tuple = *model->value.tuple();
  for (const Operand& other : arguments) {
    if (other.value.tuple() == nullptr || tuple.has_structure_of(*other.value.tuple())) continue;
    Fault(
        "tuple-mismatch", where,
        fmt::format("the tuples `{}` and `{}` differ in structure: {} against {}", cx.say.quote(model->span),
                    cx.say.quote(other.span), cx.say.type(model->value), cx.say.type(other.value)))
        .label(model->span, count_of(tuple.parts.size(), "part"))
        .label(other.span, count_of(other.value.tuple()->parts.size(), "part"))
        .note("Two tuples need as many parts, with the same field names in the same order.")
        .raise();
  }
  std::vector<Value> results;
  std::size_t leaf_count = 0;
  for (std::size_t part = 0; part < tuple.parts.size(); ++part) {
    std::vector<Operand> parts;
    parts.reserve(arguments.size());
    for (const Operand& argument : arguments) parts.push_back(argument.part(part));
    const Tuple* inner = results.emplace_back(pair_leaves(cx, where, parts, apply)).tuple();
    require_leaves_within_limit(leaf_count += inner != nullptr ? inner->leaves : 1, where);
  }
  return {std::move(results), tuple.fields, where};
}

void require_real(Context& cx, const std::string& user, Span where, const Tensor& x, const AxisOrder& axes) {
  for (const AxisId axis : axes) {
    if (!x.type.has(axis)) refuse_missing(cx, user, where, x, axis);
  }
}

void require_distinct(Context& cx, const AxisOrder& axes, const std::string& holder, Span where) {
  AxisOrder sorted = axes;
  std::ranges::sort(sorted);
  const auto repeated = std::ranges::adjacent_find(sorted);
  if (repeated == sorted.end()) return;
  Fault("duplicate-axis", where,
        fmt::format("{} would have axis {} twice; use its copy {}′ for one of them", holder,
                    cx.say.name(*repeated), cx.ledger.name(*repeated)))
      .note(cx.say.origins({*repeated}))
      .note("L1: an array has each axis at most once.")
      .raise();
}

void refuse_ambiguous_axis(const Application& call, const Operand& argument, const AxisOrder& axes) {
  const Wording& say = call.cx.say;
  const std::string name = call.name();
  Fault("ambiguous-axis", call.span,
        axes.empty()
            ? fmt::format("a bare `{0}` needs exactly one real axis, but is given a scalar", name)
            : fmt::format("a bare `{0}` needs exactly one real axis, but is given {1}; name the one you "
                          "mean, as in `{0}[{2}]`",
                          name, say.axes(axes), say.name(axes.back())))
      .label(call.span, "")
      .label(argument.span, say.type(argument.value))
      .note(say.origins(axes))
      .note("L6: a reduction names the axes that it removes; `[…]` names them all.")
      .raise();
}

Affine storage_index(const AxisTable& table, const AxisOrder& order) {
  Affine index;
  std::int64_t stride = table.volume(AxisSet(order));
  for (const AxisId axis : order) index.terms.push_back({axis, stride /= table.size(axis)});
  return index;
}

}  // namespace rosetta::check
