#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "faces/math/adjoint/forward.h"
#include "faces/math/adjoint/sweep.h"
#include "faces/math/context.h"

namespace rosetta::math::adjoint {

using record::Expr;
using record::ExprId;

Forward::Terms Forward::evaluate(ExprId id) {
  const Expr& expr = record_[id];
  if (expr.kind == Kind::Name)
    return record_[expr.symbol].role == record::Role::Operator ? Terms{make_.pi()}
                                                               : names_of(lookup(expr.symbol));
  if (expr.kind == Kind::Position) return {draft_.name(counters_.at(expr.axes[0]))};
  if (expr.kind == Kind::Weave) return weave(expr);
  if (expr.kind == Kind::Gradient) return gradient(expr);
  if (expr.kind == Kind::Slice) {
    return sliced_.at(id).map([&](Term* whole) {
      Term* counter = draft_.name(draft_.block->counter);
      return whole->axes().contains(expr.axes[0]) ? make_.index(whole, expr.axes, {counter}) : whole;
    });
  }

  std::vector<Terms> operands = evaluate_operands(expr);
  switch (expr.kind) {
    case Kind::Tuple: return {.parts = operands, .fields = expr.value.fields};
    case Kind::Field: return operands[0].parts.at(expr.part);
    case Kind::Call: return call(expr, operands);
    case Kind::Split:
    case Kind::Unstack: return parts(expr, expr.value, operands[0]);
    case Kind::Jacobian: return jacobian(operands[0], operands[1], expr.value);
    case Kind::Total: {
      Term* total = nullptr;
      operands[0].each([&](Term* leaf) {
        Term* sum = make_.reduce(leaf, leaf->axes());
        total = total == nullptr ? sum : make_.map(Fn::Add, total, sum);
      });
      return {total};
    }
    case Kind::Join:
    case Kind::Stack: operands = std::vector(operands[0].parts); break;
    default: break;
  }
  return by_leaf(expr.value, operands, [&](const Type& type, std::vector<Term*> leaves) {
    return primitive(expr, type, std::move(leaves));
  });
}

// In the order in which they were checked, since random numbers are drawn so.
std::vector<Forward::Terms> Forward::evaluate_operands(const Expr& expr) {
  std::vector<Terms> operands(expr.operands.size());
  // In `C where T`, each choice is a field of its own copy of T.
  const bool one_pair = expr.kind == Kind::Map && expr.fn == Fn::Where &&
                        record_[expr.operands[1]].kind == Kind::Field &&
                        record_[expr.operands[1]].span == record_[expr.operands[2]].span;
  if (one_pair) {
    const Terms pair = evaluate(record_[expr.operands[1]].operands[0]);
    return {evaluate(expr.operands[0]), pair.parts[0], pair.parts[1]};
  }
  std::vector<std::size_t> order(operands.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t at) { return expr.operands[at]; });
  for (const std::size_t at : order) operands[at] = evaluate(expr.operands[at]);
  return operands;
}

Forward::Terms Forward::by_leaf(const Type& type, std::vector<Terms> operands,
                                const std::function<Term*(const Type&, std::vector<Term*>)>& make) {
  if (!type.is_tuple()) {
    std::vector<Term*> leaves;
    for (const Terms& operand : operands) leaves.push_back(operand.leaf);
    return {make(type, std::move(leaves))};
  }
  for (Terms& operand : operands) {
    if (operand.parts.empty()) operand.leaf = shared(operand.leaf);
  }
  Terms tuple{.fields = type.fields};
  for (std::size_t at = 0; at < type.parts.size(); ++at) {
    std::vector<Terms> parts;
    for (const Terms& operand : operands)
      parts.push_back(operand.parts.empty() ? operand : operand.parts[at]);
    tuple.parts.push_back(by_leaf(type.parts[at], std::move(parts), make));
  }
  return tuple;
}

