#include "tools/lsp/positions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/unicode.h"

namespace rosetta::lsp {
namespace {

// Of the character at `at`, which moves past it.
std::int64_t take_units(std::string_view text, std::size_t& at, Encoding encoding) {
  const std::size_t start = at;
  const char32_t character = unicode::next(text, at);
  if (encoding == Encoding::Utf8) return static_cast<std::int64_t>(at - start);
  return encoding == Encoding::Utf16 && character > 0xFFFF ? 2 : 1;
}

// The file drops a byte-order mark, but an editor that sent one counts it.
std::int64_t hidden_units(const SourceFile& file, std::int64_t line, Encoding encoding) {
  std::size_t start = 0;
  return line == 0 && file.has_byte_order_mark() ? take_units(kByteOrderMark, start, encoding) : 0;
}

std::string escaped(std::string_view text, std::string_view kept) {
  std::string result;
  for (const unsigned char byte : text) {
    const bool is_plain =
        (byte < 0x80 && std::isalnum(byte) != 0) || kept.find(byte) != std::string_view::npos;
    result += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return result;
}

std::string unescaped(std::string_view text) {
  std::string result;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = 0;
    const bool is_escape = text.size() >= 3 && text[0] == '%' &&
                           std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    result += is_escape ? static_cast<char>(byte) : text[0];
    if (is_escape) text.remove_prefix(2);
  }
  return result;
}

}  // namespace

Position position_of(const SourceFile& file, std::uint32_t offset, Encoding encoding) {
  const int line = file.line_of(offset);
  const std::string_view before = file.text().substr(0, offset);
  Position position{line - 1, hidden_units(file, line - 1, encoding)};
  for (std::size_t at = file.line_start(line); at < before.size();)
    position.character += take_units(before, at, encoding);
  return position;
}

std::uint32_t offset_of(const SourceFile& file, Position position, Encoding encoding) {
  const auto size = static_cast<std::uint32_t>(file.text().size());
  if (position.line < 0) return 0;
  if (position.line >= file.line_of(size)) return size;
  const int line = static_cast<int>(position.line) + 1;
  const std::string_view text = file.line_text(line);
  std::size_t offset = 0;
  std::int64_t units = hidden_units(file, position.line, encoding);
  for (std::size_t next = 0; next < text.size(); offset = next) {
    units += take_units(text, next, encoding);
    if (units > position.character) break;
  }
  return file.line_start(line) + static_cast<std::uint32_t>(offset);
}

std::string uri_of(const Path& path) { return "file://" + escaped(path.native(), "/-._~"); }

Path path_of(std::string_view uri) {
  constexpr std::string_view kScheme = "file:";
  if (!uri.starts_with(kScheme)) return escaped(uri, "-_");
  uri.remove_prefix(kScheme.size());
  if (uri.starts_with("//")) uri.remove_prefix(std::min(uri.find('/', 2), uri.size()));
  return unescaped(uri);
}

}  // namespace rosetta::lsp
