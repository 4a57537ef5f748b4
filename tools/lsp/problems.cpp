#include "tools/lsp/problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "parser/format.h"

namespace rosetta::lsp {
namespace {

Diagnostic for_editor(const Analysis& analysis, Diagnostic found) {
  const auto is_shown = [&](Span span) { return analysis.files.contains(span.file); };
  if (!is_shown(found.span)) found.span = {analysis.main};
  for (const Note& note : found.notes) {
    if (is_shown(note.span)) {
      found.labels.push_back({note.span, note.text});
    } else {
      found.message += '\n' + note.text;
    }
  }
  found.notes.clear();
  std::erase_if(found.labels,
                [&](const Label& label) { return label.text.empty() || !is_shown(label.span); });
  return found;
}

bool overlap(Span a, Span b) { return a.file == b.file && a.begin <= b.end && b.begin <= a.end; }

Span whole_lines(const SourceFile& file, Span span) {
  const int last = file.line_of(span.end);
  return {span.file, file.line_start(file.line_of(span.begin)),
          file.line_start(last) + static_cast<std::uint32_t>(file.line_text(last).size())};
}

// In a function, the diagnostic stands at the call, and only a label or a note is in the statement.
bool refuses(const Diagnostic& found, Span statement) {
  const auto is_inside = [&](const auto& part) { return overlap(part.span, statement); };
  return (found.name == "misleading-grouping" || found.name == "ambiguous-star") &&
         (is_inside(found) || std::ranges::any_of(found.labels, is_inside));
}

}  // namespace

std::vector<Diagnostic> problems(const Analysis& analysis) {
  std::vector<Diagnostic> shown;
  std::set<Span> failed_uses;
  for (const Diagnostic& each : analysis.diagnostics) {
    const Diagnostic found = shown.emplace_back(for_editor(analysis, each));
    if (found.severity != Severity::Error) continue;
    for (Span use = analysis.files.at(found.span.file).used_at; use.valid() && failed_uses.insert(use).second;
         use = analysis.files.at(use.file).used_at) {
      const Path file = analysis.sources[found.span.file].name();
      shown.push_back({.name = found.name,
                       .message = fmt::format("in {}, line {}: {}", file.filename().string(),
                                              analysis.sources.locate(found.span).line, each.message),
                       .span = use,
                       .labels = {{found.span, "the fault is here"}}});
    }
  }
  return shown;
}

std::vector<QuickFix> quick_fixes(const Analysis& analysis, Span selection) {
  const Span lines = whole_lines(analysis.sources[selection.file], selection);
  const std::vector<Diagnostic> all = problems(analysis);
  std::vector<QuickFix> fixes;
  for (const auto& [statement, keep, school] : analysis.index.rewritten) {
    std::vector<Diagnostic> mends;
    for (const Diagnostic& found : all) {
      if (found.span.file == selection.file && refuses(found, statement)) mends.push_back(found);
    }
    const auto is_selected = [&](const Diagnostic& found) { return overlap(found.span, lines); };
    if (!overlap(statement, lines) && std::ranges::none_of(mends, is_selected)) continue;
    if (keep) fixes.push_back({"Keep M's reading: " + on_one_line(*keep), statement, *keep, mends});
    if (school && school != keep)
      fixes.push_back({"Take the school reading: " + on_one_line(*school), statement, *school, mends});
  }
  return fixes;
}

}  // namespace rosetta::lsp
