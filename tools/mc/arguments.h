#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/mc/options.h"

// The meaning of the words on a command line. Each function throws a UsageError for a wrong one.
namespace rosetta::mc {

// A name, a field `P.w` or an axis `kernel-y`, spelt as the lexer would: `\eta` is η.
[[nodiscard]] std::string standard_name(const std::string& word);

// Words of the form name=value, by name.
[[nodiscard]] std::map<std::string, std::string> read_bindings(std::string_view flag,
                                                               const std::vector<std::string>& words);

// A number, as M or C spells it; anything else is a path.
[[nodiscard]] InputData read_input(const std::string& text);

// Sizes with commas between them.
[[nodiscard]] std::vector<std::int64_t> read_shape(const std::string& text);

// Whether -o names a PDF file.
[[nodiscard]] bool names_a_pdf(const Options& options);

void check_combination(const Options& options);

}  // namespace rosetta::mc
