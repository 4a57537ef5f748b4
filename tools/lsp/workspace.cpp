#include "tools/lsp/workspace.h"

#include <algorithm>
#include <ranges>
#include <system_error>
#include <utility>

#include "parser/parser.h"

namespace rosetta::lsp {
namespace {

namespace fs = std::filesystem;

bool uses(const Analysis& user, const Analysis& used) {
  return &user != &used && user.find(used.files.at(used.main).identity).valid();
}

// No MATLAB or Objective-C file has such a statement.
bool has_use(const Path& path) try {
  Sources sources;
  const FileId file = sources.read(path);
  if (sources[file].text().find("use") == std::string_view::npos) return false;
  return std::ranges::any_of(parse(sources, file).statements, [](const syntax::Statement& statement) {
    return std::holds_alternative<syntax::Use>(statement.form);
  });
} catch (const Error&) {
  return false;
}

// Passes over hidden folders, and links to folders.
void add_sources(const Path& folder, bool recurses, std::set<Path>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::error_code unreadable;
    const Path& path = entry->path();
    if (path.extension() == ".m" && entry->is_regular_file(unreadable)) found.insert(path);
    if (recurses && !entry->is_symlink(unreadable) && entry->is_directory(unreadable) &&
        !path.filename().native().starts_with('.'))
      add_sources(path, true, found);
  }
}

}  // namespace

void Workspace::set_text(const Path& path, std::string text) {
  const Path identity = identity_of(path);
  drafts_[identity] = {std::move(text), ++revisions_};
  documents_.try_emplace(identity, Document{path});
}

void Workspace::close(const Path& path) {
  drafts_.erase(identity_of(path));
  documents_.erase(identity_of(path));
}

std::shared_ptr<const Analysis> Workspace::analyse(const Path& main, const Drafts& drafts) {
  return lsp::analyse(main, drafts, options_, headers_);
}

Analyses Workspace::documents() {
  Analyses all;
  for (auto& [path, analysis] : std::views::values(documents_)) {
    if (!analysis || !analysis->stamps.are_current(drafts_)) analysis = analyse(path, drafts_);
    all.push_back(analysis);
  }
  return all;
}

Analyses Workspace::programs() {
  const Analyses all = documents();
  Analyses outermost;
  for (const auto& program : all) {
    const auto is_outside = [&](const auto& other) {
      return uses(*other, *program) && !uses(*program, *other);
    };
    if (std::ranges::none_of(all, is_outside)) outermost.push_back(program);
  }
  return outermost;
}

Cursor Workspace::find(const Path& path) {
  const Path identity = identity_of(path);
  for (const auto& program : programs()) {
    if (const FileId file = program->find(identity); file.valid()) return {program, file};
  }
  const auto alone = analyse(path, drafts_);
  return {alone, alone->main};
}

Analyses Workspace::all_programs() {
  Analyses all = documents();
  std::set<Path> saved;
  for (const Path& folder : folders) add_sources(folder, true, saved);
  for (const Document& document : std::views::values(documents_))
    add_sources(document.path.parent_path(), false, saved);
  std::set<Path> seen;
  for (const Path& path : saved) {
    const Path identity = identity_of(path);
    if (!drafts_.contains(identity) && seen.insert(identity).second && has_use(path))
      all.push_back(analyse(path, drafts_));
  }
  return all;
}

}  // namespace rosetta::lsp
