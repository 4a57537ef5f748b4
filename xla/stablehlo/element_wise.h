#pragma once

#include <functional>

#include "xla/stablehlo/builder.h"

// StableHLO's element-wise operations, which here match their operands' dimensions by axis.
namespace rosetta::stablehlo {

// `operation` has its dialect. The operands have one type, which the result has too.
[[nodiscard]] Tensor pointwise(std::string_view operation, const Tensors& operands);

// To Pred, any non-zero is true.
[[nodiscard]] Tensor converted(const Tensor& x, ElementType type);
// The same bits, as a type of the same width.
[[nodiscard]] Tensor reinterpreted(const Tensor& x, ElementType type);
// A scalar of x's type.
[[nodiscard]] Tensor like(const Tensor& x, const Scalar& value);

// `direction` is EQ, NE, LT, LE, GT or GE.
[[nodiscard]] Tensor compare(const Tensor& a, std::string_view direction, const Tensor& b);
[[nodiscard]] Tensor compare(const Tensor& a, std::string_view direction, const Scalar& b);
[[nodiscard]] Tensor select(const Tensor& condition, const Tensor& a, const Tensor& b);
// The same for a scalar condition, but only the chosen one is computed.
[[nodiscard]] Tensor branch(const Tensor& condition, const std::function<Tensor()>& then,
                            const std::function<Tensor()>& otherwise);

[[nodiscard]] inline Tensor operator-(const Tensor& x) { return pointwise("stablehlo.negate", {x}); }
[[nodiscard]] inline Tensor operator!(const Tensor& x) { return pointwise("stablehlo.not", {x}); }
[[nodiscard]] inline Tensor operator+(const Tensor& a, const Tensor& b) {
  return pointwise("stablehlo.add", {a, b});
}
[[nodiscard]] inline Tensor operator-(const Tensor& a, const Tensor& b) {
  return pointwise("stablehlo.subtract", {a, b});
}
[[nodiscard]] inline Tensor operator*(const Tensor& a, const Tensor& b) {
  return pointwise("stablehlo.multiply", {a, b});
}
[[nodiscard]] inline Tensor operator/(const Tensor& a, const Tensor& b) {
  return pointwise("stablehlo.divide", {a, b});
}
[[nodiscard]] inline Tensor operator&(const Tensor& a, const Tensor& b) {
  return pointwise("stablehlo.and", {a, b});
}
[[nodiscard]] inline Tensor operator|(const Tensor& a, const Tensor& b) {
  return pointwise("stablehlo.or", {a, b});
}
[[nodiscard]] inline Tensor operator^(const Tensor& a, const Tensor& b) {
  return pointwise("stablehlo.xor", {a, b});
}
[[nodiscard]] inline Tensor abs(const Tensor& x) { return pointwise("stablehlo.abs", {x}); }

}  // namespace rosetta::stablehlo
