#include "ir/check/primitives/agreement.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/check/chosen_sizes.h"
#include "ir/check/lengths.h"

namespace rosetta::check {
namespace {

// The axes that `type` neither has nor names as virtual.
AxisOrder unnamed_by(const ArrayType& type, const AxisOrder& axes) {
  AxisOrder missing;
  for (const AxisId axis : axes) {
    if (!type.is_scalar() && !type.has(axis) && !type.repeats.contains(axis)) missing.push_back(axis);
  }
  return missing;
}

// The axes that `type` neither has nor may be repeated over.
AxisOrder refused_by(const ArrayType& type, const AxisOrder& axes) {
  return type.repeats_over_any ? AxisOrder{} : unnamed_by(type, axes);
}

bool is_unnamed(const Context& cx, AxisId axis) { return cx.ledger[axis].unnamed; }

AxisOrder both(AxisOrder first, const AxisOrder& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// How to get from an array with the axes `had` to one with the axes `wanted`, if a rename does it.
std::string rename_advice(const Context& cx, const AxisOrder& had, const AxisOrder& wanted) {
  for (const AxisId from : had) {
    for (const AxisId to : wanted) {
      if (is_unnamed(cx, from) || is_unnamed(cx, to) || !cx.ledger.is_congruent(from, to)) continue;
      return fmt::format("rename with `ρ[{}→{}]`", cx.say.name(from), cx.say.name(to));
    }
  }
  return "";
}

std::string mismatch_advice(const Application& call, const AxisOrder& only_a, const AxisOrder& only_b) {
  const Context& cx = call.cx;
  const AxisOrder all = both(only_a, only_b);
  if (std::ranges::any_of(all, [&](AxisId axis) { return is_unnamed(cx, axis); })) {
    return "name the vector's axis in a declaration, as in `V : [a] ← 1 2 3`";
  }
  const bool has_outer = call.left != nullptr && !call.function.is(Primitive::Where);
  const std::string outer = has_outer ? fmt::format(", or pair them all with `∘.{}`", call.name()) : "";
  if (only_a.empty() || only_b.empty()) {
    return fmt::format("reduce it, or declare it virtual there as `({})`{}", cx.say.name(all.front()), outer);
  }
  const std::string rename = rename_advice(cx, only_a, only_b);
  return rename.empty() ? "rename one with ρ, given a `≅`" + outer : rename;
}

[[noreturn]] void refuse_mismatch(const Application& call, const Tensor& a, const Tensor& b, bool by_side) {
  const Wording& say = call.cx.say;
  const AxisOrder only_a = refused_by(b.type, a.type.real);
  const AxisOrder only_b = refused_by(a.type, b.type.real);
  const std::string in_a = by_side ? "on the left" : "in one argument";
  const std::string in_b = by_side ? "on the right" : "in another";
  const std::string found =
      only_a.empty()
          ? fmt::format("{} {}, but not {}", say.axes(only_b), by_side ? in_b : in_a, by_side ? in_a : in_b)
      : only_b.empty() ? fmt::format("{} {}, but not {}", say.axes(only_a), in_a, in_b)
                       : fmt::format("{} {} and {} {}", say.axes(only_a), in_a, say.axes(only_b), in_b);
  const AxisTable& table = call.cx.graph.axes;
  const bool same_size = !only_a.empty() && !only_b.empty() && table.size(only_a[0]) == table.size(only_b[0]);
  Fault("axis-mismatch", call.span,
        fmt::format("`{}` has {}; {}", call.name(), found, mismatch_advice(call, only_a, only_b)))
      .label(a.span, say.type(a.type))
      .label(b.span, say.type(b.type))
      .note(say.origins(both(only_a, only_b)))
      .note(same_size ? "L1: axes match by name, never by size. L7: a rename is written out."
                      : "L4, L5: each real axis of one argument must be real or virtual in the other.")
      .raise();
}

[[noreturn]] void refuse_outer(const Application& call, std::span<const Tensor> arguments,
                               const AxisOrder& axes) {
  const Wording& say = call.cx.say;
  const bool has_outer = arguments.size() == 2 && call.left != nullptr;
  Fault fault("accidental-outer", call.span,
              fmt::format("`{}` would make an outer product over {}, since no argument holds them all; {}",
                          call.name(), say.axes(axes),
                          has_outer ? fmt::format("if that is meant, write `∘.{}`", call.name())
                                    : "if that is meant, declare one argument with them all"));
  for (const Tensor& argument : arguments) fault.label(argument.span, say.type(argument.type));
  fault.note(say.origins(axes)).note("L5: a `…` supplies missing axes for one argument only.").raise();
}

// With the virtual axes that every argument but a scalar allows.
ArrayType with_common_repeats(std::span<const Tensor> arguments, AxisOrder real) {
  ArrayType type{.repeats_over_any = true};
  for (const Tensor& argument : arguments) {
    if (argument.type.is_scalar()) continue;
    const ArrayType& other = argument.type;
    if (other.repeats_over_any) {
      if (type.repeats_over_any) type.repeats = type.repeats | other.repeats;
    } else {
      type.repeats = type.repeats_over_any ? other.repeats : type.repeats & other.repeats;
      type.repeats_over_any = false;
    }
  }
  return real.empty() ? ArrayType{} : type.with_real(std::move(real));
}

[[noreturn]] void refuse_value(Context& cx, const Tensor& value, const ArrayType& type,
                               const Expected& expected, const std::string& problem,
                               const AxisOrder& concerned) {
  Fault(expected.error, value.span,
        fmt::format("{} {}, but {}", expected.subject, type.is_scalar() ? "a scalar" : cx.say.type(type),
                    problem))
      .label(value.span, cx.say.type(value.type))
      .label(expected.span, cx.say.type(type))
      .note(cx.say.origins(concerned))
      .note(expected.rule)
      .raise();
}

Tensor lay_out_vector(Context& cx, const Tensor& vector, const ArrayType& type, const Expected& expected) {
  const AxisId source = vector.type.real.front();
  const std::int64_t count = cx.graph.axes.size(source);
  AxisOrder unsized;
  AxisOrder varying;
  AxisSet sized;
  for (const AxisId axis : type.real) {
    if (cx.ledger.find_size(axis)) {
      if (cx.ledger.is_fixed(axis)) sized.insert(axis);
      if (!cx.ledger.is_fixed(axis)) varying.push_back(axis);
    } else {
      unsized.push_back(axis);
    }
  }
  if (unsized.size() > (varying.empty() ? 1 : 0)) {
    if (std::ranges::any_of(unsized, [&](AxisId axis) { return cx.ledger.is_excused(axis); }))
      throw AlreadyReported{};
    throw Error(
        "unsized-axis",
        fmt::format("{} have no size, and a vector can size only one; give the others theirs, as in `[{}=2]`",
                    cx.say.axes(unsized), cx.say.name(unsized.front())),
        expected.span);
  }
  const std::int64_t known = cx.graph.axes.volume(sized);
  const bool is_exact = unsized.empty() && varying.empty();
  if (is_exact ? count != known : count % known != 0) {
    Expected length = expected;
    length.error = "vector-length";
    length.rule = "An unnamed vector gives one number per element, in storage order.";
    refuse_value(
        cx, vector, type, length,
        fmt::format("the vector has {} numbers, not {}{}", count, is_exact ? "" : "a multiple of ", known),
        type.real);
  }
  if (!varying.empty()) {
    fill_varying(cx, varying, count / known, "a vector of numbers", vector.span);
    return {nearest(cx, vector.node, source, storage_place(cx, type.real)), type};
  }
  if (!unsized.empty())
    cx.ledger.set_size(unsized.front(), count / known, cx.ledger[unsized.front()].declared);
  return {cx.graph.view(vector.node, {{source, storage_index(cx.graph.axes, type.real)}}, type.axes()), type};
}

}  // namespace

AxisOrder contraction_order(const AxisOrder& a, const AxisOrder& b) {
  const AxisSet in_a(a);
  const AxisSet in_b(b);
  AxisOrder order;
  std::ranges::copy_if(a, std::back_inserter(order), [&](AxisId axis) { return in_b.contains(axis); });
  std::ranges::copy_if(a, std::back_inserter(order), [&](AxisId axis) { return !in_b.contains(axis); });
  std::ranges::copy_if(b, std::back_inserter(order), [&](AxisId axis) { return !in_a.contains(axis); });
  return order;
}

ArrayType agree(const Application& call, std::span<const Tensor> arguments) {
  AxisOrder order;
  for (const Tensor& argument : arguments) {
    if (argument.type.real != order) order = contraction_order(order, argument.type.real);
  }
  bool uses_dots = false;
  bool one_holds_all = false;
  for (const Tensor& argument : arguments) {
    const AxisOrder missing = unnamed_by(argument.type, order);
    if (missing.empty()) {
      one_holds_all = one_holds_all || !argument.type.is_scalar();
    } else if (argument.type.repeats_over_any) {
      uses_dots = true;
    } else {
      const Tensor& holder =
          *std::ranges::find_if(arguments, [&](const Tensor& x) { return x.type.has(missing[0]); });
      refuse_mismatch(call, *std::min(&argument, &holder), *std::max(&argument, &holder),
                      arguments.size() == 2 && call.left != nullptr);
    }
  }
  if (uses_dots && !one_holds_all) refuse_outer(call, arguments, order);
  const auto full =
      std::ranges::find_if(arguments, [&](const Tensor& x) { return x.type.real.size() == order.size(); });
  return with_common_repeats(arguments, full != arguments.end() ? full->type.real : order);
}

ArrayType outer_type(const Application& call, const Tensor& a, const Tensor& b) {
  const auto has_unnamed = [&](const Tensor& x) {
    return std::ranges::any_of(x.type.real, [&](AxisId axis) { return is_unnamed(call.cx, axis); });
  };
  if (has_unnamed(a) && has_unnamed(b)) {
    Fault("unnamed-outer", call.span,
          fmt::format("`{}` cannot tell two unnamed axes apart; name them first, as in `A : [i] ← 1 2`",
                      call.name()))
        .label(a.span, call.cx.say.type(a.type))
        .label(b.span, call.cx.say.type(b.type))
        .raise();
  }
  return with_common_repeats(std::array{a, b}, contraction_order(a.type.real, b.type.real));
}

Tensor conform(Context& cx, const Tensor& value, const ArrayType& type, const Expected& expected) {
  const AxisSet wanted = type.axes();
  const AxisOrder& had = value.type.real;
  if (had.size() == 1 && is_unnamed(cx, had[0]) && !wanted.contains(had[0])) {
    return lay_out_vector(cx, value, type, expected);
  }
  AxisOrder extra;
  std::ranges::copy_if(had, std::back_inserter(extra), [&](AxisId axis) { return !wanted.contains(axis); });
  const AxisOrder missing = refused_by(value.type, type.real);
  if (std::ranges::any_of(missing, [&](AxisId axis) { return cx.ledger.is_excused(axis); }))
    throw AlreadyReported{};
  if (!extra.empty()) {
    const std::string rename = rename_advice(cx, extra, (wanted - value.type.axes()).items());
    refuse_value(cx, value, type, expected,
                 fmt::format("the value has {}{}; {}", cx.say.axes(extra),
                             missing.empty() ? "" : " and lacks " + cx.say.axes(missing),
                             rename.empty() ? "reduce or index it, or change the type" : rename),
                 both(extra, missing));
  }
  if (!missing.empty()) {
    refuse_value(
        cx, value, type, expected,
        fmt::format("the value lacks {}; to repeat it, declare it first with the virtual axis `({})`",
                    cx.say.axes(missing), cx.say.name(missing.front())),
        missing);
  }
  for (const AxisId axis : type.real) cx.ledger.coordinates(axis, expected.span);
  return {cx.graph.broadcast(value.node, wanted), type};
}

Value conform(Context& cx, const Operand& value, const Value& like, const Expected& expected) {
  if (value.value.tensor() != nullptr && like.tensor() != nullptr) {
    return conform(cx, value.placed(), like.tensor()->type, expected);
  }
  const Tuple* given = value.value.tuple();
  if (given == nullptr || like.tuple() == nullptr || !given->has_structure_of(*like.tuple())) {
    Fault("tuple-mismatch", value.span,
          fmt::format("{} {}, but the value is {}{}", expected.subject, cx.say.type(like),
                      given != nullptr ? "the tuple " : "", cx.say.type(value.value)))
        .label(value.span, cx.say.type(value.value))
        .label(expected.span, cx.say.type(like))
        .note(like.tuple() == nullptr
                  ? "Numbers side by side are a vector, `1 2`; with commas they are a tuple."
                  : "The tuple keeps its structure: its parts and their field names.")
        .raise();
  }
  std::vector<Value> parts;
  for (std::size_t part = 0; part < given->parts.size(); ++part) {
    Expected leaf = expected;
    leaf.subject = fmt::format("in part {}, {}", given->key(part), expected.subject);
    parts.push_back(conform(cx, value.part(part), like.tuple()->parts[part], leaf));
  }
  return {std::move(parts), given->fields, value.span};
}

}  // namespace rosetta::check
