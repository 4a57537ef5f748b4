#include "runtime/save.h"

#include <fmt/format.h>

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "runtime/formats/format.h"
#include "runtime/formats/npy.h"
#include "runtime/formats/npz.h"
#include "runtime/formats/safetensors.h"
#include "runtime/formats/table/write.h"
#include "runtime/replace_file.h"

namespace rosetta {
namespace {

using formats::Format;

Error unsavable(std::string message) { return Error("file-write", std::move(message)); }

Error in_file(const std::filesystem::path& path, const Error& error) {
  return Error(error.diagnostic.name, fmt::format("cannot write {}: {}", path.string(), error.what()));
}

void check_format(Format format, std::span<const NamedArray> arrays) {
  if (format == Format::Gguf) throw unsavable("GGUF files are loaded, but not saved; use .safetensors");
  if (format == Format::ShardIndex || format == Format::Pickle || format == Format::Other) {
    throw unsavable("its name must end in .safetensors, .npz, .npy, .csv, .tsv, .txt or .bin");
  }
  ensure(!arrays.empty(), "there is something to save");
  std::set<std::string_view> names;
  for (const NamedArray& value : arrays) {
    if (!names.insert(value.name).second) throw unsavable(fmt::format("`{}` is named twice", value.name));
  }
  if (format == Format::Csv || format == Format::Tsv) formats::check_tabular(arrays);
  if ((format == Format::Npy || format == Format::Bytes) && arrays.size() > 1) {
    throw unsavable(fmt::format("it can hold one array, not {}; use .safetensors or .npz", arrays.size()));
  }
  if (format == Format::Bytes && arrays.front().dimensions.size() > 1) {
    throw unsavable(fmt::format("it can hold a vector, but `{}` has {} axes; fuse them with ρ, or use .npy",
                                arrays.front().name, arrays.front().dimensions.size()));
  }
}

Array as_bytes(const NamedArray& value) try {
  return value.array.converted(DType::U8);
} catch (const Error& error) {
  throw unsavable(
      fmt::format("each element of `{}` must be a byte, from 0 to 255, and {}", value.name, error.what()));
}

// Not every format has a type for narrow reals.
std::vector<NamedArray> widened(std::span<const NamedArray> arrays) {
  std::vector<NamedArray> wide(arrays.begin(), arrays.end());
  for (NamedArray& value : wide) {
    if (is_narrow_real(value.array.dtype())) value.array = value.array.converted(DType::F32);
  }
  return wide;
}

void write_format(std::ostream& out, Format format, std::span<const NamedArray> arrays) {
  const NamedArray& first = arrays.front();
  switch (format) {
    case Format::Npy: out << formats::npy_header(first.array) << formats::raw_bytes(first.array); return;
    case Format::Npz: return formats::write_npz(out, arrays);
    case Format::Safetensors: return formats::write_safetensors(out, arrays);
    case Format::Csv: return formats::write_table(out, arrays, ',');
    case Format::Tsv: return formats::write_table(out, arrays, '\t');
    case Format::Bytes: out << formats::raw_bytes(as_bytes(first)); return;
    case Format::Gguf:
    case Format::ShardIndex:
    case Format::Pickle:
    case Format::Other: throw InternalError("a format that cannot be written was not refused");
  }
}

}  // namespace

void check_savable(const std::filesystem::path& path, std::span<const NamedArray> arrays) try {
  check_format(formats::format_of(path), arrays);
} catch (const Error& error) {
  throw in_file(path, error);
}

void save_arrays(const std::filesystem::path& path, std::span<const NamedArray> arrays) {
  check_savable(path, arrays);
  replace_file(path, [&](std::ostream& out) {
    try {
      write_format(out, formats::format_of(path), widened(arrays));
    } catch (const Error& error) {
      throw in_file(path, error);
    }
  });
}

}  // namespace rosetta
