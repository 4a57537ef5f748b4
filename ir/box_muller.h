#pragma once

#include <cmath>
#include <numbers>

namespace rosetta::random {

// √(−2 log w) × cos(2π v), for w = 2ⁿ (1 + f) with 1 + f in [¾, 3/2), and v in [0, 1).
//
// A Number is a Real, or a vector of them whose operators emit instructions. Only correctly rounded
// operations are used, so every engine and every processor gets the same bits.
template <typename Real, typename Number>
Number box_muller(const Number& n, const Number& f, const Number& v) {
  using std::abs;
  using std::sqrt;
  constexpr bool kIsFloat = sizeof(Real) == sizeof(float);
  constexpr int kAtanhTerms = kIsFloat ? 4 : 10;
  constexpr int kSineTerms = kIsFloat ? 6 : 10;

  // log (1 + f) = 2 atanh s = f + s (2s²/3 + 2s⁴/5 + … − f)
  const Number s = f / (f + Real(2));
  const Number s2 = s * s;
  Number atanh_tail = s2 * Real(2.0 / (2 * kAtanhTerms + 1));
  for (int k = kAtanhTerms - 1; k > 0; --k) atanh_tail = s2 * (atanh_tail + Real(2.0 / (2 * k + 1)));
  const Number log_w = n * std::numbers::ln2_v<Real> + (f + s * (atanh_tail - f));

  // cos 2πv = sin x = x + x (−x²/3! + x⁴/5! − …), where |x| ≤ π/2
  const Number x = (abs(v - Real(0.5)) - Real(0.25)) * (2 * std::numbers::pi_v<Real>);
  const Number x2 = x * x;
  const auto sine_term = [](int k) {
    double term = 1;
    for (int j = 1; j <= k; ++j) term /= -2.0 * j * (2 * j + 1);
    return Real(term);
  };
  Number sine_tail = x2 * sine_term(kSineTerms);
  for (int k = kSineTerms - 1; k > 0; --k) sine_tail = x2 * (sine_tail + sine_term(k));

  return sqrt(log_w * Real(-2)) * (x + x * sine_tail);
}

}  // namespace rosetta::random
