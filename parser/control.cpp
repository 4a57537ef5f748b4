#include <string_view>

#include "parser/grammar.h"

namespace rosetta::syntax {
namespace {

constexpr int kMaxChain = 100;  // each link nests in the one before, with no bracket to bound it

bool accept_word(Cursor& cursor, std::string_view word) {
  return cursor.peek().text == word && cursor.accept(TokenKind::Name);
}

Block parse_condition(Cursor& cursor, bool stops_at_brace) {
  Block block;
  Statement& statement = block.statements.emplace_back();
  const Phrase& value = statement.form.emplace<Expression>().value = parse_phrase(cursor, stops_at_brace);
  block.span = statement.span = value.span;
  return block;
}

Block parse_braces(Cursor& cursor, std::string_view wanted) {
  if (!cursor.peek().is(TokenKind::OpenBrace)) cursor.fail(wanted);
  return parse_block(cursor);
}

}  // namespace

void parse_loop(Cursor& cursor, Loop& loop) {
  loop.axis = parse_axis_name(cursor);
  const bool is_bounded = cursor.accept(Primitive::LessEqual);
  if (is_bounded || cursor.accept(Primitive::Equal))
    loop.size = parse_phrase(cursor, /*stops_at_brace=*/true);
  loop.body = parse_braces(cursor, "`{` on the same line, as in `for step {` or `for step = 100 {`");
  if (accept_word(cursor, "until")) {
    if (!is_bounded)
      throw Error("syntax", "`until` needs a bound, as in `for k ≤ 1000 {…} until C`",
                  cursor.previous().span);
    loop.until = parse_condition(cursor, /*stops_at_brace=*/false);
  } else if (is_bounded) {
    cursor.fail("`until` and a condition on the line of the `}`, since the loop has `≤`");
  }
}

void parse_conditional(Cursor& cursor, Conditional& conditional) {
  std::vector<Block*> chained;
  for (Conditional* link = &conditional;;) {
    link->condition = parse_condition(cursor, /*stops_at_brace=*/true);
    link->then = parse_braces(cursor, "`{` on the same line, as in `if x > 0 {`");
    if (!accept_word(cursor, "else")) break;
    if (!accept_word(cursor, "if")) {
      link->otherwise = parse_braces(cursor, "`{` or `if` after `else`");
      break;
    }
    if (std::ssize(chained) == kMaxChain)
      throw Error("too-deep", "`else if` comes more than 100 times", cursor.previous().span);
    chained.push_back(&link->otherwise);
    link->otherwise.span = cursor.previous().span;
    link = &link->otherwise.statements.emplace_back().form.emplace<Conditional>();
  }
  for (Block* block : chained) block->statements[0].span = block->span = cursor.since(block->span);
}

}  // namespace rosetta::syntax
