#include "stored.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>

#include "generator/dice.h"
#include "runtime/widen.h"

namespace rosetta::random_programs {
namespace {

using generator::Dice;

DType type_named(const std::string& name) {
  for (int at = 0; at <= static_cast<int>(kLastDType); ++at) {
    if (name_of(static_cast<DType>(at)) == name) return static_cast<DType>(at);
  }
  throw Error("file-missing", "no stored type is called " + name);
}

// Of either sign, and at most `most`.
std::uint16_t random_half(Dice& dice, double most) {
  return to_half(static_cast<float>(std::ldexp(std::round(dice.real() * 1024), std::ilogb(most) - 10)));
}

// Any bits will do, but for the scales.
void tame_blocks(const Array& array, Dice& dice) {
  const BlockFormat& format = block_format(array.dtype());
  const double group = format.group == 0 ? 1 : 128;
  const double largest = group * std::ldexp(1, format.low.bits + format.high.bits);
  for (std::int64_t block = 0; block < array.byte_count(); block += format.bytes) {
    for (const auto& [offset, most] : {std::pair(format.scale, 2 / largest), {format.shift, 0.5 / group}}) {
      const std::uint16_t bits = random_half(dice, most);
      if (offset != BlockFormat::kNone) std::memcpy(array.bytes() + block + offset, &bits, sizeof bits);
    }
  }
}

}  // namespace

Loaded RandomFiles::load(const LoadRequest& request) {
  const DType dtype = type_named(request.path.filename().string());
  std::vector<std::int64_t> shape;
  for (const DeclaredAxis& axis : request.axes) shape.push_back(axis.size.value_or(1));
  if ((shape.empty() ? 1 : shape.back()) % block_size(dtype) != 0)
    throw Error("data-size", "the last axis is no whole number of blocks");

  Dice dice(seed_ ^ std::hash<std::string>()(request.variable));
  const Array array(dtype, shape);
  if (dtype == DType::F32) {
    for (float& element : array.elements<float>()) element = static_cast<float>(dice.real());
  } else if (dtype == DType::F16 || dtype == DType::BF16) {
    for (std::uint16_t& bits : array.elements<std::uint16_t>())
      bits = dtype == DType::F16 ? random_half(dice, 1) : to_bfloat(static_cast<float>(dice.real()));
  } else {
    for (std::byte& bits : std::span(array.bytes(), array.byte_count()))
      bits = static_cast<std::byte>(dice.below(256));
    if (is_quantised(dtype)) tame_blocks(array, dice);
  }
  return {array};
}

}  // namespace rosetta::random_programs
