#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rosetta::repl {

// The words that a session knows.
struct Vocabulary {
  std::vector<std::string> names;  // of values, their fields as `P.w`, and functions
  std::vector<std::string> axes;
  std::vector<std::string> labels;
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
