#pragma once

#include "codegen/compilation.h"
#include "codegen/library/library.h"
#include "codegen/library/signature.h"

namespace rosetta {

struct LibraryContents {
  const Program& program;
  const Planned& planned;
  const Signature& signature;
  const LibraryOptions& options;
};

// Adds to the entry's module what support/library/ needs to know of the program, and kPlainFunctionSymbol.
// kDataSymbol is left for the linker to define.
void add_description(llvm::Module& module, const LibraryContents& contents);

}  // namespace rosetta
