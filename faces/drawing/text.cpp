#include "faces/drawing/text.h"

#include <algorithm>

#include "base/unicode.h"

namespace rosetta::drawing {
namespace {

constexpr std::size_t kLongestName = 40;
constexpr std::u32string_view kSubscripts = U"₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ";
constexpr std::u32string_view kPlain = U"0123456789aehijklmnoprstuvxβγρφχ";

// In ems.
double advance(char32_t character) {
  const auto among = [&](std::u32string_view set) {
    return set.find(character) != std::u32string_view::npos;
  };
  if (unicode::width(character) != 1) return unicode::width(character) * 0.52;
  if (among(U" .,:;'|ijlt·′")) return 0.28;
  if (among(U"()[]-frIJs")) return 0.37;
  if (among(U"MW→←…%@∞")) return 0.97;
  if (among(U"mw")) return 0.77;
  if (among(U"+−×÷=<>≠≤≥")) return 0.69;
  if (among(U"acez")) return 0.46;
  if (character >= 0x80 || (character >= U'A' && character <= U'Z')) return 0.73;
  return 0.51;
}

// Accents, subscripts and primes do not make a letter a word, and a digit is no letter.
bool is_one_letter(std::string_view name) {
  const auto is_letter = [](char32_t character) {
    return unicode::width(character) > 0 && character != U'′' &&
           kSubscripts.find(character) == std::u32string_view::npos;
  };
  return std::ranges::count_if(unicode::decode(name), is_letter) == 1 && (name[0] < '0' || name[0] > '9');
}

// The fonts have no subscript letters, and no ⍺ or ⍵.
Text in_plain_letters(std::u32string_view letters, Cut cut, record::SymbolId symbol) {
  Text text;
  for (char32_t letter : letters) {
    Run run = {.cut = cut, .symbol = symbol};
    if (const std::size_t at = kSubscripts.find(letter); at != std::u32string_view::npos) {
      letter = kPlain[at];
      run = {.cut = letter > U'9' ? Cut::Italic : Cut::Upright, .level = Level::Subscript, .symbol = symbol};
    }
    if (text.empty() || text.runs.back().level != run.level || text.runs.back().cut != run.cut) text += run;
    text.runs.back().text += unicode::encode(letter == U'⍺' ? U'α' : letter == U'⍵' ? U'ω' : letter);
  }
  return text;
}

}  // namespace

std::string Text::plain() const {
  std::string words;
  Level level = Level::Base;
  for (const Run& run : runs) {
    if (run.level != level && run.level != Level::Base) words += run.level == Level::Subscript ? "_" : "^";
    level = run.level;
    words += run.text;
  }
  return words;
}

double Text::width(double size) const {
  double ems = 0;
  for (const Run& run : runs) {
    const double scale = (run.level == Level::Base ? 1 : kScriptScale) * (run.cut == Cut::Bold ? 1.08 : 1);
    for (const char32_t character : unicode::decode(run.text)) ems += advance(character) * scale;
  }
  return ems * size;
}

Text Text::inked(Ink ink) const {
  Text text = *this;
  for (Run& run : text.runs) run.ink = ink;
  return text;
}

Text Text::at(Level level) const {
  Text text = *this;
  for (Run& run : text.runs) run.level = level;
  return text;
}

Text& Text::operator+=(const Text& other) {
  runs.insert(runs.end(), other.runs.begin(), other.runs.end());
  return *this;
}

double drop(Level level) {
  return level == Level::Subscript ? 0.22 : level == Level::Superscript ? -0.36 : 0;
}

std::optional<Accented> accented_capital(std::string_view text) {
  constexpr std::u32string_view kCombining = U"\u0302\u0303\u0304\u0307";
  constexpr std::u32string_view kSpacing = U"ˆ˜¯˙";
  const std::u32string letters = unicode::decode(text);
  const std::size_t accent = letters.size() == 2 ? kCombining.find(letters[1]) : std::u32string_view::npos;
  if (accent == std::u32string_view::npos) return {};
  const std::string letter = unicode::encode(letters[0]);
  if (unicode::fold_case(letter) == letter) return {};
  return Accented{letter, unicode::encode(kSpacing[accent]), 0.5 * Text(letter).width(1), 0.21};
}

Text name_text(std::string_view name, record::SymbolId symbol) {
  const std::u32string letters = unicode::decode(name);
  if (letters.size() > kLongestName)
    return in_plain_letters(letters.substr(0, kLongestName) + U'…', Cut::Upright, symbol);
  const std::size_t end = std::min(letters.find_first_of(U"_0123456789"), letters.size());
  if (!is_one_letter(unicode::encode(letters.substr(0, end))) || name.ends_with('_'))
    return in_plain_letters(letters, Cut::Upright, symbol);

  const Text stem = in_plain_letters(letters.substr(0, end), Cut::Italic, symbol);
  if (end == letters.size()) return stem;
  return stem + name_text(unicode::encode(letters.substr(letters[end] == U'_' ? end + 1 : end)), symbol)
                    .at(Level::Subscript);
}

Text joined(const std::vector<Text>& parts, const std::string& separator) {
  Text text;
  for (const Text& part : parts) {
    if (!text.empty()) text += Text(separator);
    text += part;
  }
  return text;
}

}  // namespace rosetta::drawing
