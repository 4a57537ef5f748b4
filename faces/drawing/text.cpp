#include "faces/drawing/text.h"

#include <algorithm>

#include "base/unicode.h"

namespace rosetta::drawing {
namespace {

constexpr std::size_t kLongestName = 40;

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
    return unicode::width(character) > 0 && character != U'′' && (character < U'₀' || character > U'ₜ');
  };
  return std::ranges::count_if(unicode::decode(name), is_letter) == 1 && (name[0] < '0' || name[0] > '9');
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

Text name_text(std::string_view name, record::SymbolId symbol) {
  const std::u32string letters = unicode::decode(name);
  if (letters.size() > kLongestName) return {unicode::encode(letters.substr(0, kLongestName)) + "…", symbol};
  const std::size_t end = std::min(letters.find_first_of(U"_₀₁₂₃₄₅₆₇₈₉"), letters.size());
  const std::string stem = unicode::encode(letters.substr(0, end));
  if (!is_one_letter(stem) || name.ends_with('_')) return {std::string(name), symbol};

  const Text text = Run{.text = stem, .cut = Cut::Italic, .symbol = symbol};
  if (end == letters.size()) return text;
  std::u32string script = letters.substr(letters[end] == U'_' ? end + 1 : end);
  for (char32_t& character : script) {
    if (character >= U'₀' && character <= U'₉') character = U'0' + (character - U'₀');
  }
  return text + name_text(unicode::encode(script), symbol).at(Level::Subscript);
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
