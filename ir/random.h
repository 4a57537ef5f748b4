#pragma once

#include <array>
#include <cstdint>

// The bits behind ScalarOp::Mix, Uniform and Normal. Generated code computes the same.
namespace rosetta::random {

inline constexpr std::array<std::uint32_t, 2> kPhiloxMultipliers = {0xD2511F53, 0xCD9E8D57};
inline constexpr std::array<std::uint32_t, 2> kPhiloxKeySteps = {0x9E3779B9, 0xBB67AE85};
inline constexpr int kPhiloxRounds = 10;

// The counter's third word, which keeps the three operations unrelated.
enum class Purpose : std::uint32_t { Uniform, Normal, Mix };

// Philox4x32-10 (Salmon et al., 2011) of the counter (low word, high word, purpose, 0), as two 64-bit halves,
// each with its first word low.
[[nodiscard]] std::array<std::uint64_t, 2> philox(std::uint64_t key, std::uint64_t counter, Purpose purpose);

// The first half, shifted right by one so that it is never negative.
[[nodiscard]] std::int64_t mix(std::int64_t key, std::int64_t counter);

// The first half's top 24 (float) or 53 (double) bits, as a fraction.
template <typename Real>
[[nodiscard]] Real uniform(std::int64_t key, std::int64_t element);

// Box–Muller: √(−2 log(1 − u)) × cos(2π v), where u and v are such fractions of the two halves.
template <typename Real>
[[nodiscard]] Real normal(std::int64_t key, std::int64_t element);

}  // namespace rosetta::random
