#include "runtime/formats/gguf_blocks.h"

#include <algorithm>

namespace rosetta::formats {
namespace {

// A stored block of Q4_K or Q5_K has two f16 factors, then 6 bits for each group's scale and shift, then the
// elements.
constexpr std::size_t kFactorBytes = 4;
constexpr std::size_t kPackedBytes = 12;
constexpr std::size_t kGroups = 8;

bool has_packed_scales(DType dtype) { return dtype == DType::Q4K || dtype == DType::Q5K; }

// Four bytes have the first four numbers in their low 6 bits, and the top 2 bits of the last four above them.
// The rest of those is a nibble of each of four other bytes.
void unpack_six_bits(const std::byte* bytes, const std::byte* nibbles, int nibble_shift, std::byte* into) {
  for (std::size_t i = 0; i < kGroups / 2; ++i) {
    into[i] = bytes[i] & std::byte{0x3F};
    into[i + kGroups / 2] = (bytes[i] >> 6 << 4) | (nibbles[i] >> nibble_shift & std::byte{0x0F});
  }
}

void repack_block(const BlockFormat& format, std::span<const std::byte> stored, std::byte* into) {
  std::ranges::copy(stored.first(kFactorBytes), into);
  into[format.shift + 1] ^= std::byte{0x80};  // the f16's sign, since GGUF subtracts its shifts
  const std::byte* packed = stored.data() + kFactorBytes;
  unpack_six_bits(packed, packed + 8, 0, into + format.group_scales);
  unpack_six_bits(packed + 4, packed + 8, 4, into + format.group_shifts);
  std::ranges::copy(stored.subspan(kFactorBytes + kPackedBytes), into + kFactorBytes + 2 * kGroups);
}

}  // namespace

std::size_t stored_block_bytes(DType quantised) {
  const auto bytes = static_cast<std::size_t>(block_format(quantised).bytes);
  return has_packed_scales(quantised) ? bytes - 2 * kGroups + kPackedBytes : bytes;
}

void repack_blocks(DType quantised, std::span<const std::byte> stored, std::byte* into) {
  if (!has_packed_scales(quantised)) {
    std::ranges::copy(stored, into);
    return;
  }
  const BlockFormat& format = block_format(quantised);
  const std::size_t width = stored_block_bytes(quantised);
  for (std::size_t at = 0; at < stored.size(); at += width, into += format.bytes)
    repack_block(format, stored.subspan(at, width), into);
}

}  // namespace rosetta::formats
