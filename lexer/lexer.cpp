#include "lexer/lexer.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "base/unicode.h"

namespace rosetta {
namespace {

constexpr char32_t kEndOfText = 0;  // a file that holds a NUL is refused

// One character of M, however it was spelled.
struct Symbol {
  char32_t character = kEndOfText;
  std::size_t end = 0;
};

struct Spelling {
  std::string written;
  char32_t character;
};

char32_t only_character(std::string_view text) { return unicode::decode(text).front(); }

// The other ways to write a character, but for backslash names, indexed by their first byte.
const std::array<std::vector<Spelling>, 256>& spellings() {
  static const auto table = [] {
    std::array<std::vector<Spelling>, 256> by_byte;
    const auto add = [&](std::string_view written, char32_t character) {
      auto& bucket = by_byte[static_cast<unsigned char>(written.front())];
      // Longest first, so that `->` is not read as `-`.
      bucket.insert(written.size() > 1 ? bucket.begin() : bucket.end(), {std::string(written), character});
    };
    for (const PrimitiveRow& row : primitives()) {
      if (row.kind == PrimitiveKind::Named || row.id == Primitive::HighMinus) continue;
      if (!row.ascii.empty() && row.ascii.front() != '\\') add(row.ascii, only_character(row.glyph));
      const std::string decomposed = unicode::nfd(row.glyph);
      if (decomposed != row.glyph) add(decomposed, only_character(row.glyph));
    }
    add("⍴", U'ρ');
    add("⋆", U'*');
    add("\u00B5", U'μ');  // the micro sign
    add("\u037E", U'⋄');  // the Greek question mark, which is `;` in NFC
    return by_byte;
  }();
  return table;
}

const std::unordered_map<char32_t, Primitive>& glyphs() {
  static const auto table = [] {
    std::unordered_map<char32_t, Primitive> by_character;
    for (const PrimitiveRow& row : primitives()) {
      if (row.kind != PrimitiveKind::Named) by_character[only_character(row.glyph)] = row.id;
    }
    // These are only ever part of a name or a number.
    by_character.erase(U'′');
    by_character.erase(U'¯');
    return by_character;
  }();
  return table;
}

bool is_digit(char32_t character) { return character >= '0' && character <= '9'; }

bool is_space(char32_t character) {
  return character == '\t' || character == '\f' ||
         u_charType(static_cast<UChar32>(character)) == U_SPACE_SEPARATOR;
}

bool is_decomposed_as(char32_t character, UDecompositionType type) {
  return u_getIntPropertyValue(static_cast<UChar32>(character), UCHAR_DECOMPOSITION_TYPE) == type;
}

// How many primes the character stands for.
int primes_in(char32_t character) {
  return character >= U'′' && character <= U'‴' ? static_cast<int>(character - U'′') + 1 : 0;
}

TokenKind punctuation(char32_t character) {
  switch (character) {
    case '(': return TokenKind::OpenParen;
    case ')': return TokenKind::CloseParen;
    case '[': return TokenKind::OpenBracket;
    case ']': return TokenKind::CloseBracket;
    case '{': return TokenKind::OpenBrace;
    case '}': return TokenKind::CloseBrace;
    case ',': return TokenKind::Comma;
    case ':': return TokenKind::Colon;
    case U'⍺':
    case U'⍵': return TokenKind::Name;
    default: return TokenKind::UnknownCharacter;
  }
}

class Lexer {
 public:
  Lexer(std::string_view text, FileId file) : text_(text), file_(file) {}

  Token next() {
    const std::size_t before = at_;
    while (is_space(peek())) at_ = symbol_at(at_).end;
    const std::size_t begin = at_;
    token_ = {.space_before = begin > before || after_line_end_};
    token_.kind = scan();
    token_.span = {file_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(at_)};
    after_line_end_ = token_.is(TokenKind::LineEnd);
    return std::move(token_);
  }

