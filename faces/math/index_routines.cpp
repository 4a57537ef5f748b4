// Sorting, groups and linear algebra in the index style.

#include <algorithm>

#include "faces/math/index_style.h"
#include "faces/math/routines.h"

namespace rosetta::math {

using record::Expr;

Phrase IndexStyle::grade(const Expr& expr, const At& at, const Path& path) {
  return along(grade_sign(expr), {expr.axes[0]}, {{expr.axes[0], expr.axes[1]}}, expr.operands, at, path);
}

// ∑ over e: Iₑ = n
Phrase IndexStyle::group(const Expr& expr, const At& at, const Path& path) {
  const AxisOrder& reduced = expr.renamings[0].from;
  return with_letters(reduced, at, [&](const At& in) {
    std::vector<Formula> tests;
    for (std::size_t which = 0; which < expr.axes.size(); ++which) {
      const Phrase index = as_number(element(expr.operands[which + 1], in));
      tests.push_back(compared(index, "=", {at.at(expr.axes[which]).formula()}).formula);
    }
    const Formula members = row({listed(indices(reduced, in)), leaf(Form::Comma, ":"), listed(tests)});
    return folded(expr.fold, {limits(fold_sign(expr.fold, expr.symbol), members)},
                  element(expr.operands[0], in, path));
  });
}

// ∑ᵢ (A⁻¹)ⱼᵢ Bᵢ, or else solveᵢⱼ(…, Bᵢ).
Phrase IndexStyle::solve(const Expr& expr, const At& at, const Path& path) {
  const AxisId rows = expr.axes[0];
  const AxisId columns = expr.axes[1];
  const std::optional<Phrase> matrix = named_matrix(expr, at);
  if (!matrix) {
    return along(leaf(Form::Function, "solve", expr.symbol), expr.axes, {{columns, columns}}, expr.operands,
                 at, path);
  }
  const AxisOrder stored = context_.shown(record_[expr.operands[0]].value.axes);
  const bool is_transposed = std::ranges::find(stored, columns) < std::ranges::find(stored, rows);
  const Phrase inverse = raised(*matrix, negated(number(1, expr.symbol), expr.symbol).formula);
  return fold(record::Fn::Add, expr.symbol, {rows}, expr, at, [&](const At& in) {
    return times(subscripted(inverse, indices(is_transposed ? expr.axes : AxisOrder{columns, rows}, in)),
                 as_number(element(expr.operands[1], in, path)));
  });
}

// chol(A)ᵢⱼ, or else cholᵢⱼ(…). None of these functions minds if its matrix is transposed.
Phrase IndexStyle::of_matrix(std::string_view function, const Expr& expr, const AxisOrder& kept, const At& at,
                             const Path& path) {
  const Formula head = leaf(Form::Function, function, expr.symbol);
  if (const std::optional<Phrase> matrix = named_matrix(expr, at))
    return subscripted(applied(head, {*matrix}), indices(kept, at));
  std::map<AxisId, AxisId> results;
  for (const AxisId axis : kept) results[axis] = axis;
  return along(head, expr.axes, results, expr.operands, at, path);
}

// A, or A_{b,:,:} if it has further axes. Nothing for a matrix that has no name.
std::optional<Phrase> IndexStyle::named_matrix(const Expr& expr, At at) {
  const record::ExprId matrix = expr.operands[0];
  const record::Value& type = record_[matrix].value;
  if (type.is_tuple() || !access_of(record_, matrix).symbol.valid()) return std::nullopt;
  if (context_.shown(type.axes).size() == 2) return arrays_.value(matrix);
  for (const AxisId axis : expr.axes) at[axis] = Index::of({leaf(Form::Sign, ":")});
  return element(matrix, at);
}

}  // namespace rosetta::math
