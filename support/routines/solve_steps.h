// Each kind of solve, as exchanges of rows and triangular solves.
#pragma once

#include "support/routines/slices.h"

namespace rosetta::ROSETTA_LEVEL {

struct Triangle {
  bool lower;  // as it is stored
  bool transposed;
  bool unit;  // its diagonal is ones, and is not read
};

template <class ExchangeRow, class SolveTriangle>
void solve_in_steps(RoutineKind kind, Index n, const ExchangeRow& exchange_row, const SolveTriangle& solve) {
  const bool transposed = is_transposed(kind);
  if (!takes_factors(kind)) return solve(Triangle{.lower = true, .transposed = transposed});
  for (Index k = 0; k < n && !transposed; ++k) exchange_row(k);
  solve(Triangle{.lower = !transposed, .transposed = transposed, .unit = !transposed});
  solve(Triangle{.lower = transposed, .transposed = transposed, .unit = transposed});
  for (Index k = n - 1; k >= 0 && transposed; --k) exchange_row(k);
}

}  // namespace rosetta::ROSETTA_LEVEL
