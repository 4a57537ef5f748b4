#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/dtype.h"

namespace rosetta {

// Dense elements, last dimension fastest. Copies share their bytes.
class Array {
 public:
  Array() = default;
  // Zeros, aligned to a cache line. Throws an Error if they do not fit in memory beside all other arrays.
  Array(DType dtype, std::vector<std::int64_t> shape);
  // Elements that live elsewhere, such as in a mapped file; `bytes` keeps them alive.
  Array(DType dtype, std::vector<std::int64_t> shape, std::shared_ptr<std::byte> bytes);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::int64_t byte_count() const { return bytes_for(dtype_, count()); }
  [[nodiscard]] std::byte* bytes() const { return bytes_.get(); }
  template <typename T>
  [[nodiscard]] std::span<T> elements() const {
    return {reinterpret_cast<T*>(bytes()), static_cast<std::size_t>(count())};
  }

  [[nodiscard]] double real_at(std::int64_t index) const;
  [[nodiscard]] std::int64_t whole_at(std::int64_t index) const;
  // This array itself, if it has that type already. Throws an Error if a whole type cannot hold an element.
  [[nodiscard]] Array converted(DType dtype) const;

 private:
  DType dtype_ = DType::F64;
  std::vector<std::int64_t> shape_;
  std::shared_ptr<std::byte> bytes_;
};

// The bytes that all this process's arrays have allocated, and not yet freed.
[[nodiscard]] std::int64_t bytes_in_arrays();

// How many elements lie between neighbours along each dimension of a dense array.
[[nodiscard]] std::vector<std::int64_t> dense_strides(std::span<const std::int64_t> shape);

inline constexpr const char* kUnnamedAxis = "_";

// One dimension of an array, as the user knows it.
struct Dimension {
  std::string name;                 // "_" for an unnamed axis
  std::vector<std::string> labels;  // one per coordinate, or none
};

// An array on its way to a screen or a file.
struct NamedArray {
  std::string name;  // leaves of tuples as `P.w` or `T.0`; empty for a bare expression
  std::vector<Dimension> dimensions;
  Array array;
};

}  // namespace rosetta
