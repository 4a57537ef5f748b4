#include "parser/comments.h"

#include <algorithm>
#include <string_view>

#include "base/unicode.h"

namespace rosetta::syntax {
namespace {

constexpr std::string_view kLamp = "⍝";

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

Comment read_comment(const Token& token) {
  const std::string spelled = spell_comment(token);
  std::string_view text = spelled;
  int marks = 0;
  for (; text.starts_with(kLamp); text.remove_prefix(kLamp.size())) ++marks;
  text = trim(text);

  Comment comment{.headline = marks > 1, .span = token.span};
  const std::size_t dollar = text.starts_with('$') ? text.find('$', 1) : std::string_view::npos;
  if (dollar != std::string_view::npos) {
    if (const auto name = read_name(text.substr(1, dollar - 1))) {
      comment.spelling = *name;
      text = trim(text.substr(dollar + 1));
    }
  }
  comment.text = unicode::nfc(text);
  return comment;
}

bool is_shebang(const Token& token) { return token.span.begin == 0 && token.text.starts_with("#!"); }

}  // namespace

std::string spell_comment(const Token& comment) {
  if (is_shebang(comment)) return comment.text;
  std::string spelled;
  std::string_view rest = comment.text;
  for (; rest.starts_with('#'); rest.remove_prefix(1)) spelled += kLamp;
  return spelled += rest;
}

std::vector<Comment> opening_comments(std::span<const Token> tokens) {
  std::size_t at = is_shebang(tokens.front()) ? 1 : 0;
  while (tokens[at].is(TokenKind::LineEnd)) ++at;
  std::vector<Comment> comments;
  for (; at < tokens.size() && tokens[at].is(TokenKind::Comment); at += 2) {
    comments.push_back(read_comment(tokens[at]));
  }
  return comments;
}

std::optional<Comment> comment_of(Span statement, std::span<const Token> tokens, const SourceFile& file) {
  const auto token_from = [&](std::uint32_t offset) {
    return std::ranges::lower_bound(tokens, offset, {}, [](const Token& token) { return token.span.begin; });
  };
  auto after = token_from(statement.end);
  if (after->is(Primitive::Diamond)) ++after;
  if (after->is(TokenKind::Comment)) return read_comment(*after);

  const int line = file.line_of(statement.begin);
  if (line == file.line_of(statement.end)) return std::nullopt;
  const auto last_on_line = token_from(file.line_start(line + 1)) - 2;
  if (last_on_line->is(TokenKind::Comment)) return read_comment(*last_on_line);
  return std::nullopt;
}

}  // namespace rosetta::syntax
