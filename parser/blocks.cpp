#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/unicode.h"
#include "lexer/foreign_words.h"
#include "parser/comments.h"
#include "parser/grammar.h"
#include "parser/parser.h"

namespace rosetta::syntax {
namespace {

constexpr std::string_view kTopLevelKeywords[] = {"use", "input", "state", "output", "precision", "seed"};

// Editors disagree on the width of a tab, so a line counts as further in only if it is so at both widths.
struct Indent {
  int narrow = 0;
  int wide = 0;

  [[nodiscard]] bool exceeds(Indent other) const { return narrow > other.narrow && wide > other.wide; }
};

Indent indent_of(const Sources& sources, Span span) {
  const SourceFile& file = sources[span.file];
  const std::string_view before =
      file.text().substr(0, span.begin).substr(file.line_start(file.line_of(span.begin)));
  return {unicode::advance(0, before), unicode::advance(0, before, 2 * unicode::kTabWidth)};
}

// What the tokens from `start` to the cursor look meant to define.
Broken guess_names(Cursor& cursor, std::size_t start) {
  const std::size_t end = cursor.position();
  Broken broken;
  std::vector<Name> pending;  // names that are defined if a `←` follows in their statement
  bool lists_axes = false;
  for (cursor.move_to(start); cursor.position() < end;) {
    const std::size_t at = cursor.position();
    const bool is_first =
        at == start || cursor.ends_statement(at - 1) || cursor.previous().is(TokenKind::OpenBrace);
    const Token& token = cursor.peek();
    if (is_first) pending.clear();
    if (cursor.ends_statement(at) || token.is(TokenKind::OpenBrace) || token.is(Primitive::Assign))
      lists_axes = false;
    if (token.is(Primitive::Assign))
      std::ranges::move(std::exchange(pending, {}), std::back_inserter(broken.names));
    if (token.is(Primitive::Arrow) || token.is(TokenKind::Colon)) lists_axes = true;

    if (!token.is(TokenKind::Name) || is_argument(token.text)) {
      cursor.take();
    } else if (is_first && at_keyword(cursor)) {
      lists_axes = token.text == "axis" || token.text == "window" || token.text == "for" ||
                   token.text == "input" || token.text == "state";
      cursor.take();
    } else {
      Name name = lists_axes ? parse_axis_name(cursor) : parse_name(cursor, "a name");
      const bool is_defined =
          lists_axes || cursor.peek().is(Primitive::Equal) || cursor.peek().is(TokenKind::Colon);
      (is_defined ? broken.names : pending).push_back(std::move(name));
    }
  }
  cursor.move_to(end);
  return broken;
}

// The word of Python that made the statement from `start` fail at the cursor, as in `X.sum()` and
// `while x < 3:`. Empty if there is none.
std::string foreign_word(const Cursor& cursor, std::size_t start) {
  const std::size_t at = cursor.position();
  const bool is_empty_call = at >= start + 2 && cursor.peek().is(TokenKind::CloseParen) &&
                             cursor.previous().is(TokenKind::OpenParen);
  const std::string& first = cursor.token(start).text;
  if ((first == "while" || first == "def") && !cursor.token(start + 1).is(Primitive::Assign)) return first;
  return is_empty_call && !counterpart(cursor.token(at - 2).text).empty() ? cursor.token(at - 2).text : "";
}

class BlockParser {
 public:
  explicit BlockParser(Cursor& cursor) : cursor_(cursor), is_top_level_(cursor.position() == 0) {}

  std::vector<Statement> run() {
    std::vector<Statement> statements;
    while (true) {
      while (cursor_.accept(TokenKind::LineEnd) || cursor_.accept(Primitive::Diamond)) continue;
      if (cursor_.at_statement_end()) return statements;
      parse_or_recover(statements.emplace_back());
    }
  }

 private:
  void parse_or_recover(Statement& statement) {
    const std::size_t start = cursor_.position();
    const std::size_t errors_before = cursor_.errors.size();
    try {
      check_indentation();
      check_level();
      parse_statement(cursor_, statement);
    } catch (Error& error) {
      // Faults in the statement's own blocks may only be this one's echoes.
      cursor_.errors.resize(errors_before);
      recover(start, std::move(error.diagnostic), statement);
    }
    statement.span = cursor_.since(cursor_.token(start).span);
    statement.comment =
        comment_of(statement.span, cursor_.all_tokens(), cursor_.sources()[statement.span.file]);
  }

  // A statement after `⋄` has no indentation of its own; one just after `{` is indented to where it stands.
  void check_indentation() {
    const Span span = cursor_.peek().span;
    if (line_leader_ && cursor_.previous().is(Primitive::Diamond)) return;
    if (line_leader_) rosetta::check_indentation(cursor_.sources(), *line_leader_, span);
    line_leader_ = span;
  }

  void check_level() const {
    const Token& token = cursor_.peek();
    if (is_top_level_ || !at_keyword(cursor_) || std::ranges::count(kTopLevelKeywords, token.text) == 0)
      return;
    throw Error(
        "top-level-only",
        fmt::format("`{}` stands only at the top level, outside every block and function", token.text),
        token.span);
  }

  void recover(std::size_t start, Diagnostic diagnostic, Statement& statement) {
    if (const std::string word = foreign_word(cursor_, start); !word.empty())
      diagnostic.message += fmt::format("; M has no `{}`: {}", word, counterpart(word));
    cursor_.move_to(start);
    const Token& after = cursor_.peek(1);
    if (at_keyword(cursor_) && (after.is(TokenKind::Glyph) || after.is(TokenKind::OpenBracket))) {
      diagnostic.notes.push_back({fmt::format(
          "At the start of a statement `{}` is a keyword, unless `←` or `:` follows.", cursor_.peek().text)});
    }
    cursor_.errors.push_back(std::move(diagnostic));
    skip_statement();
    statement.form = guess_names(cursor_, start);
  }

  // Also skips the lines that were meant to continue it, which would each be an error of their own.
  void skip_statement() {
    const Span leader = *line_leader_;
    std::size_t at = cursor_.position();
    while (true) {
      while (!cursor_.ends_statement(at)) at = cursor_.skip(at);
      std::size_t next = at;
      while (cursor_.token(next).is(TokenKind::LineEnd)) ++next;
      if (next == at || cursor_.ends_statement(next)) break;
      const Token& first = cursor_.token(next);
      if (!closes(first) &&
          !indent_of(cursor_.sources(), first.span).exceeds(indent_of(cursor_.sources(), leader)))
        break;
      at = next;
    }
    cursor_.move_to(at);
  }

  Cursor& cursor_;
  bool is_top_level_;
  std::optional<Span> line_leader_;  // the statement whose indentation the next line may not exceed
};

}  // namespace

std::vector<Statement> parse_statements(Cursor& cursor) { return BlockParser(cursor).run(); }

Block parse_block(Cursor& cursor) {
  Block block{.span = cursor.open().span};
  block.statements = parse_statements(cursor);
  cursor.take();
  block.span = cursor.since(block.span);
  return block;
}

}  // namespace rosetta::syntax

void rosetta::check_indentation(const Sources& sources, Span previous, Span next) {
  if (!syntax::indent_of(sources, next).exceeds(syntax::indent_of(sources, previous))) return;
  throw Error("indentation",
              "this line is indented further than the statement before it; only `( )` and `[ ]` continue a "
              "line, so bracket the whole expression, or line the two statements up",
              next);
}
