#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/node.h"
#include "runtime/array.h"

namespace rosetta::stablehlo {

// The whole types are in order of width. Half precision is held as its bits until it is converted, since on a
// CPU XLA would widen all of an array in order to slice it.
enum class ElementType { Pred, U8, I8, I32, I64, U32, U64, F16Bits, BF16Bits, F16, BF16, F32, F64 };

[[nodiscard]] constexpr bool is_float(ElementType type) { return type >= ElementType::F16; }
// Quantised blocks are bytes.
[[nodiscard]] ElementType element_type(DType dtype);

class Builder;

// One SSA value. Each dimension is known by an axis, so nothing but the builder's text counts dimensions.
struct Tensor {
  Builder* builder = nullptr;
  std::string name;
  ElementType type = ElementType::F32;
  AxisOrder order;

  [[nodiscard]] AxisSet axes() const { return AxisSet(order); }
  [[nodiscard]] std::int64_t size(AxisId axis) const;
  [[nodiscard]] std::int64_t volume() const;
  [[nodiscard]] std::size_t dimension(AxisId axis) const;
  [[nodiscard]] std::vector<std::size_t> dimensions(const AxisOrder& of) const;
  // As `tensor<2x3xf32>`.
  [[nodiscard]] std::string type_text() const;
};

using Tensors = std::vector<Tensor>;

// Writes operations in MLIR's generic form, to the innermost of the blocks that are open.
class Builder {
 public:
  explicit Builder(AxisTable program_axes) : axes(std::move(program_axes)) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  AxisTable axes;  // the program's, then one for each dimension that it has no name for

  [[nodiscard]] AxisId new_axis(std::int64_t size) { return axes.add({.size = size}); }
  // A name for a block's argument, or for a result to come.
  [[nodiscard]] Tensor declare(ElementType type, AxisOrder order = {});

  // `operation` has its dialect, as in "stablehlo.add".
  Tensor emit(std::string_view operation, const Tensors& operands, ElementType type, AxisOrder order,
              std::string_view attributes = {}, std::span<const std::string> regions = {});
  void emit(std::string_view operation, const Tensors& operands, const Tensors& results,
            std::string_view attributes = {}, std::span<const std::string> regions = {});

  [[nodiscard]] Tensor constant(ElementType type, const Scalar& value);
  [[nodiscard]] Tensor constant(const Array& elements, AxisOrder order);

  // A block's arguments need not be known until it is closed.
  void open_block() { blocks_.emplace_back(); }
  [[nodiscard]] std::string close_region(const Tensors& arguments, const Tensors& results);
  // `heading` is as in "public @main".
  [[nodiscard]] std::string close_function(std::string_view heading, const Tensors& arguments,
                                           const Tensors& results);

 private:
  [[nodiscard]] std::string indent() const { return std::string(2 * blocks_.size(), ' '); }
  [[nodiscard]] std::string close_block(std::string_view terminator, const Tensors& results);

  std::vector<std::string> blocks_;
  int values_ = 0;
};

}  // namespace rosetta::stablehlo
