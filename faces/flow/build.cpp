#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "faces/flow/caption.h"
#include "faces/flow/flow.h"
#include "faces/flow/patterns.h"
#include "faces/flow/prune.h"
#include "faces/flow/weaves.h"
#include "faces/flow/weights.h"
#include "faces/walk.h"

namespace rosetta::flow {
namespace {

using record::Expr;
using record::ExprId;
using record::Kind;
using record::Statement;
using record::SymbolId;

// The leaves of one part of a tuple.
std::span<ValueId> part_of(Leaves& leaves, const record::Value& type, std::size_t part) {
  std::size_t first = 0;
  for (std::size_t i = 0; i < part; ++i) first += leaves_of(type.parts[i]).size();
  return std::span(leaves).subspan(first, leaves_of(type.parts[part]).size());
}

Leaves copied(std::span<ValueId> leaves) { return {leaves.begin(), leaves.end()}; }

// The operands whose numbers an expression reads.
std::span<const ExprId> operands_read(const Expr& expr) {
  if (expr.kind == Kind::Normal || expr.kind == Kind::Uniform || expr.kind == Kind::Load) return {};
  if (expr.kind == Kind::Custom) return std::span(expr.operands).first(1);
  return std::span(expr.operands).subspan(expr.kind == Kind::Gradient || expr.kind == Kind::Jacobian ? 1 : 0);
}

class Builder {
 public:
  Builder(const record::Record& record, Selection selection, Calls defined)
      : record_(record), selection_(selection), defined_(std::move(defined)) {
    flow_.record = &record;
    for (const Statement& statement : record.statements) {
      if (selection == Selection::Headlines && statement.kind == Statement::Kind::Define &&
          statement.headline)
        chosen_functions_.insert(statement.symbol);
    }
    for (const Expr& expr : record.exprs) {
      if (expr.kind == Kind::Call) first_calls_.try_emplace(expr.function, &expr);
    }
  }

  Flow build() {
    for (const record::StatementId statement : record_.program) run(record_[statement]);
    for (const auto& [name, leaves] : state_) feed_back(leaves, names_[name]);
    if (!has_output_) show(names_[last_assigned_]);
    for (const Definition& definition : std::exchange(definitions_, {})) define(definition);
    for (const GroupId group : weaves_.tangled()) flow_.groups[group.index()].tangled = true;
    settle_targets();
    return std::move(flow_);
  }

 private:
  struct Context {
    GroupId group;
    bool tappable = true;
    bool headline = false;
    bool in_function = false;
    bool in_condition = false;
  };
  struct Collection {
    const Statement* statement;
    Leaves slice;
    AxisSet waiting;  // for the loops over these to end
  };
  // A call, as it was met.
  struct Definition {
    const Expr* call;
    std::vector<Leaves> arguments;
    std::unordered_map<SymbolId, Leaves> names;
    AxisOrder woven;
    Context context;
  };
  // What a block of an `if` leaves behind.
  struct Path {
    std::unordered_map<SymbolId, Leaves> names;
    std::map<SymbolId, Collection> collecting;
  };

  // A name that a derivative takes may hold other values at other times, which are no weights.
  void settle_targets() {
    using enum Step::Kind;
    for (const Step& step : std::views::reverse(flow_.steps)) {
      const bool hands_on =
          step.kind == Alias || step.kind == Conform || step.kind == Carry || step.kind == Choose;
      if (!hands_on ||
          std::ranges::none_of(step.results, [&](ValueId result) { return flow_[result].is_target; }))
        continue;
      for (const ValueId input : step.inputs()) flow_[input].is_target = true;
    }
    for (const ValueId value : presumed_weights_) flow_[value].trained = flow_[value].is_target;
  }

