#pragma once

#include <cstddef>
#include <memory>

namespace rosetta {

// For tests: which end of each input, each output and the arena touches a page that cannot be read.
enum class GuardPages { None, Before, After };

// Both throw an Error if the system has no room.

// Uncleared memory, on huge pages if it is large enough to gain by them.
[[nodiscard]] std::shared_ptr<std::byte> map_arena(std::size_t bytes);

// Memory with every bit set, so that a real is NaN until it is written.
[[nodiscard]] std::shared_ptr<std::byte> map_guarded(std::size_t bytes, GuardPages side);

}  // namespace rosetta
