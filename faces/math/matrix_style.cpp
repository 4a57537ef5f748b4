#include "faces/math/matrix_style.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "faces/math/routines.h"
#include "faces/walk.h"

namespace rosetta::math {

using record::Expr;
using record::ExprId;
using record::Fn;
using record::Kind;
using At = MatrixStyle::At;
using enum Index::Extent;

namespace {

At with(At at, AxisId axis, Index::Extent extent) {
  at[axis] = Index::all(extent);
  return at;
}

At flipped(At at) {
  for (auto& [axis, index] : at) {
    if (index.extent == Rows || index.extent == Columns) index.extent = index.extent == Rows ? Columns : Rows;
  }
  return at;
}

// A root needs no brackets, and nor does δY, since δ is a part of the name.
Phrase transposed(const Phrase& x) {
  const Formula sign = leaf(Form::Sign, "⊤");
  if (x.formula->form == Form::Root) return raised({x.formula}, sign);
  const auto& parts = x.formula->parts;
  const bool is_adjoint = x.level == Level::Factor && x.formula->form == Form::Row && parts.size() == 2 &&
                          parts[0]->text == "δ" && (parts[1]->form != Form::Scripts || !parts[1]->parts[2]);
  return is_adjoint ? Phrase{row({parts[0], raised({parts[1]}, sign).formula}), Level::Factor}
                    : raised(x, sign);
}

// A row times a column is a number, which must not be read into a longer product.
Phrase as_scalar(Phrase product) {
  product.level = std::min(product.level, Level::Contraction);
  return product;
}

// ⊙ does not regroup with the matrix product, so each has brackets inside the other.
Phrase entrywise_product(Phrase a, Phrase b, SymbolId symbol) {
  for (Phrase* factor : {&a, &b}) {
    if (factor->level == Level::Contraction && !factor->open) factor->level = Level::Factor;
  }
  return contraction(a, leaf(Form::Operator, "⊙", symbol), b);
}

bool is_number(const Expr& expr, double number) {
  return expr.kind == Kind::Number && expr.value.axes.empty() &&
         std::visit([](auto x) { return static_cast<double>(x); }, expr.numbers[0]) == number;
}

bool is_map(const Expr& expr, Fn fn) { return expr.kind == Kind::Map && expr.fn == fn; }

// Whether an array comes of counting along axes, and of no other arrays.
bool is_of_coordinates(const record::Record& record, ExprId id) {
  bool counts = true;
  each_expr(record, id, [&](const Expr& expr) {
    const bool is_scalar = !expr.value.is_tuple() && expr.value.axes.empty();
    counts = counts && (is_scalar || expr.kind == Kind::Map || expr.kind == Kind::Coordinate);
  });
  return counts;
}

// Whether it may be ∞ or NaN for finite data, which multiplying by 0 would not hide.
bool has_poles(const record::Record& record, ExprId id) {
  bool found = false;
  each_expr(record, id, [&](const Expr& expr) {
    const bool divides = is_map(expr, Fn::Divide) && !record[expr.operands[1]].value.axes.empty();
    found = found || divides ||
            std::ranges::any_of(std::array{Fn::Reciprocal, Fn::Log, Fn::Sqrt, Fn::Power, Fn::Exp},
                                [&](Fn fn) { return is_map(expr, fn) && !expr.value.axes.empty(); });
  });
  return found;
}

std::optional<Fn> opposite(const Expr& comparison) {
  static const std::map<Fn, Fn> kOpposites = {{Fn::Less, Fn::GreaterEqual},
                                              {Fn::LessEqual, Fn::Greater},
                                              {Fn::Greater, Fn::LessEqual},
                                              {Fn::GreaterEqual, Fn::Less}};
  const auto found = kOpposites.find(comparison.fn);
  return comparison.kind == Kind::Map && found != kOpposites.end() ? std::optional(found->second)
                                                                   : std::nullopt;
}

}  // namespace

std::optional<Phrase> MatrixStyle::array(ExprId id, const Path& path, const AxisOrder& axes,
                                         const std::function<void(const At&)>& write_left) {
  const AxisSet own(leaf_at(record_[id].value, path).axes);
  if (elements_.scalars_only || own - context_.hidden != AxisSet(axes) - context_.hidden) return std::nullopt;
  const Layout& layout = context_.layout;
  const bool needs_no_indices = is_uniform(id, path, layout.ordered(axes));
  AxisOrder indexed;
  AxisOrder rest = layout.ordered(axes);
  while (!needs_no_indices && !rest.empty() &&
         (layout.numbers_matrices(rest[0]) || (rest.size() > 2 && layout.is_looped(rest[0])))) {
    indexed.push_back(rest[0]);
    rest.erase(rest.begin());
  }
  if (rest.size() > 2 && !needs_no_indices) return std::nullopt;
  return attempt([&] {
    return elements_.with_letters(indexed, as_a_whole(rest), [&](const At& at) {
      write_left(at);
      return element(id, at, path);
    });
  });
}

std::optional<Phrase> MatrixStyle::whole_value(ExprId id) {
  return attempt([&] { return record_[id].kind == Kind::Call ? whole_call(record_[id]) : argument(id); });
}

bool MatrixStyle::can_pass(ExprId id) {
  const bool can = record_[id].kind != Kind::Index && attempt([&] { return argument(id); });
  std::ignore = context_.take_clauses();  // the call's own line will say them
  return can;
}

// One may be made inside another, by way of the index style.
std::optional<Phrase> MatrixStyle::attempt(const std::function<Phrase()>& write) {
  const bool outer_failed = std::exchange(failed_, false);
  std::vector<Formula> outer_masks = std::exchange(masks_, {});
  Phrase phrase = write();
  const std::vector<Formula> masks = std::exchange(masks_, std::move(outer_masks));
  if (std::exchange(failed_, outer_failed)) return std::nullopt;
  for (const Formula& definition : masks) context_.explain(definition);
  return phrase;
}

// The rest of the attempt goes on with any phrase, and is thrown away.
Phrase MatrixStyle::give_up() {
  failed_ = true;
  return whole(0);
}

// Whether it works element by element on arrays that all have just these axes, however many.
bool MatrixStyle::is_uniform(ExprId id, const Path& path, const AxisOrder& axes) {
  const Expr& expr = record_[id];
  const AxisOrder own = context_.subscript_order(expr, leaf_at(expr.value, path).axes);
  if (own != axes) return own.empty();
  const auto are_operands = [&] {
    return std::ranges::all_of(expr.operands,
                               [&](ExprId operand) { return is_uniform(operand, path, axes); });
  };
  switch (expr.kind) {
    case Kind::Name:
    case Kind::Field:
    case Kind::Gradient: return true;
    case Kind::Tuple: return is_uniform(expr.operands[path.at(0)], {path.begin() + 1, path.end()}, axes);
    case Kind::Map: return are_operands();
    case Kind::Rename: {
      AxisOrder before = axes;
      for (AxisId& axis : before) {
        const auto arrow = std::ranges::find(expr.renamings, AxisOrder{axis}, &record::Renaming::to);
        if (arrow != expr.renamings.end()) axis = arrow->from[0];
      }
      return is_uniform(expr.operands[0], path, before);
    }
    case Kind::Call:
      return elements_.takes_whole_arrays(expr) || (record_[expr.function].axes.empty() && are_operands());
    default: return false;
  }
}

// The last two axes are a matrix's, and any before them make a stack.
At MatrixStyle::as_a_whole(const AxisOrder& axes) const {
  At at;
  AxisOrder shown;
  for (const AxisId axis : axes) {
    at[axis] = Index::all(Stack);
    if (!context_.layout.batch().contains(axis)) shown.push_back(axis);
  }
  if (!shown.empty()) at[shown.back()].extent = shown.size() > 1 ? Columns : Rows;
  if (shown.size() > 1) at[shown.end()[-2]].extent = Rows;
  return at;
}

MatrixStyle::Shape MatrixStyle::shape_of(ExprId id, const At& at, const Path& path,
                                         const AxisSet& except) const {
  Shape shape;
  for (const AxisId axis : AxisSet(leaf_at(record_[id].value, path).axes) - except) {
    shape.rows += at.at(axis).extent == Rows ? 1 : 0;
    shape.columns += at.at(axis).extent == Columns ? 1 : 0;
  }
  return shape;
}

Phrase MatrixStyle::element(ExprId id, const At& at, const Path& path) {
  const Expr& expr = record_[id];
  const AxisOrder& axes = leaf_at(expr.value, path).axes;
  const Shape shape = shape_of(id, at, path);
  if (failed_ || shape.rows > 1 || shape.columns > 1) return give_up();
  if (is_better_turned(id, at, path)) return transposed(element(id, flipped(at), path));
  const bool is_one_number =
      std::ranges::all_of(axes, [&](AxisId axis) { return at.at(axis).extent == One; });
  switch (expr.kind) {
    case Kind::Number: return axes.empty() ? elements_.element(id, at, path) : give_up();
    case Kind::Position:
    case Kind::Label:
    case Kind::Coordinate:
    case Kind::Size: return is_one_number ? elements_.element(id, at, path) : give_up();
    case Kind::Name:
      return oriented(elements_.element(id, at, path), context_.subscript_order(expr, axes), at);
    case Kind::Tuple: return element(expr.operands[path.at(0)], at, {path.begin() + 1, path.end()});
    case Kind::Field:
      return element(expr.operands[0], at, inside(expr.part, expr.value.is_tuple() ? path : Path()));
    case Kind::Map: return map(id, at, path);
    case Kind::Reduce:
    case Kind::Inner:
      if (expr.fold != Fn::Add || (expr.kind == Kind::Inner && expr.fn != Fn::Multiply)) return give_up();
      return sum(expr, expr.axes, at, path);
    case Kind::Index: {
      const auto picks_one = [&](ExprId index) {
        return !record_[index].value.is_tuple() &&
               std::ranges::all_of(record_[index].value.axes,
                                   [&](AxisId axis) { return at.at(axis).extent == One; }) &&
               (record_[index].operands.empty() || is_of_coordinates(record_, index));
      };
      if (!std::all_of(expr.operands.begin() + 1, expr.operands.end(), picks_one)) return give_up();
      return element(expr.operands[0], elements_.gathered(expr, at, path), path);
    }
    case Kind::Transpose: return element(expr.operands[0], at, path);
    case Kind::Rename: {
      if (!only_renames(expr)) return give_up();
      At source = at;
      for (const record::Renaming& arrow : expr.renamings) source[arrow.from[0]] = at.at(arrow.to[0]);
      return element(expr.operands[0], source, path);
    }
    case Kind::Join: return join(expr, at, path);
    case Kind::Solve: return solve(expr, at, path);
    case Kind::Determinant:
    case Kind::LogDeterminant:
    case Kind::Cholesky: {
      const bool is_factor = expr.kind == Kind::Cholesky;
      const Phrase result = applied(leaf(Form::Function, is_factor ? "chol" : "det", expr.symbol),
                                    {square_matrix(expr, expr.axes[0], expr.axes[1], at)});
      if (!is_factor) return expr.kind == Kind::Determinant ? result : log_of_size(result, expr.symbol);
      const bool is_whole =
          std::ranges::none_of(expr.axes, [&](AxisId axis) { return at.at(axis).extent == One; });
      return is_whole ? oriented(result, expr.axes, at) : give_up();
    }
    case Kind::Gradient: return gradient(expr, at, path);
    case Kind::Call: return call(expr, at, path);
    default: return give_up();
  }
}

// Whether the first of its free axes is to run across the columns.
bool MatrixStyle::lies_across(ExprId id, const At& at, const Path& path) const {
  for (const AxisId axis : context_.layout.ordered(leaf_at(record_[id].value, path).axes)) {
    if (const Index::Extent extent = at.at(axis).extent; extent == Rows || extent == Columns)
      return extent == Columns;
  }
  return false;
}

// (A ⊙ B)ᵀ and relu(Wx)ᵀ, rather than a transpose on every name. Signs and scales can stay outside.
bool MatrixStyle::is_better_turned(ExprId id, const At& at, const Path& path) {
  const Expr& expr = record_[id];
  if (!lies_across(id, at, path)) return false;
  if (expr.kind == Kind::Call)
    return record_[expr.function].axes.empty() && !elements_.takes_whole_arrays(expr);
  if (expr.kind != Kind::Map) return expr.kind == Kind::Join;
  const auto ranks = [&](int least) {
    return std::ranges::count_if(expr.operands,
                                 [&](ExprId operand) { return shape_of(operand, at, path).rank() >= least; });
  };
  const bool scales =
      (expr.fn == Fn::Multiply || expr.fn == Fn::Divide || expr.fn == Fn::Negate) && ranks(1) == 1;
  return !scales && ranks(shape_of(id, at, path).rank()) > 0;
}

// An array that is written as it lies, transposed if its first free axis is to run across.
Phrase MatrixStyle::oriented(const Phrase& array, const AxisOrder& subscripts, const At& at) {
  std::vector<Index::Extent> free;
  for (const AxisId axis : subscripts) {
    if (at.at(axis).extent != One && !context_.layout.batch().contains(axis))
      free.push_back(at.at(axis).extent);
  }
  if (free.empty()) return array;
  // A stack of vectors would be taken for a matrix.
  const auto matrix = free.end() - std::min<std::ptrdiff_t>(std::ssize(free), 2);
  if (std::count(matrix, free.end(), Stack) > 0) return give_up();
  return *matrix == Columns ? transposed(array) : array;
}

Phrase MatrixStyle::map(ExprId id, const At& at, const Path& path) {
  const Expr& expr = record_[id];
  const auto shape = [&](ExprId operand) { return shape_of(operand, at, path); };
  const int rank = shape(id).rank();
  const auto is_coordinate = [&](ExprId operand) { return record_[operand].kind == Kind::Coordinate; };
  if (expr.fn == Fn::Equal && rank == 2 && std::ranges::all_of(expr.operands, is_coordinate) &&
      record_.axes.is_as_long(expr.value.axes[0], expr.value.axes[1]) && context_.names.idioms().identity) {
    return {leaf(Form::Letter, "I", expr.symbol)};
  }
  if (expr.fn == Fn::Multiply) return product(expr, at, path);
  if (expr.fn == Fn::Where && rank > 0) return choice(expr, at, path);

  std::vector<Phrase> arguments;
  for (const ExprId operand : expr.operands) arguments.push_back(element(operand, at, path));
  if (expr.fn == Fn::Power && shape(expr.operands[1]).rank() > 0) return give_up();
  // A² and eᴬ would be functions of the matrix.
  if (rank == 2 && (expr.fn == Fn::Square || expr.fn == Fn::Power)) {
    const Phrase exponent = expr.fn == Fn::Square ? number(2, expr.symbol) : as_number(arguments[1]);
    return raised(as_number(arguments[0]),
                  row({leaf(Form::Sign, "⊙", expr.symbol), at_least(Level::Factor, exponent)}));
  }
  Idioms idioms = context_.names.idioms();
  idioms.e_to_the = idioms.e_to_the && rank == 0;
  return elementwise(expr.fn, arguments, expr.symbol, idioms);
}

// A number stands first, and a column before a row.
Phrase MatrixStyle::product(const Expr& expr, const At& at, const Path& path) {
  const Phrase a = as_number(element(expr.operands[0], at, path));
  const Phrase b = as_number(element(expr.operands[1], at, path));
  const Shape left = shape_of(expr.operands[0], at, path);
  const Shape right = shape_of(expr.operands[1], at, path);
  if (left.rows + right.rows > 1 || left.columns + right.columns > 1)
    return entrywise_product(a, b, expr.symbol);
  const bool swaps = left.rank() > 0 && (right.rank() == 0 || right.rows > 0);
  return swaps ? times(b, a, expr.symbol) : times(a, b, expr.symbol);
}

// Choosing −∞ adds a mask, and choosing 0 multiplies by one.
Phrase MatrixStyle::choice(const Expr& expr, const At& at, const Path& path) {
  const ExprId condition = expr.operands[0];
  const auto hides = [&](ExprId part) {
    return is_number(record_[part], -INFINITY) || is_number(record_[part], 0);
  };
  const bool keeps_first = hides(expr.operands[2]);
  const ExprId kept = expr.operands[keeps_first ? 1 : 2];
  const ExprId hidden = expr.operands[keeps_first ? 2 : 1];
  if (!hides(hidden) || expr.value.is_tuple() || shape_of(condition, at, path).rank() == 0 ||
      record_[kept].value.axes.size() != expr.value.axes.size()) {
    return give_up();
  }
  const Phrase value = as_number(element(kept, at, path));
  if (!is_number(record_[hidden], 0)) {
    const Phrase never = arrays_.value(hidden);
    const auto entry = [&](const Phrase& test) {
      return cases(
          {{keeps_first ? whole(0) : never, test.formula}, {keeps_first ? never : whole(0), nullptr}},
          expr.symbol);
    };
    return plus(value, mask(condition, at, entry), expr.symbol);
  }
  if (has_poles(record_, kept)) return give_up();
  if (keeps_first && is_of_coordinates(record_, condition))
    return entrywise_product(mask(condition, at, as_number), value, expr.symbol);
  const Expr& test = record_[condition];
  // A test for 0 guards against what is not finite.
  if (!opposite(test)) return give_up();
  const Phrase holds = elementwise(keeps_first ? test.fn : *opposite(test),
                                   {element(test.operands[0], at, path), element(test.operands[1], at, path)},
                                   test.symbol, {});
  return entrywise_product(as_number(holds), value, expr.symbol);
}

// A letter for a matrix, whose entries the end of the line gives.
Phrase MatrixStyle::mask(ExprId condition, const At& at, const std::function<Phrase(const Phrase&)>& entry) {
  AxisOrder axes = context_.layout.ordered(record_[condition].value.axes);
  std::erase_if(axes, [&](AxisId axis) { return at.at(axis).extent == One; });
  if (std::ranges::any_of(axes, [&](AxisId axis) { return at.at(axis).extent == Stack; })) return give_up();
  Look look;
  const Phrase definition = elements_.with_letters(axes, at, [&](const At& in) {
    const Formula entries = at_end(entry(as_condition(elements_.element(condition, in))));
    look = context_.mask(entries);
    return compared(set(look, {}, elements_.indices(axes, in)), "=", {entries});
  });
  masks_.push_back(definition.formula);
  return oriented(set(look, {}), axes, at);
}

// An axis that numbers matrices keeps its ∑. One other is summed by a product, with ones if need be.
Phrase MatrixStyle::sum(const Expr& expr, const AxisOrder& axes, const At& at, const Path& path) {
  const ExprId last = expr.operands.back();
  if (record_[last].value.is_tuple()) return give_up();
  AxisOrder indexed;
  AxisOrder rest;
  for (const AxisId axis : axes) (context_.layout.numbers_matrices(axis) ? indexed : rest).push_back(axis);
  const Expr* factors = contracted_product(record_, expr);
  const auto terms = [&](const At& in) {
    if (expr.kind != Kind::Inner) return as_number(element(last, in, path));
    const bool turns =
        std::ranges::all_of(expr.operands, [&](ExprId factor) { return lies_across(factor, in, path); });
    return turns ? transposed(product(expr, flipped(in), path)) : product(expr, in, path);
  };
  return elements_.fold(Fn::Add, expr.symbol, indexed, expr, at, [&](const At& in) {
    if (rest.empty()) return terms(in);
    Shape kept;
    for (const ExprId operand : factors != nullptr ? factors->operands : expr.operands) {
      const Shape own = shape_of(operand, in, path, AxisSet(rest));
      kept = {kept.rows + own.rows, kept.columns + own.columns};
    }
    if (kept.rank() == 0 && factors == nullptr && is_map(record_[last], Fn::Square))
      return raised(length(record_[last].operands[0], rest, in, path, expr.symbol), whole(2).formula);
    // A mean of anything else reads better by its elements.
    if (rest.size() > 1 || expr.kind == Kind::Call) return give_up();
    const auto is_vector = [&](ExprId factor) {
      return shape_of(factor, in, path, AxisSet(rest)).rank() < 2;
    };
    if (factors != nullptr && kept.rows < 2 && kept.columns < 2 &&
        std::ranges::all_of(factors->operands, is_vector))
      return contraction_of(*factors, rest[0], in, path);
    if (kept.rows > 0 && kept.columns > 0) return give_up();
    const Phrase ones{leaf(Form::Sign, "𝟏", expr.symbol)};
    if (kept.rows > 0) return times(terms(with(in, rest[0], Columns)), ones, expr.symbol);
    const Phrase across = times(transposed(ones), terms(with(in, rest[0], Rows)), expr.symbol);
    return kept.columns > 0 ? across : as_scalar(across);
  });
}

// The factor that has the rows of the result stands on the left.
Phrase MatrixStyle::contraction_of(const Expr& factors, AxisId axis, const At& at, const Path& path) {
  const Shape first = shape_of(factors.operands[0], at, path, {axis});
  const Shape second = shape_of(factors.operands[1], at, path, {axis});
  const bool swaps = first.columns > 0 || second.rows > 0;
  const Phrase left = as_number(element(factors.operands[swaps ? 1 : 0], with(at, axis, Columns), path));
  const Phrase right = as_number(element(factors.operands[swaps ? 0 : 1], with(at, axis, Rows), path));
  const Phrase both = times(left, right, factors.symbol);
  return first.rank() + second.rank() == 0 ? as_scalar(both) : both;
}

// ‖x‖, or Frobenius's norm of a matrix.
Phrase MatrixStyle::length(ExprId id, const AxisOrder& axes, const At& at, const Path& path,
                           SymbolId symbol) {
  if (axes.size() > 2) return give_up();
  AxisOrder order = context_.layout.ordered(record_[id].value.axes);
  std::erase_if(order, [&](AxisId axis) { return !AxisSet(axes).contains(axis); });
  At in = as_a_whole(order);
  in.insert(at.begin(), at.end());
  const Formula bars = fenced(as_number(element(id, in, path)).formula, "‖‖", symbol);
  return {axes.size() == 2 ? subscript(bars, leaf(Form::Word, "F")) : bars};
}

// Blocks side by side, or one above another.
Phrase MatrixStyle::join(const Expr& expr, const At& at, const Path& path) {
  const Index::Extent along = at.at(expr.axes[0]).extent;
  const std::vector<record::Value>& parts = record_[expr.operands[0]].value.parts;
  if ((along != Rows && along != Columns) || expr.value.is_tuple()) return give_up();
  std::vector<Formula> blocks;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (parts[part].axes.size() != expr.value.axes.size()) return give_up();
    const Phrase block =
        element(expr.operands[0], with(at, expr.axes[part + 1], along), inside(static_cast<int>(part), path));
    blocks.push_back(along == Rows ? make(Form::Row, {as_number(block).formula}) : as_number(block).formula);
  }
  if (along == Columns) blocks = {make(Form::Row, std::move(blocks))};
  return {fenced(make(Form::Matrix, std::move(blocks)), "[]", expr.symbol)};
}