  // Gives the value of a bare expression.
  Leaves run(const Statement& statement) {
    const Context outer = context_;
    context_.headline |= statement.headline;
    const bool is_loop = statement.kind == Statement::Kind::Loop;
    context_.in_condition |=
        statement.kind == Statement::Kind::If || statement.kind == Statement::Kind::Assert;
    // A condition is shown with whatever it governs.
    context_.headline |= statement.kind == Statement::Kind::If && has_headline(record_, statement);
    Leaves value = statement.value.valid() && !is_loop ? evaluate(statement.value) : Leaves();
    context_.in_condition = outer.in_condition;
    switch (statement.kind) {
      case Statement::Kind::Input:
      case Statement::Kind::State:
      case Statement::Kind::Declare:
      case Statement::Kind::Assign: assignment(statement, value); break;
      case Statement::Kind::Collect:
        collecting_[record_[statement.target].symbol] = {&statement, value, AxisSet(statement.axes)};
        break;
      case Statement::Kind::Loop: loop(statement); break;
      case Statement::Kind::Output: has_output_ = true; [[fallthrough]];
      case Statement::Kind::Save:
      case Statement::Kind::Show:
        if (!context_.in_function) show(value);
        break;
      case Statement::Kind::If: conditional(statement, value, outer.headline); break;
      case Statement::Kind::Assert: test("assert", statement, value); break;
      case Statement::Kind::Define:
      case Statement::Kind::Setting: break;
    }
    context_ = outer;
    return value;
  }

  void assignment(const Statement& statement, Leaves value) {
    const Expr& target = record_[statement.target];
    const bool is_state = statement.kind == Statement::Kind::State;
    if (value.empty() || is_state || statement.kind == Statement::Kind::Input) value = fresh(target.value);
    assign(target, value);
    for (const ValueId leaf : statement.kind == Statement::Kind::Input ? names_[target.symbol] : Leaves())
      flow_[leaf].is_argument = true;
    if (is_state) {
      for (const ValueId leaf : state_[target.symbol] = names_[target.symbol]) flow_[leaf].is_state = true;
    }
    GroupId around = context_.group;
    while (around.valid() && flow_[around].is_block()) around = flow_[around].parent;
    if (!around.valid()) last_assigned_ = record::assigned(record_, statement.target).back();
  }

  void show(const Leaves& leaves) {
    for (const ValueId leaf : leaves) flow_[leaf].shown = true;
  }

  void loop(const Statement& statement) {
    const GroupId outer = context_.group;
    weaves_.note_loop();
    enter({.axis = statement.axis, .symbol = statement.symbol});
    std::map<SymbolId, Leaves> carried;
    for (const SymbolId name : reassigned(statement.body)) {
      if (names_.contains(name)) carried[name] = names_[name] = carry(name, names_[name]);
    }
    for (const record::StatementId inner : statement.body) run(record_[inner]);
    if (statement.value.valid()) until(statement, outer);
    for (const auto& [name, leaves] : carried) feed_back(leaves, names_[name]);
    context_.group = outer;
    collect(statement.axis);
  }

  void until(const Statement& loop, GroupId outer) {
    context_.in_condition = true;
    test("until", loop, evaluate(loop.value));
    counters_[record_.axes[loop.axis].formula] = {flow_.steps.size() - 1, outer};
  }

  // The size that an `until` has counted comes out of its step.
  Leaves count(const Expr& size) {
    const auto found = counters_.find(size.axes.size() == 1 ? record_.axes[size.axes[0]].formula : SizeId());
    if (found == counters_.end()) return {};
    const auto [step, group] = found->second;
    if (flow_.steps[step].results.empty()) {
      const ValueId made = add({.axes = weaves_.woven({}, flow_.steps[step].operands)});
      flow_[made].group = group;
      made_.insert(made);
      flow_.steps[step].results = {made};
    }
    return flow_.steps[step].results;
  }

  void feed_back(const Leaves& first, const Leaves& last) {
    for (std::size_t i = 0; i < std::min(first.size(), last.size()); ++i) {
      if (first[i] == last[i] && flow_[first[i]].is_state) continue;
      flow_[first[i]].next = last[i];
      flow_[last[i]].trained |= flow_[first[i]].trained;
    }
  }

  void test(std::string_view keyword, const Statement& statement, const Leaves& condition) {
    add_condition(Step::Kind::Test, keyword, statement, {condition}, {});
  }

