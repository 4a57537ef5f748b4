#include <cmath>
#include <cstring>
#include <random>

#include "gguf_fixture.h"
#include "runtime/widen.h"

namespace rosetta {
namespace {

struct Quantised {
  DType dtype;
  std::uint32_t type;  // GGUF's number
  int elements;
  int bytes;
};

constexpr Quantised kQuantised[] = {
    {DType::Q80, 8, 32, 34},    {DType::Q40, 2, 32, 18},    {DType::Q41, 3, 32, 20},
    {DType::Q50, 6, 32, 22},    {DType::Q51, 7, 32, 24},    {DType::Q4K, 12, 256, 144},
    {DType::Q5K, 13, 256, 176}, {DType::Q6K, 14, 256, 210},
};

// Element `i` of a block as the file has it. This shares nothing with the table that the runtime goes by.
float stored_element(DType dtype, std::string_view block, int i) {
  const auto byte = [&](int at) {
    return int{static_cast<std::uint8_t>(block.at(static_cast<std::size_t>(at)))};
  };
  const auto bits = [&](int at, int shift, int count) { return byte(at) >> shift & ((1 << count) - 1); };
  const auto real = [](int whole) { return static_cast<float>(whole); };
  const auto half = [&](int at) {  // which is finite
    const int exponent = bits(at + 1, 2, 5);
    const int mantissa = byte(at) + 256 * bits(at + 1, 0, 2) + (exponent == 0 ? 0 : 1024);
    return std::ldexp(real(mantissa), std::max(exponent, 1) - 25) * (byte(at + 1) < 128 ? 1.0F : -1.0F);
  };
  const auto nibble = [&](int at) { return bits(at + i % 16, i / 16 * 4, 4); };
  const auto fifth = [&](int at) { return 16 * bits(at + i / 8, i % 8, 1); };
  switch (dtype) {
    case DType::Q80: return half(0) * real(static_cast<std::int8_t>(byte(2 + i)));
    case DType::Q40: return half(0) * real(nibble(2) - 8);
    case DType::Q41: return half(0) * real(nibble(4)) + half(2);
    case DType::Q50: return half(0) * real(nibble(6) + fifth(2) - 16);
    case DType::Q51: return half(0) * real(nibble(8) + fifth(4)) + half(2);
    case DType::Q6K: {
      const int low = bits(i / 128 * 64 + i % 64, i % 128 / 64 * 4, 4);
      const int high = bits(128 + i / 128 * 32 + i % 32, i % 128 / 32 * 2, 2);
      return half(208) * real(static_cast<std::int8_t>(byte(192 + i / 16))) * real(low + 16 * high - 32);
    }
    default: {
      const int g = i / 32;
      const int scale = g < 4 ? bits(4 + g, 0, 6) : bits(8 + g, 0, 4) + 16 * bits(g, 6, 2);
      const int least = g < 4 ? bits(8 + g, 0, 6) : bits(8 + g, 4, 4) + 16 * bits(4 + g, 6, 2);
      const int low = bits((dtype == DType::Q4K ? 16 : 48) + g / 2 * 32 + i % 32, g % 2 * 4, 4);
      const int high = dtype == DType::Q4K ? 0 : bits(16 + i % 32, g, 1);
      return half(0) * real(scale) * real(low + 16 * high) - half(2) * real(least);
    }
  }
}

class BlocksTest : public GgufTest, public testing::WithParamInterface<Quantised> {
 protected:
  // Random bytes, but for one bit of each f16, which keeps it finite.
  Gguf::Tensor random_tensor(std::string key, Shape shape, const Quantised& format = GetParam()) {
    Gguf::Tensor tensor{std::move(key), format.type, std::move(shape)};
    for (std::int64_t left = tensor.shape[0] * tensor.shape[1]; left > 0; left -= format.elements) {
      std::string block(static_cast<std::size_t>(format.bytes), '\0');
      for (char& byte : block) byte = static_cast<char>(random());
      for (const std::size_t at : {std::size_t{1}, std::size_t{3}, block.size() - 1}) block[at] &= ~4;
      for (int i = 0; i < format.elements; ++i) values.push_back(stored_element(format.dtype, block, i));
      tensor.data += block;
    }
    return tensor;
  }

