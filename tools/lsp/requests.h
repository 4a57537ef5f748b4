#pragma once

#include <span>
#include <string_view>

#include "tools/lsp/protocol.h"

namespace rosetta::lsp {

// A request about one document.
struct Request {
  const Client& client;
  Workspace& workspace;
  const Json& params;
  Cursor cursor;  // at the request's position, or else at the document's start

  [[nodiscard]] const Analysis& analysis() const { return *cursor.analysis; }
};

struct Method {
  std::string_view name;
  Json (*answer)(const Request& request);  // may throw a Refusal
  bool has_position = true;
};

[[nodiscard]] std::span<const Method> methods();
// What `initialize` says of those methods.
[[nodiscard]] Json capabilities();

}  // namespace rosetta::lsp
