#include "ir/random.h"

#include <cmath>
#include <limits>

#include "ir/box_muller.h"

namespace rosetta::random {
namespace {

std::uint32_t low(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }
std::uint32_t high(std::uint64_t bits) { return static_cast<std::uint32_t>(bits >> 32); }
std::uint64_t joined(std::uint32_t low, std::uint32_t high) { return std::uint64_t{high} << 32 | low; }

template <typename Real>
double fraction(std::uint64_t bits) {
  constexpr int kDigits = std::numeric_limits<Real>::digits;
  return static_cast<double>(bits >> (64 - kDigits)) / static_cast<double>(std::uint64_t{1} << kDigits);
}

}  // namespace

std::array<std::uint64_t, 2> philox(std::uint64_t key, std::uint64_t counter, Purpose purpose) {
  std::array<std::uint32_t, 4> words = {low(counter), high(counter), static_cast<std::uint32_t>(purpose), 0};
  std::array<std::uint32_t, 2> keys = {low(key), high(key)};
  for (int round = 0; round < kPhiloxRounds; ++round) {
    const std::uint64_t first = std::uint64_t{kPhiloxMultipliers[0]} * words[0];
    const std::uint64_t second = std::uint64_t{kPhiloxMultipliers[1]} * words[2];
    words = {high(second) ^ words[1] ^ keys[0], low(second), high(first) ^ words[3] ^ keys[1], low(first)};
    keys = {keys[0] + kPhiloxKeySteps[0], keys[1] + kPhiloxKeySteps[1]};
  }
  return {joined(words[0], words[1]), joined(words[2], words[3])};
}

std::int64_t mix(std::int64_t key, std::int64_t counter) {
  return static_cast<std::int64_t>(philox(key, counter, Purpose::Mix)[0] >> 1);
}

template <typename Real>
Real uniform(std::int64_t key, std::int64_t element) {
  return static_cast<Real>(fraction<Real>(philox(key, element, Purpose::Uniform)[0]));
}

template <typename Real>
Real normal(std::int64_t key, std::int64_t element) {
  const auto halves = philox(key, element, Purpose::Normal);
  int exponent = 0;
  auto mantissa = static_cast<Real>(std::frexp(1 - fraction<Real>(halves[0]), &exponent));
  if (mantissa < 0.75) {
    mantissa *= 2;
    --exponent;
  }
  return box_muller<Real, Real>(exponent, mantissa - 1, fraction<Real>(halves[1]));
}

template float uniform<float>(std::int64_t, std::int64_t);
template double uniform<double>(std::int64_t, std::int64_t);
template float normal<float>(std::int64_t, std::int64_t);
template double normal<double>(std::int64_t, std::int64_t);

}  // namespace rosetta::random
