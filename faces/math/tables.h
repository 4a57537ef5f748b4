#pragma once

#include <string>
#include <vector>

#include "faces/math/formula.h"
#include "faces/math/math.h"

// The tables that go with the equations.
namespace rosetta::math {

struct TableRow {
  Formula name;
  std::string meaning;  // the user's comment
  Formula extent;       // null, like the next, if there is nothing to say
  Formula structure;
};

// Each axis with its size and what it is made of. In the index style an axis is listed
// by its letter.
[[nodiscard]] std::vector<TableRow> ledger_table(const record::Record& record, Style style);

// The values and functions that have a comment, with their shapes.
[[nodiscard]] std::vector<TableRow> symbol_table(const record::Record& record, Style style);

}  // namespace rosetta::math
