#pragma once

#include <string>

#include "base/source.h"
#include "ir/check/session.h"

namespace rosetta::repl {

// The glyphs with their ASCII spellings, the predefined names, and the commands.
[[nodiscard]] std::string overview(int width);

// A glyph in either spelling, a keyword, a command, or a function of the prelude or the session.
// Throws an Error for anything else.
[[nodiscard]] std::string explain(const std::string& topic, const Session& session, const Sources& sources);

}  // namespace rosetta::repl
