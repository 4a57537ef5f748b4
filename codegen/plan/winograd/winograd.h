#pragma once

#include "codegen/plan/plan.h"
#include "codegen/target.h"

namespace rosetta::plan {

// Computes each large convolution of floats whose kernel is 3×3, 4×4 or 5×5, and both its gradients, by
// Winograd's method (Lavin and Gray, 2016). A block of 16, 9 or 4 results takes 36 products, where the
// definition has 144, 144 or 100.
//
//   Y = Σ c, ky, kx  W × X    becomes    M = Σ c  (G W Gᵀ) × (Bᵀ X B),  Y = Aᵀ M A
//
// The transforms would smear a NaN or an ∞ over its block. So the plain nest stays, and runs again on any
// image whose result is not finite.
void use_winograd(Plan& plan, const Target& target);

}  // namespace rosetta::plan
