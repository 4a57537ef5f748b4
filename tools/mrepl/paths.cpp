#include "tools/mrepl/paths.h"

#include <cstdlib>

namespace rosetta::repl {

std::filesystem::path expand_home(std::string_view typed) {
  const char* home = std::getenv("HOME");
  if (home == nullptr || !typed.starts_with("~/")) return typed;
  return std::filesystem::path(home) / typed.substr(2);
}

}  // namespace rosetta::repl
