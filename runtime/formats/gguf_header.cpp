#include "runtime/formats/gguf_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <set>
#include <string_view>
#include <utility>

#include "runtime/formats/text.h"
#include "runtime/memory.h"

namespace rosetta::formats {
namespace {

constexpr std::string_view kMagic = "GGUF";
constexpr std::int64_t kLongestHeader = 32 << 20;
constexpr int kDeepestArray = 16;
constexpr std::uint32_t kMostDimensions = 16;

// The types of metadata, and the bytes in a value of each: 0 if that varies.
enum ValueType : std::uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, Text, List, U64, I64, F64 };
constexpr std::array<std::int64_t, F64 + 1> kValueWidths = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

// Reads through a window, since a vocabulary is a great many short texts. Every step is checked against the
// file's size and the limit, and so bounds the work that a count can ask for.
class Cursor {
 public:
  explicit Cursor(const InputFile& file) : file_(file) {}

  [[nodiscard]] std::int64_t position() const { return position_; }

  void skip(std::uint64_t count, std::int64_t width = 1) {
    if (std::cmp_greater(count, (file_.size() - position_) / width))
      throw malformed("it ends inside its header; the file is cut short or damaged");
    position_ += static_cast<std::int64_t>(count) * width;
    if (position_ > kLongestHeader)
      throw malformed(fmt::format("its header is longer than the limit of {}", format_bytes(kLongestHeader)));
  }

  // Valid until the next call.
  std::string_view bytes(std::uint64_t count) {
    constexpr std::int64_t kWindow = 1 << 16;
    const std::int64_t start = position_;
    skip(count);
    if (position_ > window_start_ + std::ssize(window_)) {
      const std::int64_t end = std::clamp(start + kWindow, position_, file_.size());
      window_ = stream_range(file_, start, end).read_text(static_cast<std::size_t>(end - start));
      window_start_ = start;
    }
    return std::string_view(window_).substr(static_cast<std::size_t>(start - window_start_), count);
  }

  template <typename T>
  T number() {
    T value{};
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  std::string text() { return std::string(bytes(number<std::uint64_t>())); }

 private:
  const InputFile& file_;
  std::int64_t position_ = 0;
  std::int64_t window_start_ = 0;
  std::string window_;
};

void check_version(Cursor& in) {
  if (in.bytes(kMagic.size()) != kMagic) throw malformed("it does not start as a .gguf file does");
  const auto version = in.number<std::uint32_t>();
  // Nothing else marks the byte order.
  if (version != 0 && version % (1U << 16U) == 0)
    throw malformed("it is a big-endian GGUF file; only little-endian ones are read");
  if (version != 2 && version != 3)
    throw malformed(fmt::format("its GGUF version is {}; only versions 2 and 3 are read", version));
}

ValueType read_value_type(Cursor& in) {
  const auto type = in.number<std::uint32_t>();
  if (type >= kValueWidths.size())
    throw malformed(
        fmt::format("its metadata has a value of the unknown type {}; the file is damaged", type));
  return static_cast<ValueType>(type);
}

void skip_values(Cursor& in, ValueType type, std::uint64_t count, int depth) {
  if (kValueWidths[type] != 0) return in.skip(count, kValueWidths[type]);
  if (type == List && depth == kDeepestArray)
    throw malformed(fmt::format("its metadata has arrays nested more than {} deep", kDeepestArray));
  for (; count > 0; --count) {
    if (type == Text) {
      in.skip(in.number<std::uint64_t>());
    } else {
      const ValueType element = read_value_type(in);
      skip_values(in, element, in.number<std::uint64_t>(), depth + 1);
    }
  }
}

// The specification asks for a multiple of 8, and ggml for a power of two.
std::int64_t read_alignment(Cursor& in, ValueType type) {
  const std::uint32_t alignment = type == U32 ? in.number<std::uint32_t>() : 0;
  if (alignment == 0 || (alignment % 8 != 0 && !std::has_single_bit(alignment)))
    throw malformed("its \"general.alignment\" is no uint32 that is a power of two or a multiple of 8");
  return alignment;
}

void read_metadata(Cursor& in, std::uint64_t count, GgufHeader& header) {
  std::set<std::string> keys;
  for (; count > 0; --count) {
    const std::string key = in.text();
    if (!keys.insert(key).second) throw malformed(fmt::format("its metadata has {} twice", in_quotes(key)));
    const ValueType type = read_value_type(in);
    if (key == "general.alignment") {
      header.alignment = read_alignment(in, type);
    } else if (key == "split.count" && kValueWidths[type] != 0) {
      const std::string_view parts = in.bytes(static_cast<std::uint64_t>(kValueWidths[type]));
      std::uint64_t value = 0;
      std::memcpy(&value, parts.data(), parts.size());
      header.is_part = value > 1;
    } else {
      skip_values(in, type, 1, 0);
    }
  }
}

GgufHeader::Entry read_entry(Cursor& in, const std::string& key) {
  const auto read_size = [&] {
    const auto size = in.number<std::int64_t>();
    if (size < 0) throw malformed(fmt::format("a size or the offset of {} is too large", in_quotes(key)));
    return size;
  };
  const auto rank = in.number<std::uint32_t>();
  if (rank > kMostDimensions) {
    throw malformed(
        fmt::format("it gives {} {} dimensions, and the limit is {}", in_quotes(key), rank, kMostDimensions));
  }
  GgufHeader::Entry entry;
  entry.shape.resize(rank);
  std::generate(entry.shape.rbegin(), entry.shape.rend(), read_size);
  entry.type = in.number<std::uint32_t>();
  entry.offset = read_size();
  return entry;
}

}  // namespace

GgufHeader read_gguf_header(const InputFile& file) {
  Cursor in(file);
  check_version(in);
  auto tensors = in.number<std::uint64_t>();
  GgufHeader header;
  read_metadata(in, in.number<std::uint64_t>(), header);
  for (; tensors > 0; --tensors) {
    const std::string key = in.text();
    if (!header.tensors.emplace(key, read_entry(in, key)).second)
      throw malformed(fmt::format("it has the key {} twice", in_quotes(key)));
  }
  header.data_start = (in.position() + header.alignment - 1) / header.alignment * header.alignment;
  return header;
}

}  // namespace rosetta::formats
