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
class Field {
 public:
  Field(BitField field, int elements) : mask_((1 << field.bits) - 1) {
    for (int i = 0; i < elements; ++i)
      places_.push_back(field.bits == 0 ? Place{} : Place{field.byte_of(i), field.shift_of(i)});
  }

  [[nodiscard]] int read(const std::byte* block, int element) const {
    const Place place = places_[static_cast<std::size_t>(element)];
    return std::to_integer<int>(block[place.byte]) >> place.shift & mask_;
  }
  // Into bits that are clear.
  void write(std::byte* block, int element, int bits) const {
    const Place place = places_[static_cast<std::size_t>(element)];
    block[place.byte] |= static_cast<std::byte>((bits & mask_) << place.shift);
  }

 private:
  struct Place {
    int byte = 0;
    int shift = 0;
  };

  int mask_;
  std::vector<Place> places_;
};

class Blocks {
 public:
  explicit Blocks(const BlockFormat& format)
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

  // Writes the same values as a block of a type that holds this one.
  void recode(const std::byte* block, const Blocks& wider, std::byte* into) const {
    const BlockFormat& to = wider.format_;
    std::fill_n(into, to.bytes, std::byte{0});
    std::copy_n(block + format_.scale, 2, into + to.scale);
    if (format_.shift != BlockFormat::kNone) {
      std::copy_n(block + format_.shift, 2, into + to.shift);
    } else if (to.shift != BlockFormat::kNone) {
      into[to.shift + 1] = std::byte{0x80};  // −0
    }
    for (const auto& [own, theirs] :
         {std::pair(format_.group_scales, to.group_scales), {format_.group_shifts, to.group_shifts}}) {
      for (int first = 0; own != BlockFormat::kNone && first < to.elements; first += to.group)
        into[theirs + first / to.group] = block[own + first / format_.group];
    }
    for (int element = 0; element < to.elements; ++element) {
      const int bits = whole(block, element) + to.zero;
      wider.low_.write(into, element, bits);
      wider.high_.write(into, element, bits >> to.low.bits);
    }
  }

 private:
  [[nodiscard]] int whole(const std::byte* block, int element) const {
    const int low = low_.read(block, element);
    if (format_.low.bits == 8) return static_cast<std::int8_t>(low);
    return low + (format_.high.bits == 0 ? 0 : high_.read(block, element) << format_.low.bits) - format_.zero;
  }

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
    for (float& value : into) value = scale * static_cast<float>(whole(block, element++)) + shift;
  }

  BlockFormat format_;
  Field low_;
  Field high_;
};

const Blocks& blocks_of(DType quantised) {
  constexpr auto kFirst = static_cast<std::size_t>(DType::Q80);
  static const std::vector<Blocks> types = [] {
    std::vector<Blocks> all;
    for (std::size_t type = kFirst; type <= static_cast<std::size_t>(kLastDType); ++type)
      all.emplace_back(block_format(static_cast<DType>(type)));
    return all;
  }();
  return types.at(static_cast<std::size_t>(quantised) - kFirst);
}

// The least whole number of a format, and the one after its greatest.
std::pair<int, int> range_of(const BlockFormat& format) {
  const int least = format.low.bits == 8 ? INT8_MIN : -format.zero;
  return {least, least + (1 << (format.low.bits + format.high.bits))};
}

bool holds(const BlockFormat& wide, const BlockFormat& narrow) {
  return wide.elements == narrow.elements && wide.group <= narrow.group &&
         (wide.shift != BlockFormat::kNone || narrow.shift == BlockFormat::kNone) &&
         range_of(wide).first <= range_of(narrow).first && range_of(wide).second >= range_of(narrow).second;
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
  if (is_quantised(dtype)) return blocks_of(dtype).widen(bytes, first, into);
  bytes += bytes_for(dtype, first);
  if (dtype == DType::BF16) return widen_pairs(bytes, into, from_bfloat);
  widen_pairs(bytes, into, [&values = half_values()](std::uint16_t bits) { return values[bits]; });
}

std::optional<DType> common_blocks(const std::set<DType>& dtypes) {
  std::optional<DType> narrowest;
  for (auto number = static_cast<int>(DType::Q80); number <= static_cast<int>(kLastDType); ++number) {
    const auto dtype = static_cast<DType>(number);
    const BlockFormat& format = block_format(dtype);
    const auto is_held = [&](DType other) {
      return is_quantised(other) && holds(format, block_format(other));
    };
    if (std::ranges::all_of(dtypes, is_held) && (!narrowest || format.bytes < block_format(*narrowest).bytes))
      narrowest = dtype;
  }
  return narrowest;
}

void recode_blocks(DType from, std::span<const std::byte> blocks, DType to, std::byte* into) {
  ensure(holds(block_format(to), block_format(from)), "blocks are recoded only as a type that holds them");
  const auto width = static_cast<std::size_t>(block_format(from).bytes);
  for (std::size_t at = 0; at < blocks.size(); at += width, into += block_format(to).bytes)
    blocks_of(from).recode(&blocks[at], blocks_of(to), into);
}

}  // namespace rosetta
