#pragma once

#include <ostream>
#include <span>

#include "runtime/array.h"

namespace rosetta {

// What `mc --json` prints: one object with a key per array, in order, and a line end.
void write_json(std::ostream& out, std::span<const NamedArray> arrays);

}  // namespace rosetta
