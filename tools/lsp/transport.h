#pragma once

#include <istream>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

namespace rosetta::lsp {

// The next message's body, or nothing once the input ends. It passes over all that has no sound header, so a
// wrong length costs a message or two, and not the session.
[[nodiscard]] std::optional<std::string> read_message(std::istream& in);
void write_message(std::ostream& out, std::string_view body);

}  // namespace rosetta::lsp
