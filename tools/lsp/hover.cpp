#include "tools/lsp/hover.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "faces/math/lines.h"
#include "faces/math/print/print.h"
#include "lexer/lexer.h"
#include "parser/parser.h"
#include "tools/assist/help.h"
#include "tools/lsp/navigation.h"

namespace rosetta::lsp {
namespace {

using Kind = Occurrence::Kind;

std::string commented(const std::string& comment) { return comment.empty() ? "" : "⍝ " + comment + '\n'; }

// A long body is left out.
std::string definition_text(const Sources& sources, Span statement) {
  constexpr int kMostLines = 12;
  const std::string_view text = sources.text(statement);
  if (std::ranges::count(text, '\n') < kMostLines) return fmt::format("{}\n", text);
  return fmt::format("{} …\n", text.substr(0, text.find_first_of("\r\n")));
}

// The whole of `+.×`, `⌈/` or `∘.+` if the token is in one, and otherwise the token. Nothing for a field's
// dot.
std::optional<Span> spelling_around(std::span<const Token> tokens, std::size_t at) {
  const auto joins = [&](std::size_t left) {
    if (left + 1 >= tokens.size() || !tokens[left].is(TokenKind::Glyph)) return false;
    const Token& next = tokens[left + 1];
    if (next.space_before) return false;
    if (tokens[left].is(Primitive::Inner)) return next.is(TokenKind::Glyph);
    return next.is(Primitive::Inner) || next.is(Primitive::Reduce) || next.is(Primitive::Scan);
  };
  std::size_t first = at;
  std::size_t last = at;
  while (first > 0 && joins(first - 1)) --first;
  while (joins(last)) ++last;
  if (first == last && tokens[at].is(Primitive::Inner)) return std::nullopt;
  return cover(tokens[first].span, tokens[last].span);
}

std::vector<Token> tokens_of(const Cursor& cursor) try {
  return tokenize(cursor.analysis->sources, cursor.file);
} catch (const Error&) {
  return {};
}

// The smallest of the statements that has the cursor.
record::StatementId innermost(const record::Record& record, std::span<const record::StatementId> statements,
                              const Cursor& cursor) {
  const auto length = [&](record::StatementId id) { return record[id].span.end - record[id].span.begin; };
  record::StatementId best;
  for (const record::StatementId id : statements) {
    if (cursor.is_in(record[id].span) && (!best.valid() || length(id) < length(best))) best = id;
  }
  return best;
}

// A statement in a loop or a function is written with the rest of that, whose indices it uses.
std::string mathematics(const Cursor& cursor) {
  if (!cursor.analysis->record) return "";
  const record::Record& record = *cursor.analysis->record;
  const record::StatementId outermost = innermost(record, record.program, cursor);
  if (!outermost.valid()) return "";
  const std::vector<math::Line> lines = math::write_lines(record, {outermost}, math::Style::Index);
  std::vector<record::StatementId> statements;
  statements.reserve(lines.size());
  for (const math::Line& line : lines) statements.push_back(line.statement);
  const record::StatementId chosen = innermost(record, statements, cursor);

  std::string text;
  for (const math::Line& line : lines) {
    if (!chosen.valid() || record[line.statement].span != record[chosen].span) continue;
    text += math::to_text(math::row({line.equation.left, line.equation.relation, line.equation.right}));
  }
  return text;
}

// A program with an error has no record, but the statements before its first error do.
std::string mathematics_before_error(Workspace& workspace, const Cursor& cursor) {
  const Analysis& analysis = *cursor.analysis;
  const auto error = std::ranges::find(analysis.diagnostics, Severity::Error, &Diagnostic::severity);
  if (error == analysis.diagnostics.end() || error->span.file != analysis.main) return "";
  std::uint32_t end = 0;
  for (const syntax::Statement& statement : parse(analysis.sources, analysis.main).statements) {
    if (statement.span.end < error->span.begin) end = statement.span.end;
  }
  if (cursor.file == analysis.main && cursor.offset > end) return "";

  Drafts drafts = workspace.drafts();
  drafts[analysis.files.at(analysis.main).identity].text =
      analysis.sources[analysis.main].text().substr(0, end);
  const auto sound = workspace.analyse(analysis.path(), drafts);
  return mathematics({sound, sound->find(analysis.files.at(cursor.file).identity), cursor.offset});
}

}  // namespace

std::string describe(const Analysis& analysis, const Occurrence& name) {
  const std::vector<const Occurrence*> defined = definitions(analysis.index, name);
  if (defined.empty() && name.is_predefined) return assist::explain(name.name).value_or("");
  std::string text;
  if (!defined.empty() && defined.front()->kind == Kind::Function && !defined.front()->is_parameter) {
    for (const Occurrence* each : defined)
      text += definition_text(analysis.sources, each->statement) + commented(each->comment);
    return text;
  }
  // In a statement that failed, a name may still have the type that it was first given.
  const Occurrence& typed = name.types.empty() && !name.defines && !defined.empty() ? *defined.front() : name;
  const std::string written = (name.kind == Kind::Axis ? "axis " : "") + name.name;
  for (const std::string& type : typed.types) text += fmt::format("{} : {}\n", written, type);
  if (text.empty()) text = written + '\n';
  return text + commented(name.comment.empty() && !defined.empty() ? defined.front()->comment : name.comment);
}

Hover hover(Workspace& workspace, const Cursor& cursor) {
  const Analysis& analysis = *cursor.analysis;
  const std::vector<Token> tokens = tokens_of(cursor);
  const auto token =
      std::ranges::upper_bound(tokens, cursor.offset, {}, [](const Token& each) { return each.span.end; });
  const bool is_on_token = token != tokens.end() && token->span.begin <= cursor.offset;
  const bool is_on_glyph = is_on_token && token->is(TokenKind::Glyph);

  Hover shown{.span = {cursor.file, cursor.offset, cursor.offset}};
  const Occurrence* name = cursor.occurrence();
  if (name != nullptr && (cursor.offset < name->span.end || !is_on_glyph)) {
    shown = {name->span, describe(analysis, *name)};
  } else if (is_on_glyph || (is_on_token && token->is(TokenKind::Name))) {
    const std::optional<Span> spelling = spelling_around(tokens, token - tokens.begin());
    const bool is_keyword = std::ranges::count(keywords(), token->text, &Keyword::word) > 0;
    shown.span = spelling.value_or(token->span);
    if (spelling && (is_on_glyph || is_keyword))
      shown.meaning = assist::explain(std::string(analysis.sources.text(*spelling))).value_or("");
  } else if (is_on_token && token->is(TokenKind::Comment)) {
    return shown;
  }
  shown.mathematics = analysis.record ? mathematics(cursor) : mathematics_before_error(workspace, cursor);
  return shown;
}

}  // namespace rosetta::lsp
