#include "runtime/formats/keyed_files.h"

#include <fmt/format.h>

#include <utility>

#include "base/unicode.h"
#include "runtime/formats/format.h"
#include "runtime/formats/gguf.h"
#include "runtime/formats/npz.h"
#include "runtime/formats/safetensors.h"
#include "runtime/formats/text.h"

namespace rosetta::formats {
namespace {

namespace fs = std::filesystem;

KeyIndex index_keys(const auto& by_key) {
  KeyIndex index;
  for (const auto& [key, entry] : by_key) {
    if (!index.emplace(unicode::nfc(key), key).second) {
      throw malformed(
          fmt::format("it has the key {} twice, in two encodings of its accents", in_quotes(key)));
    }
  }
  return index;
}

}  // namespace

KeyedFiles::OpenArchive::OpenArchive(const fs::path& path) : file(path) {
  const Format format = format_of(path);
  if (format == Format::Gguf) {
    GgufArchive gguf = open_gguf(file);
    archive = std::move(gguf.tensors);
    is_part = gguf.is_part;
  } else {
    archive = format == Format::Npz ? open_npz(file) : open_safetensors(file);
  }
  keys = index_keys(archive);
}

KeyedFiles::OpenIndex::OpenIndex(const fs::path& path)
    : shards(read_shard_index(InputFile(path))), keys(index_keys(shards)) {}

const KeyIndex& KeyedFiles::keys(const fs::path& path) {
  return format_of(path) == Format::ShardIndex ? index(path).keys : archive(path).keys;
}

bool KeyedFiles::is_part(const fs::path& path) {
  return format_of(path) != Format::ShardIndex && archive(path).is_part;
}

Tensor KeyedFiles::open(const fs::path& path, const std::string& key) {
  if (format_of(path) != Format::ShardIndex) return archive(path).archive.at(key)();
  try {
    const OpenArchive& opened = archive(shard(path, key));
    const auto found = opened.keys.find(unicode::nfc(key));
    if (found == opened.keys.end())
      throw malformed(
          "it has no such key; are the index and its shards from different versions of the model?");
    return opened.archive.at(found->second)();
  } catch (const Error& error) {
    throw Error(
        error.diagnostic.name,
        fmt::format("in the shard {}: {}", in_quotes(index(path).shards.at(key).string()), error.what()));
  }
}

// Shards lie beside the index as it was named, and not beside whatever it is a link to.
fs::path KeyedFiles::shard(const fs::path& path, const std::string& key) {
  return path.parent_path() / index(path).shards.at(key);
}

const KeyedFiles::OpenArchive& KeyedFiles::archive(const fs::path& path) {
  constexpr std::size_t kMostOpen = 64;  // a process has only so many descriptors
  if (archives_.size() == kMostOpen && !archives_.contains(path)) archives_.clear();
  return archives_.try_emplace(path, path).first->second;
}

const KeyedFiles::OpenIndex& KeyedFiles::index(const fs::path& path) {
  return indexes_.try_emplace(path, path).first->second;
}

}  // namespace rosetta::formats
