#pragma once

#include <optional>
#include <span>
#include <string>

#include "ir/check/context.h"

// Each function that checks one kind of statement returns its entry for the record.
namespace rosetta::check {

// statements.cpp

// Reports the statement's fault, if it has one, and leaves whatever it would have defined as failed.
void check_statement(Context& cx, Scope& scope, const syntax::Statement& statement);
// Likewise for each statement at the top level of a file.
void check_top_level(Context& cx, std::span<const syntax::Statement> statements);
// Likewise for each statement of a loop or an `if`.
void check_block(Context& cx, Scope& scope, const syntax::Block& block);
// Likewise for a function's body, whose result it returns.
[[nodiscard]] Value check_body(Context& cx, Scope& scope, const syntax::Block& body);
// `what` is "an input", say.
void require_top_level(const Context& cx, const Scope& scope, const std::string& what, Span span);

// recovery.cpp

// Makes later statements silent about the names and axes that this one failed to define.
void recover(Context& cx, Scope& scope, const syntax::Statement& failed);

// assignments.cpp

record::Statement check_assignment(Context& cx, Scope& scope, const syntax::Assignment& assignment);
record::Statement check_definition(Context& cx, Scope& scope, const syntax::Definition& definition);
record::ExprId bind_parameter(Context& cx, Scope& scope, const syntax::Pattern& pattern,
                              const Operand& argument);

// declarations.cpp

record::Statement check_declaration(Context& cx, Scope& scope, const syntax::Declaration& declaration);
// A declaration's right side, before it is given the declared type.
[[nodiscard]] Operand declared_value(Context& cx, Scope& scope, const syntax::Declaration& declaration,
                                     const std::optional<ArrayType>& type);

// updates.cpp

record::Statement check_update(Context& cx, Scope& scope, const syntax::Update& update);

// defines.cpp

// What -D gives in place of the first top-level assignment of a plain number or text.
[[nodiscard]] std::optional<Operand> overridden(Context& cx, const Scope& scope, const syntax::Name& target,
                                                const syntax::Phrase& value);
// Reports each -D that has overridden nothing.
void check_defines(Context& cx);

// loops.cpp

record::Statement check_loop(Context& cx, Scope& scope, const syntax::Loop& loop, Span span);

// conditionals.cpp

record::Statement check_conditional(Context& cx, Scope& scope, const syntax::Conditional& conditional,
                                    Span span);
record::Statement check_assertion(Context& cx, Scope& scope, const syntax::Assertion& assertion, Span span);
// The scalar after `if` or `until`.
[[nodiscard]] Operand evaluate_condition(Context& cx, Scope& scope, const syntax::Block& condition,
                                         const std::string& keyword);

// state.cpp

// What a call finds in the state, before it is bound to its name.
[[nodiscard]] Value read_state(Context& cx, const syntax::Name& name, const Operand& first);
// Adds what the call leaves there to a library's outputs.
void finish_state(Context& cx);

// inputs.cpp

// The input's value, before it is bound to its name. Sets `given` to the default's expression.
[[nodiscard]] Value read_input(Context& cx, Scope& scope, const syntax::Declaration& declaration,
                               const std::optional<ArrayType>& type, record::ExprId& given);
// Notes the variables of an input that has just been bound.
void note_input(Context& cx, const syntax::Name& name, const Value& variables);
// Reports each --in and --shape that no input has taken.
void check_supplied(Context& cx);

// outputs.cpp

// Sets the program's outputs once it has ended: for a backward pass, the inputs' adjoints.
void finish_outputs(Context& cx);
// Then makes the program its own backward pass.
[[nodiscard]] ForwardPart turn_backward(Context& cx);

// effects.cpp

// An expression or a text on its own.
record::ExprId check_printing(Context& cx, Scope& scope, const syntax::Phrase& phrase);

// saving.cpp

record::Statement check_save(Context& cx, Scope& scope, const syntax::Save& save, Span span);

// loading.cpp

[[nodiscard]] bool is_load(Scope& scope, const syntax::Phrase& phrase);
// Loads a value with the structure and the types of `like`, whose axes need have no sizes yet. `name` is what
// `save` would have called it; `among_others` says that the file must be searched for that key.
[[nodiscard]] Operand load(Context& cx, Scope& scope, const syntax::Phrase& phrase, const Value& like,
                           const std::string& name, bool among_others = false);
// With what the ledger knows of the axes, and no path yet.
[[nodiscard]] LoadRequest request_for(Context& cx, const AxisOrder& axes);
// Reads a file, and places its error or its warning at `span`.
[[nodiscard]] Loaded read_data(Context& cx, const LoadRequest& request, Span span);
// Gives the fixed axes the sizes of some data, or checks that they have them. `source` is the file's name,
// say.
void size_from_data(Context& cx, const AxisOrder& axes, const std::vector<std::int64_t>& shape,
                    const std::string& source, Span span);

}  // namespace rosetta::check
