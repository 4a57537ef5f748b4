#pragma once

#include <string>

// The commands that show a face. Each checks the transcript afresh, as the program that `:save` would write,
// so a session keeps no record.
namespace rosetta::repl {

class Repl;

void show_math(Repl& repl, const std::string& code);
void show_latex(Repl& repl, const std::string& code);
void write_page(Repl& repl, const std::string& path);

}  // namespace rosetta::repl
