#include "tools/mrepl/terminal/cells.h"

#include "base/unicode.h"

namespace rosetta::repl {
namespace {

constexpr std::size_t kPrivatePlanes = 0xF0000;
constexpr std::size_t kLetters = 26;
constexpr std::size_t kMostStandIns = 512 * kLetters;

}  // namespace

bool is_accent(char32_t character) {
  return unicode::width(character) == 0 && !unicode::is_control(character);
}

std::wstring Cells::from_text(std::string_view text) {
  const std::u32string characters = unicode::decode(text);
  std::wstring cells;
  for (std::size_t first = 0, end = 1; first < characters.size(); first = end++) {
    const char32_t base = characters[first];
    while (end < characters.size() && is_accent(characters[end])) ++end;
    const std::u32string cluster = characters.substr(first, end - first);
    // A stand-in is one column wide, so wide characters stay themselves.
    const bool is_plain = unicode::width(base) != 1 || (base < 0x80 && cluster.size() == 1);
    if (is_plain || clusters_.size() == kMostStandIns) {
      cells.append(cluster.begin(), cluster.end());
    } else {
      cells += stand_in(unicode::encode(cluster));
    }
  }
  return cells;
}

wchar_t Cells::stand_in(const std::string& cluster) {
  const std::size_t count = stand_ins_.size();
  const auto next = static_cast<wchar_t>(kPrivatePlanes + (count / kLetters << 8) + 'a' + count % kLetters);
  const auto [entry, is_new] = stand_ins_.try_emplace(cluster, next);
  if (is_new) clusters_[next] = cluster;
  return entry->second;
}

std::string Cells::to_text(std::wstring_view cells) const {
  std::string text;
  for (const wchar_t cell : cells) {
    const auto cluster = clusters_.find(cell);
    text += cluster != clusters_.end() ? cluster->second : unicode::encode(static_cast<char32_t>(cell));
  }
  return text;
}

}  // namespace rosetta::repl