Term* Forward::primitive(const Expr& expr, const Type& type, std::vector<Term*> operands) {
  if (expr.kind == Kind::Number && !type.axes.empty()) return make_.vector(type.axes[0], expr.numbers);
  Expr form = expr;
  form.value = type;
  if (expr.kind == Kind::Size) form.numbers = {draft_.axes.volume(AxisSet(expr.axes))};
  if (expr.kind == Kind::Normal || expr.kind == Kind::Uniform || expr.kind == Kind::Shuffle) {
    Variable* drawn = draft_.variable("ξ", type);
    add_effect({.target = drawn, .value = draft_.term(std::move(form), std::move(operands))});
    return draft_.name(drawn);
  }
  if (expr.kind == Kind::Reduce) {
    std::erase_if(form.axes, [&](AxisId axis) { return !operands[0]->axes().contains(axis); });
    if (form.axes.empty()) return operands[0];
  }
  if (expr.kind == Kind::Inner && (expr.fold != Fn::Add || expr.fn != Fn::Multiply)) {
    form.kind = Kind::Reduce;
    Term* pairs = make_.map(expr.fn, operands[0], operands[1]);
    pairs->form.outer = true;
    operands = {pairs};
  }
  // Naming or writing a term takes time for all that is under it, so a very long line is cut into steps.
  constexpr int kDeepest = 32;
  Term* term = draft_.term(std::move(form), std::move(operands));
  return term->depth < kDeepest ? term : shared(term);
}

// Split and Unstack are slices.
Forward::Terms Forward::parts(const Expr& expr, const Type& type, const Terms& whole) {
  Terms tuple{.fields = type.fields};
  Term* array = whole.parts.empty() ? shared(whole.leaf) : nullptr;
  for (std::size_t at = 0; at < type.parts.size(); ++at) {
    if (array == nullptr) {
      tuple.parts.push_back(parts(expr, type.parts[at], whole.parts[at]));
      continue;
    }
    Term* part =
        expr.kind == Kind::Split
            ? make_.part(array, expr.axes, at)
            : make_.index(array, expr.axes, {make_.label(expr.axes[0], static_cast<std::int64_t>(at))});
    part->form.value = type.parts[at];
    tuple.parts.push_back({part});
  }
  return tuple;
}

Forward::Terms Forward::call(const Expr& expr, const std::vector<Terms>& arguments) {
  const record::Function& function = record_[expr.function];
  const std::string name = function.prelude ? record_[function.symbol].name : "";
  const bool pointwise = name == "relu" || name == "gelu";
  const bool named_axes = !function.axes.empty() && std::ranges::none_of(function.axes, [&](AxisId axis) {
    return draft_.is_unnamed(axis);
  });
  // A rule says its function by name.
  if (has_rule(name) && !draft_.source_names.contains(name) &&
      (pointwise || (named_axes && !expr.value.is_tuple()))) {
    return by_leaf(expr.value, arguments, [&](const Type& type, std::vector<Term*> leaves) {
      return draft_.term({.kind = Kind::Call, .value = type, .axes = function.axes, .text = name},
                         std::move(leaves));
    });
  }
  if (name == "sigmoid" || name == "softplus") {
    return arguments[0].map(
        [&](Term* x) { return make_.map(name == "sigmoid" ? Fn::Logistic : Fn::Softplus, x); });
  }

  ++inlining_;
  std::set<SymbolId> locals;
  for (std::size_t at = function.parameters.size(); at-- > 0;) {
    pass(function.parameters[at], arguments[at]);
    for (const SymbolId local : record::assigned(record_, function.parameters[at])) locals.insert(local);
  }
  for (std::size_t at = 0; at + 1 < function.body.size(); ++at) {
    statement(function.body[at]);
    add_assigned(record_, record_[function.body[at]], locals);
  }
  Terms result = evaluate(record_[function.body.back()].value);
  for (const SymbolId local : locals) scope_.erase({local, {}});
  --inlining_;
  return result;
}

// A weave is a loop that collects.
Forward::Terms Forward::weave(const Expr& expr) {
  ++inlining_;
  std::set<ExprId> slices;
  std::vector<ExprId> waiting = expr.operands;
  while (!waiting.empty()) {
    const ExprId id = waiting.back();
    waiting.pop_back();
    if (record_[id].kind == Kind::Slice && record_[id].axes == expr.axes) {
      slices.insert(id);
    } else {
      waiting.insert(waiting.end(), record_[id].operands.begin(), record_[id].operands.end());
    }
  }
  for (const ExprId id :
       std::views::reverse(slices))  // the right argument is the newer slice, but comes first
    sliced_[id] = evaluate(record_[id].operands[0]).map([&](Term* leaf) { return shared(leaf); });
  Block& block = draft_.open_loop(expr.axes[0]);
  const Variables stacks =
      evaluate(expr.operands[0]).map([&](Term* leaf) { return collected(block, {}, leaf); });
  draft_.close_loop();
  --inlining_;
  return stacks.map([&](Variable* stack) { return along_written(block, expr.axes[0], stack); });
}

