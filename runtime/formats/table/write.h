#pragma once

#include <ostream>
#include <span>

#include "runtime/array.h"

namespace rosetta::formats {

// Refuses all but one matrix, or vectors, or scalars. It reads only the names and dimensions.
void check_tabular(std::span<const NamedArray> arrays);

// A matrix is written bare, and anything else as columns under the arrays' names.
void write_table(std::ostream& out, std::span<const NamedArray> arrays, char separator);

}  // namespace rosetta::formats
