#include "runtime/formats/table/labels.h"

#include <algorithm>

#include "base/unicode.h"
#include "runtime/formats/text.h"

namespace rosetta::formats {
namespace {

// A label is a name, so it cannot hold the space or hyphen of "Iris setosa".
std::string loosely(const std::string& text) {
  std::string loose = folded(text);
  std::ranges::replace_if(loose, [](char c) { return c == ' ' || c == '-'; }, '_');
  return loose;
}

}  // namespace

LabelIndex::LabelIndex(const std::optional<DeclaredAxis>& axis) {
  if (!axis) return;
  std::int64_t coordinate = 0;
  for (const std::string& label : axis->labels) {
    exact_.emplace(label, coordinate);
    const auto [entry, is_new] = loose_.emplace(loosely(label), coordinate++);
    if (!is_new) entry->second.reset();
  }
}

std::optional<std::int64_t> LabelIndex::find(const std::string& cell) const {
  if (exact_.empty()) return std::nullopt;
  auto exact = exact_.find(cell);
  if (exact == exact_.end()) exact = exact_.find(unicode::nfc(cell));
  if (exact != exact_.end()) return exact->second;
  const auto loose = loose_.find(loosely(cell));
  return loose == loose_.end() ? std::nullopt : loose->second;
}

}  // namespace rosetta::formats
