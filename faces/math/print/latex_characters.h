#pragma once

#include <optional>
#include <string>
#include <string_view>

// How pdfLaTeX and KaTeX both spell characters, using no package but amsmath.
namespace rosetta::math {

// A letter, with its accents, or a sign, in mathematics mode. Nothing if there is no such spelling.
[[nodiscard]] std::optional<std::string> latex_character(std::u32string_view character);

// Where the character that starts at `first` ends, after its accents.
[[nodiscard]] std::size_t end_of_character(std::u32string_view text, std::size_t first);

}  // namespace rosetta::math
