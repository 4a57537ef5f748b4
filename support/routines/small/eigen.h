// The symmetric eigenproblem along lanes: reflections make the matrix tridiagonal, and QR sweeps with
// Wilkinson's shift make that diagonal.
#pragma once

#include "support/routines/crew.h"
#include "support/routines/reflection.h"
#include "support/routines/small/lanes.h"

namespace rosetta::ROSETTA_LEVEL {

template <class T>
class EigenLanes {
 public:
  using V = Vector<T>;

  // `matrix` has A, and room for one more row.
  EigenLanes(V* matrix, Index n, Memory memory)
      : n_(n),
        a_(matrix),
        vectors_(memory.take<V>(n * n)),
        diagonal_(memory.take<V>(n)),
        beside_(memory.take<V>(n)),
        weights_(memory.take<V>(n)),
        work_(memory.take<V>(n)) {}

  // Replaces A with the result.
  void solve() {
    Wholes<T> largest = {};
    for (Index i = 0; i < n_ * n_; ++i) largest = greater(largest, size_bits<T>(a_[i]));
    const auto finite = largest < kExponentBits<T>;
    const V power = power_below<T>(V(largest));
    const V inverse = 1 / power;
    for (Index i = 0; i < n_ * n_; ++i) a_[i] = finite ? a_[i] * inverse * kWorkingSize<T> : V{};
    make_tridiagonal();
    multiply_reflections();
    for (Index last = n_ - 1; last > 0; --last) {
      for (int sweeps = 0; sweeps < kMostSweeps && sweep(last, sweeps < kPatientSweeps);) ++sweeps;
    }
    sort();
    // Adding 0 also makes −0 into 0: its sign may depend on the sweeps that other lanes needed.
    const V spoiler = finite ? V{} : splat(kNaN<T>);
    for (Index j = 0; j < n_; ++j) {
      const V* vector = vectors_ + j * n_;
      V peak = {};
      for (Index i = 0; i < n_; ++i) peak = magnitude(vector[i]) > magnitude(peak) ? vector[i] : peak;
      a_[j] = diagonal_[j] * (1 / kWorkingSize<T>)*power + spoiler;
      for (Index i = 0; i < n_; ++i) a_[(i + 1) * n_ + j] = (peak < 0 ? -vector[i] : vector[i]) + spoiler;
    }
  }

 private:
  // An eigenvalue takes two or three. After the patient ones it need only be accurate beside the largest.
  static constexpr int kPatientSweeps = 10;
  static constexpr int kMostSweeps = 100;

  // From the last row up, in the lower triangle. Each row is left with its reflection's u.
  void make_tridiagonal() {
    const Index n = n_;
    V* p = work_;
    for (Index k = n - 1; k > 0; --k) {
      V* u = a_ + k * n;
      V squares = {};
      for (Index j = 0; j < k - 1; ++j) squares += u[j] * u[j];
      const Reflection<V> reflection = reflection_of<T>(u[k - 1], squares);
      beside_[k - 1] = reflection.image;
      weights_[k] = reflection.weight;
      if (k == 1) break;
      for (Index j = 0; j < k - 1; ++j) u[j] *= reflection.scale;
      u[k - 1] = splat(T(1));
      for (Index i = 0; i < k; ++i) {
        const V* row = a_ + i * n;
        const V own = u[i];
        V sum = row[i] * own;
        for (Index j = 0; j < i; ++j) {
          sum += row[j] * u[j];
          p[j] += row[j] * own;
        }
        p[i] = sum;
      }
      V along = {};
      for (Index i = 0; i < k; ++i) along += p[i] * u[i];
      along *= reflection.weight / 2;
      for (Index i = 0; i < k; ++i) {
        const V own_u = u[i];
        const V own_p = p[i] = reflection.weight * (p[i] - along * own_u);
        V* row = a_ + i * n;
        for (Index j = 0; j <= i; ++j) row[j] = row[j] - own_u * p[j] - own_p * u[j];
      }
    }
    for (Index k = 0; k < n; ++k) diagonal_[k] = a_[k * n + k];
  }

