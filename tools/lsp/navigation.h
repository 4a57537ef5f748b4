#pragma once

#include <vector>

#include "tools/lsp/workspace.h"

namespace rosetta::lsp {

// Where a value or an axis is first defined, or each of a function's headers. They may be in the prelude.
[[nodiscard]] std::vector<const Occurrence*> definitions(const Index& index, const Occurrence& name);

// An occurrence in one program.
struct Reference {
  std::shared_ptr<const Analysis> analysis;
  const Occurrence* name = nullptr;

  [[nodiscard]] const Path& file() const { return analysis->files.at(name->span.file).identity; }
};

// The family of the name at the cursor, in every program of the workspace that shares a part of it through
// `use`. A place comes once for each program that has it.
[[nodiscard]] std::vector<Reference> references(Workspace& workspace, const Cursor& cursor);
// Each place once, in order.
[[nodiscard]] std::vector<Reference> distinct(std::vector<Reference> references);

}  // namespace rosetta::lsp
