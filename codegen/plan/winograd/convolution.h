#pragma once

#include <optional>

#include "codegen/plan/lifetime.h"
#include "codegen/target.h"

namespace rosetta::plan {

// A sum of products that is a convolution of floats, or one of its gradients, and large enough for Winograd's
// method to pay.
struct Convolution {
  enum class Part : std::uint8_t { Result, Kernel, Image };

  // One of the two directions in which the window slides.
  struct Side {
    int position = 0;  // the loops
    int tap = 0;
    int dimension = 0;  // of the image
    // The coordinates of `position` that blocks must cover. For the image's gradient they are where it is
    // read, and may lie outside that loop.
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  // The nest loads two of these, and stores the third or its gradient. It adds the image's up, in a buffer
  // that the step before it has cleared.
  Part stored = Part::Result;
  Access image;
  Access kernel;
  Access result;

  Side y, x;
  int taps = 0;         // of the kernel, each way
  int block = 0;        // the results that share a transform, each way
  LoopMask images = 0;  // the other loops that the result shares with the image
  LoopMask groups = 0;  // those of them that the kernel has too
  LoopMask channels = 0;
  LoopMask filters = 0;
};

[[nodiscard]] std::optional<Convolution> find_convolution(const Plan& plan, const Lifetimes& lifetimes,
                                                          int step, const Target& target);

}  // namespace rosetta::plan
