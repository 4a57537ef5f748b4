#include "codegen/emit/math/wide.h"

namespace rosetta::math {
namespace {

Wide halves(const Lanes& a) {
  const int low_bits = a.fraction_bits() / 2 + 1;
  const Lanes high = (a.bits() >> low_bits << low_bits).as_reals();
  return {.high = high, .low = a - high};
}

}  // namespace

Wide exact_sum(const Lanes& a, const Lanes& b) {
  const Lanes sum = a + b;
  return {.high = sum, .low = (a - sum) + b};
}

Wide exact_product(const Lanes& a, const Lanes& b) {
  const Lanes product = a * b;
  if (a.target().has_fma) return {.high = product, .low = mul_add(a, b, -product)};
  const Wide x = halves(a);
  const Wide y = halves(b);
  return {.high = product,
          .low = (x.high * y.high - product) + x.high * y.low + x.low * y.high + x.low * y.low};
}

Wide product(const Wide& a, const Wide& b) {
  const Wide leading = exact_product(a.high, b.high);
  return {.high = leading.high, .low = mul_add(a.high, b.low, mul_add(a.low, b.high, leading.low))};
}

}  // namespace rosetta::math
