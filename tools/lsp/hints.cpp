#include "tools/lsp/hints.h"

#include <fmt/format.h>

#include "base/unicode.h"

namespace rosetta::lsp {
namespace {

// The hover has the whole of it.
std::string shortened(const std::string& label) {
  constexpr std::size_t kLongest = 72;
  const std::u32string characters = unicode::decode(label);
  return characters.size() <= kLongest ? label : unicode::encode(characters.substr(0, kLongest - 1) + U"…");
}

std::string label_of(const Occurrence& name) {
  if (name.kind == Occurrence::Kind::Axis) return name.size;
  if (name.kind != Occurrence::Kind::Value || name.types.empty() || name.types.front() == "text") return "";
  return shortened(fmt::format(": {}", fmt::join(name.types, " | ")));
}

}  // namespace

std::vector<Hint> hints(const Analysis& analysis, Span within) {
  std::vector<Hint> found;
  for (const Occurrence& name : analysis.index.occurrences) {
    const Span after = name.annotated;
    if (after.file != within.file || after.end < within.begin || after.end > within.end) continue;
    if (std::string label = label_of(name); !label.empty()) found.push_back({after, std::move(label)});
  }
  return found;
}

}  // namespace rosetta::lsp
