#pragma once

#include <cstdint>

#include "generator/sketch.h"

namespace rosetta::generator {

struct Options {
  std::int64_t most_elements = 60'000;  // in an array, roughly; most programs stay far below it
  bool is_static = true;                // it has none of the Features in builder.h
};

// A well-typed program that runs without a fault, and whose values are mostly near 1. Where it compares,
// rounds or chooses, it does so away from the values that a formula can hit exactly, so that two right ways
// of rounding seldom lead to different choices.
[[nodiscard]] Sketch generate(std::uint64_t seed, const Options& options = {});

}  // namespace rosetta::generator
