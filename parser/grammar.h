#pragma once

#include <string_view>
#include <vector>

#include "parser/cursor.h"
#include "parser/syntax.h"

// The parser's own parts. Each reads from the cursor and throws an Error at the first fault; blocks.cpp
// catches it, and goes on with the next statement.
namespace rosetta::syntax {

// blocks.cpp: statements up to a closing brace or the end of the file.
[[nodiscard]] std::vector<Statement> parse_statements(Cursor& cursor);
[[nodiscard]] Block parse_block(Cursor& cursor);

// statements.cpp
void parse_statement(Cursor& cursor, Statement& statement);
[[nodiscard]] bool at_keyword(const Cursor& cursor);

// control.cpp: what follows `for` and `if`.
void parse_loop(Cursor& cursor, Loop& loop);
void parse_conditional(Cursor& cursor, Conditional& conditional);

// phrases.cpp. A loop's size stops at the brace of its body.
[[nodiscard]] Phrase parse_phrase(Cursor& cursor, bool stops_at_brace = false);
[[nodiscard]] Item parse_item(Cursor& cursor);

// slips.cpp: habits from other notations.
void refuse_slips(const Cursor& cursor, const Phrase& phrase);
void refuse_equals_statement(const Cursor& cursor, const Phrase& phrase);
[[noreturn]] void refuse_stray(const Cursor& cursor);

// brackets.cpp
[[nodiscard]] Name parse_axis_name(Cursor& cursor);
[[nodiscard]] Window parse_window(Cursor& cursor);
[[nodiscard]] Brackets parse_brackets(Cursor& cursor, bool holds_windows = false);

// leaves.cpp
[[nodiscard]] Name parse_name(Cursor& cursor, std::string_view wanted);
[[nodiscard]] Pattern parse_pattern(Cursor& cursor, std::string_view wanted);
[[nodiscard]] std::vector<Place> places_in(const Pattern& pattern);
[[nodiscard]] Number parse_number(Cursor& cursor);
[[nodiscard]] Text parse_text(Cursor& cursor);
[[nodiscard]] bool is_argument(std::string_view name);  // `⍺` or `⍵`
void refuse_repeats(const std::vector<Name>& names, std::string_view where);

}  // namespace rosetta::syntax
