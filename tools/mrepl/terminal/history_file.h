#pragma once

#include <string>
#include <string_view>
#include <vector>

// The entries that were typed, kept between runs in $XDG_STATE_HOME/rosetta-m/history, which only its owner
// may read. A session does without if the file cannot be used.
namespace rosetta::repl {

inline constexpr int kHistoryLines = 2000;

// The latest entries, oldest first.
[[nodiscard]] std::vector<std::string> read_history();

// At once, so that a crash loses nothing and sessions side by side keep each other's lines.
void append_to_history(std::string_view entry);

}  // namespace rosetta::repl
