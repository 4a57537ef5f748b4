#include "tools/lsp/protocol.h"

#include <algorithm>

namespace rosetta::lsp {

const Json& member(const Json& value, std::initializer_list<const char*> keys) {
  static const Json kNone;
  const Json* found = &value;
  for (const char* key : keys) found = found->contains(key) ? &found->at(key) : &kNone;
  return *found;
}

std::uint32_t Client::offset(const SourceFile& file, const Json& position) const {
  // As a real, any number that JSON can hold converts.
  const auto count = [&](const char* key) {
    return static_cast<std::int64_t>(std::clamp(position.at(key).get<double>(), -1.0, 0x1p40));
  };
  return offset_of(file, {count("line"), count("character")}, encoding);
}

Span Client::span(const Cursor& document, const Json& range) const {
  const SourceFile& file = document.analysis->sources[document.file];
  const std::uint32_t begin = offset(file, range.at("start"));
  return {document.file, begin, std::max(begin, offset(file, range.at("end")))};
}

std::string Client::uri(const Analysis& analysis, FileId file) const {
  const Path& identity = analysis.files.at(file).identity;
  if (const auto open = uris.find(identity); open != uris.end()) return open->second;
  // An editor that reached the folder by a link knows the file by that path.
  const Path written = Path(analysis.sources[file].name()).lexically_normal();
  return uri_of(written.is_absolute() && identity_of(written) == identity ? written : identity);
}

Json Client::position(const Analysis& analysis, FileId file, std::uint32_t offset) const {
  const auto [line, character] = position_of(analysis.sources[file], offset, encoding);
  return {{"line", line}, {"character", character}};
}

Json Client::range(const Analysis& analysis, Span span) const {
  return {{"start", position(analysis, span.file, span.begin)},
          {"end", position(analysis, span.file, span.end)}};
}

Json Client::location(const Analysis& analysis, Span span) const {
  return {{"uri", uri(analysis, span.file)}, {"range", range(analysis, span)}};
}

Json Client::edit(const Analysis& analysis, Span span, const std::string& text) const {
  return {{"range", range(analysis, span)}, {"newText", text}};
}

Json Client::diagnostic(const Analysis& analysis, const Diagnostic& problem) const {
  Json related = Json::array();
  for (const Label& label : problem.labels)
    related.push_back({{"location", location(analysis, label.span)}, {"message", label.text}});
  return {{"range", range(analysis, problem.span)},
          {"severity", problem.severity == Severity::Error ? 1 : 2},
          {"code", problem.name},
          {"source", "mc"},
          {"message", problem.message},
          {"relatedInformation", related}};
}

}  // namespace rosetta::lsp
