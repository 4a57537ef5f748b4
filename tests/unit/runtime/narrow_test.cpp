#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "fixture.h"

namespace rosetta {
namespace {

using namespace std::string_literals;

class NarrowTest : public FileTest {
 protected:
  struct Stored {
    std::string type;
    std::string data;
  };

  // Tensors of one shape, under the keys h.0, h.1…
  void write_tensors(const std::vector<Stored>& tensors, std::string_view shape,
                     std::string_view metadata = "") {
    std::string header = fmt::format(R"({{"__metadata__":{{{}}})", metadata);
    std::string data;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      header += fmt::format(R"(,"h.{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", i,
                            tensors[i].type, shape, data.size(), data.size() + tensors[i].data.size());
      data += tensors[i].data;
    }
    header += '}';
    const std::uint64_t length = header.size();
    write(kName, std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data);
  }

  static Array load_narrow(LoadRequest request) {
    request.keeps_narrow = true;
    return load(request);
  }

  static constexpr const char* kName = "x.safetensors";
};

TEST_F(NarrowTest, HalvesAreWidenedExactly) {
  const Array halves(DType::F16, {5});
  std::ranges::copy(std::vector<std::uint16_t>{0x0001, 0x7BFF, 0xFC00, 0xC200, 0x3800},
                    halves.elements<std::uint16_t>().begin());
  EXPECT_EQ(values_of(halves), Values({0x1p-24, 65504, -HUGE_VAL, -3, 0.5}));
  EXPECT_EQ(halves.whole_at(3), -3);
  EXPECT_THAT(error_of([&] { return halves.whole_at(4); }), HasSubstr("not-whole"));
  EXPECT_THAT(error_of([&] { return halves.converted(DType::I64); }), HasSubstr("not-whole"));
  EXPECT_EQ(halves.converted(DType::F16).bytes(), halves.bytes());
  EXPECT_THROW(static_cast<void>(halves.converted(DType::BF16)), InternalError);

  save("x.npy", {named("x", {"i"}, halves)});
  EXPECT_EQ(values_of(load(request("x.npy", {"i"}))), values_of(halves));
}

TEST_F(NarrowTest, EveryEightBitRealFitsABfloat) {
  std::string all(256, '\0');
  std::iota(all.begin(), all.end(), '\0');
  for (const char* type : {"F8_E4M3", "F8_E5M2", "F8_E4M3FNUZ", "F8_E5M2FNUZ", "F8_E8M0"}) {
    write_tensors({{type, all}}, "256");
    const Array kept = load_narrow(request(kName, {"i"}));
    EXPECT_EQ(kept.dtype(), DType::BF16) << type;
    EXPECT_THAT(values_of(kept),
                testing::Pointwise(testing::NanSensitiveDoubleEq(), values_of(load(request(kName, {"i"})))));
  }
}

TEST_F(NarrowTest, AStackTakesTheNarrowestTypeThatHoldsAll) {
  const Stored u8{"U8", "\xFF"};
  const Stored i8{"I8", "\x81"};
  const Stored i32{"I32", "\1\0\0\x7F"s};
  const Stored f16{"F16", "\x01\x3C"};
  const Stored bf16{"BF16", "\x01\x7F"};
  const Stored f32{"F32", "\1\2\3\4"};
  const Stored f64{"F64", "\1\2\3\4\5\6\7\7"};
  const std::pair<std::vector<Stored>, DType> cases[] = {
      {{u8, u8}, DType::U8},     {{i8, i8}, DType::I8},     {{u8, i8}, DType::I64},
      {{f16, f16}, DType::F16},  {{bf16, u8}, DType::BF16}, {{u8, i8, f16}, DType::F16},
      {{f16, bf16}, DType::F32}, {{f32, f16}, DType::F32},  {{f16, i32}, DType::F64},
      {{f64, f32}, DType::F64},
  };
  for (const auto& [tensors, dtype] : cases) {
    write_tensors(tensors, "1");
    const LoadRequest stack = request(kName, {"i", "layer"}, {"h.{layer}"});
    EXPECT_EQ(name_of(load_narrow(stack).dtype()), name_of(dtype));
    EXPECT_EQ(values_of(load_narrow(stack)), values_of(load(stack)));
  }
}

TEST_F(NarrowTest, TransposingAndReorderingKeepTheType) {
  write_tensors({{"F16", "\0\x3C\0\x40\0\x42\0\x44"s}}, "2,2",
                R"("h.0.axes":"i,kind","h.0.labels":"[[],[\"cat\",\"dog\"]]")");
  LoadRequest turned = request(kName, {"kind", "i"});
  turned.axes[0].labels = {"dog", "cat"};
  EXPECT_EQ(load_narrow(turned).dtype(), DType::F16);
  EXPECT_EQ(values_of(load_narrow(turned)), Values({2, 4, 1, 3}));
}

TEST_F(NarrowTest, ByteOrderDoesNotChangeTheType) {
  const std::string header = "{'descr': '>f2', 'fortran_order': True, 'shape': (2, 2), }";
  write("x.npy",
        "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + "\x3C\0\x40\0\x42\0\x44\0"s);
  const Array halves = load_narrow(request("x.npy", {"i", "k"}));
  EXPECT_EQ(halves.dtype(), DType::F16);
  EXPECT_EQ(values_of(halves), Values({1, 3, 2, 4}));

  write("x.idx", "\0\0\x0D\1\0\0\0\1\x3F\xC0\0\0"s);
  const Array singles = load_narrow(request("x.idx", {"i"}));
  EXPECT_EQ(singles.dtype(), DType::F32);
  EXPECT_EQ(values_of(singles), Values({1.5}));
}

}  // namespace
}  // namespace rosetta
