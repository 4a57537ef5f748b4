#pragma once

#include <string>
#include <vector>

#include "tools/lsp/analysis.h"

namespace rosetta::lsp {

struct Hint {
  Span after;
  std::string label;
};

// The type after each name that is given a value, and the size after each axis that is declared without one:
//
//   W : [unit«=2», feature«=3»] ← load "w.npy"
//   Y«: [unit=2]» ← W +.× X
[[nodiscard]] std::vector<Hint> hints(const Analysis& analysis, Span within);

}  // namespace rosetta::lsp
