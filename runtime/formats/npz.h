#pragma once

#include <memory>
#include <ostream>
#include <span>

#include "runtime/formats/tensor.h"

namespace rosetta::formats {

// A zip archive of .npy files, one per key.
[[nodiscard]] std::unique_ptr<Archive> open_npz(const InputFile& file);

void write_npz(std::ostream& out, std::span<const NamedArray> arrays);

}  // namespace rosetta::formats
