#include "base/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/unicode.h"

namespace rosetta {
namespace {

constexpr std::size_t kMaxSourceMegabytes = 256;

}  // namespace

SourceFile::SourceFile(std::string name, std::string text, int first_line)
    : name_(std::move(name)),
      text_(std::move(text)),
      first_line_(first_line),
      has_byte_order_mark_(text_.starts_with(kByteOrderMark)) {
  if (has_byte_order_mark_) text_.erase(0, kByteOrderMark.size());
  line_starts_.push_back(0);
  for (std::uint32_t at = 0; at < text_.size(); ++at) {
    const bool ends_line = text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n');
    if (ends_line) line_starts_.push_back(at + 1);
  }
}

int SourceFile::line_of(std::uint32_t offset) const {
  return first_line_ +
         static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin()) - 1;
}

std::uint32_t SourceFile::line_start(int line) const { return line_starts_.at(line - first_line_); }

std::string_view SourceFile::line_text(int line) const {
  const std::size_t end =
      std::cmp_less(line - first_line_ + 1, line_starts_.size()) ? line_start(line + 1) : text_.size();
  std::string_view content = text().substr(line_start(line), end - line_start(line));
  while (content.ends_with('\n') || content.ends_with('\r')) content.remove_suffix(1);
  return content;
}

std::string read_source_text(std::FILE* stream, std::string_view name, Span wanted_by) {
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), stream)) {
    text.append(chunk.data(), count);
    if (text.size() > kMaxSourceMegabytes << 20) {
      throw Error(
          "unreadable-source",
          fmt::format("`{}` is over {} MB, the limit for a program; keep data in files, and `load` them",
                      name, kMaxSourceMegabytes),
          wanted_by);
    }
  }
  if (std::ferror(stream) != 0) {
    throw Error("unreadable-source", fmt::format("cannot read `{}`: {}", name, std::strerror(errno)),
                wanted_by);
  }
  return text;
}

std::string read_source_text(const std::filesystem::path& path, Span wanted_by) {
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(path.c_str(), "rb"), close);
  if (!stream) {
    throw Error("unreadable-source", fmt::format("cannot open `{}`: {}", path.c_str(), std::strerror(errno)),
                wanted_by);
  }
  return read_source_text(stream.get(), path.native(), wanted_by);
}

FileId Sources::add(std::string name, std::string text, int first_line) {
  files_.emplace_back(std::move(name), std::move(text), first_line);
  return FileId(files_.size() - 1);
}

FileId Sources::read(const std::filesystem::path& path, Span wanted_by) {
  return add(path.string(), read_source_text(path, wanted_by));
}

std::string_view Sources::text(Span span) const {
  if (!span.valid()) return {};
  return (*this)[span.file].text().substr(span.begin, span.end - span.begin);
}

Location Sources::locate(Span span) const {
  if (!span.valid()) return {};
  const SourceFile& file = (*this)[span.file];
  Location location{.line = file.line_of(span.begin), .column = 1};
  const std::string_view before = file.text().substr(0, span.begin);
  for (std::size_t at = file.line_start(location.line); at < before.size(); unicode::next(before, at)) {
    ++location.column;
  }
  return location;
}

std::string Sources::place(Span span) const {
  if (!span.valid()) return {};
  const Location location = locate(span);
  return fmt::format("{}:{}:{}", (*this)[span.file].name(), location.line, location.column);
}

}  // namespace rosetta
