#include <cmath>
#include <limits>
#include <numbers>

#include "codegen/emit/math/coefficients.h"
#include "codegen/emit/math/functions.h"
#include "codegen/emit/math/wide.h"

namespace rosetta::math {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// log (1 + f) = 2 atanh s, where s = f ÷ (2 + f). Since 2s = f − s f, the leading term is exact.
Lanes log1p_by_atanh(const Lanes& f, const Table& series) {
  const Lanes s = f / (f + 2);
  const Lanes z = s * s;
  return mul_add(s, mul_add(z, polynomial(z, series), -f), f);
}

// To about 63 bits, since a power magnifies the error of its logarithm as much as 745 times.
Wide wide_log(const Split& x) {
  const Lanes& f = x.f;
  const Wide divisor = exact_sum(f.real(2), f);
  const Lanes quotient = f / divisor.high;
  const Wide back = exact_product(quotient, divisor.high);
  const Wide s = {.high = quotient,
                  .low = ((f - back.high) - back.low - quotient * divisor.low) / divisor.high};

  const Wide square = product(s, s);
  const Wide two_thirds = {.high = f.real(2.0 / 3), .low = f.real(std::fma(-3, 2.0 / 3, 2) / 3)};
  Wide series = exact_sum(two_thirds.high, square.high * polynomial(square.high, kLongAtanh));
  series.low = series.low + two_thirds.low;
  const Wide tail = product(product(square, s), series);

  const Wide fraction = exact_sum(s.high + s.high, tail.high);
  const Wide sum = exact_sum(x.n * kLn2.f64[0], fraction.high);
  return exact_sum(sum.high, mul_add(x.n, kLn2.f64[1], sum.low + fraction.low + mul_add(s.low, 2, tail.low)));
}

Lanes power_of_magnitude(const Lanes& a, const Lanes& y) {
  const Split parts = split(a);
  const Wide exponent = product(wide_log(parts), {.high = y, .low = y.real(0)});
  // Within a quarter of the exponent, and right where that is infinite, which a wide number is not.
  const Lanes estimate = y * mul_add(parts.n, std::numbers::ln2, parts.f);
  const Lanes moderate = abs(estimate) < 2000;
  return exp_of_sum(select(moderate, exponent.high, estimate), select(moderate, exponent.low, 0));
}

// The signs and special cases of C's pow, given |x|ʸ.
Lanes signed_power(const Lanes& x, const Lanes& y, const Lanes& magnitude) {
  const Lanes whole = equal(floor(y), y);
  const Lanes odd = whole & ~equal(floor(y * 0.5), y * 0.5);
  const Lanes positive = select(equal(y, 0) | equal(abs(x), 1), x.real(1), magnitude);
  const Lanes undefined = (x < 0) & (x > -kInfinity) & ~whole;
  return select(undefined, x.real(kNan), select(odd, copy_sign(positive, x), positive));
}

}  // namespace

Split split(const Lanes& x) {
  if (x.target().has_avx512) {
    const Lanes mantissa = avx512::mantissa(x);
    return {.n = avx512::exponent(x) - avx512::exponent(mantissa), .f = mantissa - 1};
  }

  const Lanes subnormal = x < x.real(std::numeric_limits<float>::min(), std::numeric_limits<double>::min());
  const Lanes normal = x * select(subnormal, x.real(0x1p64), 1);
  const Lanes least = x.real(0.75).bits();
  const Lanes carried = normal.bits() + (x.real(1).bits() - least);
  const double unit = std::ldexp(1.0, x.fraction_bits());
  const Lanes mantissa = ((carried & (unit - 1)) + least).as_reals();
  // The exponent's field becomes a real by standing as the fraction of `unit`.
  const Lanes field = ((carried >> x.fraction_bits()) | x.real(unit).bits()).as_reals();
  const double bias = unit + x.exponent_bias();
  const Lanes n = field - select(subnormal, x.real(bias + 64), bias);

  const Lanes special = select(equal(x, 0), x.real(-kInfinity), select(x < 0, x.real(kNan), x));
  return {.n = select((x > 0) & (x < kInfinity), n, special), .f = mantissa - 1};
}

Lanes log(const Lanes& x) {
  const Split parts = split(x);
  return mul_add(parts.n, std::numbers::ln2, log1p_by_atanh(parts.f, kAtanh));
}

// Where 1 + x needs no scaling, x itself is the f that the sum has rounded.
Lanes log1p(const Lanes& x) {
  const Split parts = split(x + 1);
  const Lanes f = select(equal(parts.n, 0), x, parts.f);
  return copy_sign(mul_add(parts.n, std::numbers::ln2, log1p_by_atanh(f, kAtanh)), x);
}

Lanes softplus(const Lanes& x) {
  return select(x > 0, x, 0) + log1p_by_atanh(exp_of_negative(-abs(x)), kWideAtanh);
}

Lanes power(const Lanes& x, const Lanes& y) { return signed_power(x, y, power_of_magnitude(abs(x), y)); }

Lanes power_for_f32(const Lanes& x, const Lanes& y) { return signed_power(x, y, exp(y * log(abs(x)))); }

}  // namespace rosetta::math
