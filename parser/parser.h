#pragma once

#include <string>

#include "base/source.h"
#include "parser/syntax.h"

namespace rosetta {

// Never throws for a fault in the text: each statement with one becomes syntax::Broken, and adds one
// diagnostic to the module's errors. A file that is not UTF-8, or is nested too deeply, has no statements.
[[nodiscard]] syntax::Module parse(const Sources& sources, FileId file);

// The brackets that the text leaves open, outermost first; none if no further line could mend it.
[[nodiscard]] std::string open_brackets(std::string text);

// For a text that is read in pieces, where parse() cannot see both: throws an Error if the statement that
// starts a line at `next` is indented further than the one that started a line at `previous`.
void check_indentation(const Sources& sources, Span previous, Span next);

}  // namespace rosetta
