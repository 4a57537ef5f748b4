#include "codegen/plan/winograd/transforms.h"

namespace rosetta::plan {
namespace {

// The points are 0, ±kNear, ±kFar and ∞. These lose fewer digits than ±1 and ±2, and are exact in binary.
constexpr double kNear = 0.625;
constexpr double kFar = 1.5;

constexpr double kScaleAtZero = 1 / (kNear * kNear * kFar * kFar);

// Lagrange's denominator at a point and at its negative, inverted.
constexpr double scale_at(double point, double other) {
  return 1 / (2 * point * point * (point * point - other * other));
}

}  // namespace

Terms transform_kernel(const Terms& g) {
  Terms points = {g[0] * kScaleAtZero};
  for (const auto& [point, other] : {std::pair(kNear, kFar), std::pair(kFar, kNear)}) {
    const double scale = scale_at(point, other);
    const Term even = g[0] * scale + g[2] * (scale * point * point);
    const Term odd = g[1] * (scale * point);
    points.insert(points.end(), {even + odd, even - odd});
  }
  points.push_back(g[2]);
  return points;
}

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

Terms transform_result(const Terms& m) {
  const Term near_even = m[1] + m[2];
  const Term near_odd = m[1] - m[2];
  const Term far_even = m[3] + m[4];
  const Term far_odd = m[3] - m[4];
  return {m[0] + near_even + far_even, near_odd * kNear + far_odd * kFar,
          near_even * (kNear * kNear) + far_even * (kFar * kFar),
          near_odd * (kNear * kNear * kNear) + far_odd * (kFar * kFar * kFar) + m[5]};
}

Terms transform_adjoint(const Terms& y) {
  Terms points = {y[0]};
  for (const double point : {kNear, kFar}) {
    const Term even = y[0] + y[2] * (point * point);
    const Term odd = y[1] * point + y[3] * (point * point * point);
    points.insert(points.end(), {even + odd, even - odd});
  }
  points.push_back(y[3]);
  return points;
}

Terms transform_gradient(const Terms& u) {
  const Term near_even = (u[1] + u[2]) * scale_at(kNear, kFar);
  const Term far_even = (u[3] + u[4]) * scale_at(kFar, kNear);
  return {u[0] * kScaleAtZero + near_even + far_even,
          (u[1] - u[2]) * (scale_at(kNear, kFar) * kNear) + (u[3] - u[4]) * (scale_at(kFar, kNear) * kFar),
          near_even * (kNear * kNear) + far_even * (kFar * kFar) + u[5]};
}

}  // namespace rosetta::plan
