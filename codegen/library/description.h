#pragma once

#include "codegen/compilation.h"
#include "codegen/library/library.h"
#include "codegen/library/signature.h"
#include "codegen/library/weights.h"

namespace rosetta {

// A lowered program and its plan.
struct LibraryVersion {
  Program program;
  Planned planned;
};

struct LibraryContents {
  const LibraryOptions& options;
  Signature signature;
  Weights weights;
  std::string weights_file;  // empty if the library holds them
  std::vector<LibraryVersion> versions;
  std::optional<LibraryVersion> start;
  PreparedArrays prepared;
};

// Adds to the entry's module what support/library/ needs to know of the program, and kPlainFunctionSymbol.
// kDataSymbol is left for the linker to define.
void add_description(llvm::Module& module, const LibraryContents& contents);

}  // namespace rosetta