Phrase MatrixStyle::square_matrix(const Expr& expr, AxisId rows, AxisId columns, At at) {
  if (expr.value.is_tuple()) return give_up();
  return as_number(element(expr.operands[0], with(with(std::move(at), rows, Rows), columns, Columns), {}));
}

// A⁻¹B, or B(Aᵀ)⁻¹ if the solutions are rows.
Phrase MatrixStyle::solve(const Expr& expr, const At& at, const Path& path) {
  const AxisId equations = expr.axes[0];
  const AxisId unknowns = expr.axes[1];
  const Index::Extent along = at.at(unknowns).extent;
  if (along != Rows && along != Columns) return give_up();
  const Phrase matrix = along == Rows ? square_matrix(expr, equations, unknowns, at)
                                      : square_matrix(expr, unknowns, equations, at);
  const Phrase inverse = raised(matrix, negated(number(1, expr.symbol), expr.symbol).formula);
  const Phrase known = as_number(element(expr.operands[1], with(at, equations, along), path));
  return along == Rows ? times(inverse, known) : times(known, inverse);
}

Phrase MatrixStyle::gradient(const Expr& expr, const At& at, const Path& path) {
  const Formula head =
      subscript(leaf(Form::Sign, "∇", expr.symbol), elements_.element(expr.operands[0], at, path).formula);
  const Formula of = as_number(element(expr.operands[1], at, {})).formula;
  const bool is_named = record_[expr.operands[1]].kind == Kind::Name;
  return oriented({row({head, is_named ? of : fenced(of)}), Level::Product, true},
                  context_.layout.ordered(leaf_at(expr.value, path).axes), at);
}

