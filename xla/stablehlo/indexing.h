#pragma once

#include "xla/stablehlo/builder.h"

// The nodes of these names in ir/node.h. There is an index for each of `axes`.
namespace rosetta::stablehlo {

// An index that is out of range reads the nearest element.
[[nodiscard]] Tensor gather(const Tensor& source, const AxisOrder& axes, const Tensors& indices);
// Where some index is an array, a value whose place is out of range is dropped.
[[nodiscard]] Tensor scatter(const Tensor& base, const Tensor& values, const AxisOrder& axes,
                             const Tensors& indices, ScalarOp op = ScalarOp::Add);
[[nodiscard]] Tensor update(const Tensor& base, const Tensor& slice, const AxisOrder& axes,
                            const Tensors& indices);

}  // namespace rosetta::stablehlo
