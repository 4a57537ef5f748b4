#include "xla/stablehlo/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace rosetta::stablehlo {
namespace {

constexpr std::array<std::string_view, 13> kTypeNames = {"i1",   "ui8",  "i8",  "i32",  "i64", "ui32", "ui64",
                                                         "ui16", "ui16", "f16", "bf16", "f32", "f64"};

std::string listed(const Tensors& tensors, const auto& text_of) {
  std::vector<std::string> texts;
  for (const Tensor& tensor : tensors) texts.push_back(std::invoke(text_of, tensor));
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string names(const Tensors& tensors) { return listed(tensors, &Tensor::name); }
std::string types(const Tensors& tensors) { return listed(tensors, &Tensor::type_text); }
std::string declarations(const Tensors& tensors) {
  return listed(tensors, [](const Tensor& tensor) { return tensor.name + ": " + tensor.type_text(); });
}

// MLIR spells ∞ and NaN by their bits, and wants a point in any other real.
template <typename Real, typename Bits>
std::string real_literal(const Scalar& value) {
  const Real real = std::visit([](auto number) { return static_cast<Real>(number); }, value);
  if (!std::isfinite(real)) return fmt::format("0x{:X}", std::bit_cast<Bits>(real));
  return fmt::format("{:#}", double{real});
}

std::string literal(ElementType type, const Scalar& value) {
  if (type == ElementType::F32) return real_literal<float, std::uint32_t>(value);
  if (type == ElementType::F64) return real_literal<double, std::uint64_t>(value);
  return fmt::to_string(std::get<std::int64_t>(value));
}

}  // namespace

ElementType element_type(DType dtype) {
  switch (dtype) {
    case DType::F32: return ElementType::F32;
    case DType::F64: return ElementType::F64;
    case DType::I64: return ElementType::I64;
    case DType::I8: return ElementType::I8;
    case DType::F16: return ElementType::F16Bits;
    case DType::BF16: return ElementType::BF16Bits;
    default: return ElementType::U8;
  }
}

std::int64_t Tensor::size(AxisId axis) const { return builder->axes.size(axis); }

std::int64_t Tensor::volume() const { return builder->axes.volume(axes()); }

std::size_t Tensor::dimension(AxisId axis) const {
  const auto found = std::ranges::find(order, axis);
  ensure(found != order.end(), "a tensor has the axis");
  return found - order.begin();
}

std::vector<std::size_t> Tensor::dimensions(const AxisOrder& of) const {
  std::vector<std::size_t> found;
  for (const AxisId axis : of) found.push_back(dimension(axis));
  return found;
}

std::string Tensor::type_text() const {
  std::string text = "tensor<";
  for (const AxisId axis : order) text += fmt::format("{}x", size(axis));
  return fmt::format("{}{}>", text, kTypeNames.at(static_cast<std::size_t>(type)));
}

Tensor Builder::declare(ElementType type, AxisOrder order) {
  ensure(AxisSet(order).size() == order.size(), "a tensor's axes are distinct");
  return {this, fmt::format("%v{}", values_++), type, std::move(order)};
}

Tensor Builder::emit(std::string_view operation, const Tensors& operands, ElementType type, AxisOrder order,
                     std::string_view attributes, std::span<const std::string> regions) {
  const Tensor result = declare(type, std::move(order));
  emit(operation, operands, {result}, attributes, regions);
  return result;
}

void Builder::emit(std::string_view operation, const Tensors& operands, const Tensors& results,
                   std::string_view attributes, std::span<const std::string> regions) {
  std::string& text = blocks_.back();
  text += fmt::format("{}{}{}\"{}\"({})", indent(), names(results), results.empty() ? "" : " = ", operation,
                      names(operands));
  if (!regions.empty()) text += fmt::format(" ({})", fmt::join(regions, ", "));
  if (!attributes.empty()) text += fmt::format(" {{{}}}", attributes);
  text += fmt::format(" : ({}) -> ({})\n", types(operands), types(results));
}

Tensor Builder::constant(ElementType type, const Scalar& value) {
  const Tensor result = declare(type);
  emit("stablehlo.constant", {}, {result},
       fmt::format("value = dense<{}> : {}", literal(type, value), result.type_text()));
  return result;
}

Tensor Builder::constant(const Array& elements, AxisOrder order) {
  const Tensor result = declare(element_type(elements.dtype()), std::move(order));
  const std::span bytes(reinterpret_cast<const unsigned char*>(elements.bytes()), elements.byte_count());
  emit("stablehlo.constant", {}, {result},
       fmt::format("value = dense<\"0x{:02X}\"> : {}", fmt::join(bytes, ""), result.type_text()));
  return result;
}

std::string Builder::close_block(std::string_view terminator, const Tensors& results) {
  emit(terminator, results, Tensors{});
  const std::string text = std::move(blocks_.back());
  blocks_.pop_back();
  return text + indent() + "}";
}

std::string Builder::close_region(const Tensors& arguments, const Tensors& results) {
  const std::string body = close_block("stablehlo.return", results);
  return fmt::format("{{\n{}^bb0({}):\n{}", indent(), declarations(arguments), body);
}

std::string Builder::close_function(std::string_view heading, const Tensors& arguments,
                                    const Tensors& results) {
  return fmt::format("func.func {}({}) -> ({}) {{\n{}\n", heading, declarations(arguments), types(results),
                     close_block("func.return", results));
}

}  // namespace rosetta::stablehlo
