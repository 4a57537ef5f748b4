#pragma once

#include <vector>

#include "codegen/plan/winograd/sketch.h"

// The transforms of F(4, 3) along one axis. A block is transformed down, and then across.
namespace rosetta::plan {

inline constexpr int kKernel = 3;
inline constexpr int kBlock = 4;
inline constexpr int kPoints = kBlock + kKernel - 1;

using Terms = std::vector<Term>;

[[nodiscard]] Terms transform_kernel(const Terms& g);  // G: 3 weights to 6 points
[[nodiscard]] Terms transform_input(const Terms& d);   // Bᵀ: 6 elements to 6 points
[[nodiscard]] Terms transform_result(const Terms& m);  // Aᵀ: 6 points to 4 results
// Their transposes, for a kernel's gradient.
[[nodiscard]] Terms transform_adjoint(const Terms& y);   // A: 4 adjoints to 6 points
[[nodiscard]] Terms transform_gradient(const Terms& u);  // Gᵀ: 6 points to 3 gradients

}  // namespace rosetta::plan
