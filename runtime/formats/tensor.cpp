#include "runtime/formats/tensor.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "runtime/memory.h"
#include "runtime/strided.h"

namespace rosetta::formats {
namespace {

void read_through_buffer(const Tensor& tensor, std::int64_t count, const Array& into, std::int64_t offset,
                         std::span<const std::int64_t> strides) {
  const std::int64_t batch = std::min<std::int64_t>(count, 1 << 15);
  std::vector<std::byte> buffer(static_cast<std::size_t>(batch) * tensor.encoding.width);
  const Array decoded(into.dtype(), {batch});
  StridedWalk walk(tensor.shape, strides);
  for (std::int64_t left = count; left > 0; left -= batch) {
    const auto taken = static_cast<std::size_t>(std::min(left, batch));
    const std::span bytes = std::span(buffer).first(taken * tensor.encoding.width);
    tensor.data->read(bytes);
    decode(tensor.encoding, bytes, decoded);
    visit_dtype(into.dtype(), [&]<typename T>(T) {
      T* origin = into.elements<T>().data() + offset;
      for (const T element : decoded.elements<T>().first(taken)) {
        origin[walk.offset()] = element;
        walk.advance();
      }
    });
  }
}

}  // namespace

void check_size(const Tensor& tensor) {
  if (std::ranges::count(tensor.shape, 0) > 0) {
    throw Error("file-shape", "its array is empty, and an axis needs at least one coordinate");
  }
  auto bytes = static_cast<double>(tensor.encoding.width);
  for (const std::int64_t size : tensor.shape) bytes *= static_cast<double>(size);
  if (bytes > static_cast<double>(tensor.data->most_left())) {
    throw malformed(
        fmt::format("its header declares {} of data, more than it holds; the file is cut short or damaged",
                    format_bytes(bytes)));
  }
}

void read_elements(Tensor tensor, const Array& into, std::int64_t offset, std::vector<std::int64_t> strides) {
  if (tensor.column_major) {
    std::ranges::reverse(tensor.shape);
    std::ranges::reverse(strides);
  }
  std::int64_t count = 1;
  for (const std::int64_t size : tensor.shape) count *= size;

  if (tensor.encoding == encoding_of(into.dtype()) && is_dense(tensor.shape, strides)) {
    const std::int64_t width = byte_width(into.dtype());
    tensor.data->read({into.bytes() + offset * width, static_cast<std::size_t>(count * width)});
  } else {
    read_through_buffer(tensor, count, into, offset, strides);
  }
  tensor.data->expect_end();
}

}  // namespace rosetta::formats
