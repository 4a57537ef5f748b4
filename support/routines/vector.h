// The vectors of the processor level that is being compiled for. All that is compiled once for each level
// lives in a namespace named for it, and calls no inline function from outside, so the linker has no two
// copies of anything to choose between.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#if defined(__AVX512F__)
#define ROSETTA_LEVEL avx512
#define ROSETTA_ROUTINE rosetta_routine_avx512
#define ROSETTA_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define ROSETTA_LEVEL avx2
#define ROSETTA_ROUTINE rosetta_routine_avx2
#define ROSETTA_VECTOR_BYTES 32
#else
#define ROSETTA_LEVEL baseline
#define ROSETTA_ROUTINE rosetta_routine
#define ROSETTA_VECTOR_BYTES 16
#endif

// For short loops over arrays that must stay in registers.
#define ROSETTA_UNROLL _Pragma("GCC unroll 16")

namespace rosetta::ROSETTA_LEVEL {

using Index = std::int64_t;

constexpr int kVectorBytes = ROSETTA_VECTOR_BYTES;
template <class T>
constexpr int kLanes = kVectorBytes / sizeof(T);

template <class T, int kCount>
struct VectorOf {
  typedef T Type __attribute__((vector_size(kCount * sizeof(T))));
};
template <class T, int kCount = kLanes<T>>
using Vector = typename VectorOf<T, kCount>::Type;

// Whole numbers as wide as T.
template <class T>
using Whole = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
template <class T>
using Wholes = Vector<Whole<T>>;

template <class T>
constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
template <class T>
constexpr T kLeastNormal = std::numeric_limits<T>::min();
template <class T>
constexpr T kGreatest = std::numeric_limits<T>::max();
template <class T>
constexpr T kNaN = std::numeric_limits<T>::quiet_NaN();
template <class T>
constexpr Whole<T> kExponentBits = __builtin_bit_cast(Whole<T>, std::numeric_limits<T>::infinity());

template <class V>
V lesser(V a, std::type_identity_t<V> b) {
  return b < a ? b : a;
}

template <class V>
V greater(V a, std::type_identity_t<V> b) {
  return b > a ? b : a;
}

template <class V>
void exchange(V& a, V& b) {
  const V was = a;
  a = b;
  b = was;
}

constexpr Index parts_in(Index count, Index part) { return (count + part - 1) / part; }

template <class T>
Vector<T> splat(T x) {
  return x - Vector<T>{};
}

template <class T>
Wholes<T> lane_numbers() {
  return []<int... kLane>(std::integer_sequence<int, kLane...>) {
    return Wholes<T>{kLane...};
  }(std::make_integer_sequence<int, kLanes<T>>());
}

template <class T>
Vector<T> load(const T* from) {
  Vector<T> x;
  __builtin_memcpy(&x, from, sizeof x);
  return x;
}

template <class T>
void store(T* to, Vector<T> x) {
  __builtin_memcpy(to, &x, sizeof x);
}

// The first `count` lanes, or all if there are no more. The rest are 0, and their memory is not touched.
template <class T>
[[gnu::always_inline]] inline Vector<T> load_some(const T* from, Index count) {
  if (count >= kLanes<T>) return load(from);
#if defined(__AVX512F__)
  return Vector<T>(__builtin_ia32_loadups512_mask(reinterpret_cast<const float*>(from), Vector<float>{},
                                                  (1U << count * (sizeof(T) / 4)) - 1));
#elif defined(__AVX2__)
  return Vector<T>(__builtin_ia32_maskloadps256(reinterpret_cast<const Vector<float>*>(from),
                                                Wholes<float>(lane_numbers<T>() < Whole<T>(count))));
#else
  if constexpr (sizeof(T) == 8) {
    return Vector<T>{from[0]};
  } else {
    return Vector<T>{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0};
  }
#endif
}

// Here too `count` is at least 1.
template <class T>
[[gnu::always_inline]] inline void store_some(T* to, Vector<T> x, Index count) {
  if (count >= kLanes<T>) return store(to, x);
#if defined(__AVX512F__)
  __builtin_ia32_storeups512_mask(reinterpret_cast<float*>(to), Vector<float>(x),
                                  (1U << count * (sizeof(T) / 4)) - 1);
#else
  // AVX2's masked store is slower than this on AMD's processors.
  ROSETTA_UNROLL
  for (int lane = 0; lane < kLanes<T> - 1; ++lane) {
    if (lane < count) to[lane] = x[lane];
  }
#endif
}

// A bit for each lane in which a comparison holds.
template <class Mask>
unsigned lanes_where(Mask holds) {
  constexpr bool kNarrow = sizeof holds[0] == 4;
#if defined(__AVX512F__)
  return kNarrow ? __builtin_ia32_cvtd2mask512(Vector<int>(holds))
                 : __builtin_ia32_cvtq2mask512(Vector<long long>(holds));
#elif defined(__AVX2__)
  return kNarrow ? __builtin_ia32_movmskps256(Vector<float>(holds))
                 : __builtin_ia32_movmskpd256(Vector<double>(holds));
#else
  unsigned bits = 0;
  ROSETTA_UNROLL
  for (int lane = 0; lane < (kNarrow ? 4 : 2); ++lane) bits |= holds[lane] & 1U << lane;
  return bits;
#endif
}

// These order numbers by their size, with NaN the greatest.
template <class T>
Wholes<T> size_bits(Vector<T> x) {
  return Wholes<T>(x) & kGreatest<Whole<T>>;
}

inline float magnitude(float x) { return __builtin_fabsf(x); }
inline double magnitude(double x) { return __builtin_fabs(x); }
inline Vector<float> magnitude(Vector<float> x) { return Vector<float>(size_bits<float>(x)); }
inline Vector<double> magnitude(Vector<double> x) { return Vector<double>(size_bits<double>(x)); }

inline float square_root(float x) { return __builtin_sqrtf(x); }
inline double square_root(double x) { return __builtin_sqrt(x); }

template <class V>
V square_root(V x) {
  return [x]<int... kLane>(std::integer_sequence<int, kLane...>) {
    return V{square_root(x[kLane])...};
  }(std::make_integer_sequence<int, sizeof x / sizeof x[0]>());
}

template <class T, int kCount = kLanes<T>>
T sum_of_lanes(Vector<T, kCount> x) {
  if constexpr (kCount == 2) {
    return x[0] + x[1];
  } else {
    return [x]<int... kLane>(std::integer_sequence<int, kLane...>) {
      return sum_of_lanes<T, kCount / 2>(__builtin_shufflevector(x, x, kLane...) +
                                         __builtin_shufflevector(x, x, (kLane + kCount / 2)...));
    }(std::make_integer_sequence<int, kCount / 2>());
  }
}

// Transposes a square of vectors, by exchanging the corners of ever smaller squares.
template <class T, int kHalf = kLanes<T> / 2>
[[gnu::always_inline]] inline void transpose_square(Vector<T>* rows) {
  const auto exchange_corners = []<int... kLane>(Vector<T>& upper, Vector<T>& lower,
                                                 std::integer_sequence<int, kLane...>) {
    const Vector<T> was = upper;
    upper = __builtin_shufflevector(was, lower, (kLane & kHalf ? kLanes<T> + kLane - kHalf : kLane)...);
    lower = __builtin_shufflevector(was, lower, (kLane & kHalf ? kLanes<T> + kLane : kLane + kHalf)...);
  };
  ROSETTA_UNROLL
  for (int i = 0; i < kLanes<T>; ++i) {
    if (!(i & kHalf))
      exchange_corners(rows[i], rows[i + kHalf], std::make_integer_sequence<int, kLanes<T>>());
  }
  if constexpr (kHalf > 1) transpose_square<T, kHalf / 2>(rows);
}

}  // namespace rosetta::ROSETTA_LEVEL
