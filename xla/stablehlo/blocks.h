#pragma once

#include "xla/stablehlo/builder.h"

// Quantised reals. Their tensor holds bytes, and in place of the last axis it has two: the block, and the
// byte within it.
namespace rosetta::stablehlo {

struct Quantised {
  DType dtype = DType::Q80;
  AxisId axis;  // along which the blocks run
};

// The order of the tensor for an array of any type.
[[nodiscard]] AxisOrder stored_order(Builder& builder, AxisOrder order, DType dtype);

// Their values, in f32, as runtime/dtype.h defines them.
[[nodiscard]] Tensor dequantised(const Tensor& blocks, Quantised as);

}  // namespace rosetta::stablehlo
