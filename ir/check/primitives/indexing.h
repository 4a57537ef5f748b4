#pragma once

#include <vector>

#include "ir/check/primitives/application.h"

namespace rosetta::check {

// The index as a coordinate: whole and in range, or else a fault.
[[nodiscard]] NodeId as_coordinate(Context& cx, const Index& index);
// `x[indices]`, leaf by leaf.
[[nodiscard]] Operand select(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets);
// x with what `select` would give replaced, leaf by leaf.
[[nodiscard]] Value update(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets,
                           const Operand& slice);
// The record's expression for `x[indices]`.
record::ExprId record_index(Context& cx, const Operand& x, const std::vector<Index>& indices, Span brackets,
                            const Value& value);

}  // namespace rosetta::check
