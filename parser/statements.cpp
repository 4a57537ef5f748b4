#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "parser/grammar.h"

namespace rosetta::syntax {
namespace {

std::vector<Name> parse_labels(Cursor& cursor) {
  const auto skip_line_ends = [&] {
    while (cursor.accept(TokenKind::LineEnd)) continue;
  };
  std::vector<Name> labels;
  cursor.open();
  do {
    skip_line_ends();
    labels.push_back(parse_name(cursor, "a label, which is a name"));
    skip_line_ends();
  } while (cursor.accept(TokenKind::Comma));
  cursor.expect(TokenKind::CloseBrace, "`,` or `}` after a label");
  refuse_repeats(labels, "among this axis's labels");
  return labels;
}

void parse_correspondence(Cursor& cursor, AxisClause& clause) {
  clause.names.push_back(parse_axis_name(cursor));
  const bool is_sum = cursor.peek().is(Primitive::Plus);
  while (cursor.accept(is_sum ? Primitive::Plus : Primitive::Times))
    clause.names.push_back(parse_axis_name(cursor));
  if (cursor.peek().is(Primitive::Plus) || cursor.peek().is(Primitive::Times)) {
    throw Error("syntax", "one `≅` is a product or a sum, not both; give the inner part an axis of its own",
                cursor.peek().span);
  }
  clause.kind = is_sum ? AxisClause::Kind::Sum : AxisClause::Kind::Product;
  if (clause.names.size() == 1) clause.kind = AxisClause::Kind::Alias;
}

Axes parse_axes(Cursor& cursor) {
  Axes axes;
  do {
    AxisClause& clause = axes.clauses.emplace_back();
    clause.axis = parse_axis_name(cursor);
    if (cursor.accept(Primitive::Congruent)) {
      parse_correspondence(cursor, clause);
    } else if (cursor.accept(Primitive::LessEqual)) {
      clause.kind = AxisClause::Kind::Bound;
      clause.size = parse_phrase(cursor);
    } else {
      cursor.expect(Primitive::Equal, "`=` and a size, `≤` and a bound, or `≅` and other axes");
      if (cursor.peek().is(TokenKind::OpenBrace)) {
        clause.kind = AxisClause::Kind::Labels;
        clause.names = parse_labels(cursor);
      } else {
        clause.size = parse_phrase(cursor);
      }
    }
    clause.span = cursor.since(clause.axis.span);
  } while (cursor.accept(TokenKind::Comma));
  return axes;
}

Windows parse_windows(Cursor& cursor) {
  Windows windows;
  do {
    windows.windows.push_back(parse_window(cursor));
  } while (cursor.accept(TokenKind::Comma));
  return windows;
}

std::vector<Place> parse_places(Cursor& cursor, std::string_view wanted) {
  std::vector<Place> places;
  do {
    std::ranges::move(places_in(parse_pattern(cursor, wanted)), std::back_inserter(places));
  } while (cursor.accept(TokenKind::Comma));
  if (!cursor.at_statement_end()) cursor.fail("`,` or the end of the statement, since only names go here");
  return places;
}

Save parse_save(Cursor& cursor) {
  Save save{.path = parse_text(cursor)};
  if (!cursor.peek().is(TokenKind::OpenParen) || !cursor.peek(1).is(TokenKind::Text)) {
    save.places = parse_places(cursor, "what to save: a name, or names such as `(W b)`");
    return save;
  }
  cursor.open();
  do {
    if (!cursor.peek().is(TokenKind::Text))
      cursor.fail("a key in double quotes, since the first array has one");
    save.keys.push_back(parse_text(cursor));
    cursor.expect(TokenKind::Colon, "`:` and the name to save under this key");
    constexpr std::string_view kWanted = "one name to save under this key";
    if (cursor.peek().is(TokenKind::OpenParen)) cursor.fail(kWanted);
    save.places.push_back(parse_pattern(cursor, kWanted).place);
  } while (cursor.accept(TokenKind::Comma));
  cursor.expect(TokenKind::CloseParen, "`,` or `)`, since only names are saved");
  return save;
}

SetPrecision parse_precision(Cursor& cursor) {
  const std::string& word = cursor.peek().text;
  if (word != "f32" && word != "f64") cursor.fail("`f32` or `f64`");
  return {.f32 = cursor.take().text == "f32"};
}

void allow_only(const Brackets& brackets, std::initializer_list<Entry::Kind> kinds, std::string_view rule) {
  for (const Entry& entry : brackets.entries) {
    if (std::ranges::find(kinds, entry.kind) == kinds.end())
      throw Error("syntax", std::string(rule), entry.span);
  }
}

// `keyword` is `input`, `state` or nothing.
Declaration parse_declaration(Cursor& cursor, std::string_view keyword) {
  using enum Entry::Kind;
  Declaration declaration{.name = parse_name(cursor, "the name to declare"), .is_state = keyword == "state"};
  Span int_span;
  if (cursor.accept(TokenKind::Colon)) {
    if (!cursor.peek().is(TokenKind::OpenBracket)) {
      cursor.fail("axes in square brackets, as in `X : [batch, feature] ← …`");
    }
    declaration.axes = parse_brackets(cursor);
    allow_only(*declaration.axes, {Axis, Bound, Virtual, Rest},
               "a declaration lists axes, and cannot rename them");
    declaration.is_int = cursor.peek().text == "int";
    if (declaration.is_int) int_span = cursor.take().span;
  }
  if (!declaration.axes || declaration.is_state || !cursor.at_statement_end()) {
    cursor.expect(Primitive::Assign,
                  declaration.axes ? "`←` and a value" : "`:` and axes, or `←` and a default");
    declaration.value = parse_phrase(cursor);
  }
  declaration.is_input = keyword == "input" || !declaration.value;
  if (declaration.is_int && !declaration.is_input) {
    throw Error("syntax",
                "only an input is declared `int`; any other value is whole if what it is made from is",
                int_span);
  }
  return declaration;
}

// One of the up to three things before a `←`.
struct Target {
  Pattern pattern;
  std::optional<Brackets> brackets;
};

std::vector<Target> parse_targets(Cursor& cursor) {
  std::vector<Target> targets;
  do {
    if (targets.size() == 3) cursor.fail("`←`; for more arguments take a tuple, as in `f (a b c) ← …`");
    Target& target = targets.emplace_back();
    target.pattern =
        parse_pattern(cursor, "a name before `←`, or a tuple such as `(a b)`, or a header such as `f X`");
    if (cursor.peek().is(TokenKind::OpenBracket)) target.brackets = parse_brackets(cursor);
    if (cursor.peek().is(TokenKind::OpenBracket))
      cursor.fail("`←`; an update lists its indices together, `X[a=i, b=j]`");
  } while (!cursor.peek().is(Primitive::Assign));
  return targets;
}

// The places that a pattern writes, spelled out with their fields.
std::vector<Name> written_names(const Pattern& pattern) {
  std::vector<Name> names;
  for (const Place& place : places_in(pattern)) {
    if (is_argument(place.name.text)) {
      throw Error("syntax",
                  fmt::format("`{}` is an argument, and cannot be assigned; use a name", place.name.text),
                  place.span);
    }
    Name& name = names.emplace_back(Name{place.name.text, place.span});
    for (const Name& field : place.fields) name.text += "." + field.text;
  }
  return names;
}

void take_header(std::vector<Target>& targets, Definition& definition) {
  const Target& function = targets[targets.size() - 2];
  if (function.pattern.is_tuple() || !function.pattern.place.fields.empty()) {
    throw Error("syntax", "a header is `f X` or `A f B`, so the function's name goes here",
                function.pattern.span);
  }
  definition.name = written_names(function.pattern).front();
  if (function.brackets) {
    allow_only(*function.brackets, {Entry::Kind::Axis},
               "a header's brackets hold only names, its axis parameters");
    for (const Entry& entry : function.brackets->entries) definition.axes.push_back(entry.axis);
    refuse_repeats(definition.axes, "among this function's axis parameters");
  }

  std::vector<Name> parameters;
  for (const Target& target : targets) {
    if (&target == &function) continue;
    if (target.brackets) {
      throw Error("syntax",
                  "a parameter has no brackets; axis parameters follow the function's name, `f[a] X`",
                  target.brackets->span);
    }
    for (const Place& place : places_in(target.pattern)) {
      if (!place.fields.empty()) throw Error("syntax", "a parameter is a name, with no field", place.span);
    }
    std::ranges::move(written_names(target.pattern), std::back_inserter(parameters));
  }
  refuse_repeats(parameters, "among this function's parameters");
  definition.header = cover(targets.front().pattern.span, targets.back().pattern.span);
  definition.right = std::move(targets.back().pattern);
  if (targets.size() == 3) definition.left = std::move(targets.front().pattern);
}

void parse_body(Cursor& cursor, Block& body) {
  if (cursor.peek().is(TokenKind::OpenBrace) && cursor.ends_statement(cursor.skip(cursor.position()))) {
    body = parse_block(cursor);
    return;
  }
  Statement& result = body.statements.emplace_back();
  const Phrase& value = result.form.emplace<Expression>().value = parse_phrase(cursor);
  body.span = result.span = value.span;
}

// Gives where the value goes.
Phrase& take_target(Target& target, Statement& statement) {
  refuse_repeats(written_names(target.pattern), "before this `←`");
  if (!target.brackets)
    return statement.form.emplace<Assignment>(Assignment{std::move(target.pattern)}).value;
  if (target.pattern.is_tuple() || target.brackets->entries.empty()) {
    throw Error("syntax", "an update is one name and its indices, as in `X[a=i] ← v`", target.brackets->span);
  }
  allow_only(*target.brackets, {Entry::Kind::Axis, Entry::Kind::Bound},
             "an update's brackets hold indices, as in `X[a=i] ← v`; to declare, write `X : [axes] ← v`");
  return statement.form.emplace<Update>(Update{std::move(target.pattern.place), std::move(*target.brackets)})
      .value;
}

void parse_assignment(Cursor& cursor, Statement& statement) {
  std::vector<Target> targets = parse_targets(cursor);
  cursor.take();
  if (targets.size() == 1) {
    Phrase& value = take_target(targets.front(), statement);
    value = parse_phrase(cursor);
  } else {
    Definition& definition = statement.form.emplace<Definition>();
    take_header(targets, definition);
    parse_body(cursor, definition.body);
  }
}

// Every statement that starts with a keyword, but those with blocks.
void parse_directive(Cursor& cursor, std::string_view keyword, Statement& statement) {
  if (keyword == "axis") {
    statement.form = parse_axes(cursor);
  } else if (keyword == "window") {
    statement.form = parse_windows(cursor);
  } else if (keyword == "use") {
    statement.form = Use{parse_text(cursor)};
  } else if (keyword == "input" || keyword == "state") {
    statement.form = parse_declaration(cursor, keyword);
  } else if (keyword == "assert") {
    Assertion& assertion = statement.form.emplace<Assertion>();
    assertion.condition = parse_phrase(cursor);
    if (!cursor.accept(TokenKind::Comma)) return;
    if (!cursor.peek().is(TokenKind::Text)) cursor.fail("the text to show, in double quotes");
    assertion.text = parse_text(cursor);
  } else if (keyword == "output") {
    statement.form = Outputs{parse_places(cursor, "the name of a result after `output`")};
  } else if (keyword == "precision") {
    statement.form = parse_precision(cursor);
  } else if (keyword == "seed") {
    statement.form = Seed{parse_phrase(cursor)};
  } else {
    statement.form = parse_save(cursor);
  }
}

bool has_assignment(const Cursor& cursor) {
  for (std::size_t i = cursor.position(); !cursor.ends_statement(i); i = cursor.skip(i)) {
    if (cursor.token(i).is(Primitive::Assign)) return true;
  }
  return false;
}

bool has_block(const Cursor& cursor) {
  for (std::size_t i = cursor.position() + 1; !cursor.ends_statement(i); i = cursor.skip(i)) {
    if (cursor.token(i).is(TokenKind::OpenBrace)) return i > cursor.position() + 1;
  }
  return false;
}

}  // namespace

bool at_keyword(const Cursor& cursor) {
  const auto names = [&](std::size_t ahead) {
    return cursor.peek(ahead + 1).is(Primitive::Assign) || cursor.peek(ahead + 1).is(TokenKind::Colon);
  };
  const std::string& word = cursor.peek().text;
  if (!cursor.peek().is(TokenKind::Name) || std::ranges::count(keywords(), word, &Keyword::word) == 0 ||
      names(0))
    return false;
  if (word == "state") return cursor.peek(1).is(TokenKind::Name) && names(1);
  if (word == "if") return has_block(cursor) && !has_assignment(cursor);
  if (word == "assert") return !cursor.ends_statement(cursor.position() + 1) && !has_assignment(cursor);
  return word != "until" && word != "else";
}

void parse_statement(Cursor& cursor, Statement& statement) {
  if (at_keyword(cursor)) {
    const std::string& keyword = cursor.take().text;
    if (keyword == "for") {
      parse_loop(cursor, statement.form.emplace<Loop>());
    } else if (keyword == "if") {
      parse_conditional(cursor, statement.form.emplace<Conditional>());
    } else {
      parse_directive(cursor, keyword, statement);
    }
  } else if (cursor.peek().is(TokenKind::Name) && cursor.peek(1).is(TokenKind::Colon)) {
    statement.form = parse_declaration(cursor, {});
  } else if (cursor.peek().is(TokenKind::Name) && cursor.peek().text == "else" &&
             (cursor.peek(1).is(TokenKind::OpenBrace) || has_block(cursor)) && !has_assignment(cursor)) {
    throw Error("syntax", "`else` goes on the line of the `}` before it, as in `} else {`",
                cursor.peek().span);
  } else if (has_assignment(cursor)) {
    parse_assignment(cursor, statement);
  } else {
    Phrase& value = statement.form.emplace<Expression>().value;
    value = parse_phrase(cursor);
    refuse_equals_statement(cursor, value);
  }
  if (cursor.peek().is(TokenKind::Comma))
    cursor.fail("the end of the statement (a tuple needs parentheses, `(a, b)`)");
  if (!cursor.at_statement_end()) cursor.fail("the end of the statement");
}

}  // namespace rosetta::syntax
