#include <numbers>

#include "codegen/emit/math/coefficients.h"
#include "codegen/emit/math/functions.h"

namespace rosetta::math {
namespace {

constexpr double kRightAngle = std::numbers::pi / 2;

// Up to a = ½ the angle is asin a. Above that it is asin √((1 − a) ÷ 2), which is half of acos a.
struct SmallAngle {
  Lanes is_halved;
  Lanes angle;
};

SmallAngle small_angle(const Lanes& a) {
  const Lanes is_halved = a > 0.5;
  const Lanes z = select(is_halved, mul_add(a, -0.5, 0.5), a * a);
  const Lanes s = select(is_halved, sqrt(z), a);
  return {.is_halved = is_halved, .angle = mul_add(s * z, polynomial(z, kAsin), s)};
}

}  // namespace

Lanes asin(const Lanes& x) {
  const auto [is_halved, angle] = small_angle(abs(x));
  return copy_sign(select(is_halved, mul_add(angle, -2, kRightAngle), angle), x);
}

Lanes acos(const Lanes& x) {
  const auto [is_halved, angle] = small_angle(abs(x));
  const Lanes signed_angle = copy_sign(angle, x);
  const Lanes near_an_end = mul_add(signed_angle, 2, select(x < 0, x.real(std::numbers::pi), 0));
  return select(is_halved, near_an_end, x.real(kRightAngle) - signed_angle);
}

Lanes atan(const Lanes& x) {
  const Lanes a = abs(x);
  const Lanes is_steep = a > 1;
  const Lanes t = select(is_steep, x.real(1) / a, a);
  const Lanes z = t * t;
  const Lanes angle = mul_add(t * z, polynomial(z, kAtan), t);
  return copy_sign(select(is_steep, x.real(kRightAngle) - angle, angle), x);
}

}  // namespace rosetta::math