Forward::Terms Forward::gradient(const Expr& expr) {
  Unit* outer = draft_.unit;
  if (inlining_++ == 0) outer->gradients.push_back(draft_.unit = draft_.new_unit(expr.span));
  const Variables targets =
      evaluate(expr.operands[0]).map([](const Term* target) { return target->variable; });
  Term* scalar = evaluate(expr.operands[1]).leaf;
  Variable* result = scalar->is(Kind::Name) ? scalar->variable : draft_.define({}, scalar);

  std::vector<Variable*> leaves;
  targets.each([&](Variable* leaf) { leaves.push_back(leaf); });
  Sweep sweep(draft_, leaves, {{result, make_.number(1)}});
  const Variables adjoints = targets.map([&](Variable* leaf) { return sweep.adjoint(leaf); });

  if (std::ranges::any_of(leaves, [&](const Variable* leaf) { return sweep.is_idle(leaf); }))
    idle.push_back(draft_.unit);

  const std::function<void(ExprId, const Variables&)> note = [&](ExprId target, const Variables& found) {
    if (record_[target].kind == Kind::Position)
      return derivatives.push_back({record_.axes[record_[target].axes[0]].name, found, draft_.unit});
    const Access access = access_of(record_, target);
    if (access.symbol.valid()) {
      std::string name = record_[access.symbol].name;
      for (const std::string& field : access.fields) name += "." + field;
      return derivatives.push_back({name, found, draft_.unit});
    }
    for (std::size_t at = 0; at < found.parts.size(); ++at)
      note(record_[target].operands[at], found.parts[at]);
  };
  note(expr.operands[0], adjoints);
  for (const auto& [variable, adjoint] : sweep.adjoints()) {
    if (variable->access.empty() || variable->reassigned || adjoint->block != draft_.block) continue;
    on_the_way[variable->access] = {variable->access, {adjoint}, draft_.unit};
  }
  if (--inlining_ == 0) draft_.unit->value = names_of(adjoints);
  draft_.unit = outer;
  return names_of(adjoints);
}

Forward::Terms Forward::jacobian(const Terms& targets, const Terms& y, const Type& type) {
  if (!type.is_tuple()) {
    ++inlining_;
    Term* rows = jacobian_rows(targets.leaf->variable, shared(y.leaf), type);
    --inlining_;
    return {rows};
  }
  const Terms each_y = y.parts.empty() ? Terms{shared(y.leaf)} : y;
  Terms tuple{.fields = type.fields};
  for (std::size_t at = 0; at < type.parts.size(); ++at) {
    tuple.parts.push_back(y.parts.empty() ? jacobian(targets.parts[at], each_y, type.parts[at])
                                          : jacobian(targets, y.parts[at], type.parts[at]));
  }
  return tuple;
}

// A gradient for each element of y, collected by a loop over each of its axes.
Term* Forward::jacobian_rows(Variable* target, Term* y, const Type& type) {
  if (!y->type().axes.empty()) {
    const AxisId axis = y->type().axes[0];
    Block& block = draft_.open_loop(axis, false, AxisSet(type.axes) - AxisSet{axis});
    Term* slice = make_.index(y, {axis}, {draft_.name(block.counter)});
    Variable* stack = collected(block, {}, jacobian_rows(target, slice, type));
    draft_.close_loop();
    return along_written(block, axis, stack);
  }
  Sweep sweep(draft_, {target}, {{draft_.define({}, y), make_.number(1)}});
  if (sweep.is_idle(target)) idle.push_back(draft_.unit);
  std::vector<record::Renaming> primes;
  auto primed = type.axes.end() - std::ssize(target->type.axes);
  for (const AxisId axis : target->type.axes) {
    if (axis != *primed) primes.push_back({{axis}, {*primed}});
    ++primed;
  }
  return make_.rename(draft_.name(sweep.adjoint(target)), primes);
}

// A term that several others may hold.
Term* Forward::shared(Term* term) {
  const bool constant = term->is(Kind::Number) || term->is(Kind::Label) || term->is(Kind::Size);
  return term->is(Kind::Name) || constant ? term : draft_.name(draft_.define({}, term));
}

Forward::Terms Forward::names_of(const Variables& variables) {
  return variables.map([&](Variable* variable) { return draft_.name(variable); });
}

}  // namespace rosetta::math::adjoint