Phrase MatrixStyle::call(const Expr& expr, const At& at, const Path& path) {
  const record::Function& function = record_[expr.function];
  const std::string_view prelude = context_.prelude_name(expr.function);
  if (elements_.takes_whole_arrays(expr)) {
    if (expr.value.is_tuple()) return give_up();
    const AxisOrder axes = context_.subscript_order(expr, expr.value.axes);
    return oriented(subscripted(whole_call(expr), elements_.indices(axes, at)), axes, at);
  }
  if (function.axes.empty()) {
    std::vector<Phrase> arguments;
    for (const ExprId operand : spread_arguments(record_, expr.operands, function)) {
      if (!AxisSet(leaf_at(expr.value, path).axes)
               .includes(AxisSet(leaf_at(record_[operand].value, path).axes)))
        return give_up();
      arguments.push_back(element(operand, at, path));
    }
    if (prelude == "mean" || prelude == "norm" || prelude == "logsumexp") return give_up();  // of a scalar
    if (prelude == "sigmoid")
      return elementwise(Fn::Logistic, arguments, expr.symbol, context_.names.idioms());
    return applied(context_.names.function(expr.function, expr.symbol), arguments);
  }
  if (expr.value.is_tuple()) return give_up();
  if (prelude == "mean")
    return times(over(whole(1), elements_.size(function.axes, expr.symbol), expr.symbol),
                 sum(expr, function.axes, at, path));
  if (prelude == "norm" && expr.value.axes.empty() &&
      (AxisSet(function.axes) & context_.layout.batch()).empty())
    return length(expr.operands[0], function.axes, at, path, expr.symbol);
  return by_rows(expr, at, path);
}

