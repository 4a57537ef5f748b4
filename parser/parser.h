#pragma once

#include <string>

#include "base/source.h"
#include "parser/syntax.h"

namespace rosetta {

// Never throws for a fault in the text: each statement with one becomes syntax::Broken, and adds one
// diagnostic to the module's errors. A file that is not UTF-8, or is nested too deeply, has no statements.
[[nodiscard]] syntax::Module parse(const Sources& sources, FileId file);

// Whether the text leaves a bracket open that a further line could close.
[[nodiscard]] bool is_unfinished(std::string text);

}  // namespace rosetta
