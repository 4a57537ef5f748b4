#include <fmt/format.h>

#include <algorithm>

#include "ir/check/expressions/expressions.h"
#include "ir/check/names.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

using Kind = record::Statement::Kind;

// The value of a statement's right side, unless -D overrides it.
Operand right_side(Context& cx, Scope& scope, const syntax::Name& target, const syntax::Phrase& value) {
  if (const auto given = overridden(cx, scope, target, value)) return *given;
  declare_plain_sizes(cx, scope, value);
  return evaluate(cx, scope, value);
}

Expected expected_of(const std::string& name, const Declared& declared) {
  if (!declared.by_loop) {
    return {
        .subject = fmt::format("`{}` is declared", name),
        .span = declared.span,
        .rule = "L5: a value fits if it has the declared real axes, or may be repeated over those it lacks."};
  }
  return {.subject = fmt::format("`{}` enters the loop as", name),
          .span = declared.span,
          .error = "carried-type",
          .rule =
              "A carried name keeps the type that it had on entry. Declare it with its full type before the "
              "loop, or give the new value another name."};
}

void note_assigned(Context& cx, Scope& scope, const syntax::Name& name, Binding& binding, bool must_be_read) {
  binding.must_be_read = must_be_read && scope.is_function();
  if (!scope.is_function() && scope.loops.empty() && binding.value.is_data())
    cx.interface.last_assigned = name.text;
}

[[noreturn]] void refuse_collected(const syntax::Name& name, const Binding& binding) {
  Fault("bad-collection", name.span,
        fmt::format("`{}` is being collected, so until its loop ends it can only be collected again, along "
                    "the same axis",
                    name.text))
      .label(binding.span, "collected here")
      .label(name.span, "")
      .raise();
}

Value with_field(const Value& tuple, std::span<const syntax::Name> path, const Value& field) {
  if (path.empty()) return field;
  const Tuple& old = *tuple.tuple();
  std::vector<Value> parts = old.parts;
  Value& part = parts[std::ranges::find(old.fields, path.front().text) - old.fields.begin()];
  part = with_field(part, path.subspan(1), field);
  return {std::move(parts), old.fields, path.front().span};
}

// Gives a place that has been read a new value of the same type. The name's other fields stay the variables
// that they were.
void replace(Context& cx, Scope& scope, const syntax::Place& place, const Value& value, bool must_be_read) {
  const Binding outer = *find_name(scope, place.name.text).binding;
  Binding& binding = rebind(cx, scope, place.name);
  binding.value = with_field(outer.value, place.fields, fresh(cx, value, binding));
  note_assigned(cx, scope, place.name, binding, must_be_read);
}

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

record::ExprId assign_name(Context& cx, Scope& scope, const syntax::Name& name, const Operand& value,
                           bool must_be_read) {
  Value given = value.value;
  if (const Binding* old = scope.local(name.text)) {
    if (old->collected_by.valid()) refuse_collected(name, *old);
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
  const Value value(std::move(function));
  if (const Binding* old = scope.local(name.text); old != nullptr && old->declared.by_loop) {
    throw Error("carried-type",
                fmt::format("the loop carries `{}`, so it cannot become a function", name.text), name.span);
  }
  Binding& binding = bind(cx, scope, name, value);
  binding.declared = {};
  binding.collected_by = {};
  note_assigned(cx, scope, name, binding, must_be_read);
  return {.kind = Kind::Define, .symbol = cx.recorder.name(scope, name.text, value, name.span)};
}

record::Statement collect(Context& cx, Scope& scope, const syntax::Update& update, const OpenLoop& loop,
                          const Operand& slice) {
  const syntax::Name& name = update.target.name;
  const Binding* old = scope.local(name.text);
  if (old != nullptr && old->collected_by.valid() && old->collected_by != loop.region->id)
    refuse_collected(name, *old);
  const AxisId axis = loop.region->axis;
  for (const Tensor& leaf : leaves(slice.value)) {
    require_distinct(cx, leaf.type.stacked(axis).real, fmt::format("the collected `{}`", name.text),
                     slice.span);
  }
  if (old != nullptr) scope.local(name.text)->must_be_read = false;  // the last write in an iteration wins
  Binding& binding = bind(cx, scope, name, slice.value);
  binding.collected_by = loop.region->id;
  note_assigned(cx, scope, name, binding, true);
  return {.kind = Kind::Collect,
          .target = name_operand(cx, {&binding, &scope}, name).expr,
          .value = slice.expr,
          .symbol = cx.recorder.arrow(update.indices.span, update.value.span),
          .axis = axis};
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
      .note("Collecting takes one bare axis, of a loop that encloses it in the same scope.")
      .raise();
}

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
    value.value = conform(cx, value, declared.like, expected_of(name.text, declared));
  }
  Binding& binding = bind(cx, scope, name, value.value);
  binding.declared = declared;
  note_assigned(cx, scope, name, binding, true);
  if (declaration.is_input) note_input(cx, name, binding.value);
  return {.kind = declaration.is_input ? Kind::Input : Kind::Declare,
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

record::Statement check_update(Context& cx, Scope& scope, const syntax::Update& update) {
  const OpenLoop* loop = collecting_loop(cx, scope, update);
  if (loop == nullptr) require_updatable(cx, scope, update);
  const Operand slice = right_side(cx, scope, {}, update.value);
  require_data(cx, slice);
  if (loop != nullptr) return collect(cx, scope, update, *loop, slice);

  const std::vector<Index> indices = read_indices(cx, scope, update.indices);
  const Operand old = read_place(cx, scope, update.target);
  require_data(cx, old);
  const Value updated = check::update(cx, old, indices, update.indices.span, slice);
  replace(cx, scope, update.target, updated, true);
  const Operand target = place_operand(cx, scope, update.target);
  return {.kind = Kind::Assign,
          .target = record_index(cx, target, indices, update.indices.span, slice.value),
          .value = slice.expr,
          .symbol = cx.recorder.arrow(update.indices.span, update.value.span)};
}

record::Statement check_definition(Context& cx, Scope& scope, const syntax::Definition& definition) {
  return define(cx, scope, definition.name, {Closure{&definition, &definition.body, &scope}}, false);
}

record::ExprId bind_parameter(Context& cx, Scope& scope, const syntax::Pattern& pattern,
                              const Operand& argument) {
  return take_apart(cx, pattern, argument, [&](const syntax::Place& place, const Operand& part) {
    return assign_name(cx, scope, place.name, part, false);
  });
}

}  // namespace rosetta::check
