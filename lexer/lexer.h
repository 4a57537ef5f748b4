#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/source.h"
#include "lexer/primitives.h"

namespace rosetta {

inline constexpr std::size_t kMaxTokens = 5'000'000;

enum class TokenKind : std::uint8_t {
  Name,  // `⍺` and `⍵` too. The parser joins an axis's hyphenated name from several tokens
  Number,
  Text,
  Glyph,
  OpenParen,
  CloseParen,
  OpenBracket,
  CloseBracket,
  OpenBrace,
  CloseBrace,
  Comma,
  Colon,
  Comment,
  LineEnd,
  End,
  // What is no part of M; see explain_invalid.
  UnknownCharacter,
  BadNumber,
  UnclosedText,
};

struct Token {
  TokenKind kind = TokenKind::End;
  Primitive primitive = Primitive::Plus;  // of a Glyph
  bool space_before = false;              // white space or a line end comes just before it
  Span span;
  // With glyphs for ASCII spellings, and names in NFC. Text and comments are as written, with their marks.
  std::string text;

  [[nodiscard]] bool is(TokenKind other) const { return kind == other; }
  [[nodiscard]] bool is(Primitive other) const { return kind == TokenKind::Glyph && primitive == other; }
  [[nodiscard]] bool is_invalid() const { return kind >= TokenKind::UnknownCharacter; }
};

// Every token, comments and line ends included, and then End. Only white space lies between them.
// Throws an Error only for a fault of the whole file: it is not UTF-8, or has over kMaxTokens.
[[nodiscard]] std::vector<Token> tokenize(const Sources& sources, FileId file);

// Why an invalid token is no part of M, and what its writer may have meant.
[[nodiscard]] Error explain_invalid(const Token& token);

// `text` in its standard spelling, if it is exactly one name.
[[nodiscard]] std::optional<std::string> read_name(std::string_view text);

[[nodiscard]] bool starts_name(char32_t character);
[[nodiscard]] bool continues_name(char32_t character);

// Each backslash name, "\\grad" or "\\eta", with its glyph or letter.
struct BackslashName {
  std::string_view ascii;
  std::string_view glyph;
};
[[nodiscard]] const std::vector<BackslashName>& backslash_names();

}  // namespace rosetta
