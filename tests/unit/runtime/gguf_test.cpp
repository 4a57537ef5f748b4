#include "gguf_fixture.h"

namespace rosetta {
namespace {

using std::uint64_t;

constexpr std::uint32_t kU32 = 4;
constexpr std::uint32_t kText = 8;
constexpr std::uint32_t kList = 9;

Gguf::Tensor pair_of(std::string key) { return {std::move(key), 0, {2}, packed(1.5F, -2.0F)}; }

TEST_F(GgufTest, EachPlainTypeIsRead) {
  using std::int8_t, std::int16_t, std::int64_t, std::uint16_t;
  const std::tuple<std::uint32_t, std::string, DType, DType> cases[] = {
      {0, packed(1.0F, -2.0F), DType::F32, DType::F64},
      {1, packed<uint16_t, uint16_t>(0x3C00, 0xC000), DType::F16, DType::F64},
      {30, packed<uint16_t, uint16_t>(0x3F80, 0xC000), DType::BF16, DType::F64},
      {28, packed(1.0, -2.0), DType::F64, DType::F64},
      {24, packed<int8_t, int8_t>(1, -2), DType::I8, DType::I64},
      {25, packed<int16_t, int16_t>(1, -2), DType::I64, DType::I64},
      {26, packed(1, -2), DType::I64, DType::I64},
      {27, packed<int64_t, int64_t>(1, -2), DType::I64, DType::I64},
  };
  for (const auto& [type, data, kept, wide] : cases) {
    write(kName, Gguf{.tensors = {{"x", type, {1, 2}, data}}, .version = 2 + type % 2}.bytes());
    Loader loader;
    for (const bool keeps_narrow : {true, false}) {
      LoadRequest wanted = request(kName, {"i", "k"});
      wanted.keeps_narrow = keeps_narrow;
      const Array loaded = loader.load(wanted).array;
      EXPECT_EQ(loaded.dtype(), keeps_narrow ? kept : wide) << type;
      EXPECT_EQ(loaded.shape(), Shape({1, 2})) << type;
      EXPECT_EQ(values_of(loaded), Values({1, -2})) << type;
    }
  }
}

TEST_F(GgufTest, MetadataOfEveryTypeIsSkippedAndAlignmentIsObeyed) {
  Gguf file{.tensors = {pair_of("a"), pair_of("b")}, .alignment = 256};
  const std::size_t widths[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
  for (std::uint32_t type = 0; type < std::size(widths); ++type) {
    if (widths[type] == 0) continue;
    file.metadata.push_back(gguf_pair("one" + std::to_string(type), type, std::string(widths[type], '\1')));
    file.metadata.push_back(gguf_pair("three" + std::to_string(type), kList,
                                      packed(type, uint64_t{3}) + std::string(3 * widths[type], '\1')));
  }
  std::string words = packed(kText, uint64_t{20000});
  for (int word = 0; word < 20000; ++word) words += gguf_text(std::to_string(word));
  file.metadata.push_back(gguf_pair("lists", kList, packed(kList, uint64_t{2}) + words + words));
  file.metadata.push_back(gguf_pair("template", kText, gguf_text(std::string(100000, 'x'))));
  file.metadata.push_back(gguf_pair("general.alignment", kU32, packed(256)));
  write(kName, file.bytes());
  EXPECT_EQ(values_of(load(narrow("b", {"i"}))), Values({1.5, -2}));
}

TEST_F(GgufTest, AnotherTypeIsNamedOnlyWhenItIsAskedFor) {
  const std::string data(110, '\0');
  write(kName,
        Gguf{{pair_of("a"), {"b", 11, {256}, data}, {"c", 39, {32}, data}, {"d", 999, {1}, data}}}.bytes());
  EXPECT_EQ(values_of(load(narrow("a", {"i"}))), Values({1.5, -2}));
  EXPECT_THAT(refusal(narrow("b", {"i"})), AllOf(HasSubstr("file-format"), HasSubstr("type, Q3_K,")));
  EXPECT_THAT(refusal(narrow("c", {"i"})), HasSubstr("type, MXFP4,"));
  EXPECT_THAT(refusal(narrow("d", {"i"})), HasSubstr("type, number 999,"));
}

TEST_F(GgufTest, DamageIsRefusedWithItsCause) {
  const auto with_metadata = [](std::vector<std::string> pairs) {
    return Gguf{{pair_of("a")}, std::move(pairs)}.bytes();
  };
  const auto beside = [](Gguf::Tensor other) { return Gguf{{pair_of("a"), std::move(other)}}.bytes(); };
  std::string nested;
  for (int depth = 0; depth < 100000; ++depth) nested += packed(kList, uint64_t{1});
  constexpr std::int64_t kHuge = std::int64_t{1} << 62;
  const std::string flag = gguf_pair("k", 7, "\1");

  const std::pair<std::string, const char*> cases[] = {
      {"GGML" + packed(3), "does not start as"},
      {Gguf{.version = 1}.bytes(), "version is 1"},
      {Gguf{.version = 0x03000000}.bytes(), "big-endian"},
      {"GGUF" + packed(3, kHuge, kHuge), "cut short"},
      {with_metadata({flag, flag}), "metadata has \"k\" twice"},
      {with_metadata({gguf_pair("k", 13, "")}), "unknown type 13"},
      {with_metadata({gguf_pair("k", kList, nested)}), "nested more than"},
      {with_metadata({gguf_pair("k", kList, packed(kU32, kHuge))}), "cut short"},
      {with_metadata({gguf_pair("k", kList, packed(kText, kHuge))}), "cut short"},
      {with_metadata({gguf_pair("k", kText, packed(UINT64_MAX))}), "cut short"},
      {with_metadata({gguf_pair("k", kText, gguf_text(std::string(32 << 20, 'x')))}), "limit of 32"},
      {with_metadata({gguf_pair("general.alignment", kU32, packed(0))}), "general.alignment"},
      {with_metadata({gguf_pair("general.alignment", kText, gguf_text("32"))}), "general.alignment"},
      {beside(pair_of("a")), "key \"a\" twice"},
      {beside({"b", 0, Shape(17, 1), "1234"}), "17 dimensions"},
      {beside({"b", 0, {-1}, ""}), "too large"},
      {beside({"b", 0, {kHuge}, ""}), "too large"},
      {beside({"b", 0, {kHuge, 4}, ""}), "too large"},
      {beside({"b", 0, {1}, "1234", kHuge}), "cut short"},
      {beside({"b", 0, {1}, "1234", -32}), "overlap"},
      {beside({"b", 0, {1}, "1234", -4}), "multiple of its alignment"},
      {beside({"b", 0, {1}, std::string(100, 'x')}), "more data than"},
      {beside({"b", 8, {2, 16}, std::string(34, 'x')}), "not whole Q8_0 blocks of 32"},
      {beside({"b", 8, {}, std::string(34, 'x')}), "not whole Q8_0 blocks of 32"},
  };
  for (const auto& [bytes, cause] : cases) {
    write(kName, bytes);
    EXPECT_THAT(refusal(narrow("a", {"i"})), AllOf(HasSubstr("file-format"), HasSubstr(cause)));
  }
}

TEST_F(GgufTest, AFileThatIsCutAnywhereIsRefused) {
  const std::string whole =
      Gguf{{pair_of("a"), pair_of("b")}, {gguf_pair("k", kText, gguf_text("v"))}}.bytes();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    write(kName, whole.substr(0, size));
    EXPECT_THAT(refusal(narrow("a", {"i"})), HasSubstr("cut short")) << size;
  }
}

TEST_F(GgufTest, OnePartOfASplitModelSaysSo) {
  const auto write_one_of = [&](std::uint16_t parts) {
    write(kName, Gguf{{pair_of("h.0")}, {gguf_pair("split.count", 2, packed(parts))}}.bytes());
  };
  write_one_of(2);
  EXPECT_EQ(values_of(load(narrow("h.0", {"i"}))), Values({1.5, -2}));
  EXPECT_THAT(refusal(narrow("h.1", {"i"})), AllOf(HasSubstr("file-key"), HasSubstr("part of a split")));
  EXPECT_THAT(refusal(narrow("h.{layer}", {"layer", "i"})),
              AllOf(HasSubstr("file-shape"), HasSubstr("part of a split")));
  write_one_of(1);
  EXPECT_EQ(load(narrow("h.{layer}", {"layer", "i"})).shape(), Shape({1, 2}));
}

TEST_F(GgufTest, SavingIsRefused) {
  EXPECT_THAT(error_of([&] { save(kName, {named("x", {}, array_of(DType::F32, {}, {1}))}); }),
              AllOf(HasSubstr("file-write"), HasSubstr("loaded, but not saved")));
}

}  // namespace
}  // namespace rosetta
