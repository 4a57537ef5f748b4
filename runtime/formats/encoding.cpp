#include "runtime/formats/encoding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

#include "base/error.h"
#include "runtime/formats/gguf_blocks.h"
#include "runtime/widen.h"

namespace rosetta::formats {
namespace {

static_assert(std::endian::native == std::endian::little,
              "arrays are written to files as they lie in memory");

using Kind = Encoding::Kind;
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

// The value of a sign, an exponent and a mantissa, with no pattern set aside for ∞ or NaN.
float finite_real(unsigned bits, unsigned exponent_bits, unsigned mantissa_bits, int bias) {
  const unsigned one = 1U << mantissa_bits;
  const unsigned mantissa = bits % one;
  const auto exponent = static_cast<int>(bits / one % (1U << exponent_bits));
  const float size = std::ldexp(static_cast<float>(exponent == 0 ? mantissa : one + mantissa),
                                std::max(exponent, 1) - bias - static_cast<int>(mantissa_bits));
  return bits >> (exponent_bits + mantissa_bits) != 0 ? -size : size;
}

float from_e5m2(std::uint8_t bits) { return from_half(static_cast<std::uint16_t>(bits << 8U)); }
float from_e4m3(std::uint8_t bits) { return (bits & 0x7FU) == 0x7F ? kNaN : finite_real(bits, 4, 3, 7); }
float from_e5m2_uz(std::uint8_t bits) { return bits == 0x80 ? kNaN : finite_real(bits, 5, 2, 16); }
float from_e4m3_uz(std::uint8_t bits) { return bits == 0x80 ? kNaN : finite_real(bits, 4, 3, 8); }
float from_e8m0(std::uint8_t bits) { return bits == 0xFF ? kNaN : std::ldexp(1.0F, bits - 127); }

std::int64_t from_u64(std::uint64_t value) {
  if (!std::in_range<std::int64_t>(value)) {
    throw Error("not-whole", fmt::format("it holds {}, but whole numbers end at 2⁶³ − 1", value));
  }
  return static_cast<std::int64_t>(value);
}

template <typename Stored, typename T>
void decode_each(std::span<const std::byte> bytes, T* element, auto meaning) {
  if constexpr (sizeof(Stored) == 1) {
    // Some meanings are slow, and a byte has few.
    std::array<T, 256> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits) table[bits] = meaning(static_cast<Stored>(bits));
    for (const std::byte bits : bytes) *element++ = table[std::to_integer<std::size_t>(bits)];
  } else {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Stored)) {
      Stored stored;
      std::memcpy(&stored, bytes.data() + at, sizeof(Stored));
      *element++ = meaning(stored);
    }
  }
}

template <typename Stored, typename Meaning = std::identity>
void decode_as(std::span<const std::byte> bytes, const Array& into, Meaning meaning = {}) {
  if (is_narrow_real(into.dtype())) {
    const auto narrowed = into.dtype() == DType::F16 ? to_half : to_bfloat;
    return decode_each<Stored>(bytes, into.elements<std::uint16_t>().data(),
                               [&](Stored stored) { return narrowed(static_cast<float>(meaning(stored))); });
  }
  visit_dtype(into.dtype(), [&]<typename T>(T) {
    decode_each<Stored>(bytes, into.elements<T>().data(),
                        [&](Stored stored) { return static_cast<T>(meaning(stored)); });
  });
}

void decode_blocks(Encoding encoding, std::span<const std::byte> bytes, const Array& into) {
  if (into.dtype() == encoding.blocks) return repack_blocks(encoding.blocks, bytes, into.bytes());
  const Array blocks(encoding.blocks,
                     {static_cast<std::int64_t>(bytes.size() / encoding.width) * encoding.elements()});
  repack_blocks(encoding.blocks, bytes, blocks.bytes());
  if (is_quantised(into.dtype())) {
    const auto size = static_cast<std::size_t>(blocks.byte_count());
    return recode_blocks(encoding.blocks, {blocks.bytes(), size}, into.dtype(), into.bytes());
  }
  const Array reals = blocks.converted(into.dtype());
  std::copy_n(reals.bytes(), reals.byte_count(), into.bytes());
}

}  // namespace

