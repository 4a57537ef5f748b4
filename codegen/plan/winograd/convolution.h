#pragma once

#include <optional>

#include "codegen/plan/nest.h"

namespace rosetta::plan {

// A sum of products that is a 3×3 convolution of floats, or its kernel's gradient, and large enough for
// Winograd's method to pay.
struct Convolution {
  // The nest stores the result, or else the kernel's gradient. It loads the other two.
  bool is_gradient = false;
  Access image;
  Access kernel;
  Access result;

  int y = 0, ky = 0, x = 0, kx = 0;
  LoopMask images = 0;  // the other loops that the result shares with the image
  LoopMask groups = 0;  // those of them that the kernel has too
  LoopMask channels = 0;
  LoopMask filters = 0;
};

[[nodiscard]] std::optional<Convolution> find_convolution(const Nest& nest);

}  // namespace rosetta::plan
