#include <cmath>
#include <limits>
#include <numbers>

#include "codegen/emit/math/coefficients.h"
#include "codegen/emit/math/functions.h"

namespace rosetta::math {

// Stirling's series from 4 up, and a polynomial with the two roots below that. Below 1, Γ(x) = Γ(x + 1) ÷ x.
Lanes lgamma(const Lanes& x) {
  const Lanes log_x = log(x);
  const Lanes is_small = x < 1;
  const Lanes is_large = x > 4;
  const Lanes y_less_one = select(is_small, x, x - 1);
  const Lanes y_less_two = y_less_one - 1;
  const Lanes t = select(is_large, x.real(1), y_less_two) / select(is_large, x, y_less_one + 3);
  const Lanes near = mul_add(y_less_one * y_less_two, polynomial(t, kLgamma), select(is_small, -log_x, 0));
  const double constant = (std::log(2 * std::numbers::pi) - 1) / 2;
  const Lanes far = mul_add(x - 0.5, log_x - 1, mul_add(t, polynomial(t * t, kStirling), constant));
  return select(is_large, far, near);
}

// ψ(x) = ψ(x + 4) − Σ 1 ÷ (x + k), for k from 0 to 3. With m = x (x + 3), that sum is one fraction.
Lanes digamma(const Lanes& x) {
  const Lanes a = at_most(abs(x), x.real(1e9, 1e60));  // beyond which only the logarithm counts
  const Lanes m = a * (a + 3);
  const Lanes steps = mul_add(a, 4, 6) * (m + 1) / (m * (m + 2));
  const Lanes z = x.real(1) / mul_add(a, a + 7, 12.25);
  const Lanes value = mul_add(z, polynomial(z, kDigamma), log(x + 3.5) - steps);
  return select(x < 0, x.real(std::numeric_limits<double>::quiet_NaN()), value);
}

}  // namespace rosetta::math
