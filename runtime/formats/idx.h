#pragma once

#include "runtime/formats/tensor.h"

namespace rosetta::formats {

// The format of MNIST, plain or gzip.
[[nodiscard]] Tensor open_idx(const InputFile& file);

}  // namespace rosetta::formats
