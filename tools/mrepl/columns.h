#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rosetta::repl {

// With spaces after it, up to `width` columns.
[[nodiscard]] std::string padded(std::string_view text, int width);

// The items down and then across, in as many columns as fit.
[[nodiscard]] std::string in_columns(std::span<const std::string> items, int width);

}  // namespace rosetta::repl
