#pragma once

#include <functional>
#include <vector>

#include "faces/math/matrix_style.h"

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
  Equations(const Equations&) = delete;  // its styles refer to each other
  Equations& operator=(const Equations&) = delete;

  // U⁽¹⁾ᵢ = …, for each argument in the value that needs a line of its own. These come before the value's.
  [[nodiscard]] std::vector<Equation> arguments(record::ExprId value);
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
    IndexStyle::Path path;  // in the value
    bool is_field = false;  // of the target, by that same path
  };
  using At = IndexStyle::At;

  void hide_batch(record::ExprId value, record::ExprId target = {});
  [[nodiscard]] std::vector<Equation> by_field(const record::Statement& statement, const Formula& relation);
  [[nodiscard]] std::optional<Equation> data(const record::Statement& statement, const Formula& relation);
  [[nodiscard]] Equation membership(const record::Statement& statement, record::Value type);
  [[nodiscard]] Phrase space(const record::Value& type) const;
  [[nodiscard]] std::vector<Equation> by_element(const record::Statement& statement,
                                                 const std::vector<Target>& leaves, const Formula& relation);
  [[nodiscard]] Equation element(const record::Statement& statement, const Target& leaf,
                                 const Formula& relation);
  [[nodiscard]] Equation simultaneous(const record::Statement& statement, const std::vector<Target>& leaves,
                                      const Formula& relation);
  [[nodiscard]] AxisOrder axes_of(const Target& leaf) const;
  [[nodiscard]] Phrase assigned(const record::Statement& statement, const Target& leaf, At at);
  [[nodiscard]] Phrase source(record::ExprId value, const IndexStyle::Path& path, const AxisOrder& axes,
                              At at);
  [[nodiscard]] Phrase array(record::ExprId value, const IndexStyle::Path& path, const AxisOrder& axes,
                             const std::function<void(const At&)>& write_left);
  [[nodiscard]] Phrase whole_value(record::ExprId value);
  [[nodiscard]] std::vector<Formula> collected_at(const record::Statement& statement) const;
  [[nodiscard]] Formula whole_target(const record::Statement& statement);
  [[nodiscard]] Equation finished(Formula left, Formula relation, const Phrase& right);
  void find_leaves(record::ExprId target, const IndexStyle::Path& path, std::vector<Target>& leaves) const;

  Context& context_;
  const record::Record& record_;
  bool indexed_;
  bool prefers_matrices_;
  bool shaped_header_ = false;
  IndexStyle elements_;
  MatrixStyle matrices_;
  LedgerStyle arrays_;
};

}  // namespace rosetta::math
