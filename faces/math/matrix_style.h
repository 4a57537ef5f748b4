#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "faces/math/index_style.h"

namespace rosetta::math {

// Writes expressions on matrices and column vectors. An axis has an index only if it numbers them:
//
//   (softmax[key] (Q +.×[d] K)) +.×[key] V    at head h    becomes    softmax(Qₕ Kₕᵀ) Vₕ
//
// The `At` says which axis runs down the rows and which across the columns, so transposes end up on the
// names.
class MatrixStyle {
 public:
  using At = IndexStyle::At;
  using Path = IndexStyle::Path;

  MatrixStyle(Context& context, IndexStyle& elements)
      : context_(context),
        record_(context.record),
        elements_(elements),
        arrays_(context, LedgerStyle::Ink::Plain) {}

  // One leaf of the value, as an array with these axes. `write_left` is told how they are shown. Nothing if
  // matrices cannot say it.
  [[nodiscard]] std::optional<Phrase> array(record::ExprId id, const Path& path, const AxisOrder& axes,
                                            const std::function<void(const At&)>& write_left);
  // The same for all of a tuple, or of what a call gives.
  [[nodiscard]] std::optional<Phrase> whole_value(record::ExprId id);
  // Whether matrices can say all of an array that is given to a function.
  [[nodiscard]] bool can_pass(record::ExprId id);

 private:
  // Which of the two directions a value runs in.
  struct Shape {
    int rows = 0;
    int columns = 0;
    [[nodiscard]] int rank() const { return rows + columns; }
  };

  std::optional<Phrase> attempt(const std::function<Phrase()>& write);
  Phrase give_up();
  [[nodiscard]] bool is_uniform(record::ExprId id, const Path& path, const AxisOrder& axes);
  [[nodiscard]] At as_a_whole(const AxisOrder& axes) const;
  [[nodiscard]] Shape shape_of(record::ExprId id, const At& at, const Path& path,
                               const AxisSet& except = {}) const;

  Phrase element(record::ExprId id, const At& at, const Path& path);
  [[nodiscard]] bool lies_across(record::ExprId id, const At& at, const Path& path) const;
  [[nodiscard]] bool is_better_turned(record::ExprId id, const At& at, const Path& path);
  Phrase oriented(const Phrase& array, const AxisOrder& subscripts, const At& at);
  Phrase map(record::ExprId id, const At& at, const Path& path);
  Phrase product(const record::Expr& expr, const At& at, const Path& path);
  Phrase choice(const record::Expr& expr, const At& at, const Path& path);
  Phrase mask(record::ExprId condition, const At& at, const std::function<Phrase(const Phrase&)>& entry);
  Phrase sum(const record::Expr& expr, const AxisOrder& axes, const At& at, const Path& path);
  Phrase contraction_of(const record::Expr& factors, AxisId axis, const At& at, const Path& path);
  Phrase length(record::ExprId id, const AxisOrder& axes, const At& at, const Path& path, SymbolId symbol);
  Phrase join(const record::Expr& expr, const At& at, const Path& path);
  Phrase square_matrix(const record::Expr& expr, AxisId rows, AxisId columns, At at);
  Phrase solve(const record::Expr& expr, const At& at, const Path& path);
  Phrase gradient(const record::Expr& expr, const At& at, const Path& path);
  Phrase call(const record::Expr& expr, const At& at, const Path& path);
  Phrase by_rows(const record::Expr& expr, const At& at, const Path& path);
  Phrase whole_call(const record::Expr& expr);
  Phrase argument(record::ExprId id);

  Context& context_;
  const record::Record& record_;
  IndexStyle& elements_;
  LedgerStyle arrays_;
  bool failed_ = false;
  std::vector<Formula> masks_;  // their definitions, which end the line
};

}  // namespace rosetta::math
