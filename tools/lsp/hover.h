#pragma once

#include <string>

#include "tools/lsp/workspace.h"

namespace rosetta::lsp {

// Both parts are text for a font of fixed width, and either may be empty.
struct Hover {
  Span span;
  std::string meaning;      // a name's type and comment, or the help on what is built in
  std::string mathematics;  // of the statement
};

[[nodiscard]] Hover hover(Workspace& workspace, const Cursor& cursor);

// `W : [unit=2]`, `axis unit : 2`, or a function's definitions; then its comment.
[[nodiscard]] std::string describe(const Analysis& analysis, const Occurrence& name);

}  // namespace rosetta::lsp
