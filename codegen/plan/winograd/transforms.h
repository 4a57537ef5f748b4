#pragma once

#include <vector>

#include "codegen/plan/winograd/sketch.h"

// The transforms of F(block, kernel) along one axis, where block + kernel − 1 is 6. A block is transformed
// down, and then across.
namespace rosetta::plan {

inline constexpr int kPoints = 6;

using Terms = std::vector<Term>;

[[nodiscard]] Terms transform_kernel(const Terms& g);             // G: weights to points
[[nodiscard]] Terms transform_input(const Terms& d);              // Bᵀ: 6 elements to points
[[nodiscard]] Terms transform_result(const Terms& m, int block);  // Aᵀ: points to results
// Their transposes, for gradients.
[[nodiscard]] Terms transform_adjoint(const Terms& y);               // A: the results' adjoints to points
[[nodiscard]] Terms transform_gradient(const Terms& u, int kernel);  // Gᵀ: points to the weights' gradients

}  // namespace rosetta::plan
