#include "lexer/foreign_words.h"

#include <algorithm>
#include <ranges>

namespace rosetta {
namespace {

struct Counterpart {
  std::string_view words;  // with spaces between
  std::string_view advice;
};

constexpr Counterpart kCounterparts[] = {
    {"exp", "the exponential is `*X`"},
    {"log ln", "the logarithm is `⍟X`, typed `\\log`"},
    {"sqrt", "the square root is `√X`, typed `\\sqrt`"},
    {"square", "a square is `X²`, typed `\\squared`"},
    {"abs", "the absolute value is `|X`"},
    {"sign", "the sign is `×X`, typed `\\times`"},
    {"floor", "the floor is `⌊X`, typed `\\min`"},
    {"ceil", "the ceiling is `⌈X`, typed `\\max`"},
    {"clamp clip", "X is held between two bounds by `low ⌈ (high ⌊ X)`"},
    {"arcsin arccos arctan arctan2", "the angles are `asin X`, `acos X`, `atan X` and `Y atan2 X`"},
    {"sum", "a sum along the axis a is `+/[a] X`, and that of everything is `total X`"},
    {"prod", "a product along the axis a is `×/[a] X`"},
    {"cumsum", "a running sum along the axis a is `+\\[a] X`"},
    {"max amax maximum", "a maximum is `A ⌈ B` or `⌈/[a] X`, typed `\\max`"},
    {"min amin minimum", "a minimum is `A ⌊ B` or `⌊/[a] X`, typed `\\min`"},
    {"all any", "along the axis a, all is `∧/[a] X` and any is `∨/[a] X`"},
    {"var std", "the variance along the axis a is `variance[a] X`"},
    {"log_softmax", "it is `logsoftmax[a] Z`"},
    {"cross_entropy", "it is `label crossentropy[a] Z`"},
    {"matmul mm bmm einsum", "a matrix product is `A +.×[a] B`"},
    {"dot", "a dot product is `A +.× B`"},
    {"argsort", "the coordinates in rising order are `⍋[a] X`, typed `\\gradeup`"},
    {"topk", "the greatest few, along an axis k, are `X[a = ⍒[a→k] X]`, typed `\\gradedown`"},
    {"gather", "an index picks elements, as in `X[a=I]`"},
    {"scatter_add index_add", "a sum in groups is `+/[edge → node=I] V`"},
    {"one_hot", "a one-hot array is `label ∘.= ⍳[a]`"},
    {"cat concat concatenate", "after `axis J ≅ a + b`, two parts are joined by `join[J] (A B)`"},
    {"reshape view flatten",
     "after `axis K ≅ a × b`, `ρ[K→a×b] X` splits an axis, and `ρ[a×b→K] X` fuses two"},
    {"transpose permute", "axes match by name, in any order; `ρ[a→b] X` renames one"},
    {"len shape size", "the size of the axis a is `≢[a]`"},
    {"range arange", "the coordinates of the axis a are `⍳[a]`"},
    {"zeros", "an array of zeros is declared, as in `X : [a, b] ← 0`"},
    {"ones", "an array of ones is declared, as in `X : [a, b] ← 1`"},
    {"randn", "normal random numbers are `normal[a, b]`"},
    {"rand", "uniform random numbers are `uniform[a, b]`"},
    {"randperm", "a random order of the axis a is `shuffle[a]`"},
    {"multinomial", "a coordinate is drawn by `categorical[a] Z`"},
    {"grad backward", "a gradient is `∇W L`, typed `\\grad`"},
    {"pi", "the constant is `π`, typed `\\pi`"},
    {"inf", "infinity is `∞`, typed `\\infty`"},
    {"True", "true is 1"},
    {"False", "false is 0"},
    {"if", "`if C {…}` is a statement; choose between values with `C where (A, B)`"},
    {"while break", "a loop has a bound, as in `for step ≤ 100 {…} until C`"},
    {"def", "a function is defined as in `double X ← 2 × X`"},
    {"return", "a function's result is its last expression"},
    {"import", "`use \"file.m\"` brings in another file"},
    {"print", "an expression on its own prints its value, and so does a text: `\"loss {L}\"`"},
    {"torch np numpy jnp nn math", "M has no modules, so a function goes by its name or its glyph alone"},
};

}  // namespace

std::string_view counterpart(std::string_view word) {
  const auto is_word = [&](const auto& listed) { return std::ranges::equal(listed, word); };
  for (const Counterpart& row : kCounterparts) {
    if (std::ranges::any_of(std::views::split(row.words, ' '), is_word)) return row.advice;
  }
  return {};
}

}  // namespace rosetta
