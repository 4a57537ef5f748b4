#pragma once

#include <map>
#include <string>
#include <vector>

#include "parser/syntax.h"

namespace rosetta::check {

// The names that a block may give a value, each where it first does so.
struct Targets {
  std::map<std::string, Span> assigned;  // a name that is only collected is left out
  std::map<std::string, Span> collects;  // of each `H[a] ← v` over loops of this scope

  // `loops` names the axes of this scope's loops around the block.
  void add(const syntax::Block& block, std::vector<std::string> loops);
  void add(const syntax::Pattern& pattern);
};

// Whether it is `H[a] ← v` or `H[a, b] ← v`, with nothing but these axes.
[[nodiscard]] bool has_form_of_collecting(const syntax::Update& update,
                                          const std::vector<std::string>& loops);

}  // namespace rosetta::check
