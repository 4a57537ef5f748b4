#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/lsp/analysis.h"

// How the protocol names files, and places in them.
namespace rosetta::lsp {

// What a position's `character` counts. `M̂` is 3, 2 and 2 of these, and `𝑥` is 4, 2 and 1.
enum class Encoding { Utf8, Utf16, Utf32 };

// Both count from 0.
struct Position {
  std::int64_t line = 0;
  std::int64_t character = 0;
};

[[nodiscard]] Position position_of(const SourceFile& file, std::uint32_t offset, Encoding encoding);
// A position past the end of its line or its file means that end, and one inside a character means its start.
[[nodiscard]] std::uint32_t offset_of(const SourceFile& file, Position position, Encoding encoding);

[[nodiscard]] std::string uri_of(const Path& path);
// A document that is no file gets a name in the present folder, which no other has.
[[nodiscard]] Path path_of(std::string_view uri);

}  // namespace rosetta::lsp
