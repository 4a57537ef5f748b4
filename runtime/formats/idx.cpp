#include "runtime/formats/idx.h"

#include <optional>

namespace rosetta::formats {
namespace {

std::optional<Encoding> idx_encoding(std::uint64_t code) {
  using Kind = Encoding::Kind;
  switch (code) {
    case 0x08: return Encoding{Kind::Unsigned, 1};
    case 0x09: return Encoding{Kind::Signed, 1};
    case 0x0B: return Encoding{Kind::Signed, 2, true};
    case 0x0C: return Encoding{Kind::Signed, 4, true};
    case 0x0D: return Encoding{Kind::Real, 4, true};
    case 0x0E: return Encoding{Kind::Real, 8, true};
    default: return std::nullopt;
  }
}

}  // namespace

// Two zero bytes, a type code, the rank, a 32-bit size per dimension, then the elements; all big-endian.
Tensor open_idx(const InputFile& file) {
  Tensor tensor{.data = stream_inflated(file)};
  const std::optional<Encoding> encoding = idx_encoding(tensor.data.read_unsigned(3, /*big_endian=*/true));
  if (!encoding) {
    throw malformed(
        "it is no IDX file, and its name does not end in .npy, .npz, .safetensors, .gguf, .csv, .tsv, .txt "
        "or .bin");
  }
  tensor.encoding = *encoding;
  tensor.shape.resize(tensor.data.read_unsigned(1));
  for (std::int64_t& size : tensor.shape) {
    size = static_cast<std::int64_t>(tensor.data.read_unsigned(4, /*big_endian=*/true));
  }
  return tensor;
}

}  // namespace rosetta::formats
