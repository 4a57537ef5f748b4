#include <fmt/format.h>

#include "ir/check/expressions/expressions.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/statements/assigning.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

using Kind = record::Statement::Kind;

record::ExprId assign_field(Context& cx, Scope& scope, const syntax::Place& place, const Operand& value,
                            bool must_be_read) {
  require_data(cx, value);
  const Operand old = read_place(cx, scope, place);
  replace(cx, scope, place,
          conform(cx, value, old.value,
                  {.subject = fmt::format("the field `{}` is", name_of(place)),
                   .span = place.span,
                   .rule = "A field keeps its type when it is assigned."}),
          must_be_read);
  return place_operand(cx, scope, place).expr;
}

record::SymbolId bind_function(Context& cx, Scope& scope, const syntax::Name& name, const Value& function,
                               bool must_be_read) {
  if (const Binding* old = scope.local(name.text); old != nullptr && old->declared.by_loop) {
    throw Error("carried-type",
                fmt::format("the loop carries `{}`, so it cannot become a function", name.text), name.span);
  }
  Binding& binding = bind(cx, scope, name, function);
  binding.declared = {};
  binding.collected_by = {};
  note_assigned(cx, scope, name, binding, must_be_read);
  return cx.recorder.name(scope, name.text, function, name.span);
}

record::ExprId assign_name(Context& cx, Scope& scope, const syntax::Name& name, const Operand& value,
                           bool must_be_read) {
  if (value.value.function() != nullptr) {
    const record::SymbolId symbol = bind_function(cx, scope, name, value.value, must_be_read);
    record::Expr expr{.kind = record::Kind::Function, .symbol = symbol, .span = name.span};
    // A primitive leaves no call in the record, so the name says which it holds.
    const Function& function = *value.value.function();
    const auto* closure = std::get_if<Closure>(&function.callee);
    if (closure == nullptr || closure->body->span.file == cx.reporter.prelude || function.brackets ||
        !function.weaves.empty())
      expr.text = function.spelling;
    return cx.recorder.add(std::move(expr), value.value);
  }
  Value given = value.value;
  if (Binding* old = scope.local(name.text)) {
    if (old->collected_by.valid()) refuse_collected(name, *old);
    if (ended_axis(cx, old->declared.like).valid()) old->declared = {};
    if (old->declared.exists()) {
      require_data(cx, value);
      given = conform(cx, value, old->declared.like, expected_of(name.text, old->declared));
    }
  }
  Binding& binding = bind(cx, scope, name, given);
  note_assigned(cx, scope, name, binding, must_be_read);
  return name_operand(cx, {&binding, &scope}, name).expr;
}

void require_parts(const Context& cx, const syntax::Pattern& pattern, const Operand& value) {
  const Tuple* tuple = value.value.tuple();
  if (tuple != nullptr && tuple->parts.size() == pattern.parts.size()) return;
  const bool is_shown = pattern.span.file != cx.reporter.prelude;
  Fault("tuple-mismatch", value.span,
        fmt::format("`{}` takes apart a tuple of {}, but is given {}", cx.say.quote(pattern.span),
                    count_of(pattern.parts.size(), "part"),
                    tuple != nullptr ? count_of(tuple->parts.size(), "part")
                                     : cx.say.type(value.value) + ", which is no tuple"))
      .label(is_shown ? pattern.span : Span{}, "")
      .label(value.span, cx.say.type(value.value))
      .note(value.value.tensor() != nullptr
                ? "A tuple of numbers has commas, `(1, 2)`; `unstack` makes one of an array."
                : "")
      .raise();
}

record::ExprId take_apart(Context& cx, const syntax::Pattern& pattern, const Operand& value,
                          const std::function<record::ExprId(const syntax::Place&, const Operand&)>& give) {
  if (!pattern.is_tuple()) return give(pattern.place, value);
  require_parts(cx, pattern, value);
  std::vector<record::ExprId> parts;
  for (std::size_t at = 0; at < pattern.parts.size(); ++at) {
    parts.push_back(take_apart(cx, pattern.parts[at], value.part(at), give));
  }
  return cx.recorder.add_targets(std::move(parts), pattern.span);
}

