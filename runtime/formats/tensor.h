#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/array.h"
#include "runtime/formats/encoding.h"
#include "runtime/formats/input.h"

namespace rosetta::formats {

// An array in a binary file, with its header read and its elements still to come.
struct Tensor {
  Encoding encoding;
  std::vector<std::int64_t> shape;
  bool column_major = false;
  std::vector<std::string> axes;                 // the names that the file records, if it does
  std::vector<std::vector<std::string>> labels;  // likewise, by dimension: one per coordinate, or none
  ByteStream data;
};

// A file of tensors under keys. Each is opened when it is wanted.
using Archive = std::map<std::string, std::function<Tensor()>>;

// Refuses a tensor with no elements, or with more than its file can hold.
void check_size(const Tensor& tensor);

// Where one dimension of a tensor goes in an array.
struct Placement {
  std::int64_t stride = 1;
  std::vector<std::int64_t> coordinates;  // the array's, for each of the tensor's; empty if they are the same
};

// Reads each element to `into`, at `offset` plus its coordinates there times their strides. However it is
// converted, transposed or reordered on the way, only a small buffer stands in between. If `into` is
// quantised, the last dimension must be the last there too, and in order.
void read_elements(Tensor tensor, const Array& into, std::int64_t offset, std::vector<Placement> placements);

// The elements of an array as every binary format here stores them.
[[nodiscard]] inline std::string_view raw_bytes(const Array& array) {
  return {reinterpret_cast<const char*>(array.bytes()), static_cast<std::size_t>(array.byte_count())};
}

}  // namespace rosetta::formats
