#include "runtime/formats/gguf.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "runtime/formats/gguf_blocks.h"
#include "runtime/formats/gguf_header.h"
#include "runtime/formats/text.h"

namespace rosetta::formats {
namespace {

using Entry = GgufHeader::Entry;
using Kind = Encoding::Kind;

// By ggml's numbers, of which some are no longer used.
constexpr std::string_view kTypeNames[] = {
    "F32",   "F16",    "Q4_0",  "Q4_1", "",     "",        "Q5_0",   "Q5_1",    "Q8_0",  "Q8_1",   "Q2_K",
    "Q3_K",  "Q4_K",   "Q5_K",  "Q6_K", "Q8_K", "IQ2_XXS", "IQ2_XS", "IQ3_XXS", "IQ1_S", "IQ4_NL", "IQ3_S",
    "IQ2_S", "IQ4_XS", "I8",    "I16",  "I32",  "I64",     "F64",    "IQ1_M",   "BF16",  "",       "",
    "",      "TQ1_0",  "TQ2_0", "",     "",     "",        "MXFP4",  "NVFP4",   "Q1_0",
};

std::string type_name(std::uint32_t type) {
  const bool is_named = type < std::size(kTypeNames) && !kTypeNames[type].empty();
  return is_named ? std::string(kTypeNames[type]) : fmt::format("number {}", type);
}

Encoding blocks_of(DType dtype) {
  return {.kind = Kind::Blocks, .width = stored_block_bytes(dtype), .blocks = dtype};
}

using ElementType = std::pair<std::string_view, Encoding>;

const std::vector<ElementType>& readable_types() {
  static const std::vector<ElementType> types = {
      {"F64", {Kind::Real, 8}},        {"F32", {Kind::Real, 4}},        {"F16", {Kind::Real, 2}},
      {"BF16", {Kind::BFloat16, 2}},   {"I8", {Kind::Signed, 1}},       {"I16", {Kind::Signed, 2}},
      {"I32", {Kind::Signed, 4}},      {"I64", {Kind::Signed, 8}},      {"Q8_0", blocks_of(DType::Q80)},
      {"Q4_0", blocks_of(DType::Q40)}, {"Q4_1", blocks_of(DType::Q41)}, {"Q5_0", blocks_of(DType::Q50)},
      {"Q5_1", blocks_of(DType::Q51)}, {"Q4_K", blocks_of(DType::Q4K)}, {"Q5_K", blocks_of(DType::Q5K)},
      {"Q6_K", blocks_of(DType::Q6K)},
  };
  return types;
}

std::optional<Encoding> gguf_encoding(std::uint32_t type) {
  const auto found = std::ranges::find(readable_types(), type_name(type), &ElementType::first);
  return found == readable_types().end() ? std::nullopt : std::optional(found->second);
}

// Nothing for a type that is not read.
std::optional<std::int64_t> stored_bytes(const std::string& key, const Entry& entry) {
  const std::optional<Encoding> encoding = gguf_encoding(entry.type);
  if (!encoding) return std::nullopt;
  const std::int64_t row = entry.shape.empty() ? 1 : entry.shape.back();
  if (row % encoding->elements() != 0) {
    throw malformed(fmt::format("the rows of {} have {} elements, which is not whole {} blocks of {}",
                                in_quotes(key), row, type_name(entry.type), encoding->elements()));
  }
  std::int64_t count = 1;
  bool overflows = false;
  for (const std::int64_t size : entry.shape) overflows |= __builtin_mul_overflow(count, size, &count);
  std::int64_t bytes = 0;
  if (overflows || __builtin_mul_overflow(count / encoding->elements(), encoding->width, &bytes)) {
    throw malformed(
        fmt::format("the shape of {}, ({}), is too large", in_quotes(key), fmt::join(entry.shape, ", ")));
  }
  return bytes;
}

// Checks every tensor, so that a download that stopped early is refused whichever key is asked for.
void check_layout(const GgufHeader& header, std::int64_t data_size) {
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
  bool all_sized = true;
  for (const auto& [key, entry] : header.tensors) {
    const std::optional<std::int64_t> bytes = stored_bytes(key, entry);
    if (entry.offset % header.alignment != 0) {
      throw malformed(fmt::format("the offset of {} is not a multiple of its alignment, {}", in_quotes(key),
                                  header.alignment));
    }
    if (bytes.value_or(0) > data_size - entry.offset) {
      throw malformed(
          fmt::format("it ends before the end of {}; the file is cut short or damaged", in_quotes(key)));
    }
    all_sized &= bytes.has_value();
    ranges.emplace_back(entry.offset, entry.offset + bytes.value_or(0));
  }
  std::ranges::sort(ranges);
  std::int64_t covered = 0;
  for (const auto& [begin, end] : ranges) {
    if (begin < covered) throw malformed("its tensors overlap");
    covered = end;
  }
  if (all_sized && data_size - covered > header.alignment)
    throw malformed("it holds more data than its header declares");
}

Tensor open_entry(const InputFile& file, std::int64_t data_start, const std::string& key,
                  const Entry& entry) {
  const std::optional<Encoding> encoding = gguf_encoding(entry.type);
  if (!encoding) {
    std::vector<std::string_view> names;
    for (const ElementType& type : readable_types()) names.push_back(type.first);
    throw malformed(fmt::format("its element type, {}, is not one that is read; those are {}",
                                type_name(entry.type), fmt::join(names, ", ")));
  }
  const std::int64_t begin = data_start + entry.offset;
  return {.encoding = *encoding,
          .shape = entry.shape,
          .data = stream_range(file, begin, begin + stored_bytes(key, entry).value())};
}

}  // namespace

GgufArchive open_gguf(const InputFile& file) {
  GgufHeader header = read_gguf_header(file);
  // A file with no tensors need not pad its header.
  check_layout(header, std::max<std::int64_t>(file.size() - header.data_start, 0));
  GgufArchive archive{.is_part = header.is_part};
  for (auto& [key, entry] : header.tensors)
    archive.tensors[key] =
        std::bind_front(open_entry, std::cref(file), header.data_start, key, std::move(entry));
  return archive;
}

}  // namespace rosetta::formats
