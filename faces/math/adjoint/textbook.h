#pragma once

#include "faces/math/adjoint/outcomes.h"
#include "ir/record.h"

namespace rosetta::math::adjoint {

// Replaces the operations that only the graph has by those of M.
//
//   chain (δY, X)          becomes   δY × X, or (δY ≠ 0) where (δY × X, 0) if X may be ∞ or NaN
//   a Scatter or Spread    becomes   a sum in groups or over [a = index], an update or a `ρ`
//   a convolution's Spread becomes   a convolution with the kernel's axes reversed
//   any other View         becomes   a Gather, unless it has one of the forms below
void write_as_textbook(Program& program, const record::Record& record, const Outcomes& outcomes);

enum class ViewForm {
  Repeat,
  Declaration,  // of a vector that has no name for its axis
  Rename,       // or a split
  Reverse,
  Window,
  Other,
};
[[nodiscard]] ViewForm form_of(const Graph& graph, const record::Record& record, const Node& view);

// Whether the index reverses an axis whose size varies, which no view can.
[[nodiscard]] bool is_mirror(const Graph& graph, NodeId index, AxisId axis);

// The entries that do not merely pass an axis through.
[[nodiscard]] std::vector<IndexMap::Entry> changes_of(const IndexMap& map);
// The axes of an index, by falling stride.
[[nodiscard]] AxisOrder factors_of(Affine index);
[[nodiscard]] std::string without_primes(std::string name);

}  // namespace rosetta::math::adjoint
