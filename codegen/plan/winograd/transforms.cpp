#include "codegen/plan/winograd/transforms.h"

#include <array>
#include <cmath>

namespace rosetta::plan {
namespace {

// The points are 0, ±kNear, ±kFar and ∞. These lose fewer digits than ±1 and ±2, and are exact in binary.
constexpr double kNear = 0.625;
constexpr double kFar = 1.5;

using Scales = std::array<double, 3>;  // at 0, at ±kNear and at ±kFar

constexpr Scales kUnscaled = {1, 1, 1};
// Lagrange's denominators, inverted.
constexpr Scales kLagrange = {1 / (kNear * kNear * kFar * kFar),
                              1 / (2 * kNear * kNear * (kNear * kNear - kFar * kFar)),
                              1 / (2 * kFar * kFar * (kFar * kFar - kNear * kNear))};

Term scaled(Term term, double factor) { return factor == 1 ? term : term * factor; }

// The values at the points of the polynomial that has these coefficients.
Terms evaluated(const Terms& coefficients, const Scales& scales) {
  Terms points = {scaled(coefficients[0], scales[0])};
  for (const auto& [point, scale] : {std::pair(kNear, scales[1]), std::pair(kFar, scales[2])}) {
    Terms halves;  // even and odd
    for (std::size_t power = 0; power < coefficients.size(); ++power) {
      const Term term = scaled(coefficients[power], scale * std::pow(point, power));
      if (power < 2) {
        halves.push_back(term);
      } else {
        halves[power % 2] = halves[power % 2] + term;
      }
    }
    points.insert(points.end(), {halves[0] + halves[1], halves[0] - halves[1]});
  }
  points.push_back(coefficients.back());
  return points;
}

// The transpose of that.
Terms moments(const Terms& points, int count, const Scales& scales) {
  const Terms near = {points[1] + points[2], points[1] - points[2]};
  const Terms far = {points[3] + points[4], points[3] - points[4]};
  Terms results;
  for (int power = 0; power < count; ++power) {
    results.push_back(scaled(near[power % 2], scales[1] * std::pow(kNear, power)) +
                      scaled(far[power % 2], scales[2] * std::pow(kFar, power)));
  }
  results.front() = results.front() + scaled(points.front(), scales[0]);
  results.back() = results.back() + points.back();
  return results;
}

}  // namespace

Terms transform_kernel(const Terms& g) { return evaluated(g, kLagrange); }

Terms transform_input(const Terms& d) {
  const auto at_end = [&](int first) {
    return d[first] * (kNear * kNear * kFar * kFar) - d[first + 2] * (kNear * kNear + kFar * kFar) +
           d[first + 4];
  };
  Terms points = {at_end(0)};
  for (const auto& [point, other] : {std::pair(kNear, kFar), std::pair(kFar, kNear)}) {
    const Term even = d[4] - d[2] * (other * other);
    const Term odd = (d[3] - d[1] * (other * other)) * point;
    points.insert(points.end(), {even + odd, even - odd});
  }
  points.push_back(at_end(1));
  return points;
}

Terms transform_result(const Terms& m, int block) { return moments(m, block, kUnscaled); }

Terms transform_adjoint(const Terms& y) { return evaluated(y, kUnscaled); }

Terms transform_gradient(const Terms& u, int kernel) { return moments(u, kernel, kLagrange); }

}  // namespace rosetta::plan
