#pragma once

#include <unordered_set>

#include "ir/program.h"
#include "xla/stablehlo/builder.h"

// The passes count on each value being rounded as written: Z − ⌈/Z is 0 at the maximum, and (1 + R) − 1 is
// not R. XLA fuses products with sums and regroups constants, unless it is stopped.
namespace rosetta::stablehlo {

[[nodiscard]] bool may_end_in_product(const Node& node);
// The nodes that XLA might join with a Map that reads them.
[[nodiscard]] std::unordered_set<NodeId> nodes_to_round(const Program& program);
// A real itself, behind operations that neither XLA nor LLVM sees through, yet which fuse like any others.
[[nodiscard]] Tensor as_rounded(const Tensor& x);
// The same, but so cheap that a GPU works a mean out where it is used, and launches no kernel for it.
[[nodiscard]] Tensor as_rounded_quotient(const Tensor& quotient, const Tensor& dividend);

// XLA multiplies by the reciprocal of a constant, which may vanish, and a GPU's quotient in f32 is
// approximate. A quotient of whole numbers must be exact, since it may be compared, or be an index.
[[nodiscard]] bool needs_exact_quotient(const Program& program, const Node& divide);
[[nodiscard]] Tensor exact_quotient(const Tensor& a, const Tensor& b);

}  // namespace rosetta::stablehlo
