#pragma once

#include "codegen/plan/plan.h"
#include "codegen/target.h"

namespace rosetta::plan {

// Computes each large convolution of floats along one or two axes, and both its gradients, by Winograd's
// method (Lavin and Gray, 2016), where that is quicker. A block of 4×4 results of a 3×3 kernel takes 36
// products, where the definition has 144.
//
//   Y = Σ c, ky, kx  W × X    becomes    M = Σ c  (G W Gᵀ) × (Bᵀ X B),  Y = Aᵀ M A
//
// The transforms would smear a NaN or an ∞ over its block. So the plain nest stays, and runs again on any
// image whose result is not finite.
void use_winograd(Plan& plan, const Target& target);

}  // namespace rosetta::plan
