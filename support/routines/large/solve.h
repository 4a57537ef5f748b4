// Solving with triangles. Each block of right-hand sides is a task.
#pragma once

#include "support/routines/large/product.h"
#include "support/routines/solve_steps.h"

namespace rosetta::ROSETTA_LEVEL {

// Solves in place for at most kBlock columns, by halves, so that nearly all the work is in products.
template <class T>
void solve_lower(View<T> lower, Index n, bool unit, Rows<T> x, Index columns, Memory scratch) {
  if (n > 2 * kTileRows) {
    const Index half = parts_in(n / 2, kTileRows) * kTileRows;
    solve_lower(lower, half, unit, x, columns, scratch);
    subtract_product(x.from(half, 0), lower.from(half, 0), x.view(), n - half, columns, half, scratch);
    return solve_lower(lower.from(half, half), n - half, unit, x.from(half, 0), columns, scratch);
  }
  for (Index i = 0; i < n; ++i) {
    if (i > 0) subtract_rows(x[i], columns, lower.from(i, 0), x, i);
    if (!unit) change(x[i], columns, [divisor = lower(i, i)](Vector<T> row) { return row / divisor; });
  }
}

// An upper triangle is a lower one, from its last row back.
template <class T>
void solve_block(Rows<T> a, Index n, Triangle triangle, Rows<T> x, Index columns, Memory scratch) {
  View<T> view = triangle.transposed ? a.view().transposed() : a.view();
  if (triangle.lower == triangle.transposed) {
    view = {view.from(n - 1, n - 1).data, -view.down, -view.across};
    x = {x[n - 1], -x.stride};
  }
  solve_lower(view, n, triangle.unit, x, columns, scratch);
}

// For one contiguous column, with vectors along the triangle's rows.
template <class T>
void solve_column(Rows<T> a, Index n, Triangle triangle, T* x) {
  for (Index step = 0; step < n; ++step) {
    const Index i = triangle.lower != triangle.transposed ? step : n - 1 - step;
    const Index first = triangle.lower ? 0 : i + 1;
    const Index count = triangle.lower ? i : n - first;
    if (!triangle.transposed) x[i] -= dot(a[i] + first, x + first, count);
    if (!triangle.unit) x[i] /= a[i][i];
    if (triangle.transposed) subtract_rows(x + first, count, {x + i, 0, 0}, a.from(i, first), 1);
  }
}

// A few right-hand sides are too narrow for a product's tiles.
inline Index columns_per_task(Index m) { return m <= 4 ? 1 : kBlock; }

// Whether no pivot was zero.
template <class T>
bool solve(const Crew& crew, RoutineKind kind, Rows<T> a, Index n, Rows<T> b, Index m, Rows<T> result) {
  const T* pivots = a[0];
  if (takes_factors(kind)) a = a.from(1, 0);
  const bool by_columns = columns_per_task(m) == 1;
  crew.run_pieces(m, columns_per_task(m), [&](Index first, Index columns, Memory scratch) {
    const Rows<T> x = by_columns ? Rows<T>{scratch.take<T>(n), 1} : result.from(0, first);
    if (by_columns) {
      for (Index i = 0; i < n; ++i) x.data[i] = b[i][first];
    } else {
      copy(b.from(0, first), n, columns, x);
    }
    solve_in_steps(
        kind, n, [&](Index k) { exchange_row(x, n, columns, k, pivots[k]); },
        [&](Triangle triangle) {
          if (by_columns) return solve_column(a, n, triangle, x.data);
          solve_block(a, n, triangle, x, columns, scratch);
        });
    for (Index i = 0; i < n && by_columns; ++i) result[i][first] = x.data[i];
  });
  for (Index k = 0; k < n && takes_factors(kind); ++k) {
    if (a[k][k] == 0) return false;
  }
  return true;
}

}  // namespace rosetta::ROSETTA_LEVEL
