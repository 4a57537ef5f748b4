#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace rosetta {

using Shape = std::span<const std::int64_t>;

// Copies the first so many coordinates of each dimension from one dense array to another.
inline void copy_corner(Shape corner, std::int64_t element_bytes, const std::byte* from, Shape from_shape,
                        std::byte* to, Shape to_shape) {
  std::int64_t from_stride = element_bytes;
  std::int64_t to_stride = element_bytes;
  bool is_one_run = true;
  for (std::size_t inner = 1; inner < corner.size(); ++inner) {
    from_stride *= from_shape[inner];
    to_stride *= to_shape[inner];
    is_one_run = is_one_run && from_shape[inner] == corner[inner] && to_shape[inner] == corner[inner];
  }
  if (is_one_run) {
    std::memcpy(to, from, (corner.empty() ? 1 : corner[0]) * from_stride);
    return;
  }
  for (std::int64_t row = 0; row < corner[0]; ++row) {
    copy_corner(corner.subspan(1), element_bytes, from + row * from_stride, from_shape.subspan(1),
                to + row * to_stride, to_shape.subspan(1));
  }
}

}  // namespace rosetta
