#pragma once

#include <string>

#include "faces/math/math.h"

// The two faces of the stone that are text, as HTML: the headlines large, and the whole program beneath. A
// very long program is cut short, with a note.
namespace rosetta::page {

[[nodiscard]] std::string source_face(const record::Record& record);
// Equations are broken at about `width` letters.
[[nodiscard]] std::string math_face(const record::Record& record, math::Style style, int width);

}  // namespace rosetta::page
