#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/source.h"
#include "ir/check/index/index.h"
#include "runtime/load.h"

namespace rosetta::lsp {

using Path = std::filesystem::path;

// The same for all the paths of one file.
[[nodiscard]] Path identity_of(const Path& path);

// A text that stands in for a file.
struct Draft {
  std::string text;
  std::int64_t revision = 0;  // no two texts of one file have the same
};
using Drafts = std::map<Path, Draft>;  // by identity

// Tells whether any of some files has changed since it was noted, be it a draft or on disk.
class Stamps {
 public:
  void note(const Path& path, const Drafts& drafts = {});
  [[nodiscard]] bool are_current(const Drafts& drafts = {}) const;

 private:
  std::map<Path, std::pair<std::int64_t, std::uintmax_t>> stamps_;
};

// The types and shapes of loaded arrays, which are kept from one analysis to the next.
class Headers {
 public:
  Headers();
  [[nodiscard]] Loaded load(const LoadRequest& request);
  void forget_if_changed();

 private:
  std::function<Loaded(const LoadRequest&)> load_;
  Stamps stamps_;
};

// One run of the checker over a program and the files that it uses.
struct Analysis {
  struct File {
    Path identity;
    Span used_at;  // nowhere, for the main one
  };

  Sources sources;
  FileId main;
  std::map<FileId, File> files;  // all but the prelude
  std::vector<Diagnostic> diagnostics;
  std::shared_ptr<const record::Record> record;  // null if there is an error
  Index index;
  Stamps stamps;

  [[nodiscard]] Path path() const { return sources[main].name(); }
  // No valid id if the program does not use it.
  [[nodiscard]] FileId find(const Path& identity) const;
};

// Throws an Error only if `main` cannot be read. Any other fault becomes a diagnostic, even a bug in the
// checker.
[[nodiscard]] std::shared_ptr<const Analysis> analyse(const Path& main, const Drafts& drafts,
                                                      CheckOptions options, Headers& headers);

// A place in one of a program's files.
struct Cursor {
  std::shared_ptr<const Analysis> analysis;
  FileId file;
  std::uint32_t offset = 0;

  [[nodiscard]] const Occurrence* occurrence() const { return analysis->index.at(file, offset); }
  [[nodiscard]] bool is_in(Span span) const {
    return span.file == file && span.begin <= offset && offset <= span.end;
  }
};

}  // namespace rosetta::lsp
