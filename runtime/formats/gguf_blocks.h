#pragma once

#include <cstddef>
#include <span>

#include "runtime/dtype.h"

// Quantised blocks as GGUF stores them, which for Q4_K and Q5_K is not as an Array does.
namespace rosetta::formats {

[[nodiscard]] std::size_t stored_block_bytes(DType quantised);

// Writes whole stored blocks to `into`, as block_format() describes them.
void repack_blocks(DType quantised, std::span<const std::byte> stored, std::byte* into);

}  // namespace rosetta::formats
