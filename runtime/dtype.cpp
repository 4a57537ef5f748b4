#include "runtime/dtype.h"

#include <array>

namespace rosetta {
namespace {

// GGUF's layouts, except that the packed 6-bit scales of Q4_K and Q5_K have a byte each, and their shifts are
// negated so that every shift is added.
constexpr std::array<BlockFormat, 10> kBlockFormats = {{
    {.elements = 32, .bytes = 34, .low = {2, 8, 32}},
    {.elements = 32, .bytes = 18, .low = {2, 4, 16}, .zero = 8},
    {.elements = 32, .bytes = 20, .low = {4, 4, 16}, .shift = 2},
    {.elements = 32, .bytes = 22, .low = {6, 4, 16}, .high = {2, 1, 1}, .zero = 16},
    {.elements = 32, .bytes = 24, .low = {8, 4, 16}, .high = {4, 1, 1}, .shift = 2},
    {.elements = 256,
     .bytes = 148,
     .low = {20, 4, 32},
     .shift = 2,
     .group_scales = 4,
     .group_shifts = 12,
     .group = 32},
    {.elements = 256,
     .bytes = 180,
     .low = {52, 4, 32},
     .high = {20, 1, 32},
     .shift = 2,
     .group_scales = 4,
     .group_shifts = 12,
     .group = 32},
    {.elements = 256,
     .bytes = 210,
     .low = {0, 4, 64},
     .high = {128, 2, 32},
     .zero = 32,
     .scale = 208,
     .group_scales = 192,
     .group = 16},
    {.elements = 32, .bytes = 36, .low = {4, 8, 32}, .shift = 2},
    {.elements = 256,
     .bytes = 292,
     .low = {36, 8, 256},
     .shift = 2,
     .group_scales = 4,
     .group_shifts = 20,
     .group = 16},
}};

}  // namespace

const BlockFormat& block_format(DType quantised) {
  return kBlockFormats.at(static_cast<std::size_t>(quantised) - static_cast<std::size_t>(DType::Q80));
}

std::int64_t bytes_for(DType dtype, std::int64_t count) {
  if (!is_quantised(dtype)) return count * byte_width(dtype);
  return count / block_format(dtype).elements * block_format(dtype).bytes;
}

std::string_view name_of(DType dtype) {
  constexpr std::array<std::string_view, 17> kNames = {"f32",  "f64",  "i64",  "u8",   "i8",   "f16",
                                                       "bf16", "q8_0", "q4_0", "q4_1", "q5_0", "q5_1",
                                                       "q4_k", "q5_k", "q6_k", "q8_s", "q8_ks"};
  return kNames.at(static_cast<std::size_t>(dtype));
}

}  // namespace rosetta
