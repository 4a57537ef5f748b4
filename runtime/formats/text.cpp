#include "runtime/formats/text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/unicode.h"

namespace rosetta::formats {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces[] = {" ", "\t", "\u00A0"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string folded(std::string_view text) {
  std::u32string characters = unicode::decode(unicode::nfc(unicode::fold_case(text)));
  const auto is_space = [](char32_t c) { return c == U'\n' || c == U'\r' || c == U'\t' || c == U'\u00A0'; };
  std::ranges::replace_if(characters, is_space, U' ');
  const auto repeats =
      std::ranges::unique(characters, [](char32_t a, char32_t b) { return a == U' ' && a == b; });
  characters.erase(repeats.begin(), repeats.end());
  return std::string(trimmed(unicode::encode(characters)));
}

std::string in_quotes(std::string_view text) {
  constexpr int kLongest = 80;
  std::string shown;
  std::size_t offset = 0;
  for (int i = 0; i < kLongest && offset < text.size(); ++i)
    shown += unicode::encode(unicode::next(text, offset));
  return fmt::format("{:?}", offset < text.size() ? shown + "…" : shown);
}

std::string listed(std::span<const std::string> texts) {
  constexpr std::size_t kMost = 8;
  if (texts.empty()) return "none";
  std::string list;
  for (const std::string& text : texts.first(std::min(texts.size(), kMost))) {
    list += (list.empty() ? "" : ", ") + in_quotes(text);
  }
  return texts.size() > kMost ? fmt::format("{} and {} more", list, texts.size() - kMost) : list;
}

}  // namespace rosetta::formats
