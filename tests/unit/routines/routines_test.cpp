#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "calls.h"

namespace rosetta {
namespace {

using enum RoutineKind;

template <class T>
using Limits = std::numeric_limits<T>;

// On each side of a vector, of a small matrix and of a block.
constexpr Index kSizes[] = {1, 2, 3, 5, 8, 16, 17, 32, 33, 48, 64, 65, 131};

template <class T>
void mirror_lower_triangle(Batch<T>& a) {
  for (Index s = 0; s < a.slices; ++s) {
    for (Index i = 0; i < a.rows; ++i) {
      for (Index j = 0; j < i; ++j) a(s, j, i) = a(s, i, j);
    }
  }
}

template <class T>
Batch<T> positive_definite(Index slices, Index n) {
  Batch<T> a = normal_batch<T>(slices, n, n);
  mirror_lower_triangle(a);
  for (Index s = 0; s < slices; ++s) {
    for (Index i = 0; i < n; ++i) a(s, i, i) += T(5 + 2 * std::sqrt(n));
  }
  return a;
}

template <class T>
void spoil_upper_triangle(Batch<T>& a) {
  for (Index s = 0; s < a.slices; ++s) {
    for (Index i = 0; i < a.rows; ++i) {
      for (Index j = i + 1; j < a.rows; ++j) a(s, i, j) = Limits<T>::quiet_NaN();
    }
  }
}

// Keeps a NaN, which then fails any bound.
void keep_worst(double& worst, double error) {
  if (!std::isnan(worst) && !(std::abs(error) <= worst)) worst = std::abs(error);
}

// The largest difference of A B from C, in roundings of the largest sum of its terms' sizes.
template <class T>
double residual(Index n, Index m, const auto& a, const auto& b, const auto& c) {
  double worst = 0;
  double scale = Limits<double>::min();
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < m; ++j) {
      double sum = 0;
      double sizes = 0;
      for (Index k = 0; k < n; ++k) {
        const double term = double(a(i, k)) * b(k, j);
        sum += term;
        sizes += std::abs(term);
      }
      keep_worst(worst, sum - c(i, j));
      scale = std::max(scale, sizes);
    }
  }
  return worst / scale / Limits<T>::epsilon();
}

double few_roundings(Index n) { return 8 + 2 * std::sqrt(n); }

template <class T>
auto elements_of(const Batch<T>& a, Index s, bool transposed = false, Index first_row = 0) {
  return [&a, s, transposed, first_row](Index i, Index j) {
    return transposed ? a(s, first_row + j, i) : a(s, first_row + i, j);
  };
}

class Grades : public RoutineTest {
 protected:
  template <class T>
  void check(const Batch<T>& x, std::vector<Index> lengths) {
    const Index n = x.columns;
    const auto less = [](T a, T b) { return a < b || (!std::isnan(a) && std::isnan(b)); };
    for (const RoutineKind kind : {GradeUp, GradeDown}) {
      Batch<Index> order = {x.slices, 1, n};
      for (Index s = 0; s < x.slices; ++s) {
        Index* first = &order(s, 0, 0);
        std::iota(first, first + n, 0);
        std::sort(first, first + n, [&](Index i, Index j) {
          if (less(x(s, 0, i), x(s, 0, j))) return kind == GradeUp;
          return less(x(s, 0, j), x(s, 0, i)) ? kind == GradeDown : i < j;
        });
      }
      for (const Index m : lengths) {
        if (m < 1 || m > n) continue;
        const Batch<Index> found = grade(kind, x, m);
        for (Index s = 0; s < x.slices; ++s) {
          ASSERT_TRUE(std::equal(&found(s, 0, 0), &found(s, 0, 0) + m, &order(s, 0, 0)))
              << m << " of " << n << " in slice " << s << " on " << threads << " threads";
        }
      }
    }
  }

  // Distinct, with many ties, special, rising, and all one.
  template <class T>
  static Batch<T> patterns(Index n) {
    std::vector<T> special = {T(0), T(1), T(-1), Limits<T>::max(), Limits<T>::lowest()};
    if constexpr (std::is_floating_point_v<T>) {
      special.insert(special.end(),
                     {T(-0.0), Limits<T>::quiet_NaN(), -Limits<T>::quiet_NaN(), Limits<T>::infinity(),
                      -Limits<T>::infinity(), Limits<T>::denorm_min(), -Limits<T>::denorm_min()});
    }
    std::mt19937_64 random(n);
    Batch<T> x = {5, 1, n};
    for (Index i = 0; i < n; ++i) {
      x(0, 0, i) = T(Index(random()));
      x(1, 0, i) = T(Index(random() % 7) - 3);
      x(2, 0, i) = special[random() % special.size()];
      x(3, 0, i) = T(i);
      x(4, 0, i) = special.back();
    }
    return x;
  }

