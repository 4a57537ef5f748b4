#pragma once

#include <cstddef>
#include <vector>

#include "ir/program.h"

// A forward pass that keeps residuals, the values that are dear to compute again, and a backward pass that
// takes them. For `Y ← (relu (X +.× W)) +.× V`:
//
//   forward    X, W, V                  →  Y, X +.× W
//   backward   X, W, V, δY, X +.× W     →  δX, δW, δV
namespace rosetta {

// What of a backward program belongs to its forward pass.
struct ForwardPart {
  std::size_t inputs = 0;   // the rest are adjoints
  std::size_t effects = 0;  // the rest check the adjoints' sizes
  std::vector<Output> outputs;
};

struct TwoPasses {
  Program forward;   // its last outputs are the residuals
  Program backward;  // and so are its last inputs
};

// The same program always gives the same residuals, so the two passes can be compiled apart.
[[nodiscard]] TwoPasses split_at_residuals(Program backward, const ForwardPart& forward);

}  // namespace rosetta
