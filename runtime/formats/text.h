#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rosetta::formats {

// Without the spaces, tabs and no-break spaces at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);

// Equal for two texts that differ only in letter case, in spacing, or in how their accents are encoded.
[[nodiscard]] std::string folded(std::string_view text);

// A file's text, made fit for one line of a message: in quotes, escaped, and cut short if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);

// The first few texts in quotes, and how many more there are.
[[nodiscard]] std::string listed(std::span<const std::string> texts);

}  // namespace rosetta::formats
