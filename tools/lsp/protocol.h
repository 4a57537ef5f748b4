#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "tools/lsp/positions.h"
#include "tools/lsp/workspace.h"

namespace rosetta::lsp {

using Json = nlohmann::json;

// Null if there is none, even where the value is no object.
[[nodiscard]] const Json& member(const Json& value, std::initializer_list<const char*> keys);

// Turns the client's JSON into places, and places into JSON. Malformed parameters throw a Json::exception.
struct Client {
  Encoding encoding = Encoding::Utf16;
  bool takes_markdown = true;
  std::map<Path, std::string> uris;  // of the open documents, by identity, as the client spelled them

  [[nodiscard]] std::uint32_t offset(const SourceFile& file, const Json& position) const;
  [[nodiscard]] Span span(const Cursor& document, const Json& range) const;

  [[nodiscard]] std::string uri(const Analysis& analysis, FileId file) const;
  [[nodiscard]] Json position(const Analysis& analysis, FileId file, std::uint32_t offset) const;
  [[nodiscard]] Json range(const Analysis& analysis, Span span) const;
  [[nodiscard]] Json location(const Analysis& analysis, Span span) const;
  [[nodiscard]] Json edit(const Analysis& analysis, Span span, const std::string& text) const;
  [[nodiscard]] Json diagnostic(const Analysis& analysis, const Diagnostic& problem) const;
};

}  // namespace rosetta::lsp
