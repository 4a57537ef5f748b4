#pragma once

#include <string>

#include "ir/check/context.h"

// Finding, reading and binding the names of values, functions and axes.
namespace rosetta::check {

struct Found {
  Binding* binding = nullptr;
  Scope* owner = nullptr;

  explicit operator bool() const { return binding != nullptr; }
};

// The innermost binding, if there is one. Has no effect.
[[nodiscard]] Found find_name(Scope& scope, const std::string& name);
// The same, or an error if the name holds nothing that can be read.
[[nodiscard]] Found require_name(Context& cx, Scope& scope, const syntax::Name& name);
// The same, for a use of its value, which may make a loop carry it.
Found read_name(Context& cx, Scope& scope, const syntax::Name& name);

[[nodiscard]] Operand name_operand(Context& cx, Found found, const syntax::Name& name);
// Ready to be a part of a tuple, where a function too has an expression.
[[nodiscard]] Operand as_part(Context& cx, Operand operand);
[[nodiscard]] Operand field_of(Context& cx, const Operand& tuple, const syntax::Name& field);
[[nodiscard]] Operand read_place(Context& cx, Scope& scope, const syntax::Place& place);
// The same, for a place that has just been assigned: this does not count as reading it.
[[nodiscard]] Operand place_operand(Context& cx, Scope& scope, const syntax::Place& place);
// `P.inner.w`
[[nodiscard]] std::string name_of(const syntax::Place& place);

// Fails unless it is an array, or a tuple of them.
void require_data(Context& cx, const Operand& operand);

// The name's binding in this very scope, ready for a new value. It is new if there was none.
Binding& rebind(Context& cx, Scope& scope, const syntax::Name& name);
// The value with each leaf as a fresh variable of this name.
[[nodiscard]] Value fresh(Context& cx, const Value& value, const Binding& name);
// Gives the name a value, as it is but for being fresh.
Binding& bind(Context& cx, Scope& scope, const syntax::Name& name, const Value& value,
              RegionId collected_by = {});
[[nodiscard]] Diagnostic unread_assignment(const std::string& name, const Binding& binding);

[[nodiscard]] bool is_axis_parameter(const Scope& scope, const std::string& name);
[[nodiscard]] std::string unprimed(std::string name);
// One axis, unless it is an axis parameter that holds a list.
[[nodiscard]] AxisOrder axes_named(Context& cx, const Scope& scope, const syntax::Name& name);
[[nodiscard]] AxisId axis_named(Context& cx, const Scope& scope, const syntax::Name& name);

}  // namespace rosetta::check
