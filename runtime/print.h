#pragma once

#include <cstdint>
#include <string>

#include "runtime/array.h"

namespace rosetta {

inline constexpr int kUsualDigits = 6;

// One element as M spells it, with reals rounded to so many digits: `3`, `¯1.5`, `1e¯8`, `∞`, `NaN`.
[[nodiscard]] std::string format_element(const Array& array, std::int64_t index, int digits = kUsualDigits);
[[nodiscard]] std::string format_real(double value, int digits = kUsualDigits);

// One element as other programs read it, to the last bit in either precision: `3`, `-1.5`, `2.0`, `inf`,
// `nan`.
[[nodiscard]] std::string format_exactly(const Array& array, std::int64_t index);

// Its label, or else its number.
[[nodiscard]] std::string format_coordinate(const Dimension& dimension, std::int64_t index);

// The name, the axes with their sizes, and the elements in aligned columns under their coordinates or labels.
// A large array shows its corners, in at most `width` columns of text. Ends with a line end.
[[nodiscard]] std::string format_table(const NamedArray& value, int width = 100, int digits = kUsualDigits);

}  // namespace rosetta
