#include <fmt/format.h>

#include <string>
#include <utility>

#include "parser/grammar.h"

namespace rosetta::syntax {
namespace {

constexpr std::string_view kWindowForm = "a window reads `source → 2position + kernel − 1`";

bool at_hyphen(const Cursor& cursor) {
  const Token& minus = cursor.peek();
  const Token& word = cursor.peek(1);
  return minus.is(Primitive::Minus) && cursor.sources().text(minus.span) == "-" && !minus.space_before &&
         word.is(TokenKind::Name) && !word.space_before && !is_argument(word.text);
}

// `2y`, or just `y`.
Name parse_scaled_axis(Cursor& cursor, std::int64_t& scale, std::string_view role) {
  if (cursor.peek().is(TokenKind::Number)) {
    const Number number = parse_number(cursor);
    if (number.whole.value_or(0) < 1) {
      throw Error("syntax",
                  fmt::format("a window's {} must be a whole number of at least 1, and `{}` is not", role,
                              cursor.sources().text(number.span)),
                  number.span);
    }
    scale = *number.whole;
  }
  if (!cursor.peek().is(TokenKind::Name)) cursor.fail(fmt::format("an axis's name ({})", kWindowForm));
  return parse_axis_name(cursor);
}

std::vector<Name> parse_factors(Cursor& cursor, Name first) {
  std::vector<Name> factors{std::move(first)};
  while (cursor.accept(Primitive::Times)) factors.push_back(parse_axis_name(cursor));
  return factors;
}

void parse_rename(Cursor& cursor, Entry& entry) {
  entry.kind = Entry::Kind::Rename;
  entry.from = parse_factors(cursor, std::exchange(entry.axis, {}));
  cursor.expect(Primitive::Arrow, "`→` and the fused axis");
  entry.to = parse_factors(cursor, parse_axis_name(cursor));
  if (entry.from.size() > 1 && entry.to.size() > 1) {
    throw Error("syntax", "only one side of `→` can be a product; fuse with one ρ, and split with another",
                cursor.since(entry.span));
  }
  if (cursor.accept(Primitive::Equal)) entry.value = parse_phrase(cursor);
}

bool at_entry_end(const Cursor& cursor) {
  return cursor.peek().is(TokenKind::Comma) || cursor.peek().is(TokenKind::CloseBracket);
}

// `X[0]` and `X[t−1]` are how other languages index.
[[noreturn]] void refuse_bare_index(Cursor& cursor, std::size_t start) {
  const Token& first = cursor.token(start);
  if (at_entry_end(cursor) || cursor.peek().is_invalid() || cursor.peek().is(TokenKind::Colon)) {
    cursor.fail("an axis's name, or an index such as `axis=2`");
  }
  if (cursor.peek().is(TokenKind::Name)) cursor.fail("`,` between two axes");
  cursor.move_to(start);
  const Phrase index = parse_phrase(cursor);
  throw Error("syntax",
              fmt::format("square brackets hold axes' names; to index, name the axis: `[{}={}]`",
                          first.is(TokenKind::Name) ? first.text : "axis", cursor.sources().text(index.span)),
              index.span);
}

void parse_named_entry(Cursor& cursor, Entry& entry, bool holds_windows) {
  const std::size_t start = cursor.position();
  entry.axis = parse_axis_name(cursor);
  if (cursor.accept(Primitive::Equal)) {
    entry.kind = Entry::Kind::Bound;
    entry.value = parse_phrase(cursor);
  } else if (holds_windows && !at_entry_end(cursor)) {
    cursor.move_to(start);
    entry.axis = {};
    entry.kind = Entry::Kind::Window;
    entry.window = parse_window(cursor);
  } else if (cursor.peek().is(Primitive::Arrow) ||
             (cursor.peek().is(Primitive::Times) && cursor.peek(1).is(TokenKind::Name))) {
    parse_rename(cursor, entry);
  } else if (!at_entry_end(cursor)) {
    refuse_bare_index(cursor, start);
  }
}

void parse_entry(Cursor& cursor, Entry& entry, bool holds_windows) {
  entry.span = cursor.peek().span;
  if (cursor.accept(Primitive::Ellipsis)) {
    entry.kind = Entry::Kind::Rest;
  } else if (cursor.peek().is(TokenKind::OpenParen)) {
    cursor.open();
    entry.kind = Entry::Kind::Virtual;
    entry.axis = parse_axis_name(cursor);
    if (cursor.accept(Primitive::Equal)) entry.value = parse_phrase(cursor);
    cursor.expect(TokenKind::CloseParen, "`)`, since each virtual axis has parentheses of its own");
  } else if (cursor.peek().is(TokenKind::Name)) {
    parse_named_entry(cursor, entry, holds_windows);
  } else {
    refuse_bare_index(cursor, cursor.position());
  }
  entry.span = cursor.since(entry.span);
}

}  // namespace

Name parse_axis_name(Cursor& cursor) {
  Name name = parse_name(cursor, "an axis's name");
  while (!name.text.ends_with("′") && at_hyphen(cursor)) {
    cursor.hyphens.push_back(cursor.take().span);
    name.text += "-" + cursor.take().text;
  }
  name.span = cursor.since(name.span);
  return name;
}

Window parse_window(Cursor& cursor) {
  Window window{.source = parse_axis_name(cursor)};
  cursor.expect(Primitive::Arrow, fmt::format("`→` ({})", kWindowForm));
  window.position = parse_scaled_axis(cursor, window.stride, "stride");
  cursor.expect(Primitive::Plus, fmt::format("`+` and the kernel axis ({})", kWindowForm));
  window.kernel = parse_scaled_axis(cursor, window.dilation, "dilation");
  window.subtracts_offset = cursor.accept(Primitive::Minus);
  if (window.subtracts_offset || cursor.accept(Primitive::Plus)) {
    Item offset = parse_item(cursor);
    window.offset = Phrase{.span = offset.span};
    window.offset->items.push_back(std::move(offset));
  }
  if (!at_entry_end(cursor) && !cursor.at_statement_end()) {
    cursor.fail(fmt::format("the end of the window ({})", kWindowForm));
  }
  window.span = cursor.since(window.source.span);
  return window;
}

Brackets parse_brackets(Cursor& cursor, bool holds_windows) {
  Brackets brackets{.span = cursor.open().span};
  if (!cursor.peek().is(TokenKind::CloseBracket)) {
    do {
      parse_entry(cursor, brackets.entries.emplace_back(), holds_windows);
    } while (cursor.accept(TokenKind::Comma));
  }
  cursor.expect(TokenKind::CloseBracket, "`,` or `]`");
  brackets.span = cursor.since(brackets.span);
  return brackets;
}

}  // namespace rosetta::syntax
