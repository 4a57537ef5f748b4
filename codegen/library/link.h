#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace rosetta {

// The data of a program's inputs lie in one block of the library, at this symbol.
inline constexpr const char* kDataSymbol = "rosetta_data";
// The function that is exported under the bare prefix.
inline constexpr const char* kPlainFunctionSymbol = "rosetta";

// Where in that block each input that has data starts, by the input's index.
[[nodiscard]] std::map<std::size_t, std::int64_t> data_offsets(const Program& program);

// Links objects, support/ and the data of the program's inputs into a shared library, which replaces
// `path`. Its exported names start with `prefix`. It needs a linker, but no C compiler and no development
// packages.
void link_library(const std::vector<std::string>& objects, const Program& program, std::string_view prefix,
                  const std::filesystem::path& path);

}  // namespace rosetta
