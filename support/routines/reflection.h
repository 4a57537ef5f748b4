// What the two eigensolvers share. V is a T, or a vector of them.
#pragma once

#include "support/routines/vector.h"

namespace rosetta::ROSETTA_LEVEL {

// A matrix is scaled until its largest element is about this. Then no sum of squares overflows, and one that
// is below kLeastSquare is of numbers far too small to matter.
template <class T>
constexpr T kWorkingSize = sizeof(T) == 4 ? 0x1p32 : 0x1p256;
template <class T>
constexpr T kLeastSquare = kLeastNormal<T> / kEpsilon<T>;

// The power of two at or below a size. Dividing by it is exact.
template <class T, class V>
V power_below(V size) {
  using Bits = std::conditional_t<std::is_same_v<T, V>, Whole<T>, Wholes<T>>;
  const Bits exponent = __builtin_bit_cast(Bits, size) & kExponentBits<T>;
  return greater(__builtin_bit_cast(V, exponent), V{} + kLeastNormal<T>);
}

// I − weight × u uᵀ takes a vector to `image` times its last axis. The last element of u is 1, and the rest
// are `scale` times the vector's.
template <class V>
struct Reflection {
  V image;
  V weight;
  V scale;
};

template <class T, class V>
Reflection<V> reflection_of(V last, V squares_of_rest) {
  const V length = square_root(last * last + squares_of_rest);
  const V image = last < 0 ? length : -length;
  const auto needed = squares_of_rest > kLeastSquare<T>;
  return {needed ? image : last, needed ? (image - last) / image : V{}, needed ? 1 / (last - image) : V{}};
}

}  // namespace rosetta::ROSETTA_LEVEL
