#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/formats/input.h"

namespace rosetta::formats {

// What loading needs of a GGUF header, not yet compared with the rest of the file.
struct GgufHeader {
  struct Entry {
    std::vector<std::int64_t> shape;  // outermost first, though the file lists it last
    std::uint32_t type = 0;
    std::int64_t offset = 0;  // from `data_start`
  };

  std::map<std::string, Entry> tensors;
  std::int64_t alignment = 32;
  std::int64_t data_start = 0;
  bool is_part = false;  // of a model that was split into several files
};

[[nodiscard]] GgufHeader read_gguf_header(const InputFile& file);

}  // namespace rosetta::formats
