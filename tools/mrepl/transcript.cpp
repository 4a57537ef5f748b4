#include "tools/mrepl/transcript.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "lexer/lexer.h"
#include "parser/format.h"
#include "parser/grammar.h"
#include "tools/mrepl/set_aside.h"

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

// Where the tokens from `at` first have one that passes, outside any brackets that they open.
std::size_t find_outside_brackets(std::span<const Token> tokens, std::size_t at, const auto& passes) {
  for (int depth = 0; depth > 0 || !passes(tokens[at]); ++at)
    depth += syntax::opens(tokens[at]) ? 1 : syntax::closes(tokens[at]) ? -1 : 0;
  return at;
}

bool ends_statement(const Token& token) {
  return token.is(TokenKind::LineEnd) || token.is(TokenKind::End) || token.is(TokenKind::Comment) ||
         token.is(Primitive::Diamond);
}

// Respells the pieces of a session, in order, so that they hold as one program in one folder.
class Joiner {
 public:
  // `whole` is the text of all the pieces.
  Joiner(std::string whole, std::span<const Axis> axes) : whole_(std::move(whole)) {
    for (const Axis& axis : axes) {
      if (axis.formula.valid()) varying_.insert(axis.name);
    }
  }

  // `way` goes before each relative path.
  std::string respell(const std::string& piece, const std::string& way) {
    Sources sources;
    const FileId file = sources.add("", piece);
    const std::vector<Token> tokens = tokenize(sources, file);
    std::string text;
    std::uint32_t done = 0;
    std::map<std::size_t, std::string> added;  // after a token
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
        text += respell_repeat(sources, tokens, at, added);
        done = tokens[++at].span.end;
      } else {
        text += token.is(TokenKind::LineEnd) ? "\n" : sources.text(token.span);
      }
      if (added.contains(at)) text += added[at];
    }
    return format_source(sources, sources.add("", text)).text;
  }

  // The program so far, made ready for a piece that resizes axes.
  std::string before(const Session::Resizing& resizing, const std::string& program,
                     std::span<const Axis> axes) {
    for (const std::string& name : resizing.dropped) inputs_.erase(name);
    const auto fresh = [&](const std::string& name) { return unused_name(name, 1); };
    Sources sources;
    return format_source(sources, sources.add("", set_aside(program, resizing, axes, fresh))).text;
  }

 private:
  std::string unused_name(const std::string& like, int count) {
    while (whole_.find(fmt::format("{}_{}", like, count)) != std::string::npos) ++count;
    std::string name = fmt::format("{}_{}", like, count);
    whole_ += ' ' + name;
    return name;
  }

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

  // A session may declare an input or state again, but in a program the second must be a plain declaration.
  bool repeats_input(std::span<const Token> tokens, std::size_t at) {
    const bool starts_statement =
        at == 0 || tokens[at - 1].is(TokenKind::LineEnd) || tokens[at - 1].is(Primitive::Diamond);
    return starts_statement && (tokens[at].text == "input" || tokens[at].text == "state") &&
           tokens[at + 1].is(TokenKind::Name) &&
           (tokens[at + 2].is(TokenKind::Colon) || tokens[at + 2].is(Primitive::Assign)) &&
           !inputs_.insert(tokens[at + 1].text).second;
  }

  // Gives what stands for the keyword at `at` and the name. Only an input can be `int`, or have a default
  // along a varying axis, so such a one takes a new name: `input X_2 : [t] ← 1 2 ⋄ X : [t] ← X_2`.
  std::string respell_repeat(const Sources& sources, std::span<const Token> tokens, std::size_t at,
                             std::map<std::size_t, std::string>& added) {
    const std::string& name = tokens[at + 1].text;
    const std::size_t arrow = find_outside_brackets(
        tokens, at, [](const Token& token) { return token.is(Primitive::Assign) || ends_statement(token); });
    const bool is_int = tokens[arrow - 1].text == "int" && arrow > at + 2;
    const Span header = cover(tokens[at + 1].span, tokens[arrow - (is_int ? 2 : 1)].span);
    const std::span type = tokens.subspan(at + 2, arrow - at - 2);
    const auto starts_varying_axis = [&](const Token& token) {
      const std::string_view rest = sources.text({header.file, token.span.begin, tokens[arrow].span.end});
      return varying_.contains(std::string(rest.substr(0, rest.find_first_of(",=] \n")))) ||
             varying_.contains(token.text);
    };
    if (!is_int && std::ranges::none_of(type, starts_varying_axis)) return name;

    const std::string other = unused_name(name, 2);
    added[find_outside_brackets(tokens, at, ends_statement) - 1] =
        fmt::format(" ⋄ {} ← {}", sources.text(header), other);
    return "input " + other;
  }

  std::string whole_;
  std::set<std::string> varying_;
  std::map<std::string, bool> is_absolute_;  // of the names that hold texts
  std::set<std::string> inputs_;
};

}  // namespace

void Transcript::add(Span last) {
  if (pieces_.empty() || pieces_.back().file != last.file) pieces_.push_back({.file = last.file});
  pieces_.back().end = last.end;
}

void Transcript::note_resizing(Span first, Session::Resizing resizing) {
  const bool continues = !pieces_.empty() && pieces_.back().file == first.file;
  resizings_[pieces_.size()] = std::move(resizing);
  pieces_.push_back({.file = first.file, .begin = continues ? first.begin : 0});
}

std::string Transcript::program(const fs::path& folder) const {
  std::string whole;
  for (const Span piece : pieces_) whole += sources_.text(piece);
  const std::vector<Axis> axes = session_.axes();
  Joiner joiner(std::move(whole), axes);
  std::string program;
  for (std::size_t at = 0; at < pieces_.size(); ++at) {
    const Span piece = pieces_[at];
    if (resizings_.contains(at)) program = joiner.before(resizings_.at(at), program, axes);
    const fs::path home = fs::path(sources_[piece.file].name()).parent_path();
    program += joiner.respell(std::string(sources_.text(piece)), way_between(folder, home));
  }
  return program;
}

}  // namespace rosetta::repl