  void add_condition(Step::Kind kind, std::string_view keyword, const Statement& statement,
                     std::vector<Leaves> operands, const Leaves& results) {
    add_step(kind, nullptr, std::move(operands), results);
    flow_.steps.back().symbol = statement.symbol;
    flow_.steps.back().keyword = keyword;
  }

  // Each block is a group. After them the condition chooses, for each name, between what they left.
  void conditional(const Statement& statement, const Leaves& condition, bool is_in_headline) {
    const bool is_headline = std::exchange(context_.headline, is_in_headline);
    const Text formula = formula_text(record_, statement.value);
    Path then =
        block(statement, statement.body, Text(formula.empty() ? "if" : "if ", statement.symbol) + formula);
    Path otherwise = block(statement, statement.otherwise, Text("else", statement.symbol));
    context_.headline = is_headline;

    const std::size_t steps = flow_.steps.size();
    const auto choose = [&](const Leaves& a, const Leaves& b, const record::Value& type) {
      Leaves chosen;
      for (const Leaf& leaf : leaves_of(type)) {
        chosen.push_back(add({.axes = weaves_.woven(leaf.type->axes, {condition, a, b})}));
      }
      add_condition(Step::Kind::Choose, "if", statement, {condition, a, b}, chosen);
      return chosen;
    };
    for (const SymbolId symbol : reassigned(statement.body) | reassigned(statement.otherwise)) {
      const record::Value* type = type_after(statement, symbol);
      names_.erase(symbol);
      if (type == nullptr || !then.names.contains(symbol) || !otherwise.names.contains(symbol)) continue;
      name(symbol, *type, choose(then.names[symbol], otherwise.names[symbol], *type));
    }
    for (auto& [symbol, collection] : then.collecting) {
      const auto other = otherwise.collecting.find(symbol);
      if (other == otherwise.collecting.end() || other->second.slice == collection.slice) continue;
      const auto rank = [&](const Collection& one) { return flow_[one.slice[0]].axes.size(); };
      const Collection& fuller = rank(other->second) > rank(collection) ? other->second : collection;
      record::Value type;
      for (const ValueId leaf : fuller.slice) type.parts.push_back({.axes = flow_[leaf].axes});
      collection.slice = choose(collection.slice, other->second.slice, type);
    }
    collecting_ = std::move(then.collecting);
    if (flow_.steps.size() == steps) test("if", statement, condition);
  }

  Path block(const Statement& statement, const std::vector<record::StatementId>& body, const Text& heading) {
    Path path{names_, collecting_};
    if (body.empty()) return path;
    const GroupId outer = context_.group;
    enter({.symbol = statement.symbol, .heading = heading});
    for (const record::StatementId inner : body) run(record_[inner]);
    context_.group = outer;
    std::swap(path.names, names_);
    std::swap(path.collecting, collecting_);
    return path;
  }

  // The type of the name's last value by the end of the statement; null if it had none.
  const record::Value* type_after(const Statement& statement, SymbolId symbol) const {
    const std::vector<record::Provenance::Binding>& all = record_.provenance.bindings;
    const auto end =
        std::ranges::upper_bound(all, statement.latest, {}, &record::Provenance::Binding::latest);
    const auto found = std::ranges::find(std::reverse_iterator(end), all.rend(), record_[symbol].name,
                                         &record::Provenance::Binding::name);
    return found != all.rend() ? &found->value : nullptr;
  }

  // A collected name gets its value only after its loop, so it is not among these.
  IdSet<SymbolId> reassigned(const std::vector<record::StatementId>& body) const {
    std::vector<SymbolId> names;
    each_statement(record_, body, [&](const Statement& statement) {
      if (!statement.target.valid() || statement.kind == Statement::Kind::Collect) return;
      for (const SymbolId name : record::assigned(record_, statement.target)) names.push_back(name);
    });
    return IdSet<SymbolId>(names);
  }

