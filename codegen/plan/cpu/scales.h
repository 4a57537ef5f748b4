#pragma once

#include <optional>
#include <vector>

#include "codegen/plan/walk.h"

// A sum of products with quantised weights multiplies by each scale once, not for each weight:
//
//   Σ (scale × q) × x    becomes    scale × Σ q × x    over each block
//
// A format with a shift is left alone, since its two sums could cancel where the weights are near 0. So is
// one with groups, which are too short to gain.
namespace rosetta::plan {

// Which factor of a Reduce's term loads such weights, if one does.
[[nodiscard]] std::optional<std::size_t> scaled_factor(const Plan& plan, const Nest& nest,
                                                       const Expr& reduce);

// The places among `walks` of the weights of every reduction; or none, unless each has some.
[[nodiscard]] std::vector<std::size_t> scaled_walks(const Plan& plan, const Nest& nest,
                                                    const std::vector<Walk>& walks);

// How many neighbouring vectors of a tile share a scale; 1 if that gains nothing.
[[nodiscard]] int vectors_per_scale(const Nest& nest, const Walk& weights, const Schedule& schedule);

// The same for a flattened nest, if its tiles are known to start where blocks do.
[[nodiscard]] int vectors_per_scale(const Plan& plan, const ScheduledNest& nest, const Splits& splits);

}  // namespace rosetta::plan
