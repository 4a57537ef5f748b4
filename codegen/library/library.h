#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/error.h"
#include "codegen/target.h"
#include "ir/program.h"

namespace rosetta {

struct LibraryOptions {
  Target target;
  std::optional<int> threads;            // without it, each call takes default_threads()
  std::filesystem::path weights_folder;  // if not empty, large weights go to a file there
  // A diagnostic as plain text with its source line, for the library to report at run time.
  std::function<std::string(const Diagnostic&)> render;
  std::optional<std::int64_t> memory;  // the bytes that a call may need; by default, what this process may
};

// For people: the plan of each version of the library, and of all that it prepares.
[[nodiscard]] std::string describe_plans(Program program, const LibraryOptions& options);

// Writes a checked program whose only effects are assertions as a shared library, and its C header beside it.
// An argument may be null if it has a Given input or holds data. Throws an Error if either file cannot be
// written, or someone else's file has the header's name, and then leaves the old ones whole.
void write_library(Program program, const std::filesystem::path& path, const LibraryOptions& options);

}  // namespace rosetta