  Leaves carry(SymbolId name, const Leaves& before) {
    Leaves inside;
    for (const ValueId leaf : before) {
      inside.push_back(add({.field = flow_[leaf].field, .axes = flow_[leaf].axes}));
      flow_[inside.back()].symbol = name;
      flow_[inside.back()].first_leaf = inside.front();
      flow_[inside.back()].trained = is_parameter(name) || flow_[leaf].trained;
      add_step(Step::Kind::Carry, nullptr, {{leaf}}, {inside.back()});
    }
    return inside;
  }

  void collect(AxisId axis) {
    for (auto entry = collecting_.begin(); entry != collecting_.end();) {
      auto& [name, collection] = *entry;
      if (!collection.waiting.contains(axis)) {
        ++entry;
        continue;
      }
      collection.waiting.erase(axis);
      const bool is_complete = collection.waiting.empty();
      const std::vector<Leaf> types = leaves_of(record_[collection.statement->target].value);
      Leaves stacked;
      for (std::size_t i = 0; i < types.size(); ++i) {
        AxisOrder axes = flow_[collection.slice[i]].axes;
        axes.insert(axes.begin(), axis);
        if (is_complete) std::ranges::copy(collection.statement->axes, axes.begin());
        stacked.push_back(add(is_complete ? Value{.symbol = name, .field = types[i].field} : Value()));
        flow_[stacked.back()].axes = axes;
        flow_[stacked.back()].first_leaf = stacked.front();
      }
      add_step(Step::Kind::Collect, nullptr, {std::exchange(collection.slice, stacked)}, stacked);
      if (is_complete) names_[name] = stacked;
      entry = is_complete ? collecting_.erase(entry) : std::next(entry);
    }
  }

  void assign(const Expr& target, Leaves value) {
    if (target.kind == Kind::Function) return;
    if (target.kind == Kind::Name) return name(target.symbol, target.value, value);
    if (target.kind == Kind::Tuple) {
      for (std::size_t i = 0; i < target.operands.size(); ++i) {
        assign(record_[target.operands[i]], copied(part_of(value, target.value, i)));
      }
      return;
    }
    const Expr& whole = record_[target.operands[0]];
    const bool was_tappable = std::exchange(context_.tappable, false);  // a target holds the new nodes
    Leaves leaves = evaluate(target.operands[0]);
    context_.tappable = was_tappable;
    if (target.kind == Kind::Field) {
      std::ranges::copy(value, part_of(leaves, whole.value, target.part).begin());
      return assign(whole, leaves);
    }
    std::vector<Leaves> operands = {leaves, value};
    for (const ExprId index : std::span(target.operands).subspan(1)) operands.push_back(evaluate(index));
    for (ValueId& leaf : leaves) leaf = add({.axes = flow_[leaf].axes});
    add_step(Step::Kind::Update, &target, operands, leaves);
    assign(whole, leaves);
  }

  void name(SymbolId symbol, const record::Value& type, Leaves leaves) {
    const std::vector<Leaf> types = leaves_of(type);
    leaves.resize(types.size(), leaves.front());
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const Value given = flow_[leaves[i]];
      const AxisOrder axes = weaves_.woven(types[i].type->axes, {{leaves[i]}});
      const bool is_source = !made_.contains(leaves[i]) && !given.symbol.valid();
      if (given.symbol.valid() || (given.axes != axes && !is_source)) {
        const ValueId other = add({.trained = given.trained});
        add_step(given.axes == axes ? Step::Kind::Alias : Step::Kind::Conform, nullptr, {{leaves[i]}},
                 {other});
        leaves[i] = other;
      } else if (is_source) {
        const bool is_in_block = context_.group.valid() && flow_[context_.group].is_block();
        leaves[i] = add({.given = is_in_block ? given.literal : Text(),
                         .trained = given.trained || is_parameter(symbol)});
        if (!given.trained && is_parameter(symbol)) presumed_weights_.push_back(leaves[i]);
      }
      Value& value = flow_[leaves[i]];
      value.symbol = symbol;
      value.field = types[i].field;
      value.first_leaf = leaves.front();
      value.axes = axes;
      value.group = context_.group;
      value.headline = context_.headline;
      if (context_.tappable && types[i].type->node.valid()) value.node = types[i].type->node;
    }
    names_[symbol] = leaves;
  }

