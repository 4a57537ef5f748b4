// The eigenproblem of diag(poles) + ρ z zᵀ, where the poles rise, ρ is positive, z is at most a unit vector,
// and nothing is much above 1. Its eigenvalues are the roots of 1/ρ + Σ z²/(pole − λ): one follows each pole.
#pragma once

#include "support/routines/large/matrix.h"

namespace rosetta::ROSETTA_LEVEL {

// A root is kept as the pole that is nearer and an offset, so that its distance from any pole is accurate.
struct Secular {
  Index count;
  double rho;
  double* poles;
  double* z;
  double* origins;
  double* offsets;

  // Each step solves a model with the same value and slopes, in which each side's poles are moved to its
  // nearest. It bisects if that leaves the bracket, or is slow.
  void find_root(Index j, double tolerance) const {
    constexpr int kTrustedSteps = 40;
    constexpr int kMostSteps = kTrustedSteps + 64;
    const bool is_last = j + 1 == count;
    const double gap = is_last ? 2 * rho : poles[j + 1] - poles[j];
    double origin = poles[j];
    double direction = 1;
    double low = 1e-100;  // nearer than any root, since no z and no gap is tiny
    double high = gap;
    double distance = gap / 2;
    for (int step = 0; step < kMostSteps; ++step) {
      Side near = side(0, j + 1, origin, direction * distance);
      Side far = side(j + 1, count, origin, direction * distance);
      double value = 1 / rho + near.value + far.value;
      if (magnitude(value) <= tolerance * (1 / rho - near.value + far.value)) break;
      if (step == 0 && value < 0 && !is_last) {
        origin = poles[j + 1];
        direction = -1;
      }
      if (direction < 0) {
        exchange(near, far);
        value = -value;
      }
      (value < 0 ? low : high) = distance;

      // The model is constant − near_weight/t + far_weight/(gap − t).
      const double rest = gap - distance;
      const double near_weight = near.slope * distance * distance;
      const double far_weight = far.slope * rest * rest;
      const double constant = value + near.slope * distance - far.slope * rest;
      const double middle = constant * gap + near_weight + far_weight;
      const double spread = middle - 2 * near_weight;
      const double root = square_root(spread * spread + 4 * near_weight * far_weight);
      double next = middle > 0 ? 2 * near_weight * gap / (middle + root) : (middle - root) / (2 * constant);
      if (magnitude(next - distance) <= 2 * kEpsilon<double> * distance) break;
      if (!(next > low && next < high) || step >= kTrustedSteps) next = square_root(low * high);
      if (!(next > low && next < high)) break;
      distance = next;
    }
    origins[j] = origin;
    offsets[j] = direction * distance;
  }

  // Replaces a vector of z's elements with ones for which the roots are exact, but for a common factor. That
  // makes the eigenvectors orthogonal however close the roots are (Gu and Eisenstat).
  void fit_z(Index first) const {
    const Vector<double> own = load_some(poles + first, count - first);
    Vector<double> product = splat(1.0);
    for (Index j = 0; j < count; ++j) {
      const Vector<double> gaps = poles[j] - own;
      product *= (origins[j] - own + offsets[j]) / (gaps == 0 ? splat(1.0) : gaps);
    }
    const Vector<double> size = square_root(magnitude(product));
    store_some(z + first, load_some(z + first, count - first) < 0 ? -size : size, count - first);
  }

  // By now the poles, with their z, may be in any order.
  template <class T>
  void write_vector(Index j, T* to) const {
    Vector<double> squares = {};
    for (Index i = 0; i < count; i += kLanes<double>) {
      const Vector<double> x = load_some(z + i, count - i) / distances(i, count, origins[j], offsets[j]);
      squares += x * x;
      const auto narrow = __builtin_convertvector(x, Vector<T, kLanes<double>>);
      if (i + kLanes<double> <= count) {
        __builtin_memcpy(to + i, &narrow, sizeof narrow);
      } else {
        for (Index lane = 0; lane < count - i; ++lane) to[i + lane] = narrow[lane];
      }
    }
    change(to, count,
           [length = T(square_root(sum_of_lanes<double>(squares)))](Vector<T> x) { return x / length; });
  }

 private:
  struct Side {
    double value;
    double slope;
  };

  // From a point to a vector of poles, and 1 past the end.
  [[nodiscard]] Vector<double> distances(Index first, Index end, double origin, double offset) const {
    const Vector<double> all = load_some(poles + first, end - first) - origin - offset;
    return lane_numbers<double>() < end - first ? all : splat(1.0);
  }

  [[nodiscard]] Side side(Index first, Index end, double origin, double offset) const {
    Vector<double> values = {};
    Vector<double> slopes = {};
    for (Index i = first; i < end; i += kLanes<double>) {
      const Vector<double> own = load_some(z + i, end - i);
      const Vector<double> ratio = own / distances(i, end, origin, offset);
      values += own * ratio;
      slopes += ratio * ratio;
    }
    return {sum_of_lanes<double>(values), sum_of_lanes<double>(slopes)};
  }
};

}  // namespace rosetta::ROSETTA_LEVEL
