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
  int conditions = 0;      // the blocks of an `if` that it stands in
  bool is_legend = false;  // it explains the lines before it, and is no statement's
};

// The mathematics of these top-level statements, in order. With a legend, the last lines give the sizes that
// are symbols, and the indices that are left out.
[[nodiscard]] std::vector<Line> write_lines(const record::Record& record,
                                            const std::vector<record::StatementId>& statements, Style style,
                                            bool headlines_only = false, bool with_legend = false);

}  // namespace rosetta::math
