#pragma once

#include <vector>

#include "faces/math/equations.h"

namespace rosetta::math {

// An equation, or the heading of a loop or function whose lines follow it one level deeper.
struct Line {
  Equation equation;
  record::StatementId statement;
  int depth = 0;
  bool headline = false;
};

// The mathematics of these top-level statements, in order.
[[nodiscard]] std::vector<Line> write_lines(const record::Record& record,
                                            const std::vector<record::StatementId>& statements, Style style,
                                            bool headlines_only = false);

}  // namespace rosetta::math
