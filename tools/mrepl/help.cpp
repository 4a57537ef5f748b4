#include "tools/mrepl/help.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/unicode.h"
#include "lexer/lexer.h"
#include "tools/assist/help.h"
#include "tools/mrepl/columns.h"
#include "tools/mrepl/commands.h"

namespace rosetta::repl {
namespace {

std::string glyph_line(const PrimitiveRow& row) {
  return fmt::format("{} {}{}", row.glyph, padded(row.ascii, 11), assist::names_of(row));
}

std::string command_line(const Command& command) {
  return fmt::format("{}{}\n", padded(fmt::format("{} {}", command.name, command.argument), 17), command.doc);
}

}  // namespace

std::string overview(int width) {
  std::vector<std::string> glyphs;
  std::vector<std::string> words;
  for (const PrimitiveRow& row : primitives()) {
    if (row.kind == PrimitiveKind::Named) {
      words.emplace_back(row.glyph);
    } else {
      glyphs.push_back(glyph_line(row));
    }
  }
  for (const Keyword& keyword : keywords()) words.emplace_back(keyword.word);
  std::string text =
      "Type a glyph in ASCII, and press Tab to see it. Greek letters are as in LaTeX:\n"
      "\\eta is η. Tab also makes M̂ of M\\hat, and β₁ of \\beta, Tab, \\_1.\n\n" +
      in_columns(glyphs, width) + '\n' + in_columns(words, width) + '\n';
  for (const Command& command : commands()) text += command_line(command);
  return text;
}

std::string explain(const std::string& topic, const Session& session, const Sources& sources) {
  const std::string name = read_name(topic).value_or(topic);
  std::string definitions;
  for (const Span definition : session.definitions(name))
    definitions += std::string(sources.text(definition)) + '\n';
  if (!definitions.empty()) return definitions;
  if (const auto help = assist::explain(topic)) return *help;
  for (const Command& command : commands()) {
    if (command.name == name || command.name.substr(1) == name) return command_line(command);
  }
  for (const Listing& listing : session.names()) {
    if (listing.name == name) return fmt::format("{}  {}\n", name, listing.description);
  }
  for (const GreekLetter& greek : greek_letters()) {
    if (greek.letter == name)
      return fmt::format("{} is a letter, for use in names. Type it as {}\n", name, greek.ascii);
  }
  for (const PrimitiveRow& row : primitives()) {
    if (row.one.name == name || row.two.name == name) return assist::explain(row);
  }
  throw Error("command", fmt::format("there is no help on `{}`; `:help` lists the glyphs and words", topic));
}

}  // namespace rosetta::repl
