#include "tools/lsp/navigation.h"

#include <algorithm>
#include <set>
#include <utility>

namespace rosetta::lsp {
namespace {

using Place = std::pair<Path, std::uint32_t>;

Place place_of(const Reference& reference) { return {reference.file(), reference.name->span.begin}; }

// The whole of each family that has a member at one of the places.
std::vector<Reference> families_at(const std::shared_ptr<const Analysis>& program,
                                   const std::set<Place>& places) {
  std::set<std::size_t> families;
  for (const auto& [file, offset] : places) {
    if (const Occurrence* name = program->index.at(program->find(file), offset))
      families.insert(name->family);
  }
  std::vector<Reference> members;
  for (const Occurrence& name : program->index.occurrences) {
    if (families.contains(name.family) && program->files.contains(name.span.file))
      members.push_back({program, &name});
  }
  return members;
}

}  // namespace

std::vector<const Occurrence*> definitions(const Index& index, const Occurrence& name) {
  if (!name.definition) return {};
  const Occurrence& first = index.occurrences[*name.definition];
  if (first.kind != Occurrence::Kind::Function) return {&first};
  std::vector<const Occurrence*> headers;
  for (const Occurrence& other : index.occurrences) {
    if (other.defines && other.referent == first.referent && other.kind == first.kind)
      headers.push_back(&other);
  }
  return headers;
}

std::vector<Reference> references(Workspace& workspace, const Cursor& cursor) {
  const Occurrence* name = cursor.occurrence();
  if (name == nullptr) return {};
  Analyses programs = workspace.all_programs();
  if (std::ranges::count(programs, cursor.analysis) == 0) programs.push_back(cursor.analysis);
  std::set<Place> places = {place_of({cursor.analysis, name})};
  while (true) {
    const std::size_t known = places.size();
    std::vector<Reference> found;
    for (const auto& program : programs) {
      for (const Reference& member : families_at(program, places))
        places.insert(place_of(found.emplace_back(member)));
    }
    if (places.size() == known) return found;
  }
}

std::vector<Reference> distinct(std::vector<Reference> references) {
  std::ranges::stable_sort(references, {}, place_of);
  const auto repeats = std::ranges::unique(references, {}, place_of);
  references.erase(repeats.begin(), repeats.end());
  return references;
}

}  // namespace rosetta::lsp
