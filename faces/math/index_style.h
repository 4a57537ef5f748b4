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
  // The same, but that an axis which `value` makes by fusing others goes by their letters.
  Phrase with_factors(const AxisOrder& axes, const record::Expr& value,
                      const std::function<Phrase(const At&)>& write);
  // Without those of a hidden batch, or those at the end that take all of an axis.
  [[nodiscard]] std::vector<Formula> indices(const AxisOrder& axes, const At& at) const;
  // The coordinate along the fusion of these axes.
  [[nodiscard]] Index fused(const AxisOrder& factors, const At& at) const;

  // Where an Index reads its array.
  [[nodiscard]] At gathered(const record::Expr& expr, const At& at, const Path& path);
  [[nodiscard]] Phrase size(const AxisOrder& axes, SymbolId symbol) const;
  // ∑ or the like over each axis, before the body.
  Phrase fold(record::Fn fn, SymbolId symbol, const AxisOrder& axes, const record::Expr& expr, const At& at,
              const std::function<Phrase(const At&)>& body);

  // Whether a call's arguments are written whole, and its result has the subscripts.
  [[nodiscard]] bool takes_whole_arrays(const record::Expr& call);
  // Whether each element of a function's result depends on just that element of its arguments.
  [[nodiscard]] bool is_pointwise(record::FunctionId id);
  // Whether the leaves of a tuple can be written one by one, without repeating a call.
  [[nodiscard]] bool comes_apart(record::ExprId id) const;

  bool scalars_only = false;  // in the definition of a pointwise function, which needs no indices
  std::function<std::optional<Phrase>(record::ExprId)> whole_call;  // another style's way to write one

 private:
  Phrase name(const record::Expr& expr, const At& at, const Path& path) const;
  Phrase map(const record::Expr& expr, const At& at, const Path& path);
  Phrase quotient_of(const record::Expr& expr, const At& at, const Path& path);
  Phrase reverse(const record::Expr& expr, At at, const Path& path);
  Index bind_factors(const AxisOrder& factors);
  AxisOrder factors_of(AxisId axis, const record::Expr& expr) const;
  Phrase scan(const record::Expr& expr, const At& at, const Path& path);
  Phrase total(const record::Expr& expr, const record::Value& type, const Path& path);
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

// The path to a leaf of that part.
[[nodiscard]] IndexStyle::Path inside(int part, IndexStyle::Path path);

// An array that is paired with every leaf of a tuple is its own leaf, whatever the path. The names of the
// parts on the way are added to `fields`.
const record::Value& leaf_at(const record::Value& type, const IndexStyle::Path& path,
                             std::vector<std::string>* fields = nullptr);

}  // namespace rosetta::math
