#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/record.h"

// Mathematics as it stands on the page, with every bracket in place. Each printer sets this one tree.
namespace rosetta::math {

struct Node;
using Formula = std::shared_ptr<const Node>;

// Leaves hold Unicode in `text`. The comments of the others give their parts.
enum class Form {
  Letter,    // one letter, with any accents
  Word,      // an upright name
  Function,  // an upright name that is applied to something
  Number,
  Prose,     // any text at all
  Keyword,   // for, function
  Sign,      // ∂ ∞ ′
  Operator,  // + ⊙
  Relation,  // = ←
  Comma,
  Large,  // ∑ ∏
  Times,  // the unwritten sign between two factors; `text` is a space if they need keeping apart
  Gap,    // a wide space
  Open,   // the sides of a fence that was broken across rows
  Close,

  Row,       // (items…)
  Fraction,  // (numerator, denominator)
  Root,      // (radicand)
  Scripts,   // (base, subscript or null, superscript or null)
  Limits,    // (base, under, over or null)
  Fence,     // (inside), between the two characters of `text`
  Stack,     // (rows…), small
  Matrix,    // (a Row of cells for each row…)
  Cases,     // likewise; `text` is the closing brace, if something may follow
  Shape,     // (axes), in oxblood
  Summed,    // (axes), in bold gold
};

enum class Height { Line, Raised, Tall };

struct Node {
  Form form = Form::Row;
  std::string text;
  std::vector<Formula> parts;
  record::SymbolId symbol;
  double width = 0;  // an estimate, in letters
  Height height = Height::Line;
};

[[nodiscard]] Formula leaf(Form form, std::string_view text, record::SymbolId symbol = {});
[[nodiscard]] Formula make(Form form, std::vector<Formula> parts, std::string_view text = {},
                           record::SymbolId symbol = {});

// Null items are left out.
[[nodiscard]] Formula row(std::vector<Formula> items);
[[nodiscard]] Formula separated(const std::vector<Formula>& items, const Formula& separator);
[[nodiscard]] Formula listed(const std::vector<Formula>& items);
[[nodiscard]] Formula fenced(Formula inside, std::string_view pair = "()", record::SymbolId symbol = {});
[[nodiscard]] Formula subscript(Formula base, Formula under);
[[nodiscard]] Formula limits(Formula base, Formula under, Formula over = nullptr);

// Whether they look the same. Either may be null.
[[nodiscard]] bool same(const Formula& a, const Formula& b);

// How many primes a superscript is; 0 if it is anything else, or null.
[[nodiscard]] std::size_t count_primes(const Formula& superscript);

// Where the character that starts at `first` ends, after its accents.
[[nodiscard]] std::size_t end_of_character(std::u32string_view text, std::size_t first);

// The two characters of a Fence.
[[nodiscard]] std::pair<std::string, std::string> delimiters(const Node& fence);

// Breaks a formula into rows of about `width` letters, at the operators that bind least.
[[nodiscard]] std::vector<Formula> wrap(const Formula& formula, double width);

}  // namespace rosetta::math
