#pragma once

#include <cstdint>

#include "base/id.h"

namespace rosetta {

using FileId = Id<struct FileTag>;

// A range of bytes in one source file. The default is no place at all.
struct Span {
  FileId file;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] bool valid() const { return file.valid(); }
  friend auto operator<=>(const Span&, const Span&) = default;
};

}  // namespace rosetta
