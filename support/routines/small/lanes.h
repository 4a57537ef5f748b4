// Small matrices are worked on a vector of slices at a time: each element is a vector with one slice in each
// lane, and the algorithms choose lane by lane where they would branch. No lane affects another.
#pragma once

#include "support/routines/slices.h"

namespace rosetta::ROSETTA_LEVEL {

// The slices of one array that are in the lanes. If there are too few, the last fills the rest.
template <class T>
class Lanes {
 public:
  Lanes(const RoutineCall& call, const RoutineCall::Array& array, Index first)
      : slices_(call, array, first), row_stride_(array.row_stride) {}

  void advance(Index count) {
    for (int lane = 0; lane < kLanes<T>; ++lane)
      starts_[lane] = lane < count ? slices_.next() : starts_[lane - 1];
  }

  [[gnu::noinline]] void read(Index rows, Index columns, Vector<T>* to) const {
    for_each_run(rows, columns, [&](Index offset, Index element, Index count) {
      Vector<T> square[kLanes<T>];
      ROSETTA_UNROLL
      for (int lane = 0; lane < kLanes<T>; ++lane) square[lane] = load_some(starts_[lane] + offset, count);
      transpose_square<T>(square);
      ROSETTA_UNROLL
      for (int j = 0; j < kLanes<T>; ++j) {
        if (j < count) to[element + j] = square[j];
      }
    });
  }

  [[gnu::noinline]] void write(Index rows, Index columns, const Vector<T>* from) const {
    for_each_run(rows, columns, [&](Index offset, Index element, Index count) {
      Vector<T> square[kLanes<T>];
      ROSETTA_UNROLL
      for (int j = 0; j < kLanes<T>; ++j) square[j] = from[element + lesser(count - 1, j)];
      transpose_square<T>(square);
      ROSETTA_UNROLL
      for (int lane = 0; lane < kLanes<T>; ++lane) store_some(starts_[lane] + offset, square[lane], count);
    });
  }

 private:
  template <class Move>
  void for_each_run(Index rows, Index columns, const Move& move) const {
    if (row_stride_ == columns) {
      columns *= rows;
      rows = 1;
    }
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; j += kLanes<T>) {
        // The last run overlaps the one before it, so as to be whole.
        const Index first = lesser(j, greater(columns - kLanes<T>, 0));
        move(i * row_stride_ + first, i * columns + first, columns - first);
      }
    }
  }

  Slices<T> slices_;
  Index row_stride_;
  T* starts_[kLanes<T>];
};

// Elements at even steps.
template <class V>
struct Line {
  V* first;
  Index step;

  V& operator[](Index i) const { return first[i * step]; }
};

// Takes Σ weights[k] × terms[k][i] from each of y's elements, where terms[k] lies k × `term_step` past
// `terms`.
template <class V>
void subtract_terms(Line<V> y, Index count, Line<V> weights, Line<V> terms, Index term_step, Index depth) {
  const auto subtract = [&]<int kCount>(Index first) {
    V sums[kCount];
    ROSETTA_UNROLL
    for (int i = 0; i < kCount; ++i) sums[i] = y[first + i];
    for (Index k = 0; k < depth; ++k) {
      const Line<V> term = {&terms[first] + k * term_step, terms.step};
      ROSETTA_UNROLL
      for (int i = 0; i < kCount; ++i) sums[i] -= weights[k] * term[i];
    }
    ROSETTA_UNROLL
    for (int i = 0; i < kCount; ++i) y[first + i] = sums[i];
  };
  if (depth == 0) return;
  Index first = 0;
  for (; first + 4 <= count; first += 4) subtract.template operator()<4>(first);
  for (; first < count; ++first) subtract.template operator()<1>(first);
}

// Exchanges row k with the later row that each lane names.
template <class T>
void exchange_rows(Vector<T>* matrix, Index rows, Index columns, Index k, Vector<T> other) {
  const auto exchange_where = [&](Wholes<T> here, Index i) __attribute__((always_inline)) {
    for (Index j = 0; j < columns; ++j) {
      const Vector<T> upper = matrix[k * columns + j];
      const Vector<T> lower = matrix[i * columns + j];
      matrix[k * columns + j] = here ? lower : upper;
      matrix[i * columns + j] = here ? upper : lower;
    }
  };
  // By rows or by lanes, whichever are fewer.
  if (rows - k <= kLanes<T>) {
    for (Index i = k + 1; i < rows; ++i) exchange_where(other == T(i), i);
    return;
  }
  // Factors that an interrupted call left may name anything.
  other = lesser(greater(splat(T(k)), other), splat(T(rows - 1)));
  for (int lane = 0; lane < kLanes<T>; ++lane) exchange_where(lane_numbers<T>() == lane, Index(other[lane]));
}

}  // namespace rosetta::ROSETTA_LEVEL
