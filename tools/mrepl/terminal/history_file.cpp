#include "tools/mrepl/terminal/history_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "base/error.h"
#include "runtime/replace_file.h"

namespace rosetta::repl {
namespace {

namespace fs = std::filesystem;

// An entry is one line of the file. No entry can hold a carriage return, so that parts its own lines.
std::string as_line(std::string entry) {
  std::ranges::replace(entry, '\n', '\r');
  return entry + '\n';
}

// Empty if the user has no home.
fs::path history_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return fs::path(state) / "rosetta-m/history";
  return home != nullptr && *home == '/' ? fs::path(home) / ".local/state/rosetta-m/history" : fs::path();
}

void shorten_file(const std::vector<std::string>& lines) try {
  replace_file(history_path(), [&](std::ostream& out) {
    for (const std::string& line : lines) out << as_line(line);
  });
} catch (const Error&) {
  // The longer file serves as well.
}

}  // namespace

std::vector<std::string> read_history() {
  std::vector<std::string> lines;
  std::ifstream file(history_path());
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, '\r', '\n');
    lines.push_back(line);
  }
  const std::ptrdiff_t excess = std::ssize(lines) - kHistoryLines;
  if (excess > 0) lines.erase(lines.begin(), lines.begin() + excess);
  if (excess > kHistoryLines) shorten_file(lines);
  return lines;
}

void append_to_history(std::string_view entry) {
  const fs::path path = history_path();
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return;
  const std::string record = as_line(std::string(entry));
  [[maybe_unused]] const ssize_t written = write(file, record.data(), record.size());
  close(file);
}

}  // namespace rosetta::repl
