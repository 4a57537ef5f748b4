// Views of one matrix, and work along its rows.
#pragma once

#include "support/routines/crew.h"

namespace rosetta::ROSETTA_LEVEL {

// For reading, at any steps.
template <class T>
struct View {
  const T* data;
  Index down;
  Index across;

  T operator()(Index i, Index j) const { return data[i * down + j * across]; }
  [[nodiscard]] View from(Index i, Index j) const { return {data + i * down + j * across, down, across}; }
  [[nodiscard]] View transposed() const { return {data, across, down}; }
};

template <class T>
struct Rows {
  T* data;
  Index stride;

  T* operator[](Index i) const { return data + i * stride; }
  [[nodiscard]] Rows from(Index i, Index j) const { return {data + i * stride + j, stride}; }
  [[nodiscard]] View<T> view() const { return {data, stride, 1}; }
};

template <class T>
void clear(Rows<T> to, Index rows, Index columns) {
  for (Index i = 0; i < rows; ++i) __builtin_memset(to[i], 0, columns * sizeof(T));
}

template <class T>
[[gnu::noinline]] void copy(Rows<T> from, Index rows, Index columns, Rows<T> to) {
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; j += kLanes<T>) {
      store_some(to[i] + j, load_some(from[i] + j, columns - j), columns - j);
    }
  }
}

// The sizes are those of `from`, whose rows are contiguous.
template <class T>
[[gnu::noinline]] void copy_transposed(View<T> from, Index rows, Index columns, Rows<T> to) {
  for (Index i = 0; i < rows; i += kLanes<T>) {
    for (Index j = 0; j < columns; j += kLanes<T>) {
      Vector<T> square[kLanes<T>];
      ROSETTA_UNROLL
      for (int k = 0; k < kLanes<T>; ++k) {
        square[k] = load_some(from.from(lesser(i + k, rows - 1), j).data, columns - j);
      }
      transpose_square<T>(square);
      ROSETTA_UNROLL
      for (int k = 0; k < kLanes<T>; ++k) {
        if (j + k < columns) store_some(to[j + k] + i, square[k], rows - i);
      }
    }
  }
}

// Replaces each vector of x with a function of it.
template <class T, class Function>
void change(T* x, Index count, const Function& function) {
  for (Index j = 0; j < count; j += kLanes<T>)
    store_some(x + j, function(load_some(x + j, count - j)), count - j);
}

// Exchanges row k with the one that a pivot names. Factors that an interrupted call left may name anything.
template <class T>
void exchange_row(Rows<T> matrix, Index rows, Index columns, Index k, T pivot) {
  if (!(pivot > T(k) && pivot < T(rows))) return;
  T* upper = matrix[k];
  T* lower = matrix[Index(pivot)];
  Index j = 0;
  for (; j + kLanes<T> <= columns; j += kLanes<T>) {
    const Vector<T> was = load(upper + j);
    store(upper + j, load(lower + j));
    store(lower + j, was);
  }
  for (; j < columns; ++j) exchange(upper[j], lower[j]);
}

template <class T>
[[gnu::noinline]] T dot(const T* a, const T* b, Index count) {
  Vector<T> sums[4] = {};
  Index j = 0;
  for (; j + 4 * kLanes<T> <= count; j += 4 * kLanes<T>) {
    ROSETTA_UNROLL
    for (int v = 0; v < 4; ++v) sums[v] += load(a + j + v * kLanes<T>) * load(b + j + v * kLanes<T>);
  }
  for (; j < count; j += kLanes<T>) sums[0] += load_some(a + j, count - j) * load_some(b + j, count - j);
  return sum_of_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

// The largest size, or NaN if there is one.
template <class T>
T largest_size(const T* x, Index count) {
  Wholes<T> sizes = {};
  for (Index j = 0; j < count; j += kLanes<T>)
    sizes = greater(sizes, size_bits<T>(load_some(x + j, count - j)));
  Whole<T> largest = 0;
  for (int lane = 0; lane < kLanes<T>; ++lane) largest = greater(largest, sizes[lane]);
  return __builtin_bit_cast(T, largest);
}

// Takes Σ weights(0, k) × rows[k] from y.
template <class T>
[[gnu::noinline]] void subtract_rows(T* y, Index count, View<T> weights, Rows<T> rows, Index depth) {
  Index j = 0;
  const auto subtract = [&]<int kVectors>(Index lanes) __attribute__((always_inline)) {
    Vector<T> sums[kVectors];
    ROSETTA_UNROLL
    for (int v = 0; v < kVectors; ++v) sums[v] = load_some(y + j + v * kLanes<T>, lanes);
    for (Index k = 0; k < depth; ++k) {
      ROSETTA_UNROLL
      for (int v = 0; v < kVectors; ++v)
        sums[v] -= weights(0, k) * load_some(rows[k] + j + v * kLanes<T>, lanes);
    }
    ROSETTA_UNROLL
    for (int v = 0; v < kVectors; ++v) store_some(y + j + v * kLanes<T>, sums[v], lanes);
    j += kVectors * kLanes<T>;
  };
  while (j + 8 * kLanes<T> <= count) subtract.template operator()<8>(kLanes<T>);
  if (j + 4 * kLanes<T> <= count) subtract.template operator()<4>(kLanes<T>);
  if (j + 2 * kLanes<T> <= count) subtract.template operator()<2>(kLanes<T>);
  while (j < count) subtract.template operator()<1>(count - j);
}

}  // namespace rosetta::ROSETTA_LEVEL
