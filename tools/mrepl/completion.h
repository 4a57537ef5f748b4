#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/assist/completion.h"

namespace rosetta::repl {

// The words that a session knows.
struct Vocabulary : assist::Vocabulary {
  std::vector<std::string> commands;       // with their colons
  std::vector<std::string> path_commands;  // those that take a path
};

struct Completion {
  std::string text;                  // to stand in place of what was typed
  std::vector<std::string> choices;  // if there are several
};

// What Tab makes of the text before the cursor.
[[nodiscard]] Completion complete(std::string_view typed, const Vocabulary& vocabulary);

}  // namespace rosetta::repl
