#include <cmath>
#include <numbers>

#include "codegen/emit/math/coefficients.h"
#include "codegen/emit/math/functions.h"

namespace rosetta::math {
namespace {

// sin (r + quarters × π/2), for |r| ≤ π/4.
Lanes turned_sine(const Lanes& r, const Lanes& quarters) {
  const Lanes z = r * r;
  const Lanes sine = mul_add(r * z, polynomial(z, kSin), r);
  const Lanes cosine = mul_add(z, polynomial(z, kCos), 1);
  const int top = r.lane_bits() - 1;
  const Lanes unsigned_result = select(top_bit_is_set(quarters << top), cosine, sine);
  return (unsigned_result.bits() ^ (quarters >> 1 << top)).as_reals();
}

// Cody and Waite's reduction holds while the products with π/2's parts are exact; libm takes the rest.
Lanes shifted_sine(const Lanes& x, int quarters, const char* libm_name) {
  if (x.is_f32() && !x.target().has_fma) return shifted_sine(x.to_f64(), quarters, libm_name).to_f32();
  const Rounded n = round_product(x, 2 / std::numbers::pi, quarters);
  Lanes r = x;
  for (const double part : x.row(kHalfPi)) r = mul_add(n.whole, -part, r);
  return mend_with_libm(turned_sine(r, n.bits), abs(x) > x.real(0x1p17, 0x1p21), libm_name, {x});
}

// The exact remainder with x's sign, as C's fmod gives it.
Lanes truncated_remainder(const Lanes& x, const Lanes& divisor) {
  if (!x.target().has_fma) return call_libm("fmod", {x, divisor});
  const Lanes step = abs(divisor);
  const Lanes steps = floor(abs(x) / step);
  const Lanes rest = mul_add(steps, -step, abs(x));
  const Lanes usual = copy_sign(select(rest < 0, rest + step, rest), x);  // the quotient may have rounded up
  const Lanes rare = (steps > std::ldexp(1.0, x.fraction_bits())) | is_nan(rest);
  return mend_with_libm(usual, rare & ~equal(divisor, 0), "fmod", {x, divisor});
}

}  // namespace

Lanes sin(const Lanes& x) { return select(equal(x, 0), x, shifted_sine(x, 0, "sin")); }

Lanes cos(const Lanes& x) { return shifted_sine(x, 1, "cos"); }

Lanes modulo(const Lanes& divisor, const Lanes& x) {
  const Lanes rest = truncated_remainder(x, divisor);
  const Lanes opposed = ((rest < 0) & (divisor > 0)) | ((rest > 0) & (divisor < 0));
  return select(equal(divisor, 0), x, select(opposed, rest + divisor, rest));
}

}  // namespace rosetta::math
