#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tools/lsp/analysis.h"

namespace rosetta::lsp {

using Analyses = std::vector<std::shared_ptr<const Analysis>>;

// The documents that the editor has open. Each is checked when it is next asked about, if it or any file that
// it reads has changed.
class Workspace {
 public:
  explicit Workspace(CheckOptions options) : options_(std::move(options)) {}

  // Opens the document, or changes it.
  void set_text(const Path& path, std::string text);
  void close(const Path& path);
  [[nodiscard]] const Drafts& drafts() const { return drafts_; }

  // The open documents, but for those that another uses: a file of functions has types only where it is used.
  [[nodiscard]] Analyses programs();
  // The start of a file, in the first of those programs that has it, or else by itself.
  [[nodiscard]] Cursor find(const Path& path);
  // Each open document, and each saved program that uses a file, in the `folders` or beside a document.
  [[nodiscard]] Analyses all_programs();
  // As it would be with other texts.
  [[nodiscard]] std::shared_ptr<const Analysis> analyse(const Path& main, const Drafts& drafts);

  std::set<Path> folders;

 private:
  struct Document {
    Path path;  // as it was opened, since its own paths are relative to that
    std::shared_ptr<const Analysis> analysis;
  };

  Analyses documents();

  CheckOptions options_;
  Headers headers_;
  Drafts drafts_;
  std::map<Path, Document> documents_;  // by identity
  std::int64_t revisions_ = 0;
};

}  // namespace rosetta::lsp
