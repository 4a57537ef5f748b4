#include <algorithm>
#include <utility>

#include "base/error.h"
#include "faces/math/adjoint/forward.h"
#include "faces/math/context.h"

namespace rosetta::math::adjoint {

using record::ExprId;
using record::Statement;
using record::StatementId;

Forward::Forward(Draft& draft) : draft_(draft), record_(draft.record), make_(draft) {
  // A program that assigns π may first read the one that is predefined.
  for (std::size_t at = 0; at < record_.symbols.size(); ++at) {
    if (record_.symbols[at].name == "π") scope_[{SymbolId(at), {}}] = {draft_.define({}, make_.pi())};
  }
  for (const StatementId id : record_.program) statement(id);
  draft_.unit = nullptr;
}

const Tree<Variable*>* Forward::held(const std::string& name) const {
  const auto found = std::ranges::find_if(scope_, [&](const auto& entry) {
    return !entry.first.second.valid() && record_[entry.first.first].name == name;
  });
  return found == scope_.end() ? nullptr : &found->second;
}

// In a function, a name that is assigned starts from the outer name that it hides.
Forward::Variables& Forward::lookup(SymbolId symbol) {
  if (const auto found = scope_.find({symbol, {}}); found != scope_.end()) return found->second;
  const Variables* outer = held(record_[symbol].name);
  ensure(outer != nullptr, "a name of the record is read before it has a value");
  return scope_[{symbol, {}}] = *outer;
}

void Forward::statement(StatementId id) {
  const Statement& statement = record_[id];
  if (inlining_ == 0) statement_ = draft_.unit = draft_.new_unit(statement.span);
  if (statement.kind == Statement::Kind::Loop) return loop(id);
  const bool loads = statement.value.valid() && record_[statement.value].kind == Kind::Load;
  if (inlining_ > 0 && (loads || statement.kind == Statement::Kind::Save)) return file_statement(id);

  const bool shows = statement.kind == Statement::Kind::Show;
  Terms value;
  if (statement.value.valid() && (statement.target.valid() || shows)) value = evaluate(statement.value);
  if (statement.kind == Statement::Kind::Collect) {
    value = value.map([&](Term* leaf) { return shared(leaf); });
    assign(statement.target, value, statement.axis);
  } else if (statement.target.valid()) {
    assign(statement.target, value);
  }
  if (statement.kind == Statement::Kind::Input) {
    lookup(record_[statement.target].symbol).each([](Variable* input) {
      // A setting, such as a temperature, keeps the sign of its default.
      input->forecast =
          Forecast::of_data(input->type.axes.empty() ? input->forecast : input->forecast | Forecast());
    });
  }

  if (inlining_ == 0) {
    draft_.unit->value = value;
    return mark_source(id);
  }
  if (statement.kind == Statement::Kind::Setting) add_effect({.kind = Step::Kind::Setting, .statement = id});
  if (shows) value.each([&](Term* leaf) { add_effect({.kind = Step::Kind::Show, .value = leaf}); });
}

// A file knows its arrays by their names, so a `save` or a `load` must see the names that it was written
// with.
void Forward::file_statement(StatementId id) {
  const Statement& statement = record_[id];
  Step step = {.kind = Step::Kind::File, .statement = id};
  for (const record::Token& token : tokens_in(record_, statement.span)) {
    const auto held = scope_.find({token.symbol, {}});
    if (held != scope_.end()) step.locals[record_[token.symbol].name] = names_of(held->second);
  }
  if (!statement.target.valid()) return add_effect(std::move(step));

  const record::Expr& target = record_[statement.target];
  const std::string& name = record_[target.symbol].name;
  if (statement.kind == Statement::Kind::Assign) step.locals[name] = names_of(lookup(target.symbol));
  const Variables loaded = scope_[{target.symbol, {}}] = defined(name, target.value, {});
  step.holdings = {{name, loaded}};
  Step& added = draft_.add(std::move(step));
  loaded.each([&](Variable* leaf) {
    leaf->step = &added;
    leaf->ready = std::prev(draft_.block->steps.end());
  });
}

// A statement's effects keep their order, so all are written out if any part of it that has one is.
void Forward::add_effect(Step step) {
  step.unit = statement_;
  Step& added = draft_.add(std::move(step));
  statement_->effects.push_back(&added);
  if (draft_.unit != statement_) draft_.unit->effects.push_back(&added);
}

void Forward::assign(ExprId id, const Terms& value, AxisId collecting) {
  const record::Expr& target = record_[id];
  if (target.kind == Kind::Tuple) {
    for (std::size_t at = 0; at < target.operands.size(); ++at) assign(target.operands[at], value.part(at));
    return;
  }
  if (collecting.valid()) {
    // What the innermost loop collects from a name needs no variable of its own.
    const bool innermost = counters_.at(collecting) == draft_.block->counter;
    scope_[{target.symbol, collecting}] = value.map([&](Term* leaf) {
      return innermost && leaf->is(Kind::Name) ? leaf->variable : draft_.define({}, leaf);
    });

    return;
  }

  // X[a][b] ← v replaces one slice, as X[a, b] ← v does.
  AxisOrder axes;
  std::vector<Term*> indices;
  for (; record_[id].kind == Kind::Index; id = record_[id].operands[0]) {
    axes.insert(axes.end(), record_[id].axes.begin(), record_[id].axes.end());
    for (std::size_t at = 1; at < record_[id].operands.size(); ++at) {
      const std::size_t before = statement_->effects.size() + statement_->gradients.size();
      indices.push_back(evaluate(record_[id].operands[at]).leaf);
      if (inlining_ == 0 && statement_->effects.size() + statement_->gradients.size() > before)
        statement_->indices.emplace_back(record_[record_[id].operands[at]].span, indices.back());
    }
  }
  if (!axes.empty()) lookup(record::assigned(record_, id)[0]);
  std::string access;
  Variables& variables = slot(id, access);
  std::string stem = access;
  std::ranges::replace(stem, '.', '_');
  const Variables fresh =
      axes.empty() ? defined(stem, target.value, value) : updated(variables, value, axes, indices);
  if (inlining_ == 0) {
    variables.each([](Variable* old) {
      if (old != nullptr) old->reassigned = true;
    });
    hold(access, fresh);
  }
  variables = fresh;
}

// A parameter needs a variable of its own only if some ∇ tells it from its argument.
void Forward::pass(ExprId parameter, const Terms& argument) {
  const record::Expr& target = record_[parameter];
  if (target.kind == Kind::Tuple) {
    for (std::size_t at = 0; at < target.operands.size(); ++at) pass(target.operands[at], argument.part(at));
    return;
  }
  const record::Symbol& symbol = record_[target.symbol];
  const bool glyph = symbol.name == "⍺" || symbol.name == "⍵";
  scope_[{target.symbol, {}}] = argument.map([&](Term* leaf) {
    if (leaf->is(Kind::Name) && symbol.role != record::Role::Parameter) return leaf->variable;
    return draft_.define(glyph || !record_.sources.contains(target.span.file) ? "" : symbol.name, leaf);
  });
}

Forward::Variables Forward::defined(const std::string& stem, const Type& type, const Terms& value) {
  if (!type.is_tuple()) {
    const bool retyped =
        value.leaf != nullptr && !type.axes.empty() &&
        (value.leaf->type().axes != type.axes || value.leaf->type().virtual_axes != type.virtual_axes ||
         value.leaf->type().repeats_over_any != type.repeats_over_any);
    Variable* variable =
        draft_.add({.target = draft_.variable(stem, type), .value = value.leaf, .declares = retyped}).target;
    variable->in_source = inlining_ == 0;
    return {variable};
  }
  Variables tuple{.fields = type.fields};
  for (std::size_t at = 0; at < type.parts.size(); ++at) {
    const std::string field = type.fields.empty() ? std::to_string(at) : type.fields[at];
    tuple.parts.push_back(defined(stem + "_" + field, type.parts[at], value.part(at)));
  }
  return tuple;
}

Forward::Variables Forward::updated(const Variables& old, const Terms& value, const AxisOrder& axes,
                                    const std::vector<Term*>& indices) {
  if (old.parts.empty()) {
    std::vector<Term*> own;
    for (const Term* index : indices) own.push_back(draft_.copy(index));
    Variable* target = draft_.variable(old.leaf->stem, old.leaf->type);
    return {
        draft_.add({.target = target, .value = value.leaf, .base = old.leaf, .axes = axes, .indices = own})
            .target};
  }
  Variables tuple{.fields = old.fields};
  for (std::size_t at = 0; at < old.parts.size(); ++at)
    tuple.parts.push_back(updated(old.parts[at], value.part(at), axes, indices));
  return tuple;
}

Forward::Variables& Forward::slot(ExprId target, std::string& access) {
  const record::Expr& expr = record_[target];
  if (expr.kind == Kind::Name) {
    access = record_[expr.symbol].name;
    return scope_[{expr.symbol, {}}];
  }
  lookup(record::assigned(record_, target)[0]);
  Variables& tuple = slot(expr.operands[0], access);
  access += "." + expr.text;
  return tuple.parts.at(expr.part);
}

// Notes that the source holds these variables under `access`. Parts that have no field name can be had only
// by taking their tuple apart.
void Forward::hold(const std::string& access, const Variables& variables, bool reachable) {
  if (reachable && variables.fields.empty()) holdings_.push_back({access, variables});
  if (variables.parts.empty()) {
    variables.leaf->in_source = true;
    if (reachable) variables.leaf->access = access;
  }
  for (std::size_t at = 0; at < variables.parts.size(); ++at) {
    const bool named = reachable && !variables.fields.empty();
    hold(named ? access + "." + variables.fields[at] : "", variables.parts[at], named);
  }
}

void Forward::mark_source(StatementId id) {
  const Step& step =
      draft_.add({.kind = Step::Kind::Source, .statement = id, .holdings = std::exchange(holdings_, {})});
  for (const Holding& holding : step.holdings) {
    holding.variables.each(
        [&](Variable* variable) { variable->ready = std::prev(draft_.block->steps.end()); });
  }
}

}  // namespace rosetta::math::adjoint
