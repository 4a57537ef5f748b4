#pragma once

#include <string>

#include "faces/cost/cost.h"
#include "faces/math/math.h"

// The faces of the stone that are text, as HTML: the headlines large, and the whole program beneath. A
// very long program is cut short, with a note.
namespace rosetta::page {

// From 1, in the span's own file.
[[nodiscard]] std::size_t line_number(const record::Record& record, Span span);

// Each file that the program uses folds out under its `use`.
[[nodiscard]] std::string source_face(const record::Record& record);
// The totals, and then a table of the statements and one of the functions.
[[nodiscard]] std::string cost_face(const record::Record& record, const cost::Report& report);
// Equations are broken at about `width` letters.
[[nodiscard]] std::string math_face(const record::Record& record, math::Style style, int width);

}  // namespace rosetta::page