std::int64_t Encoding::elements() const { return kind == Kind::Blocks ? block_size(blocks) : 1; }

Encoding encoding_of(DType dtype) {
  const auto width = static_cast<std::size_t>(bytes_for(dtype, block_size(dtype)));
  if (is_quantised(dtype)) return {.kind = Kind::Blocks, .width = width, .blocks = dtype};
  if (is_whole(dtype)) return {.kind = dtype == DType::U8 ? Kind::Unsigned : Kind::Signed, .width = width};
  return {.kind = dtype == DType::BF16 ? Kind::BFloat16 : Kind::Real, .width = width};
}

DType dtype_for(Encoding encoding, DType real) {
  if (encoding.kind == Kind::Boolean || (encoding.kind == Kind::Unsigned && encoding.width == 1))
    return DType::U8;
  return encoding.kind == Kind::Unsigned || encoding.kind == Kind::Signed ? DType::I64 : real;
}

DType narrow_dtype_for(Encoding encoding, DType real) {
  switch (encoding.kind) {
    case Kind::Boolean:
    case Kind::Unsigned: return dtype_for(encoding, real);
    case Kind::Signed: return encoding.width == 1 ? DType::I8 : DType::I64;
    case Kind::Real: return encoding.width == 2 ? DType::F16 : encoding.width == 4 ? DType::F32 : real;
    case Kind::Blocks: return encoding.blocks;
    default: return DType::BF16;  // which holds every 8-bit real too
  }
}

void decode(Encoding encoding, std::span<std::byte> bytes, const Array& into) {
  const std::size_t width = encoding.width;
  if (encoding.big_endian) {
    for (std::size_t at = 0; at < bytes.size(); at += width) std::ranges::reverse(bytes.subspan(at, width));
  }
  encoding.big_endian = false;
  if (encoding == encoding_of(into.dtype())) {
    std::ranges::copy(bytes, into.bytes());
    return;
  }
  switch (encoding.kind) {
    case Kind::Blocks: return decode_blocks(encoding, bytes, into);
    case Kind::Boolean:
      return decode_as<std::uint8_t>(bytes, into, [](std::uint8_t bits) { return bits != 0; });
    case Kind::Unsigned:
      if (width == 1) return decode_as<std::uint8_t>(bytes, into);
      if (width == 2) return decode_as<std::uint16_t>(bytes, into);
      if (width == 4) return decode_as<std::uint32_t>(bytes, into);
      return decode_as<std::uint64_t>(bytes, into, from_u64);
    case Kind::Signed:
      if (width == 1) return decode_as<std::int8_t>(bytes, into);
      if (width == 2) return decode_as<std::int16_t>(bytes, into);
      if (width == 4) return decode_as<std::int32_t>(bytes, into);
      return decode_as<std::int64_t>(bytes, into);
    case Kind::Real:
      if (width == 2) return decode_as<std::uint16_t>(bytes, into, from_half);
      if (width == 4) return decode_as<float>(bytes, into);
      if (width == 8) return decode_as<double>(bytes, into);
      return decode_as<long double>(bytes, into);
    case Kind::BFloat16: return decode_as<std::uint16_t>(bytes, into, from_bfloat);
    case Kind::E5M2: return decode_as<std::uint8_t>(bytes, into, from_e5m2);
    case Kind::E4M3: return decode_as<std::uint8_t>(bytes, into, from_e4m3);
    case Kind::E5M2Uz: return decode_as<std::uint8_t>(bytes, into, from_e5m2_uz);
    case Kind::E4M3Uz: return decode_as<std::uint8_t>(bytes, into, from_e4m3_uz);
    case Kind::E8M0: return decode_as<std::uint8_t>(bytes, into, from_e8m0);
  }
}

}  // namespace rosetta::formats
