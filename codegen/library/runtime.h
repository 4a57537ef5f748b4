#pragma once

#include <string>

#include "codegen/compilation.h"
#include "codegen/library/library.h"
#include "codegen/library/signature.h"

namespace rosetta {

struct LibraryContents {
  const Program& program;
  const Planned& planned;
  const Signature& signature;
  const LibraryOptions& options;
  std::string prefix;  // of every exported name
};

// Fills an empty module with the entry and the exported functions around it. kDataSymbol is left
// for the linker to define.
void emit_library(Compilation& compilation, const LibraryContents& contents);

}  // namespace rosetta
