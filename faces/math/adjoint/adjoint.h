#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/check/check.h"
#include "ir/record.h"

namespace rosetta::math {

// Checks another text in the program's place, with a record.
using Check = std::function<Checked(const std::string& text)>;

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
// No rule of calculus is here. The steps are those of ir/derive, raised back to statements:
//
//   inlining      first brings a training function's text to the top level
//   derivation    differentiates the graph, and keeps track of the source's names
//   control       tidies the loops that stand for `if` and `until`
//   textbook      replaces the graph's own operations by M's, with guards where `outcomes` sees a need
//   products      puts signs and coefficients first
//   outline       decides which statements change, and which nodes get a name
//   listing       writes the source's statements, `equations` the new ones, and `m_text` their phrases
//
// Throws an Error if no output depends on a name, or if a step needs an array that has two unnamed axes.
[[nodiscard]] std::string with_adjoints(const Checked& checked, const std::vector<std::string>& names,
                                        const Check& check);

}  // namespace rosetta::math