// What a `load` gives a pattern of places that have values.
Operand load_into(Context& cx, Scope& scope, const syntax::Pattern& pattern, const syntax::Phrase& phrase,
                  bool among_others) {
  if (pattern.is_tuple()) {
    std::vector<Value> parts;
    record::Expr expr{.kind = record::Kind::Tuple, .span = phrase.span};
    for (const syntax::Pattern& part : pattern.parts) {
      const Operand loaded = load_into(cx, scope, part, phrase, true);
      parts.push_back(loaded.value);
      expr.operands.push_back(loaded.expr);
    }
    const Value tuple(std::move(parts), {}, pattern.span);
    return {tuple, phrase.span, cx.recorder.add(std::move(expr), tuple)};
  }
  const Found found = find_name(scope, pattern.place.name.text);
  if (!found || (!found.binding->value.is_data() && !found.binding->value.failed())) {
    throw Error(
        "misplaced-load",
        fmt::format("`load` needs to know the axes of `{0}`; declare them, as in `{0} : [a, b] ← load …`",
                    pattern.place.name.text),
        pattern.span);
  }
  return load(cx, scope, phrase, read_place(cx, scope, pattern.place).value, name_of(pattern.place),
              among_others);
}

record::Statement define(Context& cx, Scope& scope, const syntax::Name& name, Function function,
                         bool must_be_read) {
  auto* closure = std::get_if<Closure>(&function.callee);
  if (closure != nullptr && closure->name.empty()) closure->name = name.text;
  return {.kind = Kind::Define,
          .symbol = bind_function(cx, scope, name, Value(std::move(function)), must_be_read)};
}

}  // namespace

record::Statement check_assignment(Context& cx, Scope& scope, const syntax::Assignment& assignment) {
  const syntax::Pattern& target = assignment.target;
  const bool is_name = !target.is_tuple() && target.place.fields.empty();
  const Operand value =
      is_load(scope, assignment.value)
          ? load_into(cx, scope, target, assignment.value, false)
          : right_side(cx, scope, is_name ? target.place.name : syntax::Name{}, assignment.value);
  const record::SymbolId arrow = cx.recorder.arrow(target.span, assignment.value.span);
  if (is_name && value.value.function() != nullptr)
    return define(cx, scope, target.place.name, *value.value.function(), true);
  const auto give = [&](const syntax::Place& place, const Operand& part) {
    return place.fields.empty() ? assign_name(cx, scope, place.name, part, !target.is_tuple())
                                : assign_field(cx, scope, place, part, !target.is_tuple());
  };
  return {.kind = Kind::Assign,
          .target = take_apart(cx, target, value, give),
          .value = value.expr,
          .symbol = arrow};
}

record::Statement check_definition(Context& cx, Scope& scope, const syntax::Definition& definition) {
  Closure closure{&definition, &definition.body, &scope};
  closure.axes_at_definition = cx.ledger.declarations();
  const Binding* old = scope.local(definition.name.text);
  const Function* function = old != nullptr ? old->value.function() : nullptr;
  const Closure* earlier = function != nullptr ? std::get_if<Closure>(&function->callee) : nullptr;
  // An alias is no header of this name, so it is replaced whole.
  if (earlier != nullptr && earlier->header != nullptr && earlier->scope == &scope &&
      earlier->name == definition.name.text && !function->brackets && function->weaves.empty()) {
    Closure other = earlier->for_call(!definition.left);
    other.other = nullptr;
    if (other.header->left.has_value() != definition.left.has_value())
      closure.other = std::make_shared<const Closure>(std::move(other));
  }
  return define(cx, scope, definition.name, {closure}, false);
}

record::ExprId bind_parameter(Context& cx, Scope& scope, const syntax::Pattern& pattern,
                              const Operand& argument) {
  return take_apart(cx, pattern, argument, [&](const syntax::Place& place, const Operand& part) {
    return assign_name(cx, scope, place.name, part, false);
  });
}

}  // namespace rosetta::check
