// Lists the names in a program's syntax. The checker says what those that it reaches stand for, but it never
// reaches a function that nothing calls, the other block of a known `if`, or the rest of a failed statement.
// So each name also has its candidates: all that it could stand for, by where it is written.
//
//   f x ← {
//     if x { W ← 1 }
//     W                   f's own W, or the top level's
//   }
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/check/context.h"
#include "ir/check/index/index.h"

namespace rosetta::check {

// What a name stands for. A function counts as a value, and `a′` as `a`.
struct Referent {
  Occurrence::Kind kind = Occurrence::Kind::Value;
  std::string name;
  Span scope;  // a function's body, or the declaration of a call's own axis; nothing for the top level
  bool is_predefined = false;

  friend auto operator<=>(const Referent&, const Referent&) = default;
};

struct Mention {
  Occurrence occurrence;             // as far as the syntax tells
  Span written;                      // as the checker knows it: in a text, with its braces
  std::vector<Referent> candidates;  // the likeliest first; never empty
  std::optional<Referent> bound;     // what it gives a meaning to
  bool is_settled = false;           // the candidates hold even where the checker has another view
};

[[nodiscard]] std::vector<Mention> find_mentions(const Context& cx);

}  // namespace rosetta::check
