#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rosetta {

// How elements are stored. Computed values are F32, F64 or I64. The rest keep loaded data as narrow as its
// file has it, and are widened where they are read.
enum class DType {
  F32,
  F64,
  I64,
  U8,
  I8,
  F16,
  BF16,
  // Quantised reals, in blocks along the last dimension, whose size is a multiple of a block's.
  Q80,
  Q40,
  Q41,
  Q50,
  Q51,
  Q4K,
  Q5K,
  Q6K,
  // No file has these two. They hold any blocks of their lengths, so a stack may mix types.
  Q8S,
  Q8KS,
};
inline constexpr DType kLastDType = DType::Q8KS;

[[nodiscard]] constexpr bool is_whole(DType dtype) {
  return dtype == DType::I64 || dtype == DType::U8 || dtype == DType::I8;
}
[[nodiscard]] constexpr bool is_quantised(DType dtype) { return dtype >= DType::Q80; }
// A real that is widened to F32 when it is read.
[[nodiscard]] constexpr bool is_narrow_real(DType dtype) { return dtype >= DType::F16; }

// For a quantised type it is 1, which serves only estimates: see bytes_for().
[[nodiscard]] constexpr std::int64_t byte_width(DType dtype) {
  if (dtype == DType::F64 || dtype == DType::I64) return 8;
  return dtype == DType::F32 ? 4 : dtype == DType::F16 || dtype == DType::BF16 ? 2 : 1;
}
// Of so many elements, which are whole blocks if the type has them.
[[nodiscard]] std::int64_t bytes_for(DType dtype, std::int64_t count);
// As "f32", "bf16" or "q4_0".
[[nodiscard]] std::string_view name_of(DType dtype);

// Where a block keeps some bits of each element. `run` neighbouring elements lie in neighbouring bytes, and
// the next `run` in the next higher bits of the same bytes, until those are full.
struct BitField {
  int offset = 0;  // in bytes
  int bits = 0;    // 0 if the format lacks the field
  int run = 1;

  [[nodiscard]] constexpr int byte_of(int element) const {
    return offset + element / (run * 8 / bits) * run + element % run;
  }
  [[nodiscard]] constexpr int shift_of(int element) const { return element / run % (8 / bits) * bits; }
};

// A block as an Array holds it. Element i has the whole number q = low + high × 2^low.bits − zero, and, with
// each operation rounded to f32, the value
//
//   (scale × group_scales[i ÷ group]) × q + (shift × group_shifts[i ÷ group])
//
// where a factor or a term that the format lacks is left out.
struct BlockFormat {
  static constexpr int kNone = -1;

  int elements = 0;
  int bytes = 0;
  BitField low;  // signed, if it has 8 bits
  BitField high;
  int zero = 0;
  // Offsets in bytes: of one f16 each, then of a signed byte for each group.
  int scale = 0;
  int shift = kNone;
  int group_scales = kNone;
  int group_shifts = kNone;
  int group = 0;
};

[[nodiscard]] const BlockFormat& block_format(DType quantised);

// Calls `visit` with a zero of the C++ type that stores `dtype`, which is no narrow real.
template <typename Visitor>
decltype(auto) visit_dtype(DType dtype, Visitor&& visit) {
  if (dtype == DType::F32) return visit(float{});
  if (dtype == DType::F64) return visit(double{});
  if (dtype == DType::I64) return visit(std::int64_t{});
  if (dtype == DType::I8) return visit(std::int8_t{});
  return visit(std::uint8_t{});
}

}  // namespace rosetta