  std::mt19937 random{7};
  Values values;  // of all the tensors so far
};

TEST_P(BlocksTest, ValuesAreExactHoweverTheyAreRead) {
  write(kName, Gguf{{random_tensor("w", {70, 512})}}.bytes());  // more than one buffer of them
  const Array blocks = load(narrow("w", {"row", "col"}));
  EXPECT_EQ(blocks.dtype(), GetParam().dtype);
  EXPECT_EQ(blocks.shape(), Shape({70, 512}));
  Values each;
  for (std::int64_t i = 0; i < blocks.count(); ++i) each.push_back(blocks.real_at(i));
  const Array wide = load(request(kName, {"row", "col"}));
  EXPECT_EQ(wide.dtype(), DType::F64);
  // By their bits, which tell the two zeros apart.
  for (const Values& found :
       {each, values_of(blocks), values_of(blocks.converted(DType::F32)), values_of(wide)})
    EXPECT_EQ(std::memcmp(found.data(), values.data(), values.size() * sizeof(double)), 0);
}

TEST_P(BlocksTest, AStackKeepsThemWhileTheyLieAlongItsLastAxis) {
  write(kName, Gguf{{random_tensor("h.0", {3, 512}), random_tensor("h.1", {3, 512})}}.bytes());
  const std::tuple<std::vector<std::string>, Shape, DType> cases[] = {
      {{"layer", "row", "col"}, {1536, 512, 1}, GetParam().dtype},
      {{"row", "layer", "col"}, {512, 1024, 1}, GetParam().dtype},
      {{"row", "col", "layer"}, {1, 1024, 2}, DType::F32},
  };
  for (const auto& [axes, strides, dtype] : cases) {
    const Array stack = load(narrow("h.{layer}", axes));
    EXPECT_EQ(stack.dtype(), dtype);
    Values found;
    for (std::int64_t i = 0; i < stack.count(); ++i)
      found.push_back(stack.real_at(i / 1536 * strides[0] + i / 512 % 3 * strides[1] + i % 512 * strides[2]));
    EXPECT_EQ(found, values);
  }
}

TEST_P(BlocksTest, BesideOtherBlocksOfTheirLengthTheyStayBlocksAndKeepEveryBit) {
  for (const Quantised& other : kQuantised) {
    SCOPED_TRACE(name_of(other.dtype));
    values.clear();
    write(kName, Gguf{{random_tensor("h.0", {70, 512}), random_tensor("h.1", {70, 512}, other)}}.bytes());
    const Array stack = load(narrow("h.{layer}", {"layer", "row", "col"}));
    EXPECT_EQ(is_quantised(stack.dtype()), other.elements == GetParam().elements);
    EXPECT_EQ(std::memcmp(values_of(stack).data(), values.data(), values.size() * sizeof(double)), 0);
  }
}

TEST(CommonBlocks, AreTheNarrowestThatHoldAll) {
  EXPECT_EQ(common_blocks({DType::Q40, DType::Q50}), DType::Q50);
  EXPECT_EQ(common_blocks({DType::Q50, DType::Q80}), DType::Q80);
  EXPECT_EQ(common_blocks({DType::Q41, DType::Q51}), DType::Q51);
  EXPECT_EQ(common_blocks({DType::Q40, DType::Q41}), DType::Q8S);
  EXPECT_EQ(common_blocks({DType::Q4K, DType::Q5K}), DType::Q5K);
  EXPECT_EQ(common_blocks({DType::Q4K, DType::Q6K}), DType::Q8KS);
  EXPECT_EQ(common_blocks({DType::Q80, DType::F16}), std::nullopt);
}

TEST_P(BlocksTest, BesideATypeWithoutBlocksTheyBecomeF32) {
  write(kName, Gguf{{random_tensor("h.0", {1, 256}), {"h.1", 24, {1, 256}, std::string(256, '\3')}}}.bytes());
  values.resize(512, 3);
  const Array stack = load(narrow("h.{layer}", {"layer", "row", "col"}));
  EXPECT_EQ(stack.dtype(), DType::F32);
  EXPECT_EQ(values_of(stack), values);
}

TEST_P(BlocksTest, AnArrayTakesOnlyTheBytesOfItsBlocks) {
  const std::int64_t before = bytes_in_arrays();
  const Array zeros(GetParam().dtype, {3, 256});
  EXPECT_EQ(bytes_in_arrays() - before, bytes_for(GetParam().dtype, 768));
  EXPECT_EQ(zeros.whole_at(767), 0);
  EXPECT_THROW(Array(GetParam().dtype, {256, 3}), InternalError);
}

INSTANTIATE_TEST_SUITE_P(Each, BlocksTest, testing::ValuesIn(kQuantised),
                         [](const auto& test) { return std::string(name_of(test.param.dtype)); });

}  // namespace
}  // namespace rosetta
