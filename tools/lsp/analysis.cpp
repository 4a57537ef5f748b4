#include "tools/lsp/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "ir/check/files.h"
#include "runtime/header_loader.h"

namespace rosetta::lsp {
namespace {

namespace fs = std::filesystem;

// The time and size of a file, or the revision of its draft.
std::pair<std::int64_t, std::uintmax_t> stamp_of(const Path& path, const Drafts& drafts) {
  if (const auto draft = drafts.find(identity_of(path)); draft != drafts.end())
    return {draft->second.revision, 0};
  std::error_code absent;
  return {fs::last_write_time(path, absent).time_since_epoch().count(), fs::file_size(path, absent)};
}

// An editor counts no byte-order mark in a file that it has yet to open.
std::string read_saved(const Path& path, Span wanted_by) {
  std::error_code absent;
  if (fs::is_other(path, absent))  // a pipe may never end, and may be the server's own input
    throw Error("unreadable-source", fmt::format("`{}` is not a regular file", path.c_str()), wanted_by);
  const std::string text = read_source_text(path, wanted_by);
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// Gives the checker drafts in place of saved sources, and headers in place of data.
class EditorFiles : public Files {
 public:
  EditorFiles(Analysis& analysis, const Drafts& drafts, Headers& headers)
      : analysis_(analysis), drafts_(drafts), headers_(headers) {}

  FileId read_source(Sources& sources, const Path& path, Span wanted_by) override {
    const Path identity = identity_of(path);
    if (const FileId known = analysis_.find(identity); known.valid()) return known;  // in a second pass
    analysis_.stamps.note(path, drafts_);
    const auto draft = drafts_.find(identity);
    const FileId file =
        sources.add(path.string(), draft != drafts_.end() ? draft->second.text : read_saved(path, wanted_by));
    analysis_.files[file] = {identity, wanted_by};
    return file;
  }

  Loaded load(const LoadRequest& request) override {
    analysis_.stamps.note(request.path, drafts_);
    Loaded loaded = headers_.load(request);
    for (const Path& shard : loaded.shards) analysis_.stamps.note(shard, drafts_);
    return loaded;
  }

  bool exists(const Path& path) override {
    analysis_.stamps.note(path, drafts_);
    return Files::exists(path);
  }

 private:
  Analysis& analysis_;
  const Drafts& drafts_;
  Headers& headers_;
};

}  // namespace

Path identity_of(const Path& path) {
  std::error_code unreadable;
  const Path canonical = fs::weakly_canonical(path, unreadable);
  return unreadable ? path : canonical;
}

void Stamps::note(const Path& path, const Drafts& drafts) {
  if (!stamps_.contains(path)) stamps_[path] = stamp_of(path, drafts);
}

bool Stamps::are_current(const Drafts& drafts) const {
  return std::ranges::all_of(
      stamps_, [&](const auto& noted) { return stamp_of(noted.first, drafts) == noted.second; });
}

Headers::Headers() : load_(header_loader()) {}

Loaded Headers::load(const LoadRequest& request) {
  stamps_.note(request.path);
  Loaded loaded = load_(request);
  for (const Path& shard : loaded.shards) stamps_.note(shard);
  // The checker would round these to a later `precision f32`, and there are no elements to round.
  if (loaded.array.dtype() == DType::F64) loaded.array = Array(DType::F32, loaded.array.shape(), nullptr);
  return loaded;
}

void Headers::forget_if_changed() {
  if (!stamps_.are_current()) *this = Headers();
}

FileId Analysis::find(const Path& identity) const {
  const auto found =
      std::ranges::find_if(files, [&](const auto& file) { return file.second.identity == identity; });
  return found == files.end() ? FileId() : found->first;
}

std::shared_ptr<const Analysis> analyse(const Path& main, const Drafts& drafts, CheckOptions options,
                                        Headers& headers) {
  const auto analysis = std::make_shared<Analysis>();
  EditorFiles files(*analysis, drafts, headers);
  options.files = &files;
  options.record = true;
  headers.forget_if_changed();
  analysis->main = files.read_source(analysis->sources, main, {});
  try {
    Checked checked = index_program(analysis->sources, analysis->main, options, analysis->index);
    analysis->diagnostics = std::move(checked.diagnostics);
    analysis->record = std::move(checked.record);
  } catch (const Error& error) {
    analysis->index = {};
    analysis->diagnostics = {error.diagnostic};
  } catch (const std::exception& bug) {
    analysis->index = {};
    analysis->diagnostics = {{"internal", fmt::format("internal compiler error: {}", bug.what())}};
  }
  // One command line serves every program, and a -D or a --shape may be meant for another.
  std::erase_if(analysis->diagnostics, [](const Diagnostic& found) {
    return found.name == "unknown-define" || found.name == "unknown-input";
  });
  return analysis;
}

}  // namespace rosetta::lsp
