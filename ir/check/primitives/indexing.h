#pragma once

#include <vector>

#include "ir/check/primitives/application.h"

namespace rosetta::check {

// One `axis = index` between square brackets.
struct Index {
  AxisId axis;
  Tensor coordinate;
  record::ExprId expr;
  Span span;
};

// `x[indices]`, leaf by leaf.
[[nodiscard]] Operand select(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets);
// x with what `select` would give replaced, leaf by leaf.
[[nodiscard]] Value update(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets,
                           const Operand& slice);
// The record's expression for `x[indices]`.
record::ExprId record_index(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets,
                            const Value& value);

}  // namespace rosetta::check