 private:
  [[nodiscard]] Symbol symbol_at(std::size_t at) const {
    if (at >= text_.size()) return {kEndOfText, at};
    if (text_[at] == '\\') return backslash_at(at);
    for (const Spelling& spelling : spellings()[static_cast<unsigned char>(text_[at])]) {
      if (text_.substr(at).starts_with(spelling.written))
        return {spelling.character, at + spelling.written.size()};
    }
    const char32_t character = unicode::next(text_, at);
    return {character, at};
  }

  // A backslash takes all the letters after it, and is a scan unless they make a name.
  [[nodiscard]] Symbol backslash_at(std::size_t at) const {
    std::size_t end = at + 1;
    for (std::size_t after = end; after < text_.size(); end = after) {
      const auto character = static_cast<UChar32>(unicode::next(text_, after));
      if ((U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK)) == 0) break;
    }
    const auto& names = backslash_names();
    const auto name = std::ranges::find(names, text_.substr(at, end - at), &BackslashName::ascii);
    return name == names.end() ? Symbol{'\\', at + 1} : Symbol{only_character(name->glyph), end};
  }

  [[nodiscard]] char32_t peek() const { return symbol_at(at_).character; }

  void take() {
    const Symbol symbol = symbol_at(at_);
    token_.text += unicode::encode(symbol.character);
    at_ = symbol.end;
  }

  void take_as_written(std::size_t end) {
    end = std::min(end, text_.size());
    token_.text += text_.substr(at_, end - at_);
    at_ = end;
  }

  TokenKind scan() {
    const char32_t first = peek();
    if (at_ == text_.size()) return TokenKind::End;
    if (first == '\n' || first == '\r') {
      take_as_written(at_ + (text_.substr(at_).starts_with("\r\n") ? 2 : 1));
      return TokenKind::LineEnd;
    }
    if (first == U'⍝') {
      take_as_written(text_.find_first_of("\r\n", at_));
      return TokenKind::Comment;
    }
    if (first == '"') return scan_text();
    if (number_starts_at(at_)) return scan_number();
    if (starts_name(first)) return scan_name();

    take();
    if (punctuation(first) != TokenKind::UnknownCharacter) return punctuation(first);
    if (first == '=' && peek() == '=') {
      take();
      return TokenKind::UnknownCharacter;
    }
    const auto glyph = glyphs().find(first);
    if (glyph == glyphs().end()) return TokenKind::UnknownCharacter;
    token_.primitive = glyph->second;
    return TokenKind::Glyph;
  }

  TokenKind scan_text() {
    const std::size_t end = text_.find_first_of("\"\r\n", at_ + 1);
    const bool closed = end != std::string_view::npos && text_[end] == '"';
    take_as_written(closed ? end + 1 : end);
    return closed ? TokenKind::Text : TokenKind::UnclosedText;
  }

  TokenKind scan_name() {
    while (continues_name(peek())) take();
    token_.text = unicode::nfc(token_.text);
    for (; primes_in(peek()) > 0; at_ = symbol_at(at_).end) {
      for (int i = 0; i < primes_in(peek()); ++i) token_.text += "′";
    }
    return TokenKind::Name;
  }

  [[nodiscard]] bool number_starts_at(std::size_t at) const {
    Symbol symbol = symbol_at(at);
    if (symbol.character == U'¯' || symbol.character == '_') symbol = symbol_at(symbol.end);
    if (symbol.character == '.') return is_digit(symbol_at(symbol.end).character);
    return is_digit(symbol.character) || symbol.character == U'∞';
  }

  void take_digits() {
    while (is_digit(peek())) take();
  }

  void take_high_minus() {
    if (peek() != U'¯' && peek() != '_') return;
    token_.text += "¯";
    at_ = symbol_at(at_).end;
  }

