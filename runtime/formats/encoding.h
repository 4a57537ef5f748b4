#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/array.h"

namespace rosetta::formats {

// How a file spells one element, or one block of them.
struct Encoding {
  enum class Kind {
    Boolean,
    Unsigned,
    Signed,
    Real,  // IEEE 754, or the machine's long double
    BFloat16,
    // Eight-bit reals, by their bits of exponent and mantissa. The Uz kinds have no negative zero.
    E5M2,
    E4M3,
    E5M2Uz,
    E4M3Uz,
    E8M0,
    Blocks,  // quantised, as in GGUF
  };
  Kind kind = Kind::Unsigned;
  std::size_t width = 1;  // in bytes
  bool big_endian = false;
  DType blocks = DType::F32;  // their type, for Kind::Blocks

  // How many elements take `width` bytes.
  [[nodiscard]] std::int64_t elements() const;
  friend bool operator==(const Encoding&, const Encoding&) = default;
};

// How an Array spells its elements.
[[nodiscard]] Encoding encoding_of(DType dtype);

// The type that holds such elements, where reals are stored as `real`.
[[nodiscard]] DType dtype_for(Encoding encoding, DType real);

// The narrowest type that holds such elements exactly, except that reals wider than F32 become `real`.
[[nodiscard]] DType narrow_dtype_for(Encoding encoding, DType real);

// Fills the start of `into` from `bytes`, which it may reorder. If `into` is of a narrow real, that must hold
// the elements exactly.
void decode(Encoding encoding, std::span<std::byte> bytes, const Array& into);

}  // namespace rosetta::formats
