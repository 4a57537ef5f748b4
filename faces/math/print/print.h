#pragma once

#include <string>
#include <string_view>

#include "faces/math/formula.h"

namespace rosetta::math {

// For the mathematics mode of LaTeX with amsmath, and for KaTeX.
[[nodiscard]] std::string to_latex(const Formula& formula);
// Any text as LaTeX's text mode must have it. Characters that have no spelling there are left as they are.
[[nodiscard]] std::string latex_text(std::string_view text);

// One MathML Core element.
[[nodiscard]] std::string to_mathml(const Formula& formula);

// Lines of Unicode, each ending in a line feed.
[[nodiscard]] std::string to_text(const Formula& formula);

}  // namespace rosetta::math
