#include "tools/lsp/requests.h"

#include <fmt/format.h>

#include <algorithm>

#include "parser/format.h"
#include "tools/lsp/completion.h"
#include "tools/lsp/hints.h"
#include "tools/lsp/hover.h"
#include "tools/lsp/problems.h"
#include "tools/lsp/rename.h"

namespace rosetta::lsp {
namespace {

// Inside a fence, nothing that a user wrote is markup.
std::string fenced(const std::string& text, std::string_view language) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += fence;
  return fmt::format("{0}{1}\n{2}{0}", fence, language, text);
}

Json answer_hover(const Request& request) {
  const Hover shown = hover(request.workspace, request.cursor);
  const bool is_markdown = request.client.takes_markdown;
  std::vector<std::string> parts;
  if (!shown.meaning.empty())
    parts.push_back(is_markdown ? fenced(shown.meaning, "rosettam") : shown.meaning);
  if (!shown.mathematics.empty())
    parts.push_back(is_markdown ? fenced(shown.mathematics, "text") : shown.mathematics);
  if (parts.empty()) return nullptr;
  return {
      {"contents",
       {{"kind", is_markdown ? "markdown" : "plaintext"}, {"value", fmt::to_string(fmt::join(parts, "\n"))}}},
      {"range", request.client.range(request.analysis(), shown.span)}};
}

Json answer_hints(const Request& request) {
  constexpr int kTypeHint = 1;
  Json all = Json::array();
  for (const auto& [after, label] :
       hints(request.analysis(), request.client.span(request.cursor, request.params.at("range")))) {
    all.push_back({{"position", request.client.position(request.analysis(), after.file, after.end)},
                   {"label", label},
                   {"kind", kTypeHint}});
  }
  return all;
}

Json answer_actions(const Request& request) {
  const Client& client = request.client;
  const Analysis& analysis = request.analysis();
  Json actions = Json::array();
  const Json& only = member(request.params, {"context", "only"});
  if (only.is_array() && std::ranges::none_of(only, [](const Json& kind) { return kind == "quickfix"; }))
    return actions;
  for (const QuickFix& fix : quick_fixes(analysis, client.span(request.cursor, request.params.at("range")))) {
    Json action = {{"title", fix.title}, {"kind", "quickfix"}};
    for (const Diagnostic& problem : fix.mends)
      action["diagnostics"].push_back(client.diagnostic(analysis, problem));
    action["edit"]["changes"][client.uri(analysis, fix.statement.file)].push_back(
        client.edit(analysis, fix.statement, fix.text));
    actions.push_back(std::move(action));
  }
  return actions;
}

Json answer_definition(const Request& request) {
  const Analysis& analysis = request.analysis();
  const Occurrence* name = request.cursor.occurrence();
  Json locations;
  if (name == nullptr) return locations;
  for (const Occurrence* definition : definitions(analysis.index, *name)) {
    if (analysis.files.contains(definition->span.file))
      locations.push_back(request.client.location(analysis, definition->span));
  }
  return locations;
}

Json answer_references(const Request& request) {
  const bool with_definitions = member(request.params, {"context", "includeDeclaration"}) != false;
  Json locations = Json::array();
  for (const auto& [analysis, name] : distinct(references(request.workspace, request.cursor))) {
    if (with_definitions || std::ranges::count(definitions(analysis->index, *name), name) == 0)
      locations.push_back(request.client.location(*analysis, name->span));
  }
  return locations;
}

Json answer_prepare_rename(const Request& request) {
  const Occurrence& name = renamable(request.cursor);
  return {{"range", request.client.range(request.analysis(), name.span)}, {"placeholder", name.name}};
}

Json answer_rename(const Request& request) {
  Json changes = Json::object();
  for (const auto& [place, text] :
       rename(request.workspace, request.cursor, request.params.at("newName").get<std::string>())) {
    const Span span = place.name->span;
    changes[request.client.uri(*place.analysis, span.file)].push_back(
        request.client.edit(*place.analysis, span, text));
  }
  return {{"changes", changes}};
}

Json answer_completion(const Request& request) {
  const Completion completion = complete(request.cursor);
  Json items = Json::array();
  for (const Proposal& proposal : completion.proposals) {
    Json item = {{"label", proposal.spelling},
                 {"filterText", proposal.spelling},
                 {"kind", static_cast<int>(proposal.kind)},
                 {"textEdit", request.client.edit(request.analysis(), completion.replaced, proposal.text)}};
    if (!proposal.detail.empty()) item["detail"] = proposal.detail;
    if (!proposal.documentation.empty()) item["documentation"] = proposal.documentation;
    items.push_back(std::move(item));
  }
  // The next letter may turn a glyph's name into a scan, or end a folder's.
  return {{"isIncomplete", true}, {"items", items}};
}

// A file with a syntax error stays as it is, and its diagnostics say why.
Json answer_formatting(const Request& request) {
  const FileId file = request.cursor.file;
  const std::string_view text = request.analysis().sources[file].text();
  const Formatted formatted = format_source(request.analysis().sources, file);
  Json edits = Json::array();
  if (formatted.errors.empty() && formatted.text != text) {
    edits.push_back(request.client.edit(request.analysis(),
                                        {file, 0, static_cast<std::uint32_t>(text.size())}, formatted.text));
  }
  return edits;
}

constexpr Method kMethods[] = {
    {"textDocument/codeAction", answer_actions, false},
    {"textDocument/completion", answer_completion},
    {"textDocument/definition", answer_definition},
    {"textDocument/formatting", answer_formatting, false},
    {"textDocument/hover", answer_hover},
    {"textDocument/inlayHint", answer_hints, false},
    {"textDocument/prepareRename", answer_prepare_rename},
    {"textDocument/references", answer_references},
    {"textDocument/rename", answer_rename},
};

}  // namespace

std::span<const Method> methods() { return kMethods; }

Json capabilities() {
  return Json::parse(R"({
    "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    "completionProvider": {"triggerCharacters": ["\\", "["]},
    "definitionProvider": true,
    "documentFormattingProvider": true,
    "hoverProvider": true,
    "inlayHintProvider": true,
    "referencesProvider": true,
    "renameProvider": {"prepareProvider": true},
    "textDocumentSync": {"openClose": true, "change": 1, "save": true}
  })");
}

}  // namespace rosetta::lsp
