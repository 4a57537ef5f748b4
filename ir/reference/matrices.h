#pragma once

#include <optional>
#include <vector>

#include "ir/node.h"

// The routines of support/routines/routine.h on one slice, by the textbook's methods, in extended precision.
namespace rosetta::reference {

using Row = std::vector<long double>;
using Matrix = std::vector<Row>;

// The result, row by row. `right` is one right-hand side. Nothing for a fault.
[[nodiscard]] std::optional<Matrix> run_routine(const op::Routine& routine, Matrix matrix, Row right);

}  // namespace rosetta::reference
