#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "runtime/formats/assemble.h"
#include "runtime/formats/shards.h"

namespace rosetta::formats {

// The archives and indexes of shards that a program loads from, each parsed once however many keys are read.
// What a call returns is valid until the next.
class KeyedFiles {
 public:
  [[nodiscard]] const KeyIndex& keys(const std::filesystem::path& path);
  // Whether the file says that it is one part of a split model.
  [[nodiscard]] bool is_part(const std::filesystem::path& path);
  // In these, `key` is one that `keys` gave.
  [[nodiscard]] Tensor open(const std::filesystem::path& path, const std::string& key);
  [[nodiscard]] std::filesystem::path shard(const std::filesystem::path& path, const std::string& key);

 private:
  struct OpenArchive {
    explicit OpenArchive(const std::filesystem::path& path);

    InputFile file;
    Archive archive;
    KeyIndex keys;
    bool is_part = false;
  };
  struct OpenIndex {
    explicit OpenIndex(const std::filesystem::path& path);

    ShardIndex shards;
    KeyIndex keys;
  };

  const OpenArchive& archive(const std::filesystem::path& path);
  const OpenIndex& index(const std::filesystem::path& path);

  std::map<std::filesystem::path, OpenArchive> archives_;
  std::map<std::filesystem::path, OpenIndex> indexes_;
};

}  // namespace rosetta::formats
