// Reflections that make a symmetric matrix tridiagonal, from its last row up. Each needs the product of what
// is left with its u, and then takes u wᵀ + w uᵀ from that. One pass over the triangle does the subtraction
// for one reflection and the product for the next.
#pragma once

#include "support/routines/large/solve.h"
#include "support/routines/reflection.h"

namespace rosetta::ROSETTA_LEVEL {

template <class T>
struct Tridiagonal {
  // What lies below the diagonal, and then each row's u. The rest is zeros, as are kPassRows more rows.
  Rows<T> rows;
  T* diagonal;
  T* beside;
  T* weights;  // of the reflections
};

constexpr int kPassRows = 4;

template <class T>
struct Pass {
  const T* earlier_u;
  const T* earlier_w;
  const T* u;
};

// Does kPassRows rows, and adds their part of the product to `sums`.
template <class T>
void pass_rows(Rows<T> a, Index first, Pass<T> pass, T* sums) {
  Vector<T> dots[kPassRows] = {};
  T row_u[kPassRows];
  T row_earlier_u[kPassRows];
  T row_earlier_w[kPassRows];
  ROSETTA_UNROLL
  for (int i = 0; i < kPassRows; ++i) {
    row_u[i] = pass.u[first + i];
    row_earlier_u[i] = pass.earlier_u[first + i];
    row_earlier_w[i] = pass.earlier_w[first + i];
  }
  const auto step = [&](Index j, bool meets_diagonal) __attribute__((always_inline)) {
    const Vector<T> u = load(pass.u + j);
    const Vector<T> earlier_u = load(pass.earlier_u + j);
    const Vector<T> earlier_w = load(pass.earlier_w + j);
    Vector<T> sum = load(sums + j);
    ROSETTA_UNROLL
    for (int i = 0; i < kPassRows; ++i) {
      Vector<T> x = load(a[first + i] + j) - row_earlier_u[i] * earlier_w - row_earlier_w[i] * earlier_u;
      if (meets_diagonal) x = lane_numbers<T>() < Whole<T>(first + i - j) ? x : Vector<T>{};
      store(a[first + i] + j, x);
      dots[i] += x * u;
      sum += x * row_u[i];
    }
    store(sums + j, sum);
  };
  Index j = 0;
  for (; j + kLanes<T> <= first; j += kLanes<T>) step(j, false);
  for (; j < first + kPassRows - 1; j += kLanes<T>) step(j, true);
  ROSETTA_UNROLL
  for (int i = 0; i < kPassRows; ++i) sums[first + i] += sum_of_lanes<T>(dots[i]);
}

template <class T>
void make_tridiagonal(const Crew& crew, Memory memory, Tridiagonal<T> t, Index n) {
  const Index stride = t.rows.stride;
  const Rows<T> lists = {memory.take<T>(3 * stride), stride};
  const Rows<T> sums = {memory.take<T>(kMostBands * stride), stride};
  clear(lists, 3, stride);
  T* u = lists[0];
  T* earlier_u = lists[1];
  T* w = lists[2];
  for (Index k = n - 1; k >= 0 && !crew.interrupted(); --k) {
    T* row = t.rows[k];
    const T own_u = earlier_u[k];
    const T own_w = w[k];
    t.diagonal[k] -= 2 * own_u * own_w;
    if (k == 0) break;
    earlier_u[k] = w[k] = u[k] = 0;
    for (Index j = 0; j < k; j += kLanes<T>) {
      store(row + j, load(row + j) - own_u * load(w + j) - own_w * load(earlier_u + j));
      store(t.diagonal + j, load(t.diagonal + j) - 2 * load(earlier_u + j) * load(w + j));
    }
    const Reflection<T> reflection = reflection_of<T>(row[k - 1], dot(row, row, k - 1));
    t.beside[k - 1] = reflection.image;
    t.weights[k] = reflection.weight;
    change(row, k, [&](Vector<T> x) { return x * reflection.scale; });
    row[k - 1] = reflection.weight != 0;
    copy<T>({row, 0}, 1, k, {u, 0});

    // Bands of equal area.
    const Index bands = greater(lesser(k / 256 * 2, kMostBands), k >= 160 ? 2 : 1);
    const Index groups = parts_in(k, kPassRows);
    const auto start = [&](Index band) {
      return Index(double(groups) * square_root(double(band) / double(bands))) * kPassRows;
    };
    crew.run(bands, [&](Index band, Memory) {
      clear(sums.from(band, 0), 1, padded(k));
      for (Index i = start(band), end = start(band + 1); i < end; i += kPassRows) {
        pass_rows<T>(t.rows, i, {earlier_u, w, u}, sums[band]);
      }
    });
    for (Index j = 0; j < k; j += kLanes<T>) {
      Vector<T> sum = load(t.diagonal + j) * load(u + j);
      for (Index band = 0; band < bands; ++band) sum += load(sums[band] + j);
      store_some(w + j, sum * reflection.weight, k - j);
    }
    const T along = dot(w, u, k) * reflection.weight / 2;
    subtract_rows<T>(w, k, {&along, 0, 0}, {u, 0}, 1);
    exchange(u, earlier_u);
  }
}

// Applies the reflections, kReflectors at a time. If the rows of Y are their u, they take Yᵀ W from X, where
// S W is Y X, and the triangle S has Y Yᵀ below the reciprocals of their weights.
template <class T>
class Reflections {
 public:
  Reflections(const Crew& crew, Memory& memory, Tridiagonal<T> t, Index n)
      : rows_(t.rows), n_(n), negated_s_{memory.take<T>(n * kReflectors), kReflectors} {
    crew.run_pieces(n, kReflectors, [&](Index first, Index count, Memory scratch) {
      const Rows<T> s = negated_s_.from(first, 0);
      const View<T> y = rows_.from(first, 0).view();
      clear(s, count, count);
      subtract_product(s, y, y.transposed(), count, count, first + count, scratch);
      for (Index i = 0; i < count; ++i) s[i][i] = t.weights[first + i] == 0 ? -1 : -1 / t.weights[first + i];
    });
  }

  // To at most kBlock columns.
  void apply(Rows<T> x, Index columns, Memory scratch) const {
    const Rows<T> w = {scratch.take<T>(kReflectors * kBlock), kBlock};
    for (Index first = 0; first < n_; first += kReflectors) {
      const Index count = lesser(n_ - first, kReflectors);
      const View<T> y = rows_.from(first, 0).view();
      clear(w, count, columns);
      subtract_product(w, y, x.view(), count, columns, first + count, scratch);
      solve_lower(negated_s_.from(first, 0).view(), count, false, w, columns, scratch);
      subtract_product(x, y.transposed(), w.view(), first + count, columns, count, scratch);
    }
  }

 private:
  Rows<T> rows_;
  Index n_;
  Rows<T> negated_s_;
};

}  // namespace rosetta::ROSETTA_LEVEL
