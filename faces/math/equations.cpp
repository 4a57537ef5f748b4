#include "faces/math/equations.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "faces/math/arguments.h"
#include "faces/math/draws.h"
#include "faces/walk.h"
#include "runtime/array.h"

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

// The numbers of an array, for its axes in another order.
std::vector<Scalar> permuted(const std::vector<Scalar>& numbers, const AxisTable& axes,
                             const AxisOrder& stored, const AxisOrder& wanted) {
  std::vector<Scalar> moved;
  for (std::size_t place = 0; place < numbers.size(); ++place) {
    std::map<AxisId, std::int64_t> at;
    auto rest = static_cast<std::int64_t>(place);
    for (const AxisId axis : std::views::reverse(wanted))
      at[axis] = std::exchange(rest, rest / axes.size(axis)) % axes.size(axis);
    std::int64_t source = 0;
    for (const AxisId axis : stored) source = (source * axes.size(axis)) + at[axis];
    moved.push_back(numbers[source]);
  }
  return moved;
}

bool is_draw(const Expr& expr) { return expr.kind == Kind::Normal || expr.kind == Kind::Uniform; }

// Cases of its own, or something that ends its line.
bool has_clauses(const Formula& formula) {
  return formula && (formula->form == Form::Cases || formula->form == Form::Gap ||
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
      indexed_(uses_indices(style)),
      prefers_matrices_(style == Style::Matrix),
      elements_(context),
      matrices_(context, elements_),
      arrays_(context, ink_of(style)) {
  if (prefers_matrices_) elements_.whole_call = [this](ExprId call) { return matrices_.whole_value(call); };
}

void Equations::enter(record::FunctionId function, bool shaped) {
  shaped_header_ = shaped && indexed_;
  elements_.scalars_only = elements_.is_pointwise(function);
}

// A batch's index is left out of a statement that only maps over it.
void Equations::hide_batch(ExprId value, ExprId target) {
  context_.hidden = context_.layout.batch();
  for (const ExprId side : {value, target}) {
    each_expr(record_, side,
              [&](const Expr& expr) { context_.hidden = context_.hidden - axes_named(record_, expr); });
  }
  const auto is_unnamed = [&](AxisId axis) { return record_.axes[axis].name == kUnnamedAxis; };
  if (value.valid() && std::ranges::any_of(record_[value].value.axes, is_unnamed)) context_.hidden = {};
  for (const ExprId side : {value, target}) {
    if (side.valid())
      context_.left_out = context_.left_out | (context_.hidden & AxisSet(record_[side].value.axes));
  }
}

std::vector<Equation> Equations::arguments(ExprId value) {
  std::vector<Equation> equations;
  if (!indexed_) return equations;
  for (const ExprId id : arguments_to_name(value, context_, elements_)) {
    context_.named_arguments.erase(id);  // a definition may be written more than once
    hide_batch(id);
    if (prefers_matrices_ && matrices_.can_pass(id)) continue;
    const Look letter = context_.argument(record_[id]);
    const AxisOrder& axes = record_[id].value.axes;
    Phrase left;
    const Phrase right = array(id, {}, axes, [&](const At& at) {
      left = set(letter, {}, elements_.indices(context_.shown(axes), at));
    });
    equations.push_back(finished(left.formula, leaf(Form::Relation, "="), right));
    context_.named_arguments[id] = set(letter, {});
  }
  return equations;
}

std::vector<Equation> Equations::assignment(const Statement& statement, bool defines) {
  hide_batch(statement.value, statement.target);
  const Formula relation = leaf(Form::Relation, defines ? "=" : "←", statement.symbol);
  if (const std::optional<Equation> given = data(statement, relation)) return {*given};
  // A name that stands in for a field already looks like it.
  const Access target = access_of(record_, statement.target);
  const Access copied = access_of(record_, statement.value);
  if ((target.symbol.valid() && context_.names.stand_in(statement.value) == target) ||
      (copied.symbol.valid() && context_.names.stand_in(statement.target) == copied)) {
    return {};
  }
  const Expr& value = record_[statement.value];
  // A copy under the same name matters only to ∇.
  if (!defines && statement.kind == Statement::Kind::Assign && value.value.is_tuple() &&
      record_.text(value.span) == record_.text(record_[statement.target].span))
    return {};
  if (indexed_ && defines && statement.kind == Statement::Kind::Assign && value.kind == Kind::Tuple &&
      !value.value.fields.empty() && record_[statement.target].kind == Kind::Name) {
    return by_field(statement, relation);
  }
  std::vector<Target> leaves;
  find_leaves(statement.target, {}, leaves);
  const bool arrays =
      std::ranges::none_of(leaves, [&](const Target& leaf) { return record_[leaf.target].value.is_tuple(); });
  if (indexed_ && arrays && elements_.comes_apart(statement.value))
    return by_element(statement, leaves, relation);
  const Phrase right = whole_value(statement.value);
  return {finished(whole_target(statement), relation, right)};
}

// Numbers are shown as a table while they are few. Other data show only where they lie.
std::optional<Equation> Equations::data(const Statement& statement, const Formula& relation) {
  const record::Value type = assigned_type(record_, statement.target);
  if (statement.value.valid()) {
    if (type.is_tuple()) return std::nullopt;
    const Expr& value = record_[statement.value];
    if ((value.kind == Kind::Shuffle || (!indexed_ && is_draw(value))) && value.value.axes == type.axes)
      return Equation{whole_target(statement), leaf(Form::Relation, "∼", statement.symbol),
                      context_.distribution(value)};
    const bool vector = value.kind == Kind::Number && !value.value.axes.empty();
    if (!vector && value.kind != Kind::Load) return std::nullopt;
    const AxisOrder axes = context_.layout.ordered(type.axes);
    std::vector<std::int64_t> shape = record_.axes.shape(axes);
    std::erase(shape, 1);
    const bool fits = !record_.axes.varies(AxisSet(type.axes)) &&  // or else they are only a default
                      value.numbers.size() <= kMostNumbersShown &&
                      (shape.size() < 2 || shape.back() <= kMostColumnsShown);
    if (vector && fits) {
      const bool lies_so = axes == type.axes || value.value.axes.size() > 1;
      return Equation{
          whole_target(statement), relation,
          table_of(lies_so ? value.numbers : permuted(value.numbers, record_.axes, type.axes, axes), shape)
              .formula};
    }
  }
  return membership(statement, type);
}

// Wₕ ∈ ℝᴰˣᵈ, where an axis numbers matrices.
Equation Equations::membership(const Statement& statement, record::Value type) {
  const Formula in = leaf(Form::Relation, "∈", statement.symbol);
  At at;
  AxisOrder numbering;
  for (const AxisId axis : type.axes) {
    at[axis] = Index::all(Index::Extent::Stack);
    if (context_.layout.numbers_matrices(axis)) numbering.push_back(axis);
  }
  if (numbering.empty() || statement.kind == Statement::Kind::Collect)
    return {whole_target(statement), in, space(type).formula};
  const Phrase left = elements_.with_letters(
      numbering, at, [&](const At& letters) { return assigned(statement, {statement.target}, letters); });
  type.axes = context_.layout.ordered(type.axes);
  type.axes.erase(type.axes.begin(), type.axes.begin() + std::ssize(numbering));
  return {left.formula, in, space(type).formula};
}

Phrase Equations::space(const record::Value& type) const {
  if (type.is_tuple()) {
    std::vector<Phrase> parts;
    for (const record::Value& part : type.parts) parts.push_back(space(part));
    return tuple(parts);
  }
  std::vector<Formula> sizes;
  for (const AxisId axis : context_.shown(type.axes)) {
    sizes.push_back(record_.axes[axis].size
                        ? at_least(type.axes.size() > 1 ? Level::Product : Level::Or, context_.size(axis))
                        : context_.names.axis(axis));
  }
  const Phrase numbers{leaf(Form::Sign, type.whole ? "ℤ" : "ℝ")};
  return sizes.empty() ? numbers : raised(numbers, separated(sizes, leaf(Form::Operator, "×")));
}

// Each field gets an equation, and the tuple one that lists them if any goes by a name of its own.
std::vector<Equation> Equations::by_field(const Statement& statement, const Formula& relation) {
  const SymbolId name = record_[statement.target].symbol;
  const Expr& value = record_[statement.value];
  std::vector<Equation> equations;
  std::vector<Phrase> parts;
  bool lists_them = false;
  for (std::size_t at = 0; at < value.operands.size(); ++at) {
    const std::string& field = value.value.fields[at];
    parts.push_back(context_.variable(name, {field}, {}));
    lists_them = lists_them || context_.names.stands_for_itself(name, field);
    const Equation equation =
        value.value.parts[at].is_tuple()
            ? finished(parts.back().formula, relation, whole_value(value.operands[at]))
            : element(statement, {statement.target, {static_cast<int>(at)}, true}, relation);
    if (!same(equation.left, equation.right)) equations.push_back(equation);
  }
  if (lists_them) equations.push_back({whole_target(statement), relation, tuple(parts).formula});
  return equations;
}

// A tuple's leaves get an equation each, unless one reads what an earlier one assigns.
std::vector<Equation> Equations::by_element(const Statement& statement, const std::vector<Target>& leaves,
                                            const Formula& relation) {
  bool reads_free_names = false;
  each_expr(record_, statement.value, [&](const Expr& expr) {
    reads_free_names = reads_free_names || (expr.kind == Kind::Call && !record_[expr.function].prelude);
  });
  std::vector<Equation> equations;
  std::set<SymbolId> earlier;
  for (const Target& leaf : leaves) {
    equations.push_back(element(statement, leaf, relation));
    if (!earlier.empty() && relation->text == "←" &&
        (reads_free_names || mentions(equations.back().right, earlier))) {
      return {simultaneous(statement, leaves, relation)};
    }
    earlier.insert(record::assigned(record_, leaf.target)[0]);
  }
  // All that a renaming changes is which letter would index the array.
  if (record_[statement.value].kind == Kind::Rename) {
    std::erase_if(equations, [](const Equation& equation) { return same(equation.left, equation.right); });
  }
  return equations;
}

Equation Equations::element(const Statement& statement, const Target& leaf, const Formula& relation) {
  const AxisOrder axes = axes_of(leaf);
  ExprId part = statement.value;
  for (const int place : leaf.path) {
    if (record_[part].kind == Kind::Tuple) part = record_[part].operands[place];
  }
  if (!record_[part].value.is_tuple() && AxisSet(record_[part].value.axes) == AxisSet(axes)) {
    if (const std::optional<Formula> law = distribution_of(part, context_, elements_)) {
      const Phrase left =
          elements_.with_letters(axes, {}, [&](const At& at) { return assigned(statement, leaf, at); });
      return finished(left.formula, math::leaf(Form::Relation, "∼", statement.symbol), {*law});
    }
  }
  Phrase left;
  const Phrase right =
      array(statement.value, leaf.path, axes, [&](const At& at) { left = assigned(statement, leaf, at); });
  return finished(left.formula, relation, right);
}

Equation Equations::simultaneous(const Statement& statement, const std::vector<Target>& leaves,
                                 const Formula& relation) {
  AxisOrder axes;
  for (const Target& leaf : leaves) {
    for (const AxisId axis : axes_of(leaf)) {
      if (std::ranges::find(axes, axis) == axes.end()) axes.push_back(axis);
    }
  }
  std::vector<Phrase> left;
  const Phrase right = elements_.with_letters(axes, {}, [&](const At& at) {
    std::vector<Phrase> values;
    for (const Target& leaf : leaves) {
      values.push_back(source(statement.value, leaf.path, axes_of(leaf), at));
      left.push_back(assigned(statement, leaf, at));
    }
    return tuple(values);
  });
  return finished(tuple(left).formula, relation, right);
}

AxisOrder Equations::axes_of(const Target& leaf) const {
  return leaf.is_field ? leaf_at(record_[leaf.target].value, leaf.path).axes
                       : assigned_type(record_, leaf.target).axes;
}

Phrase Equations::assigned(const Statement& statement, const Target& leaf, At at) {
  if (statement.kind != Statement::Kind::Collect) {
    return context_.assigning(
        [&] { return elements_.element(leaf.target, at, leaf.is_field ? leaf.path : IndexStyle::Path()); });
  }
  AxisOrder axes = statement.axes;
  for (const AxisId axis : axes) at[axis] = context_.position(axis);
  std::ranges::copy(axes_of(leaf), std::back_inserter(axes));
  return context_.variable(record_[leaf.target].symbol, {}, elements_.indices(context_.shown(axes), at));
}

// A declaration lays an unnamed vector out in storage order.
Phrase Equations::source(ExprId value, const IndexStyle::Path& path, const AxisOrder& axes, At at) {
  const AxisOrder& given = leaf_at(record_[value].value, path).axes;
  if (given.size() == 1 && !at.contains(given[0])) {
    Index place = elements_.fused(axes, at);
    at[given[0]] = std::move(place);
  }
  return elements_.element(value, at, path);
}

// By matrices if they are wanted and can say it, and otherwise by its elements.
Phrase Equations::array(ExprId value, const IndexStyle::Path& path, const AxisOrder& axes,
                        const std::function<void(const At&)>& write_left) {
  if (prefers_matrices_) {
    if (const std::optional<Phrase> phrase = matrices_.array(value, path, axes, write_left)) return *phrase;
  }
  return elements_.with_factors(axes, record_[value], [&](const At& at) {
    const Phrase phrase = source(value, path, axes, at);
    write_left(at);
    return phrase;
  });
}

Phrase Equations::whole_value(ExprId value) {
  const std::optional<Phrase> phrase =
      prefers_matrices_ && record_[value].value.is_tuple() ? matrices_.whole_value(value) : std::nullopt;
  return phrase ? *phrase : arrays_.value(value);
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
  hide_batch(value);
  const record::Value& type = record_[value].value;
  std::vector<Formula> letters;
  const Phrase holds = !indexed_ || type.is_tuple()
                           ? arrays_.condition(value)
                           : elements_.with_letters(type.axes, {}, [&](const IndexStyle::At& at) {
                               letters = elements_.indices(context_.shown(type.axes), at);
                               return as_condition(elements_.element(value, at));
                             });
  const Formula range = letters.empty() ? nullptr : row({leaf(Form::Prose, " for all "), listed(letters)});
  return row({holds.formula, range, context_.take_clauses()});
}

Equation Equations::expression(ExprId value) {
  hide_batch(value);
  const record::Value& type = record_[value].value;
  const bool is_whole = !indexed_ || type.is_tuple() || record_[value].kind == Kind::Number;
  return finished(nullptr, nullptr,
                  is_whole ? whole_value(value) : array(value, {}, type.axes, [](const At&) {}));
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
  hide_batch(value);
  const Phrase name{header(function)};
  if (!indexed_ || type.is_tuple()) return finished(name.formula, equals, whole_value(value));
  Phrase left;
  const Phrase right = array(value, {}, type.axes, [&](const At& at) {
    left = subscripted(name, elements_.indices(context_.shown(type.axes), at));
  });
  return finished(left.formula, equals, right);
}

Equation Equations::finished(Formula left, Formula relation, const Phrase& right) {
  const Formula clauses = context_.take_clauses();
  return {std::move(left), std::move(relation),
          clauses ? row({as_number(right).formula, clauses}) : at_end(right)};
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
