#pragma once

#include <string>
#include <vector>

#include "ir/record.h"

namespace rosetta::math {

// The program's text, with backpropagation written out in M wherever it takes ∇ of one of these names:
//
//   Ŷ ← B + W×X                    Ŷ ← B + W×X
//   L ← mean (Y − Ŷ)²   becomes    L ← mean (Y − Ŷ)²
//   W ← W − η × ∇W L               δŶ : [i] ← −(2 × (Y − Ŷ)) ÷ ≢[i]
//                                  δW ← δŶ +.×[i] X
//                                  W ← W − η × δW
//                                  output δW
//
// With no names, every ∇ is written out. For a name that no ∇ takes or passes through, it is the outputs that
// are differentiated. The mathematics of a derivative is simply the mathematics of this program.
//
// Throws an Error if no output depends on a name, or if a step needs an array that has two unnamed axes.
[[nodiscard]] std::string with_adjoints(const record::Record& record, const std::vector<std::string>& names);

// The names that such a program assigns, and that the original does not.
[[nodiscard]] std::vector<std::string> added_names(const record::Record& original,
                                                   const record::Record& differentiated);

}  // namespace rosetta::math
