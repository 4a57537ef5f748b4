#include "runtime/array.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/error.h"
#include "runtime/memory.h"
#include "runtime/widen.h"

namespace rosetta {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kMappedFrom = std::size_t{1} << 21;

std::atomic<std::size_t> allocated{0};

Error too_large(double bytes) {
  const auto others = static_cast<double>(bytes_in_arrays());
  const std::string beside =
      others < kMappedFrom ? "" : fmt::format(" beside {} of others", format_bytes(others));
  return Error("out-of-memory",
               fmt::format("an array of {}{} does not fit in memory, of which this process may use {}",
                           format_bytes(bytes), beside, format_bytes(static_cast<double>(memory_limit()))));
}

std::shared_ptr<std::byte> counted(void* block, std::size_t bytes, auto release) {
  allocated += bytes;
  return {static_cast<std::byte*>(block), [bytes, release](std::byte* start) {
            release(start);
            allocated -= bytes;
          }};
}

// Large arrays come from the kernel, which zeroes a page only when it is first touched.
std::shared_ptr<std::byte> allocate_zeros(std::size_t bytes) {
  if (bytes < kMappedFrom) {
    const std::size_t padded = (bytes / kCacheLine + 1) * kCacheLine;
    void* block = std::aligned_alloc(kCacheLine, padded);
    if (block == nullptr) throw too_large(static_cast<double>(bytes));
    std::memset(block, 0, padded);
    return counted(block, bytes, [](std::byte* start) { std::free(start); });
  }
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw too_large(static_cast<double>(bytes));
  madvise(block, bytes, MADV_HUGEPAGE);
  return counted(block, bytes, [bytes](std::byte* start) { munmap(start, bytes); });
}

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_integral_v<To>) {
    bool fits = false;
    if constexpr (std::is_integral_v<From>) {
      fits = std::in_range<To>(value);
    } else {
      const double end = std::ldexp(1.0, std::numeric_limits<To>::digits);
      fits = value == std::floor(value) && value < end && value >= (std::is_signed_v<To> ? -end : 0.0);
    }
    if (!fits) {
      throw Error("not-whole",
                  fmt::format("{} is not a whole number that fits in {} bits", value, 8 * sizeof(To)));
    }
  }
  return static_cast<To>(value);
}

float widened_at(const Array& narrow, std::int64_t index) {
  float value = 0;
  widen(narrow.dtype(), narrow.bytes(), index, {&value, 1});
  return value;
}

template <typename To>
void widen_all(const Array& narrow, std::span<To> into) {
  if constexpr (std::is_same_v<To, float>) {
    widen(narrow.dtype(), narrow.bytes(), 0, into);
  } else {
    std::array<float, 1024> buffer{};
    for (std::size_t at = 0; at < into.size(); at += buffer.size()) {
      const std::span reals = std::span(buffer).first(std::min(buffer.size(), into.size() - at));
      widen(narrow.dtype(), narrow.bytes(), static_cast<std::int64_t>(at), reals);
      std::ranges::transform(reals, into.data() + at, convert<To, float>);
    }
  }
}

}  // namespace

Array::Array(DType dtype, std::vector<std::int64_t> shape) : dtype_(dtype), shape_(std::move(shape)) {
  const std::int64_t block = block_size(dtype);
  ensure((shape_.empty() ? 1 : shape_.back()) % block == 0, "the last dimension is whole blocks");
  // Counted as a real, since the number of elements may overflow.
  double bytes = static_cast<double>(bytes_for(dtype, block)) / static_cast<double>(block);
  for (const std::int64_t size : shape_) bytes *= static_cast<double>(size);
  const double total = bytes + static_cast<double>(bytes_in_arrays());
  if (total >= kMappedFrom && total > static_cast<double>(memory_limit())) throw too_large(bytes);
  bytes_ = allocate_zeros(static_cast<std::size_t>(bytes));
}

Array::Array(DType dtype, std::vector<std::int64_t> shape, std::shared_ptr<std::byte> bytes)
    : dtype_(dtype), shape_(std::move(shape)), bytes_(std::move(bytes)) {}

std::int64_t Array::count() const {
  std::int64_t count = 1;
  for (const std::int64_t size : shape_) count *= size;
  return count;
}

double Array::real_at(std::int64_t index) const {
  if (is_narrow_real(dtype_)) return widened_at(*this, index);
  return visit_dtype(
      dtype_, [&]<typename T>(T) { return static_cast<double>(reinterpret_cast<const T*>(bytes())[index]); });
}

std::int64_t Array::whole_at(std::int64_t index) const {
  if (is_narrow_real(dtype_)) return convert<std::int64_t>(widened_at(*this, index));
  return visit_dtype(dtype_, [&]<typename T>(T) {
    return convert<std::int64_t>(reinterpret_cast<const T*>(bytes())[index]);
  });
}

Array Array::converted(DType dtype) const {
  if (dtype == dtype_) return *this;
  ensure(!is_narrow_real(dtype), "nothing is converted to a narrow real");
  Array result(dtype, shape_);
  if (is_narrow_real(dtype_)) {
    visit_dtype(dtype, [&]<typename To>(To) { widen_all(*this, result.elements<To>()); });
    return result;
  }
  visit_dtype(dtype_, [&]<typename From>(From) {
    visit_dtype(dtype, [&]<typename To>(To) {
      std::ranges::transform(elements<From>(), result.elements<To>().begin(), convert<To, From>);
    });
  });
  return result;
}

std::int64_t bytes_in_arrays() { return static_cast<std::int64_t>(allocated.load()); }

std::vector<std::int64_t> dense_strides(std::span<const std::int64_t> shape) {
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t d = shape.size(); d-- > 1;) strides[d - 1] = strides[d] * shape[d];
  return strides;
}

}  // namespace rosetta
