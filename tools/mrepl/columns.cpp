#include "tools/mrepl/columns.h"

#include <algorithm>

#include "base/unicode.h"

namespace rosetta::repl {

std::string padded(std::string_view text, int width) {
  return std::string(text).append(std::max(0, width - unicode::width(text)), ' ');
}

std::string in_columns(std::span<const std::string> items, int width) {
  constexpr int kGutter = 2;
  int widest = 0;
  for (const std::string& item : items) widest = std::max(widest, unicode::width(item));
  const std::size_t columns = std::max(1, width / (widest + kGutter));
  const std::size_t rows = (items.size() + columns - 1) / columns;
  std::string text;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t at = row; at < items.size(); at += rows) {
      text += at + rows < items.size() ? padded(items[at], widest + kGutter) : items[at] + '\n';
    }
  }
  return text;
}

}  // namespace rosetta::repl
