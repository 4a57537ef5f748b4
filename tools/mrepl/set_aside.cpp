#include "tools/mrepl/set_aside.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "lexer/lexer.h"
#include "parser/cursor.h"
#include "parser/parser.h"

namespace rosetta::repl {
namespace {

class Renamer {
 public:
  Renamer(std::map<std::string, std::string> names, std::span<const Axis> axes) : names_(std::move(names)) {
    for (const Axis& axis : axes) {
      axes_.insert(axis.name);
      labels_.insert(axis.labels.begin(), axis.labels.end());
    }
  }

  [[nodiscard]] std::string renamed(std::string_view program) const {
    Sources sources;
    const FileId file = sources.add("", std::string(program));
    const std::vector<Token> tokens = tokenize(sources, file);
    std::vector<TokenKind> open = {TokenKind::End};
    std::string text;
    std::uint32_t done = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      if (syntax::opens(token)) open.push_back(token.kind);
      if (syntax::closes(token)) open.pop_back();
      if (!token.is(TokenKind::Text) &&
          (!token.is(TokenKind::Name) || is_field_or_label(tokens, at, open.back())))
        continue;
      at = end_of_name(sources, tokens, at);
      const std::string word(sources.text(cover(token.span, tokens[at].span)));
      text += sources.text({file, done, token.span.begin});
      text += token.is(TokenKind::Text) ? renamed_text(word) : renamed_word(word);
      done = tokens[at].span.end;
    }
    return text.append(program.substr(done));
  }

 private:
  static std::string without_primes(const std::string& word) { return word.substr(0, word.find("′")); }

  [[nodiscard]] std::string renamed_word(const std::string& word) const {
    const auto found = names_.find(without_primes(word));
    return found == names_.end() ? word : found->second + word.substr(found->first.size());
  }

  [[nodiscard]] std::string renamed_text(std::string text) const {
    for (const auto& [name, other] : names_) {
      const std::string braced = '{' + name + '}';
      for (std::size_t at = text.find(braced); at != std::string::npos; at = text.find(braced, at + 1))
        text.replace(at + 1, name.size(), other);
    }
    return text;
  }

  // An axis's name may go on past hyphens.
  [[nodiscard]] std::size_t end_of_name(const Sources& sources, std::span<const Token> tokens,
                                        std::size_t first) const {
    std::size_t last = first;
    for (std::size_t at = first + 2; at < tokens.size() && tokens[at - 1].is(Primitive::Minus); at += 2) {
      if (axes_.contains(
              without_primes(std::string(sources.text(cover(tokens[first].span, tokens[at].span))))))
        last = at;
    }
    return last;
  }

  [[nodiscard]] bool is_field_or_label(std::span<const Token> tokens, std::size_t at,
                                       TokenKind within) const {
    if (at == 0) return false;
    const Token& before = tokens[at - 1];
    const Token& after = tokens[at + 1];
    if (before.is(Primitive::Inner) || (within == TokenKind::OpenParen && after.is(TokenKind::Colon)))
      return true;
    if (!labels_.contains(tokens[at].text)) return false;
    return within == TokenKind::OpenBracket ? before.is(Primitive::Equal)
                                            : within == TokenKind::OpenBrace &&
                                                  (before.is(TokenKind::Comma) || after.is(TokenKind::Comma));
  }

  std::map<std::string, std::string> names_;
  std::set<std::string> axes_;
  std::set<std::string> labels_;
};

// The statements that made each function what it is: an assignment, or a header for each number of arguments.
std::map<std::string, std::vector<std::string>> definitions_in(const std::string& program) {
  Sources sources;
  std::map<std::string, std::map<int, std::string>> by_arguments;
  for (const syntax::Statement& statement : parse(sources, sources.add("", program)).statements) {
    const std::string text(sources.text(statement.span));
    if (const auto* definition = std::get_if<syntax::Definition>(&statement.form))
      by_arguments[definition->name.text][definition->left ? 2 : 1] = text;
    if (const auto* assignment = std::get_if<syntax::Assignment>(&statement.form))
      by_arguments[assignment->target.place.name.text] = {{0, text}};
  }
  std::map<std::string, std::vector<std::string>> definitions;
  for (const auto& [name, texts] : by_arguments) {
    for (const auto& [arguments, text] : texts) definitions[name].push_back(text);
  }
  return definitions;
}

// Statements that give the name's leaves these axes.
std::string declared_again(const std::string& name, const Session::Shape& shape, const FreshName& fresh) {
  if (shape.parts.empty())
    return shape.axes.empty() ? "" : fmt::format("{0} : {1} ← {0}\n", name, shape.axes);
  std::vector<std::string> parts;
  std::string statements;
  for (std::size_t at = 0; at < shape.parts.size(); ++at) {
    const std::string part = fresh(name);
    if (!shape.fields.empty()) statements += fmt::format("{} ← {}.{}\n", part, name, shape.fields[at]);
    statements += declared_again(part, shape.parts[at], fresh);
    parts.push_back(shape.fields.empty() ? part : shape.fields[at] + ": " + part);
  }
  const std::string tuple = fmt::format("({})", fmt::join(parts, ", "));
  return fmt::format("{}{}{} ← {}\n", shape.fields.empty() ? fmt::format("{} ← {}\n", tuple, name) : "",
                     statements, name, tuple);
}

}  // namespace

std::string set_aside(const std::string& program, const Session::Resizing& resizing,
                      std::span<const Axis> axes, const FreshName& fresh) {
  std::map<std::string, std::string> names;
  for (const auto* group : {&resizing.axes, &resizing.dropped}) {
    for (const std::string& name : *group) {
      if (!names.contains(name)) names[name] = fresh(name);
    }
  }
  const Renamer renamer(names, axes);
  std::string text = renamer.renamed(program);

  // What outlives the axis goes on under its old names.
  for (const std::string& name : resizing.kept) {
    if (names.contains(name)) text += fmt::format("{} ← {}\n", name, names[name]);
  }
  for (const auto& [name, shape] : resizing.repeated) text += declared_again(name, shape, fresh);
  const auto is_renamed = [&](const std::string& statement) {
    return renamer.renamed(statement) != statement;
  };
  for (const auto& [name, statements] : definitions_in(program)) {
    if (std::ranges::count(resizing.functions, name) > 0 && std::ranges::any_of(statements, is_renamed))
      text += fmt::format("{}\n", fmt::join(statements, "\n"));
  }
  return text;
}

}  // namespace rosetta::repl
