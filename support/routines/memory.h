// The sizes of the routines' blocks, and the working memory that follows from them at any processor level.
#pragma once

#include <cstdint>

#include "support/routines/routine.h"

namespace rosetta::routines {

constexpr std::int64_t kWidestVector = 64;  // bytes
constexpr std::int64_t kSmallMatrix = 32;   // up to this size, slices lie along the lanes of vectors
constexpr std::int64_t kBlock = 64;         // columns that are factorised, or updated, together
constexpr std::int64_t kProductDepth = 256;
constexpr std::int64_t kReflectors = 48;      // that are applied together
constexpr std::int64_t kMostBands = 32;       // of rows, each with its own sums, in a symmetric product
constexpr std::int64_t kMostGradeParts = 64;  // of one slice
constexpr std::int64_t kSpareItems = 32;      // a search for the best m holds twice m, and these
constexpr std::int64_t kMostAloneBytes = std::int64_t{4} << 20;

// In bytes. A thread's scratch has `task`, and then `alone` unless that is over kMostAloneBytes.
struct SliceMemory {
  std::int64_t task;      // for any thread, during one task
  std::int64_t alone;     // for a slice that one thread does
  std::int64_t together;  // for a slice that all threads share
};

// None of these falls as a size rises.
[[nodiscard]] SliceMemory slice_memory(RoutineKind kind, RoutineElement element, std::int64_t n,
                                       std::int64_t m);

// A stride for rows of n elements that keeps them aligned, and spreads them over the sets of a cache.
[[nodiscard]] std::int64_t padded(std::int64_t n);

}  // namespace rosetta::routines
