#pragma once

#include <functional>
#include <map>
#include <vector>

#include "faces/math/ledger_style.h"

namespace rosetta::math {

// Writes one element of an expression. Whatever only moves data turns into subscripts:
//
//   +/[u] W × ⧉[row → y + u] X    at y    becomes    ∑ᵤ Wᵤ X_{y+u}
class IndexStyle {
 public:
  using At = std::map<AxisId, Index>;
  using Path = std::vector<int>;  // to one leaf of a tuple, outermost part first

  explicit IndexStyle(Context& context)
      : context_(context), record_(context.record), arrays_(context, LedgerStyle::Ink::Plain) {}

  // `at` has an index for each real axis of that leaf.
  [[nodiscard]] Phrase element(record::ExprId id, const At& at, const Path& path = {});

  // Gives each axis a new letter for as long as `write` runs.
  Phrase with_letters(const AxisOrder& axes, At at, const std::function<Phrase(const At&)>& write);
  [[nodiscard]] std::vector<Formula> indices(const AxisOrder& axes, const At& at) const;
  // The coordinate along the fusion of these axes.
  [[nodiscard]] Index fused(const AxisOrder& factors, const At& at) const;

  // Whether each element of a function's result depends on just that element of its arguments.
  [[nodiscard]] bool is_pointwise(record::FunctionId id);
  // Whether the leaves of a tuple can be written one by one, without repeating a call.
  [[nodiscard]] bool comes_apart(record::ExprId id) const;

  bool scalars_only = false;  // in the definition of a pointwise function, which needs no indices

 private:
  Phrase name(const record::Expr& expr, const At& at, const Path& path) const;
  Phrase size(const AxisOrder& axes, SymbolId symbol) const;
  Phrase map(const record::Expr& expr, const At& at, const Path& path);
  Phrase fold(record::Fn fn, SymbolId symbol, const AxisOrder& axes, const record::Expr& expr, const At& at,
              const std::function<Phrase(const At&)>& body);
  AxisOrder factors_of(AxisId axis, const record::Expr& expr) const;
  Phrase scan(const record::Expr& expr, const At& at, const Path& path);
  Phrase total(const record::Expr& expr, const record::Value& type, const Path& path);
  Phrase gather(const record::Expr& expr, const At& at, const Path& path);
  Phrase rename(const record::Expr& expr, const At& at, const Path& path);
  Phrase window(const record::Expr& expr, const At& at, const Path& path);
  Phrase join(const record::Expr& expr, const At& at, const Path& path);
  Phrase part(const record::Expr& expr, At at, Path path);
  Phrase weave(const record::Expr& expr, const At& at, const Path& path);
  Phrase derivative(const record::Expr& expr, const At& at, const Path& path);
  Phrase call(record::ExprId id, const At& at, const Path& path);
  Phrase along(const Formula& function, const AxisOrder& axes, const std::map<AxisId, AxisId>& results,
               const std::vector<record::ExprId>& operands, const At& at, const Path& path);
  Phrase grade(const record::Expr& expr, const At& at, const Path& path);
  Phrase group(const record::Expr& expr, const At& at, const Path& path);
  Phrase solve(const record::Expr& expr, const At& at, const Path& path);
  Phrase of_matrix(std::string_view function, const record::Expr& expr, const AxisOrder& kept, const At& at,
                   const Path& path);
  std::optional<Phrase> named_matrix(const record::Expr& expr, At at);
  Phrase whole_array(record::ExprId id, const At& at, const Path& path);

  Formula range(AxisId axis, const Index& index) const;

  Context& context_;
  const record::Record& record_;
  LedgerStyle arrays_;
  std::map<record::FunctionId, bool> pointwise_;
};

// An array that is paired with every leaf of a tuple is its own leaf, whatever the path. The names of the
// parts on the way are added to `fields`.
const record::Value& leaf_at(const record::Value& type, const IndexStyle::Path& path,
                             std::vector<std::string>* fields = nullptr);

}  // namespace rosetta::math
