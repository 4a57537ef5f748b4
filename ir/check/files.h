#pragma once

#include <filesystem>
#include <set>

#include "base/source.h"
#include "runtime/load.h"

namespace rosetta {

// Where the checker reads. This one reads the disk; a test or a fuzzer overrides it.
class Files {
 public:
  virtual ~Files() = default;

  // Adds a used file to `sources`.
  virtual FileId read_source(Sources& sources, const std::filesystem::path& path, Span wanted_by) {
    return sources.read(path, wanted_by);
  }
  virtual Array load(const LoadRequest& request) { return loader_.load(request); }
  // Loads happen now, and saves only when the program runs.
  virtual void note_save(const std::filesystem::path& path) { unsaved_.insert(path.lexically_normal()); }
  [[nodiscard]] bool awaits_save(const std::filesystem::path& path) const {
    return unsaved_.contains(path.lexically_normal());
  }
  // Later loads see the files as they are then.
  void close() {
    loader_ = Loader();
    unsaved_.clear();
  }

 private:
  Loader loader_;
  std::set<std::filesystem::path> unsaved_;
};

}  // namespace rosetta
