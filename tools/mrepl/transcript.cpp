#include "tools/mrepl/transcript.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

#include "lexer/lexer.h"
#include "parser/format.h"

namespace rosetta::repl {
namespace {

namespace fs = std::filesystem;

// What leads from `folder` to `home`, ending in a slash; nothing if they are one.
std::string way_between(const fs::path& folder, const fs::path& home) {
  if (folder == home) return "";
  const std::string way = fs::relative(fs::absolute(home / "."), fs::absolute(folder / "."));
  return way == "." ? "" : way + '/';
}

// Whether the token at `at` follows `use`, `save`, `load` or `load[axis]`.
bool is_path(std::span<const Token> tokens, std::size_t at) {
  if (at > 0 && tokens[at - 1].is(TokenKind::CloseBracket)) {
    while (at > 0 && !tokens[at].is(TokenKind::OpenBracket)) --at;
  }
  const std::string_view word = at > 0 ? std::string_view(tokens[at - 1].text) : "";
  return word == "use" || word == "save" || word == "load";
}

// Respells the pieces of a session, in order, so that they hold as one program in one folder.
class Joiner {
 public:
  // `way` goes before each relative path.
  std::string respell(const std::string& piece, const std::string& way) {
    Sources sources;
    const FileId file = sources.add("", piece);
    const std::vector<Token> tokens = tokenize(sources, file);
    std::string text;
    std::uint32_t done = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      text += sources.text({file, done, token.span.begin});
      done = token.span.end;
      const std::string path = as_text(token);
      if (!path.empty() && at >= 2 && tokens[at - 1].is(Primitive::Assign))
        is_absolute_[tokens[at - 2].text] = is_absolute(path);
      if (!path.empty() && !way.empty() && is_path(tokens, at) && !is_absolute(path)) {
        text += fmt::format("\"{}{}", way, path.substr(1));
      } else if (repeats_input(tokens, at)) {
        done = tokens[at + 1].span.begin;
      } else {
        text += token.is(TokenKind::LineEnd) ? "\n" : sources.text(token.span);
      }
    }
    return format_source(sources, sources.add("", text)).text;
  }

 private:
  // In its quotes, if it is a text or a name that was given one.
  [[nodiscard]] std::string as_text(const Token& token) const {
    if (token.is(TokenKind::Text)) return token.text;
    return is_absolute_.contains(token.text) ? fmt::format("\"{{{}}}\"", token.text) : "";
  }

  [[nodiscard]] bool is_absolute(const std::string& quoted) const {
    const auto name =
        quoted[1] == '{' ? is_absolute_.find(quoted.substr(2, quoted.find('}') - 2)) : is_absolute_.end();
    return name != is_absolute_.end() ? name->second : quoted[1] == '/';
  }

  // A session may declare an input again, but in a program the second must be a plain declaration.
  bool repeats_input(std::span<const Token> tokens, std::size_t at) {
    const bool starts_statement =
        at == 0 || tokens[at - 1].is(TokenKind::LineEnd) || tokens[at - 1].is(Primitive::Diamond);
    return starts_statement && tokens[at].text == "input" && tokens[at + 1].is(TokenKind::Name) &&
           (tokens[at + 2].is(TokenKind::Colon) || tokens[at + 2].is(Primitive::Assign)) &&
           !inputs_.insert(tokens[at + 1].text).second;
  }

  std::map<std::string, bool> is_absolute_;  // of the names that hold texts
  std::set<std::string> inputs_;
};

}  // namespace

void Transcript::add(Span last) {
  if (pieces_.empty() || pieces_.back().file != last.file) pieces_.push_back({.file = last.file});
  pieces_.back().end = last.end;
}

std::string Transcript::program(const fs::path& folder) const {
  Joiner joiner;
  std::string program;
  for (const Span piece : pieces_) {
    const fs::path home = fs::path(sources_[piece.file].name()).parent_path();
    program += joiner.respell(std::string(sources_.text(piece)), way_between(folder, home));
  }
  return program;
}

}  // namespace rosetta::repl
