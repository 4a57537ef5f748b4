// LU and Cholesky factors, a panel of kBlock columns at a time. A panel is factorised in a transposed copy,
// so that vectors lie along its columns.
#pragma once

#include "support/routines/large/solve.h"

namespace rosetta::ROSETTA_LEVEL {

// Each later block's update by a panel is a task. The first goes on to factorise its block, as the next
// panel, while other threads are still updating theirs.
template <class Factorise, class Update>
void eliminate(const Crew& crew, Index n, const Factorise& factorise, const Update& update) {
  if (crew.interrupted()) return;
  factorise(0, lesser(n, kBlock));
  for (Index next = kBlock; next < n; next += kBlock) {
    crew.run_pieces(n - next, kBlock, [&](Index offset, Index columns, Memory scratch) {
      update(next - kBlock, next + offset, columns, scratch);
      if (offset == 0) factorise(next, columns);
    });
  }
}

template <class T>
Index place_of_largest(const T* x, Index count) {
  const auto largest = __builtin_bit_cast(Whole<T>, largest_size(x, count));
  for (Index j = 0;; j += kLanes<T>) {
    const unsigned found = lanes_where(size_bits<T>(load_some(x + j, count - j)) == largest);
    if (found != 0) return j + __builtin_ctz(found);
  }
}

// Takes the earlier columns from column j of a transposed panel. It starts at a whole vector, and so spoils
// some of what lies above the diagonal.
template <class T>
void update_column(Rows<T> panel, Index rows, Index j, View<T> weights) {
  const Index first = j - j % kLanes<T>;
  subtract_rows(panel[j] + first, rows - first, weights, panel.from(0, first), j);
}

// In Crout's order. The pivots count from `first_row`.
template <class T>
void factorise_panel(Rows<T> a, Index rows, Index columns, T* pivots, Index first_row, Memory memory) {
  const Rows<T> upper = {memory.take<T>(kBlock * kBlock), kBlock};
  const Rows<T> panel = {memory.take<T>(0), padded(rows)};
  copy_transposed(a.view(), rows, columns, panel);
  for (Index j = 0; j < columns; ++j) {
    update_column(panel, rows, j, upper.view().transposed().from(j, 0));
    const Index pivot = j + place_of_largest(panel[j] + j, rows - j);
    pivots[j] = T(first_row + pivot);
    for (Index k = 0; k < columns; ++k) {
      exchange(panel[k][j], panel[k][pivot]);
      upper[j][k] = panel[k][j];
    }
    const T divisor = upper[j][j];
    if (divisor != 0) change(panel[j] + j + 1, rows - j - 1, [divisor](Vector<T> x) { return x / divisor; });
    subtract_rows(upper[j] + j + 1, columns - j - 1, {upper[j], 0, 1}, upper.from(0, j + 1), j);
  }
  copy_transposed(panel.view(), columns, rows, a);
  copy(upper, columns, columns, a);
}

template <class T>
void factorise(const Crew& crew, Memory memory, Rows<T> matrix, Index n, Rows<T> result) {
  T* pivots = result[0];
  const Rows<T> a = result.from(1, 0);
  const auto exchange_rows = [&](Index first, Index end, Index column, Index columns) {
    for (Index k = first; k < end; ++k) exchange_row(a.from(0, column), n, columns, k, pivots[k]);
  };
  crew.run_pieces(n, kBlock,
                  [&](Index i, Index rows, Memory) { copy(matrix.from(i, 0), rows, n, a.from(i, 0)); });
  eliminate(
      crew, n,
      [&](Index k, Index columns) { factorise_panel(a.from(k, k), n - k, columns, pivots + k, k, memory); },
      [&](Index k, Index j, Index columns, Memory scratch) {
        const Index below = k + kBlock;
        exchange_rows(k, below, j, columns);
        solve_lower(a.from(k, k).view(), kBlock, true, a.from(k, j), columns, scratch);
        subtract_product(a.from(below, j), a.from(below, k).view(), a.from(k, j).view(), n - below, columns,
                         kBlock, scratch);
      });
  crew.run_pieces(n, kBlock,
                  [&](Index j, Index columns, Memory) { exchange_rows(j + kBlock, n, j, columns); });
}

template <class T>
void cholesky_panel(Rows<T> a, Index rows, Index columns, Memory memory) {
  const Rows<T> panel = {memory.take<T>(0), padded(rows)};
  copy_transposed(a.view(), rows, columns, panel);
  for (Index j = 0; j < columns; ++j) {
    update_column(panel, rows, j, panel.view().transposed().from(j, 0));
    const T root = panel[j][j] > 0 ? square_root(panel[j][j]) : kNaN<T>;
    change(panel[j], rows, [inverse = 1 / root](Vector<T> x) { return x * inverse; });
    clear(panel.from(j, 0), 1, j);
    panel[j][j] = root;
  }
  copy_transposed(panel.view(), columns, rows, a);
}

// Whether it is positive definite.
template <class T>
bool cholesky(const Crew& crew, Memory memory, Rows<T> matrix, Index n, Rows<T> a) {
  crew.run_pieces(n, kBlock, [&](Index first, Index rows, Memory) {
    for (Index i = first; i < first + rows; ++i) {
      copy(matrix.from(i, 0), 1, i + 1, a.from(i, 0));
      clear(a.from(i, i + 1), 1, n - i - 1);
    }
  });
  eliminate(
      crew, n, [&](Index k, Index columns) { cholesky_panel(a.from(k, k), n - k, columns, memory); },
      [&](Index k, Index j, Index columns, Memory scratch) {
        const View<T> panel = a.from(j, k).view();
        subtract_product(a.from(j, j), panel, panel.transposed(), n - j, columns, kBlock, scratch);
      });
  // The NaN of a failure spreads to the last element.
  return crew.interrupted() || a[n - 1][n - 1] > 0;
}

}  // namespace rosetta::ROSETTA_LEVEL
