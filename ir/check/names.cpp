#include "ir/check/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/unicode.h"
#include "ir/check/index/indexer.h"
#include "ir/check/lengths.h"
#include "ir/check/missing_name.h"
#include "ir/check/own_axes.h"
#include "lexer/foreign_words.h"
#include "lexer/lexer.h"

namespace rosetta::check {
namespace {

constexpr std::string_view kPrime = "′";

// Makes a name that has a value in `scope` start each iteration of the loop with the last one's value.
void carry(Context& cx, Scope& scope, OpenLoop& loop, const std::string& name) {
  Binding& binding = *scope.local(name);
  const std::size_t first_slot = loop.region->firsts.size();
  const Value entry = map_leaves(binding.value, [&](const Tensor& leaf) {
    return Tensor{cx.regions.add_slot(*loop.region, leaf.node), leaf.type};
  });
  loop.carried.push_back({name, entry, first_slot, binding.declared});
  binding.value = fresh(cx, entry, binding);
  cx.recorder.bound(scope, name, binding.value, loop.region->id);
  binding.declared = {entry, binding.span, true};
  for (OpenBranch* branch : scope.branches) {
    if (branch->opened_at > loop.opened_at && branch->before.contains(name)) branch->before[name] = binding;
  }
}

// A loop carries a name that its body reads before assigning it.
void carry_if_unassigned(Context& cx, Scope& scope, const std::string& name) {
  const Binding& binding = *scope.local(name);
  if (binding.coordinate_of.valid()) return;
  for (OpenLoop* loop : scope.loops) {
    const bool changes = loop->targets.assigned.contains(name) ||
                         (loop->targets.collects.contains(name) && binding.assigned_at > 0);
    if (changes && binding.assigned_at < loop->opened_at && loop->carried_names.insert(name).second)
      carry(cx, scope, *loop, name);
  }
}

// A function's loop that reads an outer name and then assigns it carries a local copy.
Found copy_into_loops(Context& cx, Scope& scope, const std::string& name, const Binding& outer) {
  Binding& copy =
      scope.bindings[name] = {.value = outer.value, .span = outer.span, .serial = cx.new_serial()};
  carry_if_unassigned(cx, scope, name);
  return {&copy, &scope};
}

// The parameter that `name` is, or is a primed copy of, and how many primes it adds.
std::pair<const AxisOrder*, int> find_parameter(const Scope& scope, std::string name) {
  for (int primes = 0;; ++primes) {
    for (const Scope* level = &scope; level != nullptr; level = level->parent) {
      const auto found = level->axis_parameters.find(name);
      if (found != level->axis_parameters.end()) return {&found->second, primes};
    }
    if (!name.ends_with(kPrime)) return {nullptr, 0};
    name.resize(name.size() - kPrime.size());
  }
}

}  // namespace

Found find_name(Scope& scope, const std::string& name) {
  for (Scope* level = &scope; level != nullptr; level = level->parent) {
    if (Binding* binding = level->local(name)) return {binding, level};
    if (level->takes_omega && name == "⍺") break;
  }
  return {};
}

Found require_name(Context& cx, Scope& scope, const syntax::Name& name) {
  const Found found = find_name(scope, name.text);
  if (!found) refuse_unknown(cx, scope, name);
  const auto refuse = [&](const std::string& why) {
    Fault("unreadable-name", name.span, fmt::format("`{}` cannot be read here, since {}", name.text, why))
        .label(found.binding->span, "assigned here")
        .label(name.span, "")
        .raise();
  };
  if (!found.binding->unreadable.empty()) refuse(found.binding->unreadable);
  if (found.binding->value.failed()) throw AlreadyReported{};
  if (found.binding->collected_by.valid()) refuse_reading_collected(name, found.binding->span);
  if (const AxisId ended = ended_axis(cx, found.binding->value); ended.valid())
    refuse(fmt::format("its axis {} has ended; reduce it first, or give each loop an axis of its own",
                       cx.say.name(ended)));
  return found;
}

Found read_name(Context& cx, Scope& scope, const syntax::Name& name) {
  Found found = require_name(cx, scope, name);
  found.binding->must_be_read = false;
  found.binding->read_at = cx.tick();
  if (found.binding->value.is_data()) carry_if_unassigned(cx, *found.owner, name.text);
  if (cx.indexer != nullptr) cx.indexer->value(*found.owner, name, found.binding->value);
  if (!found.binding->value.is_data()) return found;

  std::vector<Scope*> copiers;
  for (Scope* level = &scope; level != found.owner; level = level->parent) {
    if (!level->loops.empty() && level->loops.front()->targets.assigned.contains(name.text))
      copiers.push_back(level);
  }
  for (auto level = copiers.rbegin(); level != copiers.rend(); ++level) {
    found = copy_into_loops(cx, **level, name.text, *found.binding);
    found.binding->read_at = cx.tick();
  }
  return found;
}

Operand name_operand(Context& cx, Found found, const syntax::Name& name) {
  const Binding& binding = *found.binding;
  const bool is_predefined = found.owner == &cx.predefined;
  Operand operand{binding.value, name.span};
  if (const Function* function = binding.value.function()) {
    const auto* closure = std::get_if<Closure>(&function->callee);
    if (closure == nullptr && (is_predefined || name.span.file == cx.reporter.prelude)) return operand;
    operand.symbol = cx.recorder.name(*found.owner, name.text, binding.value, name.span);
    if (is_predefined) cx.recorder.document(operand.symbol, *closure->comment);
    return operand;
  }
  record::Expr expr{.kind = record::Kind::Name, .span = name.span};
  if (binding.coordinate_of.valid()) {
    expr.kind = record::Kind::Position;
    expr.symbol = cx.recorder.axis(binding.coordinate_of, name.span);
    expr.axes = {binding.coordinate_of};
  } else {
    expr.symbol = is_predefined ? cx.recorder.primitive(Primitive::Pi, false, name.span)
                                : cx.recorder.name(*found.owner, name.text, binding.value, name.span);
  }
  operand.expr = cx.recorder.add(std::move(expr), operand.value);
  return operand;
}

Operand as_part(Context& cx, Operand operand) {
  if (operand.value.tensor() != nullptr) operand.value = operand.placed();
  if (operand.value.function() == nullptr) return operand;
  Function function = *operand.value.function();
  function.written = operand.span;
  function.symbol = operand.symbol;
  record::Expr expr{.kind = record::Kind::Function, .symbol = operand.symbol, .span = operand.span};
  const auto* closure = std::get_if<Closure>(&function.callee);
  const bool is_named = operand.symbol.valid() && rosetta::read_name(cx.sources.text(operand.span)) &&
                        (closure != nullptr || cx.predefined.local(cx.say.quote(operand.span)) == nullptr);
  if (closure != nullptr && !operand.symbol.valid() && function.weaves.empty()) {
    expr.span = closure->body->span;
  } else if (!is_named) {
    expr.text = cx.say.quote(operand.span);
  }
  if (function.spelling.empty() || !is_named) function.spelling = cx.say.quote(operand.span);
  operand.value = Value(std::move(function));
  operand.expr = cx.recorder.add(std::move(expr), operand.value);
  return operand;
}

Operand field_of(Context& cx, const Operand& tuple, const syntax::Name& field) {
  const Tuple* held = tuple.value.tuple();
  const std::optional<std::size_t> part = held != nullptr ? held->part_named(field.text) : std::nullopt;
  if (!part) {
    const std::vector<std::string> fields = held != nullptr ? held->fields : std::vector<std::string>();
    const auto nearest = unicode::nearest(field.text, fields);
    std::string advice = nearest ? fmt::format("; did you mean `{}`?", *nearest) : "";
    if (fields.empty() && !counterpart(field.text).empty())
      advice = fmt::format("; {}", counterpart(field.text));
    Fault("unknown-field", field.span,
          fmt::format("`{}` has no field `{}`{}", cx.say.quote(tuple.span), field.text, advice))
        .label(tuple.span, cx.say.type(tuple.value))
        .label(field.span, "")
        .note(fields.empty() ? "Only a tuple written as `(w: W, b: B)` has fields." : "")
        .raise();
  }
  Operand result{held->parts[*part], cover(tuple.span, field.span)};
  result.expr = cx.recorder.add({.kind = record::Kind::Field,
                                 .operands = {tuple.expr},
                                 .span = result.span,
                                 .text = field.text,
                                 .part = static_cast<int>(*part)},
                                result.value);
  return result;
}

Operand read_place(Context& cx, Scope& scope, const syntax::Place& place) {
  read_name(cx, scope, place.name);
  return place_operand(cx, scope, place);
}

Operand place_operand(Context& cx, Scope& scope, const syntax::Place& place) {
  Operand operand = name_operand(cx, find_name(scope, place.name.text), place.name);
  for (const syntax::Name& field : place.fields) operand = field_of(cx, operand, field);
  return operand;
}

std::string name_of(const syntax::Place& place) {
  std::string name = place.name.text;
  for (const syntax::Name& field : place.fields) name += "." + field.text;
  return name;
}

void require_data(Context& cx, const Operand& operand) {
  if (operand.value.is_data()) return;
  const std::string written = cx.say.quote(operand.span);
  if (operand.value.text() != nullptr) {
    throw Error(
        "text-as-value",
        fmt::format("{} is text, which can only be printed, passed, or be a file's name or key", written),
        operand.span);
  }
  if (operand.value.tuple() != nullptr) {
    const bool is_function = operand.value.holds_function();
    throw Error(
        is_function ? "function-as-value" : "text-as-value",
        fmt::format("the tuple `{}` holds a {}, so it can only be named, passed, woven or taken apart",
                    written, is_function ? "function" : "text"),
        operand.span);
  }
  throw Error("missing-argument",
              fmt::format("`{0}` is a function, and needs an argument on its right, as in `{0} X`", written),
              operand.span);
}

Diagnostic unread_assignment(const std::string& name, const Binding& binding) {
  return Fault("unread-assignment", binding.span,
               fmt::format("nothing reads `{}` after this assignment; return it, or remove the assignment",
                           name))
      .note("A function's assignments are local: they change no name outside it.")
      .error();
}

Binding& rebind(Context& cx, Scope& scope, const syntax::Name& name) {
  const auto [entry, is_new] = scope.bindings.try_emplace(name.text);
  Binding& binding = entry->second;
  if (is_new) binding.serial = cx.new_serial();
  if (binding.coordinate_of.valid()) {
    Fault("loop-name", name.span,
          fmt::format("`{}` is the loop's coordinate, so its body cannot assign it; use another name",
                      name.text))
        .label(binding.span, "the loop")
        .label(name.span, "assigned here")
        .raise();
  }
  for (OpenLoop* loop : scope.loops) {
    if (binding.assigned_at > loop->opened_at || binding.read_at < loop->opened_at) continue;
    loop->read_first.insert(name.text);
    if (binding.value.is_data() || binding.value.failed()) continue;
    throw Error(
        "carried-type",
        fmt::format(
            "this loop uses `{}` and then changes it, but only arrays and tuples of them can be carried",
            name.text),
        name.span);
  }
  if (binding.must_be_read && !binding.declared.exists()) cx.report(unread_assignment(name.text, binding));
  if (!scope.is_function() && cx.interface.state.contains(name.text))
    cx.interface.has_assigned_state |= !is_new;
  binding.must_be_read = false;
  binding.unreadable.clear();
  binding.span = name.span;
  binding.assigned_at = cx.tick();
  return binding;
}

Value fresh(Context& cx, const Value& value, const Binding& name) {
  return map_leaves(value, [&](const Tensor& leaf) {
    const NodeId variable = cx.graph.variable(leaf.node);
    cx.flow.note_name(variable, name.serial);
    return Tensor{variable, leaf.type};
  });
}

Binding& bind(Context& cx, Scope& scope, const syntax::Name& name, const Value& value,
              RegionId collected_by) {
  Binding& binding = rebind(cx, scope, name);
  binding.value = fresh(cx, value, binding);
  if (collected_by.valid()) {
    binding.collected_by = collected_by;
  } else {
    cx.recorder.bound(scope, name.text, binding.value);
  }
  if (cx.indexer != nullptr) cx.indexer->value(scope, name, collected_by.valid() ? Value() : binding.value);
  return binding;
}

bool is_axis_parameter(const Scope& scope, const std::string& name) {
  return find_parameter(scope, name).first != nullptr;
}

std::string unprimed(std::string name) {
  while (name.ends_with(kPrime)) name.resize(name.size() - kPrime.size());
  return name;
}

AxisOrder axes_named(Context& cx, const Scope& scope, const syntax::Name& name) {
  auto [parameter, primes] = find_parameter(scope, name.text);
  const std::string root = unprimed(name.text);
  const AxisId own = parameter == nullptr ? own_axis(cx, scope, root) : AxisId();
  if (own.valid()) primes = static_cast<int>((name.text.size() - root.size()) / kPrime.size());
  AxisOrder axes =
      parameter != nullptr ? *parameter : AxisOrder{own.valid() ? own : cx.ledger.named(name.text)};
  for (AxisId& axis : axes) {
    for (int prime = 0; prime < primes; ++prime) axis = cx.ledger.primed(axis);
  }
  if (parameter == nullptr) cx.recorder.axis(axes.front(), name.span);
  if (cx.indexer != nullptr) cx.indexer->axes(name, axes);
  return axes;
}

AxisId axis_named(Context& cx, const Scope& scope, const syntax::Name& name) {
  const AxisOrder axes = axes_named(cx, scope, name);
  if (axes.size() == 1) return axes.front();
  throw Error(
      "bad-brackets",
      fmt::format("one axis is needed here, but the parameter {} holds {}", name.text, cx.say.axes(axes)),
      name.span);
}

}  // namespace rosetta::check
