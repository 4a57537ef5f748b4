#pragma once

#include <filesystem>
#include <system_error>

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
  virtual Loaded load(const LoadRequest& request) { return loader_.load(request); }
  virtual bool exists(const std::filesystem::path& path) {
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent);
  }
  // Later loads see the files as they are then.
  void close() { loader_ = Loader(); }

 private:
  Loader loader_;
};

}  // namespace rosetta
