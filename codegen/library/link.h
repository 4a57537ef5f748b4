#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/library/weights.h"

namespace rosetta {

// The weights that a library holds lie at this symbol.
inline constexpr const char* kDataSymbol = "rosetta_data";
// The function that is exported under the bare prefix.
inline constexpr const char* kPlainFunctionSymbol = "rosetta";

// Links objects, support/ and the weights, unless they are null, into a shared library, which replaces
// `path`. Its exported names start with `prefix`. It needs a linker, but no C compiler and no development
// packages.
void link_library(const std::vector<std::string>& objects, const Weights* weights, std::string_view prefix,
                  const std::filesystem::path& path);

}  // namespace rosetta
