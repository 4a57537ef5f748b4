#include "base/unicode.h"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uspoof.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/error.h"

namespace rosetta::unicode {
namespace {

// Longer names get no suggestion, since comparing them costs the square of their length.
constexpr std::size_t kLongestCompared = 80;

// Negative for ill-formed bytes.
UChar32 next_or_negative(std::string_view text, std::size_t& offset) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  UChar32 character = 0;
  U8_NEXT(bytes, offset, text.size(), character);
  return character;
}

icu::UnicodeString to_icu(std::string_view text) {
  return icu::UnicodeString::fromUTF8(icu::StringPiece(text.data(), static_cast<std::int32_t>(text.size())));
}

std::string from_icu(const icu::UnicodeString& text) {
  std::string result;
  return text.toUTF8String(result);
}

std::string normalise(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = form(status);
  ensure(U_SUCCESS(status), "ICU has its normalisation data");
  const icu::UnicodeString normal = normaliser->normalize(to_icu(text), status);
  ensure(U_SUCCESS(status), "ICU can normalise the text");
  return from_icu(normal);
}

// Texts that can be confused have the same skeleton (UTS #39).
icu::UnicodeString skeleton(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::LocalUSpoofCheckerPointer checker(uspoof_open(&status));
  icu::UnicodeString result;
  uspoof_getSkeletonUnicodeString(checker.getAlias(), 0, to_icu(text), result, &status);
  ensure(U_SUCCESS(status), "ICU has its table of confusable characters");
  return result;
}

// Insertions, deletions, replacements and swaps of neighbours each count as one.
std::size_t edit_distance(std::u32string_view a, std::u32string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

char32_t next(std::string_view text, std::size_t& offset) {
  const UChar32 character = next_or_negative(text, offset);
  return character < 0 ? kReplacement : static_cast<char32_t>(character);
}

std::u32string decode(std::string_view text) {
  std::u32string characters;
  for (std::size_t at = 0; at < text.size();) characters += next(text, at);
  return characters;
}

std::string encode(char32_t character) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, character);
  return {bytes.data(), length};
}

std::string encode(std::u32string_view text) {
  std::string bytes;
  for (const char32_t character : text) bytes += encode(character);
  return bytes;
}

std::optional<std::size_t> find_invalid(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (next_or_negative(text, at) < 0) return start;
  }
  return std::nullopt;
}

std::string nfc(std::string_view text) { return normalise(text, icu::Normalizer2::getNFCInstance); }

std::string nfd(std::string_view text) { return normalise(text, icu::Normalizer2::getNFDInstance); }

std::string fold_case(std::string_view text) { return from_icu(to_icu(text).foldCase()); }

int width(char32_t character) {
  const auto code = static_cast<UChar32>(character);
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK | U_GC_CC_MASK)) != 0) return 0;
  // A decomposed Hangul syllable takes the width of its first letter.
  const int jamo = u_getIntPropertyValue(code, UCHAR_HANGUL_SYLLABLE_TYPE);
  if (jamo == U_HST_VOWEL_JAMO || jamo == U_HST_TRAILING_JAMO) return 0;
  const int east_asian = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return east_asian == U_EA_WIDE || east_asian == U_EA_FULLWIDTH ? 2 : 1;
}

int width(std::string_view text) {
  int columns = 0;
  for (std::size_t at = 0; at < text.size();) columns += width(next(text, at));
  return columns;
}

int advance(int column, std::string_view text, int tab_width) {
  for (std::size_t at = 0; at < text.size();) {
    const char32_t character = next(text, at);
    column += character == '\t' ? tab_width - column % tab_width : width(character);
  }
  return column;
}

bool is_control(char32_t character) {
  const auto code = static_cast<UChar32>(character);
  return (U_GET_GC_MASK(code) & (U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK)) != 0 ||
         u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL) != 0;
}

std::string describe(char32_t character) {
  std::array<char, 128> name{};
  UErrorCode status = U_ZERO_ERROR;
  u_charName(static_cast<UChar32>(character), U_EXTENDED_CHAR_NAME, name.data(), name.size() - 1, &status);
  return fmt::format("U+{:04X} {}", static_cast<std::uint32_t>(character), name.data());
}

bool look_alike(std::string_view a, std::string_view b) { return a != b && skeleton(a) == skeleton(b); }

std::string describe_difference(std::string_view a, std::string_view b) {
  const std::u32string first = decode(a);
  const std::u32string second = decode(b);
  const auto [left, right] = std::ranges::mismatch(first, second);
  const auto identify = [](char32_t character) { return encode(character) + " is " + describe(character); };
  if (left == first.end() && right == second.end()) return {};
  if (left == first.end()) return "the extra " + identify(*right);
  if (right == second.end()) return "the extra " + identify(*left);
  return identify(*left) + ", but " + identify(*right);
}

std::optional<std::string> nearest(std::string_view name, std::span<const std::string> candidates) {
  const icu::UnicodeString shape = skeleton(name);
  for (const std::string& candidate : candidates) {
    if (candidate != name && skeleton(candidate) == shape) return candidate;
  }

  // Decomposed and folded, so that a missing accent is one edit and the wrong case is none.
  const auto letters = [](std::string_view text) { return decode(nfd(fold_case(text))); };
  const std::u32string wanted = letters(name);
  if (wanted.size() > kLongestCompared) return std::nullopt;
  std::optional<std::string> best;
  std::size_t fewest = kLongestCompared;
  for (const std::string& candidate : candidates) {
    const std::u32string other = letters(candidate);
    if (candidate == name || other.size() > kLongestCompared) continue;
    const std::size_t longer = std::max(wanted.size(), other.size());
    const std::size_t edits = edit_distance(wanted, other);
    // One slip, and one more for every three letters after the first three.
    if (edits < fewest && edits < longer && edits <= std::max<std::size_t>(1, longer / 3)) {
      best = candidate;
      fewest = edits;
    }
  }
  return best;
}

std::string subscripted(std::string stem, int number) {
  for (const char digit : std::to_string(number)) stem += encode(static_cast<char32_t>(U'₀' + (digit - '0')));
  return stem;
}

}  // namespace rosetta::unicode
