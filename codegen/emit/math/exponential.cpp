#include <cmath>
#include <numbers>
#include <optional>

#include "codegen/emit/math/coefficients.h"
#include "codegen/emit/math/functions.h"
#include "codegen/emit/math/wide.h"

namespace rosetta::math {
namespace {

// With x = n log 2 + r, exp x is 2ⁿ exp r.
struct Factors {
  Rounded n;
  Lanes exp_r;
};

Lanes remainder(const Lanes& x, const Rounded& n) {
  Lanes r = x;
  for (const double part : x.row(kLn2)) r = mul_add(n.whole, -part, r);
  return r;
}

// 2 to the power of n, and of whatever n's bias adds to that of an exponent.
Lanes power_of_two(const Rounded& n) { return (n.bits << n.whole.fraction_bits()).as_reals(); }

Factors factor(const Lanes& x, const std::optional<Lanes>& tiny, int bias) {
  const Rounded n = round_product(x, std::numbers::log2e, bias);
  Lanes r = remainder(x, n);
  if (tiny) r = r + *tiny;
  return {.n = n, .exp_r = mul_add(mul_add(polynomial(r, kExp), r, 1), r, 1)};
}

// Lanes that round to 0 are masked off before anything underflows, which some processors take a hundred
// cycles over. Half the scores of causal attention are such lanes.
Lanes exponential(const Lanes& x, const std::optional<Lanes>& tiny, bool may_be_positive) {
  const Lanes keep = ~(x < x.real(-104, -745.2));
  if (x.target().has_avx512) {
    // A huge x needs no clamp: whatever r becomes, the polynomial is not negative, and is scaled to ∞.
    const Factors factors = factor(x, tiny, 0);
    return avx512::scale(factors.exp_r, factors.n.whole, keep);
  }

  // 2ⁿ may be out of range, so it is applied as 2ⁿ ÷ s and then s, which is 2⁶⁴ or 2⁻⁶⁴.
  Lanes tame = select(keep, x, 0);
  Lanes last = x.real(0x1p-64);
  if (may_be_positive) {
    tame = at_most(tame, x.real(89, 710));
    last = select(top_bit_is_set(x), last, 0x1p64);
  }
  last = select(keep, last, 0);
  const Factors factors = factor(tame, tiny, 2 * x.exponent_bias());
  const Lanes first = ((factors.n.bits << x.fraction_bits()) - last.bits()).as_reals();
  return factors.exp_r * first * last;
}

// |x| = n log 2 + r, for the formulas of sinh and cosh of a sum. The halves overflow later than the results.
struct Hyperbolic {
  Lanes n;
  Lanes half_sinh_n;  // of n log 2
  Lanes half_cosh_n;
  Lanes sinh_r;
  Lanes cosh_r_less_one;
};

Hyperbolic hyperbolic(const Lanes& x) {
  const Lanes a = at_most(abs(x), x.real(89.6, 710.7));
  const Rounded n = round_product(a, std::numbers::log2e, x.exponent_bias() - 2);
  const Lanes r = remainder(a, n);
  const Lanes z = r * r;
  // 2ⁿ ÷ 4 and 2⁻ⁿ ÷ 4. The second stops falling once it no longer counts.
  const Lanes rising = power_of_two(n);
  const Lanes falling = ((x.real(0.25).bits() << 1) - at_most(rising, x.real(0x1p60)).bits()).as_reals();
  return {.n = n.whole,
          .half_sinh_n = rising - falling,
          .half_cosh_n = rising + falling,
          .sinh_r = mul_add(r * z, polynomial(z, kSinh), r),
          .cosh_r_less_one = z * polynomial(z, kCosh)};
}

// 2 (a cosh r + b sinh r)
Lanes doubled_mix(const Hyperbolic& parts, const Lanes& a, const Lanes& b) {
  return mul_add(a, parts.cosh_r_less_one, mul_add(b, parts.sinh_r, a)) * 2;
}

// Beyond this, erfc rounds to 0.
Lanes erfc_argument(const Lanes& x) { return at_most(abs(x), x.real(10.5, 27.5)); }

Lanes erf_from_pieces(const Lanes& magnitude) {
  const auto last_piece = static_cast<double>(kErfPieces.front().size() - 1);
  const Lanes a = at_most(magnitude, magnitude.real(last_piece * kErfStep));
  const Rounded piece = round_product(a, 1 / kErfStep);
  const Lanes h = mul_add(piece.whole, -kErfStep, a);
  Lanes sum = avx512::look_up(kErfPieces.back(), piece.bits);
  for (std::size_t power = kErfPieces.size() - 1; power-- > 0;) {
    sum = mul_add(sum, h, avx512::look_up(kErfPieces[power], piece.bits));
  }
  return sum;
}

Lanes erf_from_halves(const Lanes& magnitude) {
  const Lanes a = at_most(magnitude, magnitude.real(4, 6));
  const Lanes near = mul_add(a, polynomial(a * a, kErf), a);
  // The clamp keeps this power of two in range.
  const Factors erfc = factor(polynomial(a - 1, kLogErfc), std::nullopt, a.exponent_bias());
  const Lanes far = mul_add(-erfc.exp_r, power_of_two(erfc.n), 1);
  return select(a > 1, far, near);
}

}  // namespace

Lanes exp(const Lanes& x) { return exponential(x, std::nullopt, /*may_be_positive=*/true); }

Lanes exp_of_sum(const Lanes& x, const Lanes& tiny) { return exponential(x, tiny, /*may_be_positive=*/true); }

Lanes exp_of_negative(const Lanes& x) { return exponential(x, std::nullopt, /*may_be_positive=*/false); }

// 2ⁿ (exp r − 1) + (2ⁿ − 1), by halves, since 2ⁿ overflows before the result does.
Lanes expm1(const Lanes& x) {
  const Lanes tame = at_most(select(x < -40, x.real(-40), x), x.real(89, 710));
  const Rounded n = round_product(tame, std::numbers::log2e, x.exponent_bias() - 1);
  const Lanes r = remainder(tame, n);
  const Lanes h = r * 0.5;
  const Lanes small = mul_add(r * h, polynomial(h, kHalfExpm1), r);
  const Lanes half = power_of_two(n);
  return copy_sign(select(equal(n.whole, 0), small, mul_add(half, small, half - 0.5) * 2), x);
}

Lanes sinh(const Lanes& x) {
  const Hyperbolic parts = hyperbolic(x);
  const Lanes large = doubled_mix(parts, parts.half_sinh_n, parts.half_cosh_n);
  return copy_sign(select(equal(parts.n, 0), parts.sinh_r, large), x);  // half of a subnormal is not exact
}

Lanes cosh(const Lanes& x) {
  const Hyperbolic parts = hyperbolic(x);
  return doubled_mix(parts, parts.half_cosh_n, parts.half_sinh_n);
}

// tanh a = t ÷ (t + 1), where t = ½ (exp 2a − 1). Errors in h fade as n grows, so one part of log 2 serves.
Lanes tanh(const Lanes& x) {
  const Lanes a = at_most(abs(x), x.real(10, 20));
  const Rounded n = round_product(a, 2 * std::numbers::log2e, x.exponent_bias());
  const Lanes h = mul_add(n.whole, -std::numbers::ln2 / 2, a);
  const Lanes scale = power_of_two(n);
  const Lanes t = mul_add(scale, mul_add(h * h, polynomial(h, kHalfExpm1), h), mul_add(scale, 0.5, -0.5));
  return copy_sign(t / (t + 1), x);
}

Lanes tanh_slope(const Lanes& x) {
  const Lanes e = exp_of_negative(abs(x) * -2);
  return e * 4 / mul_add(e, e + 2, 1);
}

Lanes logistic(const Lanes& x) {
  const Lanes e = exp_of_negative(-abs(x));
  return select(x < 0, e, 1) / (e + 1);
}

Lanes erf(const Lanes& x) {
  const bool has_tables = x.target().has_avx512 && x.is_f32();
  return copy_sign(has_tables ? erf_from_pieces(abs(x)) : erf_from_halves(abs(x)), x);
}

// One reciprocal serves for both of kErfcExcess's quotients. The second is then mended by its remainder.
Lanes erfc(const Lanes& x) {
  const Lanes a = erfc_argument(x);
  const Lanes twice = a + a;
  const Lanes both = x.real(1) / ((a + 3) * (twice + 1));
  const Lanes excess = polynomial(mul_add(twice, both * (twice + 1), -1), kErfcExcess);
  const Lanes reciprocal = both * (a + 3);
  const Lanes rough = mul_add(excess, reciprocal, reciprocal);
  const Wide back = exact_product(rough, twice);
  const Lanes rest = (((x.real(1) - back.high) - rough) + excess) - back.low;
  const Wide exponent = exact_product(a, -a);
  const Lanes tail =
      mul_add(rest, reciprocal, rough) * exponential(exponent.high, exponent.low, /*may_be_positive=*/false);
  return select(x < 0, x.real(2) - tail, select(equal(x, 0), x.real(1), tail));
}

// Rounding a² costs a relative error of a² ulp at most, which the rounding of x itself has already cost.
Lanes one_plus_erf(const Lanes& x) {
  const Lanes a = erfc_argument(x);
  const Lanes u = x.real(1) / (a + 3);
  const Lanes erfc = polynomial(mul_add(u, -6, 1), kScaledErfc) * u * exp_of_negative(-(x * x));
  return select(x < 0, erfc, x.real(2) - erfc);
}

}  // namespace rosetta::math
