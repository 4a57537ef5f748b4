#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faces/math/adjoint/draft.h"

namespace rosetta::math::adjoint {

// An adjoint on its way through an expression. It is kept in factors, so that signs and constants gather at
// the front and what a sum does not touch stays outside it. It is the same along any axis that it lacks.
struct Product {
  struct Guard {
    Term* condition;
    bool holds = true;
    Hazard hides = Hazard::Written;
    bool is_shield = false;  // it only keeps 0 × ∞ from being NaN
  };
  double above = 1;
  double below = 1;
  std::vector<Term*> factors;
  std::vector<Term*> divisors;
  std::vector<Guard> guards;  // where one fails the product is 0, whatever its factors are

  Hazard hides = Hazard::Written;  // its factors give 0 wherever the primal came to harm in these ways

  [[nodiscard]] Product times(Term* factor) const;
  [[nodiscard]] Product times(double constant) const;
  [[nodiscard]] Product times(const Product& other) const;
  [[nodiscard]] Product over(Term* divisor) const;
  [[nodiscard]] Product where(Guard guard) const;
  [[nodiscard]] Product hiding(Hazard hazard) const;
  // What its factors or its guards hide.
  [[nodiscard]] Hazard all_hidden() const;
  [[nodiscard]] AxisSet axes() const;
  // The variable, if that is all that it is.
  [[nodiscard]] Variable* lone() const;
};

[[nodiscard]] std::optional<double> constant_of(const Term& term);

// The text of a `where` that a shield became.
inline constexpr std::string_view kShield = "shield";

// Makes terms that pass M's checks of axes. A type may understate the virtual axes, but never overstates
// them.
class Algebra {
 public:
  explicit Algebra(Draft& draft) : draft_(draft) {}

  [[nodiscard]] Term* number(double value);
  [[nodiscard]] Term* pi();
  [[nodiscard]] Term* size(const AxisOrder& axes);
  [[nodiscard]] Term* coordinate(AxisId axis);
  [[nodiscard]] Term* label(AxisId axis, std::int64_t coordinate);
  [[nodiscard]] Term* map(Fn fn, Term* x);
  [[nodiscard]] Term* map(Fn fn, Term* a, Term* b);
  [[nodiscard]] Term* choose(Term* condition, Term* a, Term* b);
  [[nodiscard]] Term* reduce(Term* x, const AxisSet& axes, Fn fold = Fn::Add);
  [[nodiscard]] Term* index(Term* x, const AxisOrder& axes, const std::vector<Term*>& indices);
  [[nodiscard]] Term* rename(Term* x, const std::vector<record::Renaming>& arrows);
  // A scan, a reversal, or a function of the prelude that keeps its axes.
  [[nodiscard]] Term* along(Kind kind, const AxisOrder& axes, Term* x, std::string function = {});
  [[nodiscard]] Term* mean(Term* x, const AxisOrder& axes);
  // One part of what `split` gives. `axes` are the joined axis and its parts.
  [[nodiscard]] Term* part(Term* x, const AxisOrder& axes, std::size_t which);
  // Numbers along an axis that the source does not name.
  [[nodiscard]] Term* vector(AxisId axis, std::vector<Scalar> numbers);

  [[nodiscard]] Term* term(const Product& product);
  // As one factor.
  [[nodiscard]] Product whole(const Product& product);
  [[nodiscard]] Term* sum(const std::vector<Product>& products);
  [[nodiscard]] Product summed(const Product& product, const AxisSet& axes);

  // The same value, which may now be repeated over any of these axes that it lacks.
  [[nodiscard]] Term* repeatable(Term* x, const AxisSet& axes);
  // The same value, with all of these axes real.
  [[nodiscard]] Term* repeated(Term* x, const AxisOrder& axes);
  // Adds the step that gives `target` this value.
  Variable* assign(Variable* target, Term* value);

 private:
  Term* multiplied(double constant, const std::vector<Term*>& factors);

  Draft& draft_;
};

}  // namespace rosetta::math::adjoint