  void take_exponent() {
    if (peek() != 'e' && peek() != 'E') return;
    const Symbol sign = symbol_at(at_ + 1);
    const bool has_sign = std::u32string_view(U"¯_−+").find(sign.character) != std::u32string_view::npos;
    if (!is_digit(has_sign ? symbol_at(sign.end).character : sign.character)) return;
    take();
    take_high_minus();
    if (!is_digit(peek())) take_as_written(sign.end);
    take_digits();
  }

  TokenKind scan_number() {
    const std::size_t begin = at_;
    take_high_minus();
    if (peek() == U'∞') {
      take();
    } else {
      take_digits();
      if (peek() == '.' && number_starts_at(at_)) {
        take();
        take_digits();
      }
      take_exponent();
    }
    if (peek() != '.' && !number_starts_at(at_)) return TokenKind::Number;

    // `1.` is no number, and `1_000` or `1.2.3` must not pass for a vector.
    while (peek() == '.' || number_starts_at(at_)) take();
    token_.text = text_.substr(begin, at_ - begin);
    return TokenKind::BadNumber;
  }

  std::string_view text_;
  FileId file_;
  std::size_t at_ = 0;
  bool after_line_end_ = false;
  Token token_;
};

void require_utf8(std::string_view text, FileId file) {
  const auto refuse = [&](std::size_t offset, std::string_view cause) {
    const auto at = static_cast<std::uint32_t>(offset);
    throw Error("encoding", fmt::format("{}; M reads only UTF-8, so save it as that", cause),
                {file, at, at + 1});
  };
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) refuse(0, "this file is saved as UTF-16");
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    refuse(zero, "this file holds a zero byte, so it is UTF-16 or is not text");
  }
  if (const auto invalid = unicode::find_invalid(text)) {
    const auto byte = static_cast<unsigned char>(text[*invalid]);
    refuse(*invalid, fmt::format("the byte 0x{:02X} shows that this file is in another encoding", byte));
  }
}

}  // namespace

bool starts_name(char32_t character) {
  return u_hasBinaryProperty(static_cast<UChar32>(character), UCHAR_XID_START) != 0 &&
         !is_decomposed_as(character, U_DT_SUPER);
}

bool continues_name(char32_t character) {
  // U+0387 is the middle dot in NFC.
  if (character == U'·' || character == U'\u0387' || is_decomposed_as(character, U_DT_SUPER)) return false;
  return u_hasBinaryProperty(static_cast<UChar32>(character), UCHAR_XID_CONTINUE) != 0 ||
         is_decomposed_as(character, U_DT_SUB);
}

const std::vector<BackslashName>& backslash_names() {
  static const auto table = [] {
    std::vector<BackslashName> names;
    for (const PrimitiveRow& row : primitives()) {
      if (row.ascii.starts_with('\\') && row.kind != PrimitiveKind::Named)
        names.push_back({row.ascii, row.glyph});
    }
    for (const GreekLetter& greek : greek_letters()) names.push_back({greek.ascii, greek.letter});
    return names;
  }();
  return table;
}

std::optional<std::string> read_name(std::string_view text) {
  Token token = Lexer(text, FileId()).next();
  if (!token.is(TokenKind::Name) || token.span.begin != 0 || token.span.end != text.size())
    return std::nullopt;
  return std::move(token.text);
}

std::vector<Token> tokenize(const Sources& sources, FileId file) {
  const std::string_view text = sources[file].text();
  require_utf8(text, file);
  Lexer lexer(text, file);
  std::vector<Token> tokens;
  while (tokens.empty() || !tokens.back().is(TokenKind::End)) {
    tokens.push_back(lexer.next());
    if (tokens.size() > kMaxTokens) {
      throw Error(
          "unreadable-source",
          fmt::format("this program has over {} names, numbers and glyphs, which is the limit; keep data "
                      "in files, and `load` them",
                      kMaxTokens),
          tokens.back().span);
    }
  }
  return tokens;
}

}  // namespace rosetta
