#include "faces/math/equations.h"

#include <algorithm>
#include <span>

#include "faces/walk.h"

namespace rosetta::math {

using record::Expr;
using record::ExprId;
using record::Kind;
using record::Statement;

namespace {

constexpr std::size_t kMostNumbersShown = 64;
constexpr std::int64_t kMostColumnsShown = 12;

LedgerStyle::Ink ink_of(Style style) {
  using enum LedgerStyle::Ink;
  return style == Style::Ledger ? Full : style == Style::Short ? Short : Plain;
}

// A vector as a list, a matrix as itself, and anything more as a list of those.
Phrase table_of(std::span<const Scalar> numbers, std::span<const std::int64_t> shape) {
  if (shape.empty()) return number(numbers[0]);
  const std::size_t each = numbers.size() / shape[0];
  std::vector<Phrase> parts;
  std::vector<Formula> rows;
  for (std::size_t first = 0; first < numbers.size(); first += each) {
    if (shape.size() != 2) {
      parts.push_back(table_of(numbers.subspan(first, each), shape.subspan(1)));
      continue;
    }
    std::vector<Formula> cells;
    for (const Scalar& cell : numbers.subspan(first, each)) cells.push_back(number(cell).formula);
    rows.push_back(make(Form::Row, std::move(cells)));
  }
  return shape.size() == 2 ? Phrase{fenced(make(Form::Matrix, std::move(rows)))} : tuple(parts);
}

bool mentions(const Formula& formula, const std::set<SymbolId>& symbols) {
  return formula &&
         (symbols.contains(formula->symbol) ||
          std::ranges::any_of(formula->parts, [&](const Formula& part) { return mentions(part, symbols); }));
}

bool same(const Formula& a, const Formula& b) {
  if (!a || !b) return a == b;
  return a->form == b->form && a->text == b->text && std::ranges::equal(a->parts, b->parts, same);
}

bool is_draw(const Expr& expr) { return expr.kind == Kind::Normal || expr.kind == Kind::Uniform; }

// Cases of its own, or the distribution of a draw.
bool has_clauses(const Formula& formula) {
  return formula && (formula->form == Form::Cases || formula->text == "∼" ||
                     std::ranges::any_of(formula->parts, has_clauses));
}

}  // namespace

std::optional<Equation> by_cases(const std::vector<Equation>& equations,
                                 const std::vector<Formula>& conditions, SymbolId symbol) {
  const Equation& first = equations.front();
  std::vector<Case> choices;
  for (const Equation& equation : equations) {
    const Formula condition = choices.size() < conditions.size() ? conditions[choices.size()] : nullptr;
    const bool assigns =
        equation.relation && (equation.relation->text == "=" || equation.relation->text == "←");
    if (!assigns || !same(equation.left, first.left) || has_clauses(equation.right) || has_clauses(condition))
      return std::nullopt;
    choices.push_back({{equation.right}, condition});
  }
  return Equation{first.left, first.relation, at_end(cases(choices, symbol))};
}

Equations::Equations(Context& context, Style style)
    : context_(context),
      record_(context.record),
      indexed_(style == Style::Index),
      elements_(context),
      arrays_(context, ink_of(style)) {}

void Equations::enter(record::FunctionId function, bool shaped) {
  shaped_header_ = shaped && indexed_;
  elements_.scalars_only = elements_.is_pointwise(function);
}

std::vector<Equation> Equations::assignment(const Statement& statement, bool defines) {
  const Formula relation = leaf(Form::Relation, defines ? "=" : "←", statement.symbol);
  if (const std::optional<Equation> given = data(statement, relation)) return {*given};
  std::vector<Target> leaves;
  find_leaves(statement.target, {}, leaves);
  const bool arrays =
      std::ranges::none_of(leaves, [&](const Target& leaf) { return record_[leaf.target].value.is_tuple(); });
  if (indexed_ && arrays && elements_.comes_apart(statement.value))
    return by_element(statement, leaves, relation);
  const Phrase right = arrays_.value(statement.value);
  return {finished(whole_target(statement), relation, right)};
}

// Numbers are shown as a table while they are few. Other data show only where they lie.
std::optional<Equation> Equations::data(const Statement& statement, const Formula& relation) {
  const record::Value type = assigned_type(record_, statement.target);
  if (statement.value.valid()) {
    if (type.is_tuple()) return std::nullopt;
    const Expr& value = record_[statement.value];
    if (is_draw(value) && value.value.axes == type.axes) {
      const bool has_indices = indexed_ && statement.kind != Statement::Kind::Collect;
      const Formula left =
          has_indices ? any_element(statement.target, type.axes).formula : whole_target(statement);
      return Equation{left, leaf(Form::Relation, "∼", statement.symbol), context_.distribution(value)};
    }
    const bool vector = value.kind == Kind::Number && !value.value.axes.empty();
    if (!vector && value.kind != Kind::Load) return std::nullopt;
    std::vector<std::int64_t> shape = record_.axes.shape(type.axes);
    std::erase(shape, 1);
    const bool fits = !record_.axes.varies(AxisSet(type.axes)) &&  // or else they are only a default
                      value.numbers.size() <= kMostNumbersShown &&
                      (shape.size() < 2 || shape.back() <= kMostColumnsShown);
    if (vector && fits)
      return Equation{whole_target(statement), relation, table_of(value.numbers, shape).formula};
  }
  return Equation{whole_target(statement), leaf(Form::Relation, "∈", statement.symbol), space(type).formula};
}

Phrase Equations::space(const record::Value& type) const {
  if (type.is_tuple()) {
    std::vector<Phrase> parts;
    for (const record::Value& part : type.parts) parts.push_back(space(part));
    return tuple(parts);
  }
  std::vector<Formula> sizes;
  for (const AxisId axis : type.axes) {
    sizes.push_back(record_.axes[axis].size
                        ? at_least(type.axes.size() > 1 ? Level::Product : Level::Or, context_.size(axis))
                        : context_.names.axis(axis));
  }
  const Phrase numbers{leaf(Form::Sign, type.whole ? "ℤ" : "ℝ")};
  return sizes.empty() ? numbers : raised(numbers, separated(sizes, leaf(Form::Operator, "×")));
}

// A tuple's leaves get an equation each, unless one reads what an earlier one assigns.
std::vector<Equation> Equations::by_element(const Statement& statement, const std::vector<Target>& leaves,
                                            const Formula& relation) {
  bool reads_free_names = false;
  each_expr(record_, statement.value, [&](const Expr& expr) {
    reads_free_names = reads_free_names || (expr.kind == Kind::Call && !record_[expr.function].prelude);
  });
  std::vector<Equation> equations;
  std::set<SymbolId> assigned;
  for (const Target& leaf : leaves) {
    equations.push_back(element(statement, {leaf}, relation));
    if (!assigned.empty() && relation->text == "←" &&
        (reads_free_names || mentions(equations.back().right, assigned))) {
      return {element(statement, leaves, relation)};
    }
    assigned.insert(record::assigned(record_, leaf.target)[0]);
  }
  // All that a renaming changes is which letter would index the array.
  if (record_[statement.value].kind == Kind::Rename) {
    std::erase_if(equations, [](const Equation& equation) { return same(equation.left, equation.right); });
  }
  return equations;
}

Equation Equations::element(const Statement& statement, const std::vector<Target>& leaves,
                            const Formula& relation) {
  AxisOrder axes;
  for (const Target& leaf : leaves) {
    for (const AxisId axis : assigned_type(record_, leaf.target).axes) {
      if (std::ranges::find(axes, axis) == axes.end()) axes.push_back(axis);
    }
  }
  std::vector<Phrase> left;
  std::vector<Phrase> right;
  const Phrase value = elements_.with_letters(axes, {}, [&](const IndexStyle::At& at) {
    for (const Target& leaf : leaves) {
      const AxisOrder own = assigned_type(record_, leaf.target).axes;
      // A declaration lays an unnamed vector out in storage order.
      IndexStyle::At source = at;
      const AxisOrder& given = leaf_at(record_[statement.value].value, leaf.path).axes;
      if (given.size() == 1 && !at.contains(given[0])) source[given[0]] = elements_.fused(own, at);
      right.push_back(elements_.element(statement.value, source, leaf.path));

      if (statement.kind != Statement::Kind::Collect) {
        left.push_back(context_.assigning([&] { return elements_.element(leaf.target, at); }));
        continue;
      }
      std::vector<Formula> indices = collected_at(statement);
      std::ranges::copy(elements_.indices(own, at), std::back_inserter(indices));
      left.push_back(context_.variable(record_[leaf.target].symbol, {}, indices));
    }
    return leaves.size() == 1 ? right[0] : tuple(right);
  });
  return finished((leaves.size() == 1 ? left[0] : tuple(left)).formula, relation, value);
}

std::vector<Formula> Equations::collected_at(const Statement& statement) const {
  std::vector<Formula> indices;
  for (const AxisId axis : statement.axes) indices.push_back(context_.position(axis).formula());
  return indices;
}

Formula Equations::whole_target(const Statement& statement) {
  return context_.assigning([&] { return arrays_.target(statement.target, collected_at(statement)); })
      .formula;
}

Formula Equations::condition(ExprId value) {
  const record::Value& type = record_[value].value;
  std::vector<Formula> letters;
  const Phrase holds = !indexed_ || type.is_tuple()
                           ? arrays_.condition(value)
                           : elements_.with_letters(type.axes, {}, [&](const IndexStyle::At& at) {
                               letters = elements_.indices(type.axes, at);
                               return as_condition(elements_.element(value, at));
                             });
  const Formula range = letters.empty() ? nullptr : row({leaf(Form::Prose, " for all "), listed(letters)});
  return row({holds.formula, range, context_.take_draws()});
}

Equation Equations::expression(ExprId value) {
  const record::Value& type = record_[value].value;
  const bool is_whole = !indexed_ || type.is_tuple() || record_[value].kind == Kind::Number;
  return finished(nullptr, nullptr, is_whole ? arrays_.value(value) : any_element(value, type.axes));
}

Phrase Equations::any_element(ExprId id, const AxisOrder& axes) {
  return elements_.with_letters(axes, {},
                                [&](const IndexStyle::At& at) { return elements_.element(id, at); });
}

Formula Equations::header(record::FunctionId function) {
  const record::Function& defined = record_[function];
  LedgerStyle shapes(context_, LedgerStyle::Ink::Short);
  return (shaped_header_ ? shapes : arrays_).call(function, defined.symbol, defined.parameters, true).formula;
}

Equation Equations::result(record::FunctionId function) {
  const ExprId value = record_[record_[function].body.back()].value;
  const record::Value& type = record_[value].value;
  const Formula equals = leaf(Form::Relation, "=");
  Phrase left{header(function)};
  if (!indexed_ || type.is_tuple()) return finished(left.formula, equals, arrays_.value(value));
  const Phrase right = elements_.with_letters(type.axes, {}, [&](const IndexStyle::At& at) {
    left = subscripted(left, elements_.indices(type.axes, at));
    return elements_.element(value, at);
  });
  return finished(left.formula, equals, right);
}

Equation Equations::finished(Formula left, Formula relation, const Phrase& right) {
  const Formula draws = context_.take_draws();
  return {std::move(left), std::move(relation),
          draws ? row({as_number(right).formula, draws}) : at_end(right)};
}

void Equations::find_leaves(ExprId target, const IndexStyle::Path& path, std::vector<Target>& leaves) const {
  if (record_[target].kind != Kind::Tuple) return leaves.push_back({target, path});
  IndexStyle::Path inner = path;
  inner.push_back(0);
  for (const ExprId part : record_[target].operands) {
    find_leaves(part, inner, leaves);
    ++inner.back();
  }
}

}  // namespace rosetta::math
