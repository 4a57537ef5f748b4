#include "runtime/widen.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/error.h"

namespace rosetta {
namespace {

#ifdef __aarch64__
using Half = __fp16;  // GCC 12 has no _Float16 in C++ there
#else
using Half = _Float16;
#endif

std::uint16_t bits_at(const std::byte* bytes) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

// A table, because the compiler's conversion is a slow call unless it may assume F16C.
const std::vector<float>& half_values() {
  static const std::vector<float> values = [] {
    std::vector<float> all(1U << 16U);
    for (std::size_t bits = 0; bits < all.size(); ++bits)
      all[bits] = static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
    return all;
  }();
  return values;
}

// A BitField with the place of each element worked out, which takes several divisions.
class FieldReader {
 public:
  FieldReader(BitField field, int elements) : mask_((1 << field.bits) - 1) {
    for (int i = 0; i < elements; ++i)
      places_.push_back(field.bits == 0 ? Place{} : Place{field.byte_of(i), field.shift_of(i)});
  }

  [[nodiscard]] int read(const std::byte* block, int element) const {
    const Place place = places_[static_cast<std::size_t>(element)];
    return std::to_integer<int>(block[place.byte]) >> place.shift & mask_;
  }

 private:
  struct Place {
    int byte = 0;
    int shift = 0;
  };

  int mask_;
  std::vector<Place> places_;
};

class BlockReader {
 public:
  explicit BlockReader(const BlockFormat& format)
      : format_(format), low_(format.low, format.elements), high_(format.high, format.elements) {}

  void widen(const std::byte* blocks, std::int64_t first, std::span<float> into) const {
    const int group = format_.group == 0 ? format_.elements : format_.group;
    const std::byte* block = blocks + first / format_.elements * format_.bytes;
    auto element = static_cast<int>(first % format_.elements);
    while (!into.empty()) {
      const std::size_t count = std::min(into.size(), static_cast<std::size_t>(group - element % group));
      widen_group(block, element / group, element, into.first(count));
      into = into.subspan(count);
      element += static_cast<int>(count);
      if (element == format_.elements) {
        element = 0;
        block += format_.bytes;
      }
    }
  }

 private:
  static float factor(const std::byte* block, int of_block, int of_groups, int group) {
    const float common = from_half(bits_at(block + of_block));
    if (of_groups == BlockFormat::kNone) return common;
    return common * static_cast<float>(std::to_integer<std::int8_t>(block[of_groups + group]));
  }

  void widen_group(const std::byte* block, int group, int element, std::span<float> into) const {
    const float scale = factor(block, format_.scale, format_.group_scales, group);
    // Adding −0 changes nothing, not even the sign of a zero.
    const float shift = format_.shift == BlockFormat::kNone
                            ? -0.0F
                            : factor(block, format_.shift, format_.group_shifts, group);
    for (float& value : into) {
      int whole = low_.read(block, element);
      if (format_.low.bits == 8) whole = static_cast<std::int8_t>(whole);
      if (format_.high.bits != 0) whole += high_.read(block, element) << format_.low.bits;
      value = scale * static_cast<float>(whole - format_.zero) + shift;
      ++element;
    }
  }

  BlockFormat format_;
  FieldReader low_;
  FieldReader high_;
};

const BlockReader& block_reader(DType quantised) {
  constexpr auto kFirst = static_cast<std::size_t>(DType::Q80);
  static const std::vector<BlockReader> readers = [] {
    std::vector<BlockReader> all;
    for (std::size_t type = kFirst; type <= static_cast<std::size_t>(DType::Q6K); ++type)
      all.emplace_back(block_format(static_cast<DType>(type)));
    return all;
  }();
  return readers.at(static_cast<std::size_t>(quantised) - kFirst);
}

void widen_pairs(const std::byte* bytes, std::span<float> into, auto meaning) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = meaning(bits_at(bytes + 2 * i));
}

}  // namespace

float from_half(std::uint16_t bits) { return half_values()[bits]; }

std::uint16_t to_half(float value) { return std::bit_cast<std::uint16_t>(static_cast<Half>(value)); }

std::int64_t block_size(DType dtype) { return is_quantised(dtype) ? block_format(dtype).elements : 1; }

void widen(DType dtype, const std::byte* bytes, std::int64_t first, std::span<float> into) {
  ensure(is_narrow_real(dtype), "only narrow reals are widened");
  if (is_quantised(dtype)) return block_reader(dtype).widen(bytes, first, into);
  bytes += bytes_for(dtype, first);
  if (dtype == DType::BF16) return widen_pairs(bytes, into, from_bfloat);
  widen_pairs(bytes, into, [&values = half_values()](std::uint16_t bits) { return values[bits]; });
}

}  // namespace rosetta
