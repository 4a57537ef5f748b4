#pragma once

#include <string>

#include "parser/syntax.h"

namespace rosetta::syntax {

// A tree as one line of text that shows its structure and spacing, but not its spans or comments. Items that
// touch are joined by `·`.
[[nodiscard]] std::string outline(const Module& module);

}  // namespace rosetta::syntax
