#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "codegen/jit.h"
#include "xla/engine.h"

namespace rosetta::random_programs {

// All that decides a trial, but for the program.
struct Setup {
  std::uint64_t seed = 0;
  std::optional<JitOptions> jit;  // without it or the next, only the passes are examined
  xla::Engine* xla = nullptr;
  bool bytes = false;            // whole inputs are stored as bytes, as images are
  bool library = false;          // it is also written as a library, and called
  std::optional<double> poison;  // ∞, −∞ or NaN, for one element of one input

  [[nodiscard]] std::string describe() const;
};

// Varies the processor, the size of its caches, and which end of each array has a guard page.
[[nodiscard]] Setup choose_setup(std::uint64_t seed, bool with_jit);

// Gives data to each input that the caller must supply: reals in [−1, 1) and whole numbers below 256. Each
// real is then moved by up to `jitter` of itself, in a way that `variant` chooses.
void bind_inputs(Program& program, const Setup& setup, double jitter = 0, std::uint64_t variant = 0);
[[nodiscard]] const Array& data_of(const Program& program, const std::string& input);

}  // namespace rosetta::random_programs
