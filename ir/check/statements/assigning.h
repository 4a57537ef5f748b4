#pragma once

#include <string>

#include "ir/check/primitives/agreement.h"

// What assignments, declarations and updates have in common.
namespace rosetta::check {

// The value of a statement's right side, unless -D overrides `target`.
[[nodiscard]] Operand right_side(Context& cx, Scope& scope, const syntax::Name& target,
                                 const syntax::Phrase& value);

// The words for a value that does not fit a declared or carried name.
[[nodiscard]] Expected expected_of(const std::string& name, const Declared& declared);

// Gives a place that has been read a new value of the same type. The name's other fields stay the variables
// that they were.
void replace(Context& cx, Scope& scope, const syntax::Place& place, const Value& value, bool must_be_read);

// In a function, the name is now waiting to be read. At the top level, it may be the program's result.
void note_assigned(Context& cx, Scope& scope, const syntax::Name& name, Binding& binding, bool must_be_read);

[[noreturn]] void refuse_collected(const syntax::Name& name, const Binding& binding);

}  // namespace rosetta::check
