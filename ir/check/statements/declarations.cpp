#include <fmt/format.h>

#include "ir/check/expressions/expressions.h"
#include "ir/check/names.h"
#include "ir/check/own_axes.h"
#include "ir/check/statements/assigning.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

using Kind = record::Statement::Kind;

// Declares the sizes in a declaration's brackets, and returns its type.
ArrayType read_type(Context& cx, Scope& scope, const syntax::Declaration& declaration) {
  using enum syntax::Entry::Kind;
  ArrayType type;
  AxisOrder all;
  for (const syntax::Entry& entry : declaration.axes->entries) {
    if (entry.kind == Rest) {
      type.repeats_over_any = true;
      continue;
    }
    if (entry.kind == Axis) claim_if_unsized(cx, scope, entry.axis.text);
    for (const AxisId axis : entry.value ? AxisOrder{declare_size(cx, scope, entry.axis, *entry.value)}
                                         : axes_named(cx, scope, entry.axis)) {
      cx.ledger.mention(axis, entry.span);
      all.push_back(axis);
      if (entry.kind == Virtual) {
        type.repeats.insert(axis);
      } else {
        type.real.push_back(axis);
      }
    }
  }
  require_distinct(cx, all, fmt::format("`{}`", declaration.name.text), declaration.axes->span);
  return type;
}

}  // namespace

record::Statement check_declaration(Context& cx, Scope& scope, const syntax::Declaration& declaration) {
  const syntax::Name& name = declaration.name;
  if (const Binding* old = scope.local(name.text); old != nullptr && old->collected_by.valid())
    refuse_collected(name, *old);
  std::optional<ArrayType> type;
  Declared declared;
  if (declaration.axes) {
    type = read_type(cx, scope, declaration);
    declared = {Tensor{.type = *type}, declaration.axes->span};
  }

  Operand value;
  if (declaration.is_input) {
    value.value = read_input(cx, scope, declaration, type, value.expr);
  } else {
    value = declared_value(cx, scope, declaration, type);
    if (type) value.value = conform(cx, value, declared.like, expected_of(name.text, declared));
  }
  if (declaration.is_state) {
    value.value = read_state(cx, name, value);
    if (!type) declared = {value.value, name.span};
  }
  Binding& binding = bind(cx, scope, name, value.value);
  binding.declared = declared;
  note_assigned(cx, scope, name, binding, true);
  if (declaration.is_input) note_input(cx, name, binding.value);
  for (const NodeId leaf : declaration.is_state ? nodes_of(binding.value) : std::vector<NodeId>())
    cx.known_values.note_state(leaf);
  return {.kind = declaration.is_input   ? Kind::Input
                  : declaration.is_state ? Kind::State
                                         : Kind::Declare,
          .target = name_operand(cx, {&binding, &scope}, name).expr,
          .value = value.expr,
          .symbol = declaration.value
                        ? cx.recorder.arrow(declaration.axes ? declaration.axes->span : name.span,
                                            declaration.value->span)
                        : record::SymbolId{}};
}

Operand declared_value(Context& cx, Scope& scope, const syntax::Declaration& declaration,
                       const std::optional<ArrayType>& type) {
  const syntax::Phrase& phrase = *declaration.value;
  if (type && is_load(scope, phrase))
    return load(cx, scope, phrase, Tensor{.type = *type}, declaration.name.text);
  // In `B : [B] ← 0`, -D B=64 can only mean the axis.
  Operand value =
      right_side(cx, scope, type && !type->is_scalar() ? syntax::Name{} : declaration.name, phrase);
  require_data(cx, value);
  return value;
}

}  // namespace rosetta::check
