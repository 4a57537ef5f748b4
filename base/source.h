#pragma once

#include <cstdint>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"

namespace rosetta {

inline constexpr std::string_view kByteOrderMark = "\uFEFF";

// A program's bytes. These throw the Error "unreadable-source", placed at `wanted_by`.
[[nodiscard]] std::string read_source_text(const std::filesystem::path& path, Span wanted_by = {});
[[nodiscard]] std::string read_source_text(std::FILE* stream, std::string_view name, Span wanted_by = {});

// A place as people count it: from 1, and in characters.
struct Location {
  int line = 0;
  int column = 0;
};

// The text of one program, as it was saved but for a byte-order mark. Lines end at LF, CRLF or CR.
class SourceFile {
 public:
  SourceFile(std::string name, std::string text, int first_line);

  // The path as the user gave it, or a word such as "prelude".
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool has_byte_order_mark() const { return has_byte_order_mark_; }
  [[nodiscard]] int line_of(std::uint32_t offset) const;
  [[nodiscard]] std::uint32_t line_start(int line) const;
  // Without its line end.
  [[nodiscard]] std::string_view line_text(int line) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  int first_line_;
  bool has_byte_order_mark_;
};

// Every text that a span can point into. References to its files stay valid as it grows.
class Sources {
 public:
  // A piece of a longer text, as the REPL reads them, gives the number of its first line.
  FileId add(std::string name, std::string text, int first_line = 1);
  // Throws as read_source_text does.
  FileId read(const std::filesystem::path& path, Span wanted_by = {});

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] const SourceFile& operator[](FileId file) const { return files_.at(file.index()); }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] Location locate(Span span) const;
  // "file:line:column"
  [[nodiscard]] std::string place(Span span) const;

 private:
  std::deque<SourceFile> files_;
};

// From the start of `first` to the end of `last`, in one file.
[[nodiscard]] inline Span cover(Span first, Span last) { return {first.file, first.begin, last.end}; }

}  // namespace rosetta