  template <class T>
  void check_short_slices() {
    for (const Index n : {1, 2, 3, 7, 8, 9, 16, 17, 31, 33, 64, 65, 128, 129, 200, 1001}) {
      check(patterns<T>(n), {1, 2, 15, 40, n / 3, n / 2, n - 1, n});
    }
  }
};

TEST_P(Grades, MatchAStableSort) {
  gap = 1;
  check_short_slices<float>();
  check_short_slices<double>();
  check_short_slices<Index>();
}

TEST_P(Grades, ShareALongSliceAmongThreads) {
  const Index n = 20'011;
  const Batch<float> x = patterns<float>(n);
  for (const Index count : {2, 5}) {
    threads = count;
    for (const Index s : {0, 1, 3}) check(x.slice(s), {1500, n / 3, n});
  }
  check(patterns<double>(250'003).slice(0), {40, 250'003});
}

class Factors : public RoutineTest {
 protected:
  template <class T>
  void check_lu(const Batch<T>& a, const Batch<T>& f) {
    const Index n = a.rows;
    for (Index s = 0; s < a.slices; ++s) {
      std::vector<Index> rows(n);
      std::iota(rows.begin(), rows.end(), 0);
      for (Index k = 0; k < n; ++k) {
        ASSERT_TRUE(f(s, 0, k) >= T(k) && f(s, 0, k) < T(n));
        std::swap(rows[k], rows[Index(f(s, 0, k))]);
        for (Index j = 0; j < k; ++j) ASSERT_LE(std::abs(f(s, 1 + k, j)), 1);
      }
      const auto lower = [&](Index i, Index j) { return j < i ? f(s, 1 + i, j) : T(i == j); };
      const auto upper = [&](Index i, Index j) { return j < i ? 0 : f(s, 1 + i, j); };
      EXPECT_LT(residual<T>(n, n, lower, upper, [&](Index i, Index j) { return a(s, rows[i], j); }),
                few_roundings(n));
    }
  }

  template <class T>
  void check_solves(RoutineKind kind, const Batch<T>& a, const Batch<T>& factors) {
    const Index n = a.rows;
    const bool transposed = kind == SolveTransposed || kind == SolveLowerTransposed;
    for (const Index m : {1, 3, 6, 32, 33, 70}) {
      const Batch<T> b = normal_batch<T>(a.slices, n, m);
      const Batch<T> x = solve(kind, factors, b);
      EXPECT_FALSE(faulted);
      for (Index s = 0; s < a.slices; ++s) {
        EXPECT_LT(residual<T>(n, m, elements_of(a, s, transposed), elements_of(x, s), elements_of(b, s)),
                  few_roundings(n))
            << m << " columns, kind " << int(kind);
      }
    }
  }

  template <class T>
  void check_size(Index n) {
    SCOPED_TRACE(n);
    const Index slices = n <= 8 ? 19 : n <= 64 ? 2 : 1;
    const Batch<T> a = normal_batch<T>(slices, n, n);
    const Batch<T> f = decompose(Factorise, a);
    check_lu(a, f);
    check_solves(Solve, a, f);
    check_solves(SolveTransposed, a, f);

    const Batch<T> positive = positive_definite<T>(slices, n);
    Batch<T> half = positive;
    spoil_upper_triangle(half);
    const Batch<T> l = decompose(Cholesky, half);
    EXPECT_FALSE(faulted);
    for (Index s = 0; s < slices; ++s) {
      EXPECT_LT(residual<T>(n, n, elements_of(l, s), elements_of(l, s, true), elements_of(positive, s)),
                few_roundings(n));
      for (Index i = 0; i < n; ++i) {
        for (Index j = i; j < n; ++j) ASSERT_TRUE(j == i ? l(s, i, j) > 0 : l(s, i, j) == 0);
      }
    }
    half = l;
    spoil_upper_triangle(half);
    check_solves(SolveLower, l, half);
    check_solves(SolveLowerTransposed, l, half);
  }
};

TEST_P(Factors, HaveSmallResiduals) {
  for (const Index n : kSizes) {
    gap = n % 2;
    check_size<float>(n);
    gap = 1 - gap;
    check_size<double>(n);
  }
}

