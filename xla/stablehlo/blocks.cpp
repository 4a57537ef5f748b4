#include "xla/stablehlo/blocks.h"

#include "xla/stablehlo/element_wise.h"
#include "xla/stablehlo/rounding.h"
#include "xla/stablehlo/shapes.h"

namespace rosetta::stablehlo {
namespace {

using enum ElementType;

// Reads the fields of every block at once.
class Fields {
 public:
  Fields(const Tensor& blocks, const BlockFormat& format, AxisId element)
      : builder_(*blocks.builder), blocks_(blocks), format_(format), element_(element) {}

  [[nodiscard]] Tensor bits(const BitField& field) const {
    if (field.bits == 8) return converted(reinterpreted(bytes(field.offset, element_), I8), I32);
    const std::int64_t count = format_.elements * field.bits / 8;
    const AxisId byte = builder_.new_axis(count);
    const AxisOrder parts = {builder_.new_axis(count / field.run), builder_.new_axis(8 / field.bits),
                             builder_.new_axis(field.run)};
    const Tensor packed = converted(split(bytes(field.offset, byte), byte, {parts[0], parts[2]}), I32);
    const Tensor shifts = iota(builder_, I32, parts[1]) * like(packed, field.bits);
    const Tensor shifted = pointwise("stablehlo.shift_right_logical", {packed, shifts});
    return fused(arranged(shifted, outer() + parts), parts, element_) & like(packed, (1 << field.bits) - 1);
  }

  // The block's scale or shift, times that of each element's group.
  [[nodiscard]] Tensor factor(int of_block, int of_groups) const {
    const Tensor halves = bytes(of_block, builder_.new_axis(2));
    Tensor common = converted(builder_.emit("stablehlo.bitcast_convert", {halves}, F16, outer()), F32);
    if (of_groups == BlockFormat::kNone) return common;
    const AxisOrder parts = {builder_.new_axis(format_.elements / format_.group),
                             builder_.new_axis(format_.group)};
    const Tensor own = common * converted(reinterpreted(bytes(of_groups, parts[0]), I8), F32);
    return fused(arranged(own, outer() + parts), parts, element_);
  }

  // The axes of the array's other dimensions, then that of the blocks.
  [[nodiscard]] AxisOrder outer() const { return {blocks_.order.begin(), blocks_.order.end() - 1}; }

 private:
  [[nodiscard]] Tensor bytes(int offset, AxisId along) const {
    return sliced(blocks_, blocks_.order.back(), along, offset, 1);
  }

  Builder& builder_;
  const Tensor& blocks_;
  const BlockFormat& format_;
  AxisId element_;
};

}  // namespace

AxisOrder stored_order(Builder& builder, AxisOrder order, DType dtype) {
  if (!is_quantised(dtype)) return order;
  const BlockFormat& format = block_format(dtype);
  order.back() = builder.new_axis(builder.axes.size(order.back()) / format.elements);
  order.push_back(builder.new_axis(format.bytes));
  return order;
}

Tensor dequantised(const Tensor& blocks, Quantised as) {
  const BlockFormat& format = block_format(as.dtype);
  const AxisId element = blocks.builder->new_axis(format.elements);
  const Fields fields(blocks, format, element);
  Tensor whole = fields.bits(format.low);
  if (format.high.bits != 0) whole = whole + fields.bits(format.high) * like(whole, 1 << format.low.bits);
  if (format.zero != 0) whole = whole - like(whole, format.zero);
  Tensor values = as_rounded(fields.factor(format.scale, format.group_scales) * converted(whole, F32));
  if (format.shift != BlockFormat::kNone) values = values + fields.factor(format.shift, format.group_shifts);
  const AxisOrder outer = fields.outer();
  return fused(arranged(values, outer + AxisOrder{element}), {outer.back(), element}, as.axis);
}

}  // namespace rosetta::stablehlo
