#include "xla/stablehlo/element_wise.h"

#include <fmt/format.h>

#include <array>

#include "xla/stablehlo/shapes.h"

namespace rosetta::stablehlo {
namespace {

Tensor aligned(std::string_view operation, Tensors operands, ElementType type,
               std::string_view attributes = {}) {
  const AxisOrder order = common_order(operands);
  for (Tensor& operand : operands) operand = arranged(operand, order);
  return operands[0].builder->emit(operation, operands, type, order, attributes);
}

}  // namespace

Tensor pointwise(std::string_view operation, const Tensors& operands) {
  return aligned(operation, operands, operands[0].type);
}

Tensor converted(const Tensor& x, ElementType type) {
  if (x.type == type) return x;
  if (x.type == ElementType::F16Bits) return converted(reinterpreted(x, ElementType::F16), type);
  if (x.type == ElementType::BF16Bits) return converted(reinterpreted(x, ElementType::BF16), type);
  return type == ElementType::Pred ? compare(x, "NE", 0) : aligned("stablehlo.convert", {x}, type);
}

Tensor reinterpreted(const Tensor& x, ElementType type) {
  return aligned("stablehlo.bitcast_convert", {x}, type);
}

Tensor like(const Tensor& x, const Scalar& value) { return x.builder->constant(x.type, value); }

Tensor compare(const Tensor& a, std::string_view direction, const Tensor& b) {
  return aligned("stablehlo.compare", {a, b}, ElementType::Pred,
                 fmt::format("comparison_direction = #stablehlo<comparison_direction {}>", direction));
}

Tensor compare(const Tensor& a, std::string_view direction, const Scalar& b) {
  return compare(a, direction, like(a, b));
}

Tensor select(const Tensor& condition, const Tensor& a, const Tensor& b) {
  // A mask costs little to turn, so the values choose the order.
  const AxisOrder order =
      a.order.empty() && b.order.empty() ? condition.order : common_order({a, b, condition});
  return aligned("stablehlo.select", {arranged(condition, order), a, b}, a.type);
}

Tensor branch(const Tensor& condition, const std::function<Tensor()>& then,
              const std::function<Tensor()>& otherwise) {
  Builder& builder = *condition.builder;
  builder.open_block();
  const Tensor result = then();
  const std::string first = builder.close_region({}, {result});
  builder.open_block();
  const std::string second = builder.close_region({}, {arranged(otherwise(), result.order)});
  return builder.emit("stablehlo.if", {condition}, result.type, result.order, {}, std::array{first, second});
}

}  // namespace rosetta::stablehlo
