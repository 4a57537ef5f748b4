#pragma once

#include <span>
#include <string>

#include "ir/check/primitives/application.h"

// When the axes of arrays agree (L4, L5), and the type that they make together.
namespace rosetta::check {

// The type of an element-wise result. Fails unless each argument has, or may be repeated over, every real
// axis of the others.
[[nodiscard]] ArrayType agree(const Application& call, std::span<const Tensor> arguments);
// The same with any missing axes supplied, in the contraction order.
[[nodiscard]] ArrayType outer_type(const Application& call, const Tensor& a, const Tensor& b);
// The shared axes in a's order, then a's own, then b's own.
[[nodiscard]] AxisOrder contraction_order(const AxisOrder& a, const AxisOrder& b);

// What a value must be made to fit, and the words for it if it does not.
struct Expected {
  std::string subject;  // "`X` is declared", which the type follows
  Span span;
  std::string error = "declared-type";
  std::string rule;
};

// The value with the declared type: in that order, repeated over missing axes, or laid out from an unnamed
// vector, which may size one axis.
[[nodiscard]] Tensor conform(Context& cx, const Tensor& value, const ArrayType& type,
                             const Expected& expected);
// The same, leaf by leaf, for a value that must have the structure and the types of `like`.
[[nodiscard]] Value conform(Context& cx, const Operand& value, const Value& like, const Expected& expected);

}  // namespace rosetta::check