TEST_P(Factors, PassOverAColumnWithNoPivotAndThenFailToSolve) {
  for (const Index n : {3, 20, 100}) {
    Batch<double> a = normal_batch<double>(3, n, n);
    for (Index i = 0; i < n; ++i) a(1, i, n / 2) = 0;
    node = kNode;
    const Batch<double> f = decompose(Factorise, a);
    EXPECT_FALSE(faulted);
    check_lu(a, f);
    for (const RoutineKind kind : {Solve, SolveTransposed}) {
      for (const Index blamed : {kNode, RoutineCall::kNoNode}) {
        node = blamed;
        solve(kind, f, normal_batch<double>(3, n, 2));
        EXPECT_EQ(faulted, blamed == kNode);
      }
    }
  }
}

TEST_P(Factors, FindEqualRowsSingular) {
  for (const Index n : {2, 7, 32, 60}) {
    Batch<float> a = normal_batch<float>(1, n, n);
    std::copy_n(&a(0, 0, 0), n, &a(0, n - 1, 0));
    EXPECT_EQ(decompose(Factorise, a)(0, n, n - 1), 0) << n;
  }
}

TEST_P(Factors, SpreadNaNWithoutAFault) {
  for (const Index n : {4, 70}) {
    Batch<float> a = {1, n, n};
    a(0, n - 1, 0) = Limits<float>::quiet_NaN();
    const Batch<float> x = solve(Solve, decompose(Factorise, a), normal_batch<float>(1, n, 1));
    EXPECT_FALSE(faulted);
    EXPECT_TRUE(std::ranges::all_of(x.elements, [](float e) { return std::isnan(e); }));
  }
}

TEST_P(Factors, RefuseWhatIsNotPositiveDefinite) {
  for (const Index n : {1, 6, 140}) {
    for (const Index k : {Index{0}, n / 2, n - 1}) {
      for (const double wrong : {0.0, -1.0, Limits<double>::quiet_NaN()}) {
        Batch<double> a = positive_definite<double>(3, n);
        a(1, k, k) = wrong;
        decompose(Cholesky, a);
        EXPECT_TRUE(faulted) << wrong << " at " << k << " of " << n;
      }
    }
  }
}

