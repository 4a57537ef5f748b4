#pragma once

#include <filesystem>
#include <string_view>

namespace rosetta::repl {

// With the user's home in place of a leading `~/`, since no shell has seen what is typed at the prompt.
[[nodiscard]] std::filesystem::path expand_home(std::string_view typed);

}  // namespace rosetta::repl
