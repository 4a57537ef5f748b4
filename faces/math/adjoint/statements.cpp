#include <algorithm>
#include <utility>

#include "base/error.h"
#include "faces/math/adjoint/forward.h"
#include "faces/math/context.h"

namespace rosetta::math::adjoint {
namespace {

using record::ExprId;
using record::Statement;
using record::StatementId;

template <typename Leaf>
const Tree<Leaf>& part_of(const Tree<Leaf>& tree, std::size_t part) {
  return tree.parts.empty() ? tree : tree.parts.at(part);
}

bool has_type(const Tree<Variable*>& variables, const Type& type) {
  if (variables.parts.empty())
    return !type.is_tuple() && AxisSet(variables.leaf->type.axes) == AxisSet(type.axes);
  return std::ranges::equal(variables.parts, type.parts, has_type);
}

bool reads(const Term* term, const Variable* variable) {
  return term != nullptr &&
         (term->variable == variable ||
          std::ranges::any_of(term->operands, [&](const Term* operand) { return reads(operand, variable); }));
}

bool reads(Place first, Place end, const Variable* variable) {
  return std::any_of(first, end, [&](const Step& step) {
    const auto in = [&](const Term* term) { return reads(term, variable); };
    return step.kind == Step::Kind::File || step.base == variable || in(step.value) ||
           std::ranges::any_of(step.indices, in) ||
           (step.loop != nullptr && reads(step.loop->steps.begin(), step.loop->steps.end(), variable));
  });
}

// What a loop's body assigns or collects, with the expression that first names it.
void find_assigned(const record::Record& record, const std::vector<StatementId>& body,
                   std::map<std::pair<SymbolId, AxisId>, const record::Expr*>& found) {
  for (const StatementId id : body) {
    const Statement& statement = record[id];
    find_assigned(record, statement.body, found);
    if (!statement.target.valid()) continue;
    const std::vector<SymbolId> names = record::assigned(record, statement.target);
    each_expr(record, statement.target, [&](const record::Expr& expr) {
      if (expr.kind != Kind::Name || std::ranges::find(names, expr.symbol) == names.end()) return;
      found.emplace(
          std::pair(expr.symbol, statement.kind == Statement::Kind::Collect ? statement.axis : AxisId()),
          &expr);
    });
  }
}

}  // namespace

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
    for (std::size_t at = 0; at < target.operands.size(); ++at)
      assign(target.operands[at], part_of(value, at));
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
    for (std::size_t at = 0; at < target.operands.size(); ++at)
      pass(target.operands[at], part_of(argument, at));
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
    tuple.parts.push_back(defined(stem + "_" + field, type.parts[at], part_of(value, at)));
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
    tuple.parts.push_back(updated(old.parts[at], part_of(value, at), axes, indices));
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

void Forward::loop(StatementId id) {
  const Statement& statement = record_[id];
  std::map<Key, const record::Expr*> assigned;
  find_assigned(record_, statement.body, assigned);
  std::map<Key, Variables> initial;
  for (const auto& [key, name] : assigned) {
    if (key.second.valid()) continue;
    const Variables* outer = inlining_ > 0 ? held(record_[key.first].name) : nullptr;
    if (scope_.contains(key) || (outer != nullptr && has_type(*outer, name->value)))
      initial[key] = carried_into(lookup(key.first), record_[key.first].role == record::Role::Parameter);
  }

  Block& block = draft_.open_loop(statement.axis, inlining_ == 0);
  Variable* outer_counter = std::exchange(counters_[statement.axis], block.counter);
  std::map<Key, Variables> inner;
  for (const auto& [key, before] : initial) {
    inner[key] = scope_[key] = before.map([&](Variable* first) {
      Variable* variable = draft_.variable(first->stem, first->type);
      variable->storage = first->storage;
      variable->forecast = variable->forecast | first->forecast;
      variable->ready = block.steps.begin();
      return variable;
    });
    if (inlining_ == 0) hold(record_[key.first].name, inner[key]);
  }
  if (inlining_ == 0) mark_source();

  for (const StatementId inside : statement.body) this->statement(inside);

  std::map<Key, Variables> next;
  std::map<Key, Variables> stacks;
  for (const auto& [key, name] : assigned) {
    if (!scope_.contains(key)) continue;
    const std::string& stem = record_[key.first].name;
    if (key.second == statement.axis) {
      stacks[{key.first, {}}] =
          scope_[key].map([&](Variable* slice) { return collected(block, stem, draft_.name(slice)); });
      scope_.erase(key);
    } else {
      next[key] = scope_[key];
    }
  }
  const std::map<Key, Variables> assigned_last = next;
  for (auto& [key, last] : next) {
    if (inlining_ > 0 && inner.contains(key)) last = carried_back(last, inner[key]);
  }
  counters_[statement.axis] = outer_counter;
  draft_.close_loop(inlining_ == 0 ? id : StatementId());

  for (const auto& [key, last] : next) {
    const bool carried = inner.contains(key);
    scope_[key] = carried_out(block, carried ? initial[key] : Variables(), carried ? inner[key] : Variables(),
                              last, assigned_last.at(key));
    if (inlining_ == 0 && !key.second.valid()) hold(record_[key.first].name, scope_[key]);
  }
  for (const auto& [key, stack] : stacks) {
    scope_[key] = stack.map([&](Variable* leaf) {
      return block.axis == statement.axis
                 ? leaf
                 : draft_.define(leaf->stem, along_written(block, statement.axis, leaf));
    });
    if (inlining_ == 0) hold(record_[key.first].name, scope_[key]);
  }
  if (inlining_ == 0) mark_source();
}

// In an inlined loop, the values of a carried name share one new name. A first value that is just a number is
// written again under it.
Forward::Variables Forward::carried_into(const Variables& before, bool is_a_target) {
  return before.map([&](Variable* first) {
    if (inlining_ == 0) {
      first->reassigned = true;
      return first;
    }
    const Term* value = first->step != nullptr && first->step->base == nullptr ? first->step->value : nullptr;
    const bool again = !is_a_target && !first->in_source && value != nullptr && constant_of(*value);
    Variable* copy = again ? make_.assign(draft_.variable(first->stem, first->type), first->step->value)
                           : draft_.define(first->stem, draft_.name(first));
    copy->storage = copy;
    copy->transient = true;
    return copy;
  });
}

Forward::Variables Forward::carried_back(const Variables& last, const Variables& inner) {
  if (last.parts.empty()) {
    // Unless the old value is read later, the last assignment can take the name itself.
    Block& body = *draft_.block;
    const Step* step = last.leaf->step;
    if (step != nullptr && step->kind == Step::Kind::Assign && last.leaf->block == &body &&
        last.leaf->storage == nullptr && !reads(std::next(last.leaf->place), body.steps.end(), inner.leaf)) {
      last.leaf->storage = inner.leaf->storage;
      return last;
    }
    Variable* copy = draft_.define({}, draft_.name(last.leaf));
    copy->storage = inner.leaf->storage;
    copy->transient = true;
    return {copy};
  }
  Variables tuple{.fields = last.fields};
  for (std::size_t at = 0; at < last.parts.size(); ++at)
    tuple.parts.push_back(carried_back(last.parts[at], inner.parts.at(at)));
  return tuple;
}

Forward::Variables Forward::carried_out(Block& loop, const Variables& initial, const Variables& inner,
                                        const Variables& next, const Variables& last) {
  if (next.parts.empty()) {
    const Variable* like = inner.leaf != nullptr ? inner.leaf : next.leaf;
    Variable* after = draft_.variable(like->stem, like->type);
    if (!next.leaf->in_source)
      after->storage = next.leaf->storage != nullptr ? next.leaf->storage : next.leaf;

    after->last_assigned = last.leaf;
    Draft::carry(loop, {initial.leaf, inner.leaf, next.leaf, after});
    return {after};
  }
  Variables tuple{.fields = next.fields};
  for (std::size_t at = 0; at < next.parts.size(); ++at) {
    tuple.parts.push_back(
        carried_out(loop, part_of(initial, at), part_of(inner, at), next.parts[at], last.parts[at]));
  }
  return tuple;
}

Variable* Forward::collected(Block& loop, const std::string& stem, Term* value) {
  Type type = value->type();
  type.axes.insert(type.axes.begin(), loop.axis);
  std::erase(type.virtual_axes, loop.axis);
  return draft_
      .add({.kind = Step::Kind::Collect,
            .target = draft_.variable(stem, type),
            .value = value,
            .unit = inlining_ > 0 ? draft_.unit : nullptr})
      .target;
}

// What a loop over a primed axis collected, along the axis that the source wrote.
Term* Forward::along_written(const Block& loop, AxisId written, Variable* collected) {
  Term* stack = draft_.name(collected);
  if (loop.axis == written) return stack;
  Type type = collected->type;
  type.axes[0] = written;
  return draft_.term({.kind = Kind::Rename, .value = type, .renamings = {{{loop.axis}, {written}}}}, {stack});
}

}  // namespace rosetta::math::adjoint
