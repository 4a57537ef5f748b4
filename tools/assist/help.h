#pragma once

#include <optional>
#include <string>

#include "lexer/primitives.h"

// The help that the prompt and the editors give on what M builds in.
namespace rosetta::assist {

// "ceiling, maximum"
[[nodiscard]] std::string names_of(const PrimitiveRow& row);

// Each way to use it, with an example, and how to type it.
[[nodiscard]] std::string explain(const PrimitiveRow& row);

// The same for a keyword, a predefined name, or a glyph in either spelling. `+.×` and `⌈/` are explained by
// their operators.
[[nodiscard]] std::optional<std::string> explain(const std::string& spelling);

}  // namespace rosetta::assist
