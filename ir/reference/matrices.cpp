#include "ir/reference/matrices.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "ir/routines.h"

namespace rosetta::reference {
namespace {

constexpr int kMostSweeps = 100;

// A long double holds any whole number exactly.
Row graded(const Row& x, bool falls) {
  const auto is_less = [](long double a, long double b) {
    return a < b || (std::isnan(b) && !std::isnan(a));
  };
  std::vector<std::size_t> order(x.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](std::size_t a, std::size_t b) { return falls ? is_less(x[b], x[a]) : is_less(x[a], x[b]); });
  return {order.begin(), order.end()};
}

Matrix factorised(Matrix a) {
  Row pivots;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const auto pivot = std::ranges::max_element(a | std::views::drop(k), {},
                                                [&](const Row& row) { return std::abs(row[k]); });
    pivots.push_back(static_cast<long double>(pivot - a.begin()));
    std::swap(*pivot, a[k]);
    for (std::size_t row = k + 1; row < a.size() && a[k][k] != 0; ++row) {
      a[row][k] /= a[k][k];
      for (std::size_t column = k + 1; column < a.size(); ++column)
        a[row][column] -= a[row][k] * a[k][column];
    }
  }
  a.insert(a.begin(), pivots);
  return a;
}

struct Triangle {
  bool is_lower = true;
  bool has_unit_diagonal = false;
};

void substitute(const Matrix& a, Triangle triangle, bool transposes, Row& x) {
  const bool goes_down = triangle.is_lower != transposes;
  const std::size_t last = x.size() - 1;
  for (std::size_t step = 0; step <= last; ++step) {
    const std::size_t row = goes_down ? step : last - step;
    for (std::size_t earlier = 0; earlier < step; ++earlier) {
      const std::size_t column = goes_down ? earlier : last - earlier;
      x[row] -= (transposes ? a[column][row] : a[row][column]) * x[column];
    }
    if (!triangle.has_unit_diagonal) x[row] /= a[row][row];
  }
}

std::optional<Matrix> solved(const op::Routine& routine, Matrix factors, Row x) {
  const Row pivots = factors.front();
  factors.erase(factors.begin());
  const auto rows = std::views::iota(std::size_t{0}, x.size());
  if (routine.may_fault && std::ranges::any_of(rows, [&](std::size_t k) { return factors[k][k] == 0; }))
    return {};
  const auto exchange = [&](std::size_t k) { std::swap(x[k], x[static_cast<std::size_t>(pivots[k])]); };
  if (routine.kind == RoutineKind::Solve) {
    std::ranges::for_each(rows, exchange);
    substitute(factors, {.has_unit_diagonal = true}, false, x);
    substitute(factors, {.is_lower = false}, false, x);
  } else {
    substitute(factors, {.is_lower = false}, true, x);
    substitute(factors, {.has_unit_diagonal = true}, true, x);
    std::ranges::for_each(rows | std::views::reverse, exchange);
  }
  return Matrix{x};
}

std::optional<Matrix> cholesky(Matrix a) {
  for (std::size_t row = 0; row < a.size(); ++row) {
    std::ranges::fill(a[row] | std::views::drop(row + 1), 0);
    for (std::size_t column = 0; column <= row; ++column) {
      long double& element = a[row][column];
      for (std::size_t k = 0; k < column; ++k) element -= a[row][k] * a[column][k];
      if (column == row && !(element > 0)) return {};
      element = column == row ? std::sqrt(element) : element / a[column][column];
    }
  }
  return a;
}

// One of Jacobi's rotations, which makes a[p][q] 0. The vectors are the rows of `v`.
void rotate(Matrix& a, Matrix& v, std::size_t p, std::size_t q) {
  const long double half = (a[q][q] - a[p][p]) / (2 * a[p][q]);
  const long double tangent = std::copysign(1.0L, half) / (std::abs(half) + std::hypot(half, 1.0L));
  const long double cosine = 1 / std::hypot(tangent, 1.0L);
  const auto turn = [&](long double& x, long double& y) {
    y = cosine * (y + tangent * std::exchange(x, cosine * (x - tangent * y)));
  };
  for (Row& row : a) turn(row[p], row[q]);
  for (std::size_t k = 0; k < a.size(); ++k) {
    turn(a[p][k], a[q][k]);
    turn(v[p][k], v[q][k]);
  }
  a[p][q] = a[q][p] = 0;
}

Matrix eigen(Matrix a) {
  const std::size_t n = a.size();
  Matrix packed(n + 1, Row(n, NAN));
  if (!std::ranges::all_of(a | std::views::join, [](long double x) { return std::isfinite(x); }))
    return packed;
  Matrix vectors(n, Row(n));
  for (std::size_t k = 0; k < n; ++k) vectors[k][k] = 1;
  for (int sweep = 0, rotations = 1; sweep < kMostSweeps && std::exchange(rotations, 0) > 0; ++sweep) {
    for (std::size_t p = 0; p < n; ++p) {
      for (std::size_t q = p + 1; q < n; ++q) {
        if (std::abs(a[p][q]) <= 1e-21L * (std::abs(a[p][p]) + std::abs(a[q][q]))) continue;
        rotate(a, vectors, p, q);
        ++rotations;
      }
    }
  }
  Row values;
  for (std::size_t k = 0; k < n; ++k) values.push_back(a[k][k]);
  const Row order = graded(values, false);
  for (std::size_t column = 0; column < n; ++column) {
    const auto own = static_cast<std::size_t>(order[column]);
    const long double largest =
        std::ranges::max(vectors[own], {}, [](long double x) { return std::abs(static_cast<double>(x)); });
    packed[0][column] = values[own];
    for (std::size_t row = 0; row < n; ++row)
      packed[1 + row][column] = largest < 0 ? -vectors[own][row] : vectors[own][row];
  }
  return packed;
}

}  // namespace

std::optional<Matrix> run_routine(const op::Routine& routine, Matrix matrix, Row right) {
  switch (routine.kind) {
    case RoutineKind::GradeUp:
    case RoutineKind::GradeDown: return Matrix{graded(matrix[0], routine.kind == RoutineKind::GradeDown)};
    case RoutineKind::Factorise: return factorised(std::move(matrix));
    case RoutineKind::Solve:
    case RoutineKind::SolveTransposed: return solved(routine, std::move(matrix), std::move(right));
    case RoutineKind::Cholesky: return cholesky(std::move(matrix));
    case RoutineKind::Eigen: return eigen(std::move(matrix));
    case RoutineKind::SolveLower:
    case RoutineKind::SolveLowerTransposed: break;
  }
  substitute(matrix, {}, routine.kind == RoutineKind::SolveLowerTransposed, right);
  return Matrix{right};
}

}  // namespace rosetta::reference
