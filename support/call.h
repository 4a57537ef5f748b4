#pragma once

#include <cstdint>

#include "support/region.h"

namespace rosetta {

// What one call of compiled code shares with its caller. Generated code reaches the fields by offsetof.
struct CallState {
  std::int64_t threads = 1;  // with 1, libgomp is never entered
  std::uint64_t stream = 0;  // see op::Stream
  // The node whose check failed, or kNoFault. The call returns soon after one does.
  std::int64_t fault = kNoFault;
  double fault_value = 0;  // the index at fault
  // Read at every iteration of a loop; the call returns once it is not 0. Never null.
  const std::int32_t* interrupted = nullptr;
  // Performs Program::effects[effect] on dense arrays. The call returns if the result is not 0.
  std::int32_t (*perform)(void* host, std::int64_t effect, void* const* arrays) = nullptr;
  void* host = nullptr;
  // By the number of each SizeRule. The call writes those that it counts.
  std::int64_t* sizes = nullptr;
  ParallelRegion region;

  static constexpr std::int64_t kNoFault = INT64_MAX;
};

// `arrays` has one pointer per Program::inputs, then one per output, then one per prepared array; those that
// the program never reads may be null. Each is laid out for its greatest sizes, but is touched only within
// the actual ones. The arena is aligned to 64 bytes, holds ArenaSize::total(threads), and needs no clearing.
// The caller holds a DefaultFloatMode.
using Entry = void (*)(void* const* arrays, void* arena, CallState* state);

struct ArenaSize {
  std::int64_t shared = 0;
  std::int64_t per_thread = 0;

  [[nodiscard]] std::int64_t total(std::int64_t threads) const { return shared + threads * per_thread; }
};

}  // namespace rosetta
