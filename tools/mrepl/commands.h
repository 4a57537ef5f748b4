#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rosetta::repl {

class Repl;

enum class Takes { Nothing, Topic, Code, Path };

struct Command {
  std::string_view name;
  Takes takes;
  std::string_view argument;  // as :help shows it
  std::string_view doc;
  void (*run)(Repl& repl, const std::string& argument);
};

[[nodiscard]] std::span<const Command> commands();

[[nodiscard]] bool is_command(std::string_view line);
// Whether the command's argument is M, which may go on over several lines.
[[nodiscard]] bool takes_code(std::string_view line);
// Throws the Error "command" for an unknown command, or a wrong argument.
void run_command(Repl& repl, std::string_view line);

}  // namespace rosetta::repl
