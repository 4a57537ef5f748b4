#pragma once

#include <filesystem>
#include <utility>

#include "ir/check/files.h"

namespace rosetta::mc {

// --overlay: a program that reads /data/w.npy gets FOLDER/data/w.npy in its place, if there is such a file.
class Overlay : public Files {
 public:
  explicit Overlay(std::filesystem::path folder) : folder_(std::move(folder)) {}

  FileId read_source(Sources& sources, const std::filesystem::path& path, Span wanted_by) override;
  Loaded load(const LoadRequest& request) override;
  bool exists(const std::filesystem::path& path) override { return Files::exists(find(path)); }

 private:
  [[nodiscard]] std::filesystem::path find(const std::filesystem::path& path) const;

  std::filesystem::path folder_;
};

}  // namespace rosetta::mc
