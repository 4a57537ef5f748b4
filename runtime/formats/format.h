#pragma once

#include <filesystem>

namespace rosetta::formats {

enum class Format { Npy, Npz, Safetensors, ShardIndex, Gguf, Csv, Tsv, Bytes, Pickle, Other };

// By extension, in any letter case. IDX files have no agreed one, so they are among `Other`.
[[nodiscard]] Format format_of(const std::filesystem::path& path);

}  // namespace rosetta::formats
