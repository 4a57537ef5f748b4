#include <cmath>
#include <numbers>

#include "codegen/emit/math/coefficients.h"
#include "codegen/emit/math/functions.h"

namespace rosetta::math {
namespace {

// x + shift × π/2 = r + quarters × π/2, with |r| ≤ π/4.
struct Octant {
  Lanes sine;  // of r
  Lanes cosine;
  Lanes quarters;

  [[nodiscard]] Lanes is_odd() const { return top_bit_is_set(quarters << (sine.lane_bits() - 1)); }
};

// Cody and Waite's reduction holds while the products with π/2's parts are exact; libm takes the rest.
Lanes from_octant(const Lanes& x, int shift, Lanes (*function)(const Octant&), const char* libm_name) {
  if (x.is_f32() && !x.target().has_fma) return from_octant(x.to_f64(), shift, function, libm_name).to_f32();
  const Rounded n = round_product(x, 2 / std::numbers::pi, shift);
  Lanes r = x;
  for (const double part : x.row(kHalfPi)) r = mul_add(n.whole, -part, r);
  const Lanes z = r * r;
  const Octant octant = {.sine = mul_add(r * z, polynomial(z, kSin), r),
                         .cosine = mul_add(z, polynomial(z, kCos), 1),
                         .quarters = n.bits};
  return mend_with_libm(function(octant), abs(x) > x.real(0x1p17, 0x1p21), libm_name, {x});
}

Lanes turned_sine(const Octant& octant) {
  const Lanes unsigned_result = select(octant.is_odd(), octant.cosine, octant.sine);
  return (unsigned_result.bits() ^ (octant.quarters >> 1 << (octant.sine.lane_bits() - 1))).as_reals();
}

Lanes turned_tangent(const Octant& octant) {
  const Lanes is_odd = octant.is_odd();
  return select(is_odd, -octant.cosine, octant.sine) / select(is_odd, octant.sine, octant.cosine);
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

Lanes sin(const Lanes& x) { return select(equal(x, 0), x, from_octant(x, 0, turned_sine, "sin")); }

Lanes cos(const Lanes& x) { return from_octant(x, 1, turned_sine, "cos"); }

Lanes tan(const Lanes& x) { return select(equal(x, 0), x, from_octant(x, 0, turned_tangent, "tan")); }

Lanes modulo(const Lanes& divisor, const Lanes& x) {
  const Lanes rest = truncated_remainder(x, divisor);
  const Lanes opposed = ((rest < 0) & (divisor > 0)) | ((rest > 0) & (divisor < 0));
  return select(equal(divisor, 0), x, select(opposed, rest + divisor, rest));
}

}  // namespace rosetta::math