  // Parameters are only other words for their arguments, except in a definition.
  void bind(const Expr& target, Leaves value, bool is_definition) {
    if (target.kind == Kind::Name)
      names_[target.symbol] = is_definition ? stand_ins(target, value, true) : value;
    for (std::size_t i = 0; i < target.operands.size(); ++i) {
      bind(record_[target.operands[i]], copied(part_of(value, target.value, i)), is_definition);
    }
  }

  // A definition's sources, under this name.
  Leaves stand_ins(const Expr& name, const Leaves& originals, bool are_arguments) {
    const std::vector<Leaf> types = leaves_of(name.value);
    Leaves leaves;
    for (std::size_t i = 0; i < types.size(); ++i) {
      const ValueId original = originals.at(i);
      leaves.push_back(add({.symbol = name.symbol,
                            .field = types[i].field,
                            .axes = weaves_.woven(types[i].type->axes, {{original}}),
                            .stands_for = original,
                            .is_argument = are_arguments}));
      flow_[leaves.back()].first_leaf = leaves.front();
      flow_[leaves.back()].group = flow_.definition_around(context_.group);
    }
    return leaves;
  }

  // Operands first, with a stack of its own, since an expression may be as deep as it is long.
  Leaves evaluate(ExprId root) {
    struct Pending {
      const Expr* expr;
      std::vector<Leaves> operands;
    };
    std::vector<Pending> stack;
    stack.push_back({&record_[root]});
    while (true) {
      const std::span<const ExprId> operands = operands_read(*stack.back().expr);
      if (stack.back().operands.size() < operands.size()) {
        stack.push_back({&record_[operands[stack.back().operands.size()]]});
        continue;
      }
      // A weave's arguments are outside it, and only its function inside.
      const Expr& expr = *stack.back().expr;
      AxisOrder opened;
      for (auto parent = stack.rbegin() + 1;
           expr.kind != Kind::Weave && parent != stack.rend() && parent->expr->kind == Kind::Weave;
           ++parent) {
        opened.insert(opened.begin(), parent->expr->axes.front());
      }
      weaves_.open(opened);
      Leaves value = apply(expr, std::move(stack.back().operands));
      stack.pop_back();
      if (stack.empty()) return value;
      stack.back().operands.push_back(std::move(value));
    }
  }

  Leaves apply(const Expr& expr, std::vector<Leaves> operands) {
    if (expr.kind == Kind::Weave) weaves_.close();  // its result is outside it
    weaves_.note_tangles(expr.value);
    if (expr.kind == Kind::Text && !operands.empty()) return Step{.operands = std::move(operands)}.inputs();
    if (Leaves counted = expr.kind == Kind::Size ? count(expr) : Leaves(); !counted.empty()) return counted;
    switch (expr.kind) {
      case Kind::Number:
      case Kind::Text:
      case Kind::Function:
      case Kind::Position:
      case Kind::Label:
      case Kind::Size: return {add({.literal = literal_text(record_, expr), .axes = expr.value.axes})};
      case Kind::Load: return fresh(expr.value, loads_weights(record_, expr));
      case Kind::Name: return read(expr);
      case Kind::Tuple: return Step{.operands = std::move(operands)}.inputs();
      case Kind::Field: return copied(part_of(operands[0], record_[expr.operands[0]].value, expr.part));
      case Kind::Slice: return operands[0];
      case Kind::Weave: return end_weave(expr, operands[0]);
      default: break;
    }
    if (expr.kind == Kind::Call && !record_[expr.function].prelude) return call(expr, operands);
    if (const Text text = folded(expr, operands); !text.empty()) return {add({.literal = text})};

    const bool is_per_slice = expr.kind == Kind::Normal || expr.kind == Kind::Uniform ||
                              expr.kind == Kind::Shuffle || expr.kind == Kind::Custom;
    Leaves results;
    for (const Leaf& leaf : leaves_of(expr.value)) {
      results.push_back(add({.axes = weaves_.woven(leaf.type->axes, operands, is_per_slice)}));
    }
    tap(results, expr.value);
    if (expr.kind == Kind::Gradient || expr.kind == Kind::Jacobian) note_derivative(expr, operands[0]);
    add_step(Step::Kind::Primitive, &expr, std::move(operands), results);
    return results;
  }

