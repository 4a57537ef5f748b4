#pragma once

#include <string>
#include <vector>

#include "tools/lsp/analysis.h"

namespace rosetta::lsp {

// The checker's diagnostics as an editor shows them. Each has a place in one of the program's files, its
// notes are in its message or among its labels, and a `use` of a file with errors has one too.
[[nodiscard]] std::vector<Diagnostic> problems(const Analysis& analysis);

struct QuickFix {
  std::string title;
  Span statement;
  std::string text;
  std::vector<Diagnostic> mends;
};

// The rewritings of each refused statement on these lines, and of each that a call on them fails for.
[[nodiscard]] std::vector<QuickFix> quick_fixes(const Analysis& analysis, Span selection);

}  // namespace rosetta::lsp
