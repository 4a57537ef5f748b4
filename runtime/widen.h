#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>

#include "runtime/dtype.h"

// The values of narrow reals.
namespace rosetta {

[[nodiscard]] float from_half(std::uint16_t bits);
[[nodiscard]] inline float from_bfloat(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16U);
}

// For a value that the narrow type holds exactly.
[[nodiscard]] std::uint16_t to_half(float value);
[[nodiscard]] inline std::uint16_t to_bfloat(float value) {
  return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(value) >> 16U);
}

// The elements in a block of a quantised type, and 1 for any other.
[[nodiscard]] std::int64_t block_size(DType dtype);

// Fills `into` from the narrow reals at `bytes`, starting with element `first`, which may be inside a block.
void widen(DType dtype, const std::byte* bytes, std::int64_t first, std::span<float> into);

// The narrowest quantised type that holds the values of all these exactly, if there is one.
[[nodiscard]] std::optional<DType> common_blocks(const std::set<DType>& dtypes);
// Writes the same values in such a type.
void recode_blocks(DType from, std::span<const std::byte> blocks, DType to, std::byte* into);

}  // namespace rosetta
