#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "faces/markup.h"

namespace rosetta::page {

// What a face may show, for the page's script to find by its name. `json` tells the script more of it.
[[nodiscard]] inline std::string view(std::string_view name, std::string_view html,
                                      std::string_view json = "{}") {
  return fmt::format("<template data-view=\"{}\" data-json=\"{}\">{}</template>\n", name, escape_markup(json),
                     html);
}

[[nodiscard]] inline std::string note(std::string_view words) {
  return fmt::format(R"(<p class="note">{}</p>)", escape_markup(words));
}

}  // namespace rosetta::page
