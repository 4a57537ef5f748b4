#pragma once

#include <vector>

#include "ir/check/context.h"

// Groups a flat phrase by what its names hold now:
//
//   b + W +.× relu X    becomes    (b, +) (W, +.×) (relu) X
//
// and refuses the spacing that suggests another reading.
namespace rosetta::check {

// A function, applied to everything on its right.
struct Step {
  const syntax::Item* left = nullptr;
  const syntax::Item* function = nullptr;
  Span span;  // of the whole application
};

struct Reading {
  std::vector<Step> steps;  // left to right
  const syntax::Item* last = nullptr;
};

// The last item is a function only if it is the only one.
[[nodiscard]] Reading read_phrase(Context& cx, Scope& scope, const syntax::Phrase& phrase);

// Whether the phrase, standing in parentheses, is a tuple such as `(W (a b))`.
[[nodiscard]] bool is_side_by_side(Context& cx, Scope& scope, const syntax::Phrase& phrase);

// The item's name, if it is one with nothing after it.
[[nodiscard]] const syntax::Name* bare_name(const syntax::Item& item);
[[nodiscard]] const syntax::Name* bare_name(const syntax::Phrase& phrase);

}  // namespace rosetta::check