  void note_derivative(const Expr& derivative, const Leaves& of) {
    for (const ValueId loss : of) flow_[loss].is_loss = true;
    for (const SymbolId target : record::assigned(record_, derivative.operands[0])) {
      if (!names_.contains(target)) continue;
      for (const ValueId leaf : names_[target]) flow_[leaf].is_target = true;
    }
  }

  // A short formula of literals is one literal.
  Text folded(const Expr& expr, const std::vector<Leaves>& operands) const {
    if (expr.kind != Kind::Map || expr.value.is_tuple()) return {};
    std::vector<Text> texts;
    for (const Leaves& operand : operands) {
      if (!flow_[operand[0]].is_literal()) return {};
      texts.push_back(flow_[operand[0]].literal);
    }
    const Text text = map_text(expr, texts);
    return text.width(1) <= kWidestLiteral ? text : Text();
  }

  Leaves read(const Expr& expr) {
    if (!names_.contains(expr.symbol) && outer_names_.contains(expr.symbol))
      names_[expr.symbol] = stand_ins(expr, outer_names_[expr.symbol], false);
    if (!names_.contains(expr.symbol)) name(expr.symbol, expr.value, fresh(expr.value));
    const Leaves& leaves = names_[expr.symbol];
    tap(leaves, expr.value);
    return leaves;
  }

  Leaves call(const Expr& expr, const std::vector<Leaves>& arguments) {
    const Context outer = context_;
    enter_call(expr);
    flow_.groups.back().arguments = Step{.operands = arguments}.inputs();
    weaves_.enter(context_.group);
    context_.tappable &= first_calls_[expr.function] == &expr;
    const bool is_chosen = chosen_functions_.erase(record_[expr.function].symbol) > 0;
    if (defined_.erase(&expr) > 0 || is_chosen)
      definitions_.push_back({&expr, arguments, names_, weaves_.axes(), context_});
    const Leaves result = run_function(expr, arguments, false);
    context_ = outer;
    tap(result, expr.value);
    return result;
  }

  // A woven function is drawn with the woven wire, unless it is tangled with that.
  void define(const Definition& definition) {
    const Expr& expr = *definition.call;
    const bool is_tangled = std::ranges::any_of(
        weaves_.tangled(), [&](GroupId group) { return flow_.within(definition.context.group, group); });
    context_ = {.tappable = definition.context.tappable && !is_tangled,
                .headline = definition.context.headline || selection_ == Selection::Headlines};
    enter_call(expr);
    flow_.groups.back().is_definition = true;
    names_.clear();
    counters_.clear();
    outer_names_ = definition.names;
    weaves_.open(is_tangled ? AxisOrder() : definition.woven);
    const SymbolId function = record_[expr.function].symbol;
    name(function, expr.value, run_function(expr, definition.arguments, true));
    show(names_[function]);
    while (!weaves_.axes().empty()) weaves_.close();
  }

  void enter_call(const Expr& expr) {
    enter({.function = expr.function,
           .symbol = expr.symbol.valid() ? expr.symbol : record_[expr.function].symbol,
           .call = &expr,
           .headline = context_.headline});
    context_.in_function = true;
  }

  Leaves run_function(const Expr& expr, const std::vector<Leaves>& arguments, bool is_definition) {
    const record::Function& function = record_[expr.function];
    // A call may stand inside another of the same function, whose names are the same symbols.
    std::map<SymbolId, Leaves> hidden;
    for (const auto& locals : {assigned_in(record_, function.body), parameters_of(record_, function)}) {
      for (const SymbolId local : locals) {
        if (auto held = names_.extract(local)) hidden[local] = std::move(held.mapped());
      }
    }
    for (std::size_t i = 0; i < std::min(arguments.size(), function.parameters.size()); ++i) {
      if (function.parameters[i].valid()) bind(record_[function.parameters[i]], arguments[i], is_definition);
    }
    Leaves result;
    for (const record::StatementId statement : function.body) result = run(record_[statement]);
    for (const SymbolId local : reassigned(function.body)) names_.erase(local);
    for (auto& [local, leaves] : hidden) names_[local] = std::move(leaves);
    return result;
  }