class Eigensystems : public RoutineTest {
 protected:
  // A dense matrix whose eigenvalues are `value` of 0, 1, 2 and so on.
  static auto with_values(Index n, const std::function<double(double)>& value) {
    Batch<double> a = {1, n, n};
    for (Index i = 0; i < n; ++i) a(0, i, i) = value(double(i));
    const Batch<double> u = normal_batch<double>(3, 1, n);
    for (Index s = 0; s < u.slices; ++s) {
      const double* v = &u(s, 0, 0);
      const double weight = 2 / std::inner_product(v, v + n, v, 0.0);
      std::vector<double> p(n);
      for (Index i = 0; i < n; ++i) p[i] = weight * std::inner_product(v, v + n, &a(0, i, 0), 0.0);
      const double along = weight * std::inner_product(v, v + n, p.begin(), 0.0);
      for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j < n; ++j) a(0, i, j) += along * v[i] * v[j] - v[i] * p[j] - p[i] * v[j];
      }
    }
    return [a](Index i, Index j) { return a(0, i, j); };
  }

  // `lower` gives the lower triangle, which is then multiplied by 2 to the `exponent`.
  template <class T>
  void check(const char* name, Index n, const std::function<double(Index, Index)>& lower, int exponent = 0) {
    SCOPED_TRACE(testing::Message() << name << ", " << n << " rows of " << sizeof(T) << " bytes");
    Batch<T> a = {1, n, n};
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j <= i; ++j) a(0, j, i) = a(0, i, j) = T(std::ldexp(lower(i, j), exponent));
    }
    Batch<T> e = decompose(Eigen, a);
    for (T& x : a.elements) x = std::ldexp(x, -exponent);
    for (Index j = 0; j < n; ++j) e(0, 0, j) = std::ldexp(e(0, 0, j), -exponent);
    ASSERT_TRUE(std::is_sorted(&e(0, 0, 0), &e(0, 1, 0)));
    const double norm = std::max({-e(0, 0, 0), e(0, 0, n - 1), Limits<T>::min()});
    double error = 0;
    double overlap = 0;
    for (Index j = 0; j < n; ++j) {
      T peak = 0;
      for (Index i = 0; i < n; ++i) {
        double image = 0;
        double dot = 0;
        for (Index k = 0; k < n; ++k) {
          image += double(a(0, i, k)) * e(0, 1 + k, j);
          dot += double(e(0, 1 + k, i)) * e(0, 1 + k, j);
        }
        keep_worst(error, image - double(e(0, 0, j)) * e(0, 1 + i, j));
        keep_worst(overlap, dot - (i == j));
        if (std::abs(e(0, 1 + i, j)) > std::abs(peak)) peak = e(0, 1 + i, j);
      }
      ASSERT_GT(peak, 0);
    }
    EXPECT_LT(error / norm / Limits<T>::epsilon(), few_roundings(n));
    EXPECT_LT(overlap / Limits<T>::epsilon(), 2 * few_roundings(n));
  }

  template <class T>
  void check_hard_matrices(Index n) {
    const Batch<double> normal = normal_batch<double>(1, n, n);
    const auto random = elements_of(normal, 0);
    const double epsilon = Limits<T>::epsilon();
    const auto graded = [&](Index i) { return std::pow(Limits<T>::min(), double(i) / double(2 * n)); };
    check<T>("huge", n, random, Limits<T>::max_exponent - 6);
    check<T>("tiny", n, random, Limits<T>::min_exponent + 4);
    check<T>("zero", n, [](Index, Index) { return 0; });
    check<T>("ones", n, [](Index, Index) { return 1; });
    check<T>("diagonal", n, [](Index i, Index j) { return i == j ? double(i % 3) : 0; });
    check<T>("path", n, [](Index i, Index j) { return i == j + 1; });
    check<T>("Hilbert", n, [](Index i, Index j) { return 1 / double(1 + i + j); });
    check<T>("falling", n, [&](Index i, Index j) { return random(i, j) * graded(i) * graded(j); });
    check<T>("rising", n, [&](Index i, Index j) { return random(i, j) * graded(n - i) * graded(n - j); });
    check<T>("glued Wilkinson", n, [&](Index i, Index j) {
      return i == j ? std::abs(double(i % 21) - 10) : i > j + 1 ? 0 : i % 21 == 0 ? std::sqrt(epsilon) : 1;
    });
    check<T>("repeated", n, with_values(n, [](double i) { return std::fmod(i, 3) - 1; }));
    check<T>("clustered", n, with_values(n, [&](double i) { return 1 + 10 * i * epsilon; }));
    check<T>("geometric", n, with_values(n, [&](double i) { return std::pow(epsilon, i / double(n)); }));
  }
};

TEST_P(Eigensystems, AreAccurateAtEachSize) {
  for (const Index n : kSizes) {
    gap = n % 2;
    const Batch<double> normal = normal_batch<double>(1, n, n);
    check<float>("random", n, elements_of(normal, 0));
    check<double>("random", n, elements_of(normal, 0));
  }
  const Batch<double> normal = normal_batch<double>(1, 270, 270);
  check<double>("random", 270, elements_of(normal, 0));
}

TEST_P(Eigensystems, AreAccurateForHardMatrices) {
  for (const Index n : {2, 3, 10, 32, 33, 90}) {
    check_hard_matrices<float>(n);
    check_hard_matrices<double>(n);
  }
}

TEST_P(Eigensystems, AreNaNOnlyWhereTheMatrixIsNotFinite) {
  for (const Index n : {1, 4, 40}) {
    Batch<float> a = positive_definite<float>(3, n);
    a(0, n - 1, 0) = Limits<float>::infinity();
    a(2, 0, n - 1) = Limits<float>::quiet_NaN();
    const Batch<float> e = decompose(Eigen, a);
    for (Index s = 0; s < 3; ++s) {
      for (const float x : e.slice(s).elements) ASSERT_EQ(std::isnan(x), s != 1);
    }
  }
}

class Routines : public RoutineTest {
 protected:
  // The results of every kind for matrices.
  std::vector<Batch<float>> results(const Batch<float>& a, const Batch<float>& b) {
    std::vector<Batch<float>> all = {decompose(Factorise, a), decompose(Cholesky, a), decompose(Eigen, a)};
    for (const RoutineKind kind : {Solve, SolveTransposed}) all.push_back(solve(kind, all[0], b));
    for (const RoutineKind kind : {SolveLower, SolveLowerTransposed}) all.push_back(solve(kind, all[1], b));
    return all;
  }
};

