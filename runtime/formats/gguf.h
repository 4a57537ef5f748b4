#pragma once

#include "runtime/formats/tensor.h"

namespace rosetta::formats {

struct GgufArchive {
  Archive tensors;
  bool is_part = false;  // of a model that was split into several files
};

// Metadata, a list of tensors, then each tensor's bytes at an aligned offset. The file must outlive the
// archive.
[[nodiscard]] GgufArchive open_gguf(const InputFile& file);

}  // namespace rosetta::formats