  Leaves end_weave(const Expr& expr, Leaves leaves) {
    const std::vector<Leaf> types = leaves_of(expr.value);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const AxisOrder axes = weaves_.woven(types[i].type->axes, {{leaves[i]}});
      if (flow_[leaves[i]].axes == axes) continue;
      const ValueId slice = std::exchange(leaves[i], add({.axes = axes}));
      add_step(Step::Kind::Conform, nullptr, {{slice}}, {leaves[i]});
    }
    for (const ValueId leaf : leaves) {
      if (context_.tappable) flow_[leaf].node = {};  // the whole takes the place of its slice
    }
    tap(leaves, expr.value);
    return leaves;
  }

  void tap(const Leaves& leaves, const record::Value& type) {
    if (!context_.tappable) return;
    const std::vector<Leaf> types = leaves_of(type);
    for (std::size_t i = 0; i < std::min(leaves.size(), types.size()); ++i) {
      if (!flow_[leaves[i]].node.valid()) flow_[leaves[i]].node = types[i].type->node;
    }
  }

  Leaves fresh(const record::Value& type, bool trained = false) {
    Leaves leaves;
    for (const Leaf& leaf : leaves_of(type))
      leaves.push_back(add({.axes = leaf.type->axes, .trained = trained}));
    return leaves;
  }

  ValueId add(Value value) {
    value.group = context_.group;
    flow_.values.push_back(std::move(value));
    return ValueId(flow_.values.size() - 1);
  }

  void add_step(Step::Kind kind, const Expr* expr, std::vector<Leaves> operands, const Leaves& results) {
    made_.insert(results.begin(), results.end());
    flow_.steps.push_back({.kind = kind,
                           .expr = expr,
                           .symbol = expr != nullptr ? expr->symbol : SymbolId(),
                           .operands = std::move(operands),
                           .results = results,
                           .group = context_.group,
                           .headline = context_.headline,
                           .in_condition = context_.in_condition});
  }

  void enter(Group group) {
    group.parent = context_.group;
    context_.group = GroupId(flow_.groups.size());
    flow_.groups.push_back(group);
  }

  bool is_parameter(SymbolId name) const { return record_[name].role == record::Role::Parameter; }

  const record::Record& record_;
  Selection selection_;
  Calls defined_;  // until they are first met
  Flow flow_;
  Context context_;
  std::unordered_map<SymbolId, Leaves> names_;
  std::unordered_map<SymbolId, Leaves> outer_names_;  // around the call that is being defined
  std::vector<Definition> definitions_;
  std::map<SymbolId, Collection> collecting_;
  std::map<SizeId, std::pair<std::size_t, GroupId>> counters_;  // each `until`, and where its loop stands
  std::map<SymbolId, Leaves> state_;                            // as a call starts
  std::unordered_map<record::FunctionId, const Expr*> first_calls_;
  std::set<SymbolId> chosen_functions_;  // until they are first called
  Leaves presumed_weights_;              // sources whose names some derivative takes
  std::set<ValueId> made_;
  Weaves weaves_{flow_};
  SymbolId last_assigned_;
  bool has_output_ = false;
};

}  // namespace

Flow build(const record::Record& record, const View& view, const Calls& defined) {
  Flow flow = Builder(record, view.selection, defined).build();
  name_weights(flow, view.weights);
  fold_patterns(flow);
  const std::vector<bool> first_values = find_first_values(flow);
  hand_on_weights(flow);
  view.selection == Selection::Headlines ? keep_headlines(flow) : drop_initialisers(flow, first_values);
  fold_settings(flow);
  return flow;
}

}  // namespace rosetta::flow
