#pragma once

#include "codegen/plan/plan.h"

namespace rosetta::plan {

// Computes each large 3×3 convolution of floats, and its kernel's gradient, by Winograd's F(4×4, 3×3) (Lavin
// and Gray, 2016): 36 products for a block of 16 results, where the definition has 144.
//
//   Y = Σ c, ky, kx  W × X    becomes    M = Σ c  (G W Gᵀ) × (Bᵀ X B),  Y = Aᵀ M A
//
// The transforms would smear a NaN or an ∞ over its block. So the plain nest stays, and runs again on any
// image whose result is not finite.
void use_winograd(Plan& plan);

}  // namespace rosetta::plan
