#include "ir/check/own_axes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "ir/check/index/indexer.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"

namespace rosetta::check {
namespace {

using Heirs = std::map<AxisId, AxisId>;

AxisId declared_in(const Scope& scope, const std::string& name) {
  const auto found = scope.own_axes.find(name);
  return found == scope.own_axes.end() ? AxisId() : found->second;
}

bool was_declared_before(const Context& cx, AxisId axis, const Scope& function) {
  return axis.valid() && cx.ledger[axis].order != 0 && cx.ledger[axis].order <= function.axes_at_definition;
}

AxisId visible_axis(const Context& cx, const Scope& scope, const std::string& name) {
  const AxisId own = own_axis(cx, scope, name);
  return own.valid() ? own : cx.ledger.find(name);
}

bool is_claimable(const Context& cx, const Scope& scope, const std::string& root) {
  return scope.is_function() && !is_axis_parameter(scope, root) && !scope.own_axes.contains(root) &&
         !was_declared_before(cx, visible_axis(cx, scope, root), scope);
}

// A size from -D alone is no declaration.
bool has_size(Context& cx, AxisId axis) {
  return axis.valid() && cx.ledger[axis].order != 0 && cx.ledger.find_size(axis);
}

void claim(Context& cx, Scope& scope, AxisId axis) {
  scope.own_axes[cx.ledger.name(axis)] = axis;
  ++cx.axes_claimed;
}

bool is_counted(const Context& cx, AxisId axis) {
  return axis.valid() && cx.counts.contains(cx.ledger[axis].size);
}

// One loop's axis gives way to another's.
void end_counted(Context& cx, AxisId axis) {
  if (is_counted(cx, axis)) end_names(cx, cx.ledger[axis].size);
}

[[noreturn]] void refuse_clash(const Context& cx, AxisId own, AxisId theirs, const std::string& problem,
                               Span call) {
  Fault("resized-axis", call,
        fmt::format("the result has the function's own axis {}, {}", cx.say.name(own), problem))
      .note(cx.say.origins({own, theirs}))
      .note("The caller declares such an axis by its name. Rename one, or make it an axis parameter.")
      .raise();
}

// The caller's axis for one of the callee's own. If the name is free there, it is the very same axis.
AxisId declare_in_caller(Context& cx, AxisId own, Span call) {
  Scope& caller = cx.calls.empty() ? cx.top : *cx.calls.back();
  const std::string name = cx.ledger.name(own);
  if (is_counted(cx, own))
    end_counted(cx, caller.is_function() ? declared_in(caller, name) : cx.ledger.find(name));
  if (is_claimable(cx, caller, name)) {
    claim(cx, caller, own);
    return own;
  }
  if (!caller.is_function() && !cx.ledger.has(name)) {
    cx.ledger.adopt(own);
    return own;
  }
  const AxisId theirs = axis_named(cx, caller, {name});
  if (cx.indexer != nullptr) cx.indexer->inherit(own, theirs);
  if (cx.ledger[theirs].order == 0) cx.ledger.note_from_call(theirs);
  const Axis given = cx.graph.axes[own];
  const SizeId size = cx.ledger[own].size;
  if (cx.ledger.find_size(theirs) && cx.ledger[theirs].size != size) {
    refuse_clash(cx, own, theirs,
                 fmt::format("of size {}, but here it has {}", cx.ledger.describe(size),
                             cx.ledger.describe(cx.ledger[theirs].size)),
                 call);
  }
  if (cx.ledger[own].labelled && cx.ledger[theirs].labelled && cx.graph.axes[theirs].labels != given.labels)
    refuse_clash(cx, own, theirs, "but here it has other labels", call);
  cx.ledger.set_size(theirs, size, call);
  if (cx.ledger[own].labelled) cx.ledger.set_labels(theirs, given.labels, call);
  return theirs;
}

Heirs find_heirs(Context& cx, const Scope& callee, const Operand& result) {
  AxisSet returned;
  for (const AxisId axis : result.value.is_data() ? real_axes(result.value) : AxisOrder())
    returned.insert(cx.ledger[axis].root);
  Heirs heirs;
  for (const AxisId own : callee.own_axes | std::views::values) {
    if (cx.ledger[own].ended) continue;
    AxisId heir = returned.contains(own) ? declare_in_caller(cx, own, result.span) : AxisId();
    if (heir == own) continue;
    for (const AxisId member : AxisOrder(cx.ledger[own].family)) {
      if (member != own && heir.valid()) heir = cx.ledger.primed(heir);
      heirs[member] = heir;
    }
  }
  return heirs;
}

Tensor renamed(Context& cx, const Tensor& leaf, const Heirs& heirs, Span call) {
  const auto heir_of = [&](AxisId axis) { return heirs.contains(axis) ? heirs.at(axis) : axis; };
  std::vector<std::pair<AxisId, AxisId>> changes;
  AxisOrder real;
  for (const AxisId axis : leaf.type.real) {
    if (real.emplace_back(heir_of(axis)) != axis) changes.emplace_back(axis, real.back());
  }
  ArrayType type{.repeats_over_any = leaf.type.repeats_over_any};
  for (const AxisId axis : leaf.type.repeats) {
    if (heir_of(axis).valid()) type.repeats.insert(heir_of(axis));
  }
  for (const auto& [own, theirs] : changes) {
    if (leaf.type.has(theirs)) refuse_clash(cx, own, theirs, "beside the caller's axis of that name", call);
  }
  return {changes.empty() ? leaf.node : cx.graph.rename(leaf.node, changes), type.with_real(real)};
}

}  // namespace

AxisId own_axis(const Context& cx, const Scope& scope, const std::string& name) {
  const Scope* outermost = nullptr;
  for (const Scope* level = &scope; level->is_function(); level = level->parent) {
    if (const AxisId own = declared_in(*level, name); own.valid()) return own;
    outermost = level;
  }
  if (outermost == nullptr || was_declared_before(cx, cx.ledger.find(name), *outermost)) return {};
  for (const Scope* caller : std::views::reverse(cx.calls)) {
    if (const AxisId own = declared_in(*caller, name); own.valid()) return own;
  }
  return {};
}

void claim_axis(Context& cx, Scope& scope, const std::string& name) {
  // `k′` has the size of `k`, so writing it declares nothing if that has one.
  if (unprimed(name) != name) return claim_if_unsized(cx, scope, name);
  if (is_claimable(cx, scope, name)) claim(cx, scope, cx.ledger.add_own(name));
}

void claim_if_unsized(Context& cx, Scope& scope, const std::string& name) {
  const std::string root = unprimed(name);
  if (!would_hide(cx, scope, root)) claim_axis(cx, scope, root);
}

void claim_for_counting(Context& cx, Scope& scope, const std::string& name) {
  end_counted(cx, scope.is_function() ? declared_in(scope, name) : cx.ledger.find(name));
  if (scope.is_function() && !scope.own_axes.contains(name)) claim(cx, scope, cx.ledger.add_own(name));
}

bool would_hide(Context& cx, const Scope& scope, const std::string& name) {
  return is_claimable(cx, scope, name) && has_size(cx, visible_axis(cx, scope, name));
}

Operand hand_over_axes(Context& cx, const Scope& callee, const Operand& result) {
  const Heirs heirs = find_heirs(cx, callee, result);
  if (heirs.empty()) return result;
  cx.ledger.retire(heirs, result.span);
  if (!result.value.is_data()) return result;

  const Value value =
      map_leaves(result.value, [&](const Tensor& leaf) { return renamed(cx, leaf, heirs, result.span); });
  record::Expr expr{.kind = record::Kind::Rename, .operands = {result.expr}, .span = result.span};
  for (const AxisId axis : real_axes(result.value)) {
    if (heirs.contains(axis)) expr.renamings.push_back({{axis}, {heirs.at(axis)}});
  }
  if (expr.renamings.empty()) return {value, result.span, result.expr};
  expr.symbol = cx.recorder.primitive(Primitive::Rho, false, {});
  return {value, result.span, cx.recorder.add(std::move(expr), value)};
}

void abandon_axes(Context& cx, const Scope& callee) {
  for (const std::string& name : callee.own_axes | std::views::keys) cx.ledger.excuse(name);
  static_cast<void>(hand_over_axes(cx, callee, {}));
}

}  // namespace rosetta::check
