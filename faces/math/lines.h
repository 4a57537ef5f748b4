#pragma once

#include <vector>

#include "faces/math/equations.h"

namespace rosetta::math {

// An equation, or the heading of a loop, block or function whose lines follow it one level deeper.
struct Line {
  Equation equation;
  record::StatementId statement;
  int depth = 0;
  bool headline = false;
  int conditions = 0;  // the blocks of an `if` that it stands in
};

// The mathematics of these top-level statements, in order.
[[nodiscard]] std::vector<Line> write_lines(const record::Record& record,
                                            const std::vector<record::StatementId>& statements, Style style,
                                            bool headlines_only = false);

}  // namespace rosetta::math
