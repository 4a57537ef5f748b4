#pragma once

#include "codegen/emit/math/lanes.h"
#include "ir/random.h"

// Functions of vectors. With AVX-512, their operands are exactly one register.
namespace rosetta::math {

// exponential.cpp
Lanes exp(const Lanes& x);
Lanes exp_of_sum(const Lanes& x, const Lanes& tiny);
Lanes exp_of_negative(const Lanes& x);  // for x ≤ 0 or NaN, in fewer instructions
Lanes expm1(const Lanes& x);
Lanes sinh(const Lanes& x);
Lanes cosh(const Lanes& x);
Lanes tanh(const Lanes& x);
Lanes tanh_slope(const Lanes& x);
Lanes logistic(const Lanes& x);
Lanes erf(const Lanes& x);
Lanes erfc(const Lanes& x);
Lanes one_plus_erf(const Lanes& x);  // quicker than erfc, and less accurate in the tail

// logarithm.cpp
// x = 2ⁿ (1 + f), with 1 + f in [¾, 3/2). Where log x is not finite, n + f is that same value.
struct Split {
  Lanes n;
  Lanes f;
};
Split split(const Lanes& x);
Lanes log(const Lanes& x);
Lanes log1p(const Lanes& x);
Lanes softplus(const Lanes& x);
// Both take f64. The second is quicker, and has only the digits that f32 needs.
Lanes power(const Lanes& x, const Lanes& y);
Lanes power_for_f32(const Lanes& x, const Lanes& y);

// periodic.cpp
Lanes sin(const Lanes& x);
Lanes cos(const Lanes& x);
Lanes tan(const Lanes& x);
Lanes modulo(const Lanes& divisor, const Lanes& x);

// angles.cpp
Lanes asin(const Lanes& x);
Lanes acos(const Lanes& x);
Lanes atan(const Lanes& x);

// gamma.cpp: NaN below 0. Near a root, the error is small beside 1, but not beside the result.
Lanes lgamma(const Lanes& x);
Lanes digamma(const Lanes& x);

// philox.cpp: random::philox() on 64-bit lanes, of any number.
std::array<Lanes, 2> philox(const Lanes& key, const Lanes& counter, random::Purpose purpose);

}  // namespace rosetta::math