  void multiply_reflections() {
    const Index n = n_;
    for (Index i = 0; i < n * n; ++i) vectors_[i] = V{};
    for (Index i = 0; i < n; ++i) vectors_[i * n + i] = splat(T(1));
    for (Index k = 2; k < n; ++k) {
      V* u = a_ + k * n;
      for (Index i = 0; i < k; ++i) work_[i] = V{};
      subtract_terms<V>({work_, 1}, k, {u, 1}, {vectors_, n}, 1, k);
      for (Index i = 0; i < k; ++i) {
        const V along = work_[i] * weights_[k];
        V* vector = vectors_ + i * n;
        for (Index j = 0; j < k; ++j) vector[j] += along * u[j];
      }
    }
  }

  // Sweeps each lane's unbroken block that ends at `last`, unless all of those are single elements.
  bool sweep(Index last, bool patient) {
    V* d = diagonal_;
    V* e = beside_;
    const T negligible = patient ? T(1) / kWorkingSize<T> : kEpsilon<T> * kWorkingSize<T>;
    V start = splat(T(last));
    Index first = last;
    for (; first > 0; --first) {
      const V limit = (magnitude(d[first - 1]) + magnitude(d[first])) * (kEpsilon<T> / 4) + negligible;
      const V link = magnitude(e[first - 1]) > limit ? e[first - 1] : V{};
      const auto reached = start == T(first);
      e[first - 1] = reached ? link : e[first - 1];
      const auto goes_on = (reached ? link : V{}) != 0;
      if (lanes_where(goes_on) == 0) break;
      start = goes_on ? start - 1 : start;
    }
    if (first == last) return false;

    const V half_gap = (d[last - 1] - d[last]) / 2;
    const V square = e[last - 1] * e[last - 1];
    const V radius = square_root(half_gap * half_gap + square);
    const V shift = d[last] - square / (half_gap < 0 ? half_gap - radius : half_gap + radius);
    V x = {};
    V bulge = {};
    for (Index k = first; k < last; ++k) {
      x = start == T(k) ? d[k] - shift : x;
      bulge = start == T(k) ? e[k] : bulge;
      const V squares = start <= T(k) ? x * x + bulge * bulge : V{};
      const auto turns = squares > kLeastSquare<T>;
      const V length = square_root(squares);
      const V cosine = turns ? x / length : splat(T(1));
      const V sine = turns ? bulge / length : V{};
      if (k > first) e[k - 1] = start < T(k) ? length : e[k - 1];
      const V t = sine * (d[k + 1] - d[k]) + 2 * cosine * e[k];
      d[k] += sine * t;
      d[k + 1] -= sine * t;
      x = e[k] = cosine * t - e[k];
      if (k + 1 < last) {
        bulge = sine * e[k + 1];
        e[k + 1] *= cosine;
      }
      rotate(vectors_ + k * n_, n_, cosine, sine);
    }
    return true;
  }

  static void rotate(V* pair, Index n, V cosine, V sine) {
    for (Index i = 0; i < n; ++i) {
      const V first = pair[i];
      const V second = pair[n + i];
      pair[i] = cosine * first + sine * second;
      pair[n + i] = cosine * second - sine * first;
    }
  }

  void sort() {
    for (Index k = 0; k + 1 < n_; ++k) {
      V least = diagonal_[k];
      V place = splat(T(k));
      for (Index i = k + 1; i < n_; ++i) {
        place = diagonal_[i] < least ? splat(T(i)) : place;
        least = lesser(least, diagonal_[i]);
      }
      exchange_rows<T>(diagonal_, n_, 1, k, place);
      exchange_rows<T>(vectors_, n_, n_, k, place);
    }
  }

  Index n_;
  V* a_;
  V* vectors_;  // one in each row
  V* diagonal_;
  V* beside_;   // the diagonal
  V* weights_;  // of the reflections
  V* work_;
};

}  // namespace rosetta::ROSETTA_LEVEL
