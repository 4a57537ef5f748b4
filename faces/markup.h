#pragma once

#include <string>
#include <string_view>

namespace rosetta {

// Text as it must be written to stay text in HTML, SVG or MathML, in an element or an attribute.
[[nodiscard]] std::string escape_markup(std::string_view text);

}  // namespace rosetta
