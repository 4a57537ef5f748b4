#pragma once

#include <cstddef>
#include <span>

#include "runtime/array.h"

namespace rosetta::formats {

// How a file spells one element.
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
  };
  Kind kind = Kind::Unsigned;
  std::size_t width = 1;  // in bytes
  bool big_endian = false;

  friend bool operator==(const Encoding&, const Encoding&) = default;
};

// How an Array spells its elements.
[[nodiscard]] Encoding encoding_of(DType dtype);

// The type that holds such elements, where reals are stored as `real`.
[[nodiscard]] DType dtype_for(Encoding encoding, DType real);

// Fills the start of `into` from `bytes`, which it may reorder.
void decode(Encoding encoding, std::span<std::byte> bytes, const Array& into);

}  // namespace rosetta::formats