TEST_P(Routines, GiveTheSameBitsOnAnyThreadsAndAtAnyPlaceInABatch) {
  const Index shapes[][3] = {{301, 3, 1}, {37, 20, 5}, {7, 50, 3}, {3, 140, 70}, {1, 270, 130}};
  for (const auto& [slices, n, m] : shapes) {
    const Batch<float> a = positive_definite<float>(slices, n);
    const Batch<float> b = normal_batch<float>(slices, n, m);
    threads = 1;
    gap = 0;
    const auto expected = results(a, b);
    for (const Index count : {2, 5}) {
      threads = count;
      gap = count - 2;
      const auto found = results(a, b);
      for (std::size_t k = 0; k < found.size(); ++k) EXPECT_TRUE(found[k].has_bits_of(expected[k])) << n << k;
    }
    threads = 1;
    for (Index s = 1; s < slices; s += 1 + slices / 8) {
      const auto found = results(a.slice(s), b.slice(s));
      for (std::size_t k = 0; k < found.size(); ++k) EXPECT_TRUE(found[k].has_bits_of(expected[k].slice(s)));
    }
  }
}

TEST_P(Routines, FollowTheStridesOfSeveralAxes) {
  threads = 2;
  for (const Index n : {2, 40}) {
    // Each of 5 triangles with each of 3 × 7 sides. The sides' axes are exchanged, and the triangles'
    // reversed.
    Batch<double> l = positive_definite<double>(5, n);
    Batch<double> b = normal_batch<double>(7 * 3, n, 1);
    Batch<double> x = {3 * 5 * 7, n, 1};
    const Index counts[] = {3, 5, 7};
    const Index l_strides[] = {0, -n * n, 0};
    const Index b_strides[] = {n, 0, 3 * n};
    const Index x_strides[] = {5 * 7 * n, 7 * n, n};
    perform({.kind = SolveLower,
             .element = RoutineElement::F64,
             .n = n,
             .m = 1,
             .rank = 3,
             .counts = counts,
             .operands = {{&l(4, 0, 0), n, l_strides}, {&b(0, 0, 0), 1, b_strides}},
             .result = {&x(0, 0, 0), 1, x_strides}});
    for (Index s = 0; s < x.slices; ++s) {
      EXPECT_TRUE(
          x.slice(s).has_bits_of(solve(SolveLower, l.slice(4 - s / 7 % 5), b.slice(s % 7 * 3 + s / 35))));
    }
  }
}

TEST_P(Routines, TakeOneSliceWithNoAxes) {
  Index x[] = {5, -2, 9};
  std::vector<Index> order(2);
  perform({.kind = GradeDown,
           .element = RoutineElement::I64,
           .n = 3,
           .m = 2,
           .operands = {{.data = x}},
           .result = {.data = order.data()}});
  EXPECT_EQ(order, (std::vector<Index>{2, 0}));
}

TEST_P(Routines, DoNothingWithNoElementsOrOnceInterrupted) {
  for (const Index n : {4, 200}) {
    interrupted = 0;
    EXPECT_TRUE(decompose<float>(Eigen, {0, n, n}).elements.empty());
    EXPECT_TRUE(grade<float>(GradeUp, {2, 1, n}, 0).elements.empty());
    interrupted = 1;
    for (const Batch<float>& result : results(positive_definite<float>(1, n), normal_batch<float>(1, n, 1))) {
      EXPECT_TRUE(std::ranges::all_of(result.elements, [](float x) { return std::isnan(x); }));
    }
  }
}

TEST(RoutineMemory, IsAlignedAndNeverFallsAsASizeRises) {
  for (const RoutineKind kind : {GradeUp, Factorise, Solve, Cholesky, SolveLower, Eigen}) {
    for (const RoutineElement element : {RoutineElement::F32, RoutineElement::F64}) {
      for (Index n = 0; n < 1'000'000; n += 1 + n / 50) {
        for (Index m = 0; m < 1'000'000; m += 1 + m / 40 * m / 2) {
          const ArenaSize size = routine_memory(kind, element, n, m);
          ASSERT_EQ((size.shared | size.per_thread) % 64, 0);
          for (const ArenaSize next :
               {routine_memory(kind, element, n + 1 + n / 50, m), routine_memory(kind, element, n, m + 1)}) {
            ASSERT_TRUE(size.shared <= next.shared && size.per_thread <= next.per_thread) << n << " " << m;
          }
        }
      }
    }
  }
}

ROSETTA_AT_EACH_LEVEL(Grades);
ROSETTA_AT_EACH_LEVEL(Factors);
ROSETTA_AT_EACH_LEVEL(Eigensystems);
ROSETTA_AT_EACH_LEVEL(Routines);

}  // namespace
}  // namespace rosetta
