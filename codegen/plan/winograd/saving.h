#pragma once

#include "codegen/plan/winograd/convolution.h"

namespace rosetta::plan {

// Gives each side the scheme that makes the whole quickest. Returns false if the plain nest is about as
// quick.
[[nodiscard]] bool choose_schemes(Convolution& found, const Nest& nest, const Target& target);

}  // namespace rosetta::plan