// softmax and its like work on a vector, or on each row of a matrix.
Phrase MatrixStyle::by_rows(const Expr& expr, const At& at, const Path& path) {
  const AxisOrder& along = record_[expr.function].axes;
  if (along.size() > 1 || !AxisSet(expr.value.axes).contains(along[0])) return give_up();
  const Index::Extent extent = at.at(along[0]).extent;
  if (extent != Rows && extent != Columns) return give_up();
  const bool turns = extent == Rows && shape_of(expr.operands.back(), at, path).rank() == 2;
  std::vector<Phrase> arguments;
  for (const ExprId operand : expr.operands)
    arguments.push_back(element(operand, turns ? flipped(at) : at, path));
  const Phrase result = applied(context_.names.function(expr.function, expr.symbol), arguments);
  return turns ? transposed(result) : result;
}

Phrase MatrixStyle::whole_call(const Expr& expr) {
  std::vector<Phrase> arguments;
  for (const ExprId operand : spread_arguments(record_, expr.operands, record_[expr.function]))
    arguments.push_back(argument(operand));
  return arrays_.applied_to(expr.function, expr.symbol, arguments);
}

// All of an array or a tuple, with no index.
Phrase MatrixStyle::argument(ExprId id) {
  const Expr& expr = record_[id];
  const bool is_look_up = expr.kind == Kind::Index && access_of(record_, expr.operands[0]).symbol.valid();
  if (is_look_up || context_.named_arguments.contains(id) || expr.kind == Kind::Function ||
      expr.kind == Kind::Text)
    return arrays_.value(id);
  if (!expr.value.is_tuple())
    return as_number(element(id, as_a_whole(context_.subscript_order(expr, expr.value.axes)), {}));
  if (expr.kind == Kind::Call) return whole_call(expr);
  if (expr.kind != Kind::Tuple || !expr.value.fields.empty()) return arrays_.value(id);
  std::vector<Phrase> parts;
  for (const ExprId part : expr.operands) parts.push_back(argument(part));
  return tuple(parts);
}

}  // namespace rosetta::math
