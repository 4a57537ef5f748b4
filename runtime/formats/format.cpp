#include "runtime/formats/format.h"

#include <string>
#include <string_view>
#include <utility>

#include "runtime/formats/text.h"

namespace rosetta::formats {

Format format_of(const std::filesystem::path& path) {
  constexpr std::pair<std::string_view, Format> kExtensions[] = {
      {".npy", Format::Npy},         {".npz", Format::Npz},       {".safetensors", Format::Safetensors},
      {".csv", Format::Csv},         {".tsv", Format::Tsv},       {".txt", Format::Bytes},
      {".bin", Format::Bytes},       {".pt", Format::Pickle},     {".pth", Format::Pickle},
      {".pkl", Format::Pickle},      {".pickle", Format::Pickle}, {".ckpt", Format::Pickle},
      {".json", Format::ShardIndex}, {".gguf", Format::Gguf},
  };
  const std::string extension = folded(path.extension().string());
  for (const auto& [name, format] : kExtensions) {
    if (extension == name) return format;
  }
  return Format::Other;
}

}  // namespace rosetta::formats
