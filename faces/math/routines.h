#pragma once

#include "faces/math/phrase.h"

// What all styles say alike of sorting and linear algebra.
namespace rosetta::math {

[[nodiscard]] inline Formula grade_sign(const record::Expr& grade) {
  return leaf(Form::Function, grade.kind == record::Kind::GradeUp ? "argsort" : "argsort↓", grade.symbol);
}

// log |x|
[[nodiscard]] inline Phrase log_of_size(const Phrase& x, SymbolId symbol) {
  return prefixed(leaf(Form::Function, "log", symbol), {fenced(x.formula, "||")});
}

}  // namespace rosetta::math
