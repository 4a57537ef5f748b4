#include "tools/mrepl/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iostream>
#include <limits>
#include <vector>

#include "base/unicode.h"
#include "runtime/replace_file.h"
#include "tools/mrepl/columns.h"
#include "tools/mrepl/face_commands.h"
#include "tools/mrepl/help.h"
#include "tools/mrepl/paths.h"
#include "tools/mrepl/plot.h"
#include "tools/mrepl/repl.h"

namespace rosetta::repl {
namespace {

constexpr std::string_view kBlank = " \t\r";

void print_listing(const std::vector<Listing>& lines, std::string_view if_none) {
  int width = 0;
  for (const Listing& line : lines) width = std::max(width, unicode::width(line.name));
  for (const Listing& line : lines) std::cout << padded(line.name, width + 2) << line.description << '\n';
  if (lines.empty()) std::cout << if_none << '\n';
}

void show_help(Repl& repl, const std::string& topic) {
  std::cout << (topic.empty() ? overview(screen_width())
                              : explain(topic, repl.workspace().session(), repl.sources()));
}

void show_ledger(Repl& repl, const std::string&) {
  print_listing(repl.workspace().session().ledger(), "no axes yet");
}

void show_names(Repl& repl, const std::string&) {
  print_listing(repl.workspace().session().names(), "no names yet");
}

void show_type(Repl& repl, const std::string& code) {
  std::cout << repl.workspace().type_of(repl.add_source(code)) << '\n';
}

void show_plot(Repl& repl, const std::string& code) {
  const FileId source = repl.add_source(code);
  if (const std::vector<NamedArray> pair = repl.workspace().evaluate_pair(source); !pair.empty()) {
    std::cout << scatter(pair[0], pair[1], screen_width());
    return;
  }
  const std::vector<NamedArray> leaves = repl.workspace().evaluate(source);
  if (leaves.empty()) throw Error("command", "`:plot` draws arrays, and this is not one");
  for (const NamedArray& leaf : leaves) {
    const std::string picture = plot(leaf, screen_width());
    std::cout << (leaves.size() > 1 ? leaf.name + '\n' : "") << picture;
  }
}

void set_digits(Repl& repl, const std::string& count) {
  constexpr int kMost = std::numeric_limits<double>::max_digits10;
  if (count.empty()) {
    std::cout << repl.workspace().digits() << '\n';
    return;
  }
  int digits = 0;
  const char* end = count.data() + count.size();
  if (std::from_chars(count.data(), end, digits).ptr != end || digits < 1 || digits > kMost)
    throw Error("command",
                fmt::format("`:digits` takes a whole number from 1 to {}, not `{}`", kMost, count));
  repl.workspace().set_digits(digits);
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} µs", seconds * 1e6);
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

void show_time(Repl& repl, const std::string& code) {
  const Timing timing = repl.workspace().run(repl.add_source(code), Workspace::Manner::Timed);
  std::cout << fmt::format("ran in {}, after {} to compile\n", format_seconds(timing.running.count()),
                           format_seconds(timing.compiling.count()));
}

void load(Repl& repl, const std::string& path) {
  repl.workspace().run(repl.sources().read(path), Workspace::Manner::File);
}

void save(Repl& repl, const std::string& path) {
  const std::string program =
      repl.workspace().transcript().program(std::filesystem::path(path).parent_path());
  if (program.empty()) throw Error("command", "no statement has succeeded yet, so there is nothing to save");
  replace_file(path, program);
}

void reset(Repl& repl, const std::string&) { repl.reset(); }

void quit(Repl& repl, const std::string&) { repl.quit(); }

constexpr Command kCommands[] = {
    {":help", Takes::Topic, "⧉", "explains a glyph, a word or a function", show_help},
    {":ledger", Takes::Nothing, "", "lists the axes", show_ledger},
    {":vars", Takes::Nothing, "", "lists the names, with their types", show_names},
    {":type", Takes::Code, "e", "gives the type of e, without running it", show_type},
    {":math", Takes::Code, "e", "shows e, or the statement that made a name, as mathematics", show_math},
    {":latex", Takes::Code, "e", "does the same in LaTeX", show_latex},
    {":plot", Takes::Code, "X", "draws a line for one axis, a heat map for two, or a scatter of X Y",
     show_plot},
    {":digits", Takes::Topic, "n", "prints reals with n significant digits", set_digits},
    {":time", Takes::Code, "e", "runs an expression or a statement, and says how long it took", show_time},
    {":page", Takes::Path, "file.html", "writes the session as a page with all its faces", write_page},
    {":load", Takes::Path, "file.m", "runs a file, and keeps what it defines", load},
    {":save", Takes::Path, "file.m", "writes the statements that succeeded, as a program", save},
    {":reset", Takes::Nothing, "", "forgets everything", reset},
    {":quit", Takes::Nothing, "", "leaves, as Ctrl-D does", quit},
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

std::string_view first_word(std::string_view line) {
  return trimmed(line).substr(0, trimmed(line).find_first_of(kBlank));
}

// By its name, or by a start of it that no other shares.
const Command* find_command(std::string_view word) {
  const auto starts_so = [&](const Command& command) { return command.name.starts_with(word); };
  return std::ranges::count_if(kCommands, starts_so) == 1 ? std::ranges::find_if(kCommands, starts_so)
                                                          : nullptr;
}

Error unknown_command(std::string_view word) {
  std::vector<std::string> names;
  for (const Command& command : kCommands) names.emplace_back(command.name);
  const auto nearest = unicode::nearest(word, names);
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(word); });
  if (!names.empty()) return {"command", fmt::format("`{}` could be any of {}", word, fmt::join(names, " "))};
  return {"command",
          fmt::format("there is no command `{}`; {}", word,
                      nearest ? fmt::format("did you mean `{}`?", *nearest) : "`:help` lists them")};
}

}  // namespace

std::span<const Command> commands() { return kCommands; }

bool is_command(std::string_view line) { return trimmed(line).starts_with(':'); }

bool takes_code(std::string_view line) {
  const Command* command = find_command(first_word(line));
  return command != nullptr && command->takes == Takes::Code;
}

void run_command(Repl& repl, std::string_view line) {
  const std::string_view word = first_word(line);
  const Command* command = find_command(word);
  if (command == nullptr) throw unknown_command(word);
  std::string_view argument = trimmed(trimmed(line).substr(word.size()));
  if (command->takes == Takes::Path && argument.size() > 1 && argument.starts_with('"') &&
      argument.ends_with('"')) {
    argument = argument.substr(1, argument.size() - 2);
  }
  if (command->takes == Takes::Nothing && !argument.empty()) {
    throw Error("command", fmt::format("`{}` takes nothing after it", command->name));
  }
  if ((command->takes == Takes::Code || command->takes == Takes::Path) && argument.empty()) {
    throw Error("command", fmt::format("`{0}` needs an argument: `{0} {1}` {2}", command->name,
                                       command->argument, command->doc));
  }
  command->run(repl, command->takes == Takes::Path ? expand_home(argument).string() : std::string(argument));
}

}  // namespace rosetta::repl
