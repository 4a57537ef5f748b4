// A library's weights, and the arrays that it makes from them once.
#pragma once

#include <cstdint>

#include "support/library/program.h"

namespace rosetta::library {

using Room = void* (*)(std::uint64_t key, std::int64_t bytes);

// See header.h.in.
void share(const void* weights, bool is_mapped, Room room);
[[nodiscard]] bool has_weights();

// Fills each array that the version needs, unless that has been done. It waits for one that another thread is
// filling.
void prepare(const Version& version, void* const* slots, void* arena, CallState* state);

}  // namespace rosetta::library
