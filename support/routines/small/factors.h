// LU and Cholesky factors, and solving with them, along lanes. Matrices are dense.
#pragma once

#include "support/routines/small/lanes.h"
#include "support/routines/solve_steps.h"

namespace rosetta::ROSETTA_LEVEL {

// Crout's order: a column of L, and then a row of U, each finished in registers.
template <class T>
void factorise_lanes(Vector<T>* pivots, Vector<T>* a, Index n) {
  using V = Vector<T>;
  for (Index k = 0; k < n; ++k) {
    const Line<V> column = {a + k * n + k, n};
    subtract_terms<V>(column, n - k, {a + k, n}, {a + k * n, n}, 1, k);
    Wholes<T> largest = size_bits<T>(column[0]);
    V pivot = splat(T(k));
    for (Index i = 1; i < n - k; ++i) {
      const Wholes<T> size = size_bits<T>(column[i]);
      pivot = size > largest ? splat(T(k + i)) : pivot;
      largest = greater(largest, size);
    }
    pivots[k] = pivot;
    exchange_rows<T>(a, n, n, k, pivot);
    const V divisor = column[0] == 0 ? splat(T(1)) : column[0];
    for (Index i = 1; i < n - k; ++i) column[i] /= divisor;
    subtract_terms<V>({a + k * n + k + 1, 1}, n - k - 1, {a + k * n, 1}, {a + k + 1, 1}, n, k);
  }
}

// Whether all were positive definite.
template <class T>
bool cholesky_lanes(Vector<T>* a, Index n) {
  using V = Vector<T>;
  unsigned failed = 0;
  for (Index k = 0; k < n; ++k) {
    const Line<V> column = {a + k * n + k, n};
    subtract_terms<V>(column, n - k, {a + k * n, 1}, {a + k * n, n}, 1, k);
    const auto positive = column[0] > 0;
    failed |= lanes_where(~positive);
    const V root = square_root(positive ? column[0] : splat(kNaN<T>));
    const V inverse = 1 / root;
    column[0] = root;
    for (Index i = 1; i < n - k; ++i) {
      column[i] *= inverse;
      a[k * n + k + i] = V{};
    }
  }
  return failed == 0;
}

// An upper triangle is solved as a lower one, from its last row back.
template <class V>
void solve_triangle_lanes(V* a, Index n, Triangle triangle, V* x, Index m) {
  const Index sign = triangle.lower != triangle.transposed ? 1 : -1;
  const Index down = sign * (triangle.transposed ? 1 : n);
  const Index across = sign * (triangle.transposed ? n : 1);
  if (sign < 0) {
    a += n * n - 1;
    x += (n - 1) * m;
  }
  for (Index i = 0; i < n; ++i) {
    const Line<V> weights = {a + i * down, across};
    V* row = x + i * sign * m;
    subtract_terms<V>({row, 1}, m, weights, {x, 1}, sign * m, i);
    if (triangle.unit) continue;
    for (Index j = 0; j < m; ++j) row[j] /= weights[i];
  }
}

// Whether no pivot was zero. `a` has the pivots' row first, if the kind has one.
template <class T>
bool solve_lanes(RoutineKind kind, Vector<T>* a, Index n, Vector<T>* x, Index m) {
  const Vector<T>* pivots = a;
  if (takes_factors(kind)) a += n;
  solve_in_steps(
      kind, n, [&](Index k) { exchange_rows<T>(x, n, m, k, pivots[k]); },
      [&](Triangle triangle) { solve_triangle_lanes(a, n, triangle, x, m); });
  unsigned zeros = 0;
  for (Index k = 0; k < n && takes_factors(kind); ++k) zeros |= lanes_where(a[k * n + k] == 0);
  return zeros == 0;
}

}  // namespace rosetta::ROSETTA_LEVEL
