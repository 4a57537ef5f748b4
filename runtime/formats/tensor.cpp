#include "runtime/formats/tensor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>

#include "runtime/memory.h"
#include "runtime/strided.h"
#include "runtime/widen.h"

namespace rosetta::formats {
namespace {

// Passes the common widths as constants, so that a copy of one is a single move.
void visit_width(std::size_t width, auto visit) {
  switch (width) {
    case 1: return visit(std::integral_constant<std::size_t, 1>());
    case 2: return visit(std::integral_constant<std::size_t, 2>());
    case 4: return visit(std::integral_constant<std::size_t, 4>());
    case 8: return visit(std::integral_constant<std::size_t, 8>());
    default: return visit(width);
  }
}

// `walk` goes over the elements of `into` that are to be filled, or its blocks if it has them, and `place`
// gives the offset of the one that it has come to.
void read_through_buffer(Tensor& tensor, std::int64_t count, const Array& into, StridedWalk walk,
                         auto place) {
  const Encoding encoding = tensor.encoding;
  const auto stored_bytes = [&](std::int64_t elements) {
    return static_cast<std::size_t>(elements / encoding.elements()) * encoding.width;
  };
  const std::int64_t batch = std::min<std::int64_t>(count, 1 << 15);  // whole blocks of any type
  std::vector<std::byte> buffer(stored_bytes(batch));
  const Array decoded(into.dtype(), {batch});
  for (std::int64_t left = count; left > 0; left -= batch) {
    const std::int64_t taken = std::min(left, batch);
    const std::span bytes = std::span(buffer).first(stored_bytes(taken));
    tensor.data.read(bytes);
    decode(encoding, bytes, decoded);
    visit_width(encoding_of(into.dtype()).width, [&, to = into.bytes()](auto width) {
      const std::byte* end = decoded.bytes() + bytes_for(into.dtype(), taken);
      for (const std::byte* from = decoded.bytes(); from != end; from += width) {
        std::memcpy(to + static_cast<std::size_t>(place(walk)) * width, from, width);
        walk.advance();
      }
    });
  }
}

std::int64_t reordered_offset(const StridedWalk& walk, std::span<const Placement> placements) {
  std::int64_t offset = 0;
  for (std::size_t d = 0; d < placements.size(); ++d) {
    const auto& [stride, coordinates] = placements[d];
    const std::int64_t own = walk.coordinate(d);
    offset += stride * (coordinates.empty() ? own : coordinates[static_cast<std::size_t>(own)]);
  }
  return offset;
}

}  // namespace

void check_size(const Tensor& tensor) {
  if (std::ranges::count(tensor.shape, 0) > 0) {
    throw Error("file-shape", "its array is empty, and an axis needs at least one coordinate");
  }
  auto bytes = static_cast<double>(tensor.encoding.width) / static_cast<double>(tensor.encoding.elements());
  for (const std::int64_t size : tensor.shape) bytes *= static_cast<double>(size);
  if (bytes > static_cast<double>(tensor.data.most_left())) {
    throw malformed(
        fmt::format("its header declares {} of data, more than it holds; the file is cut short or damaged",
                    format_bytes(bytes)));
  }
}

void read_elements(Tensor tensor, const Array& into, std::int64_t offset, std::vector<Placement> placements) {
  if (tensor.column_major) {
    std::ranges::reverse(tensor.shape);
    std::ranges::reverse(placements);
  }
  std::int64_t count = 1;
  for (const std::int64_t size : tensor.shape) count *= size;
  if (is_quantised(into.dtype())) {
    // Blocks move whole, so places are counted in them.
    const std::int64_t block = block_size(into.dtype());
    tensor.shape.back() /= block;
    offset /= block;
    for (Placement& outer : std::span(placements).first(placements.size() - 1)) outer.stride /= block;
  }
  std::vector<std::int64_t> strides;
  for (const Placement& placement : placements) strides.push_back(placement.stride);

  if (!std::ranges::all_of(placements, [](const Placement& one) { return one.coordinates.empty(); })) {
    read_through_buffer(tensor, count, into, {tensor.shape, strides},
                        [&](const StridedWalk& walk) { return offset + reordered_offset(walk, placements); });
  } else if (tensor.encoding == encoding_of(into.dtype()) && is_dense(tensor.shape, strides)) {
    tensor.data.read({into.bytes() + static_cast<std::size_t>(offset) * tensor.encoding.width,
                      static_cast<std::size_t>(bytes_for(into.dtype(), count))});
  } else {
    read_through_buffer(tensor, count, into, {tensor.shape, strides},
                        [offset](const StridedWalk& walk) { return offset + walk.offset(); });
  }
  tensor.data.expect_end();
}

}  // namespace rosetta::formats
