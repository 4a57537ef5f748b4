#pragma once

#include <vector>

#include "faces/math/index_style.h"
#include "faces/math/math.h"

namespace rosetta::math {

// `left` and `relation` are null where an expression stands alone.
struct Equation {
  Formula left;
  Formula relation;
  Formula right;
};

// y = A, y = B and y = C as one equation by cases, given the conditions of all but the last. Nothing if they
// have different left sides, or a right side that would be hard to read as a case.
[[nodiscard]] std::optional<Equation> by_cases(const std::vector<Equation>& equations,
                                               const std::vector<Formula>& conditions, SymbolId symbol);

// Writes single statements in one style.
class Equations {
 public:
  Equations(Context& context, Style style);

  // For a statement that has a target. `defines` picks = over ←.
  [[nodiscard]] std::vector<Equation> assignment(const record::Statement& statement, bool defines);
  [[nodiscard]] Equation expression(record::ExprId value);
  // That it is true: in every element, if it is an array.
  [[nodiscard]] Formula condition(record::ExprId value);
  // f(x, y)
  [[nodiscard]] Formula header(record::FunctionId function);
  // f(x, y) = its last expression
  [[nodiscard]] Equation result(record::FunctionId function);

  // From here on, the statements are this function's. With `shaped`, its header shows its parameters' shapes
  // in any style.
  void enter(record::FunctionId function, bool shaped);

 private:
  struct Target {
    record::ExprId target;
    IndexStyle::Path path;
  };

  [[nodiscard]] std::optional<Equation> data(const record::Statement& statement, const Formula& relation);
  [[nodiscard]] Phrase space(const record::Value& type) const;
  [[nodiscard]] std::vector<Equation> by_element(const record::Statement& statement,
                                                 const std::vector<Target>& leaves, const Formula& relation);
  [[nodiscard]] Equation element(const record::Statement& statement, const std::vector<Target>& leaves,
                                 const Formula& relation);
  [[nodiscard]] Phrase any_element(record::ExprId id, const AxisOrder& axes);
  [[nodiscard]] std::vector<Formula> collected_at(const record::Statement& statement) const;
  [[nodiscard]] Formula whole_target(const record::Statement& statement);
  [[nodiscard]] Equation finished(Formula left, Formula relation, const Phrase& right);
  void find_leaves(record::ExprId target, const IndexStyle::Path& path, std::vector<Target>& leaves) const;

  Context& context_;
  const record::Record& record_;
  bool indexed_;
  bool shaped_header_ = false;
  IndexStyle elements_;
  LedgerStyle arrays_;
};

}  // namespace rosetta::math
