#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/source.h"
#include "lexer/lexer.h"
#include "parser/syntax.h"

namespace rosetta::syntax {

// With `⍝` for each `#` that opens it. A file's `#!` line stays as it is.
[[nodiscard]] std::string spell_comment(const Token& comment);

// See Module::opening and Statement::comment. `tokens` are all of the file's.
[[nodiscard]] std::vector<Comment> opening_comments(std::span<const Token> tokens);
[[nodiscard]] std::optional<Comment> comment_of(Span statement, std::span<const Token> tokens,
                                                const SourceFile& file);

}  // namespace rosetta::syntax
