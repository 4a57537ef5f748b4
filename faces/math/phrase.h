#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "faces/math/formula.h"

// The school rules of precedence. This is the only place that decides whether something needs brackets.
namespace rosetta::math {

using record::SymbolId;

// How tightly a phrase holds together, loosest first.
enum class Level {
  Or,
  And,
  Relation,  // up to here, phrases are true or false; from here on they are numbers
  Modulo,
  Sum,
  Negation,
  Contraction,  // a product that does not regroup with others: A · B, A ⊗ B
  Product,
  Factor,  // a fraction, a root or a power: it needs brackets only to be raised
  Atom,
};

struct Phrase {
  Formula formula;
  Level level = Level::Atom;
  bool open = false;  // it ends in the body of a ∑ or the like, which would take in any factor that followed
};

// In brackets, unless it holds together at least as tightly as `least`.
[[nodiscard]] Formula at_least(Level least, const Phrase& phrase);

[[nodiscard]] Phrase number(const Scalar& value, SymbolId symbol = {});
[[nodiscard]] inline Phrase whole(std::int64_t value) { return number(value); }

[[nodiscard]] Phrase plus(const Phrase& a, const Phrase& b, SymbolId symbol = {});
[[nodiscard]] Phrase minus(const Phrase& a, const Phrase& b, SymbolId symbol = {});
[[nodiscard]] Phrase negated(const Phrase& a, SymbolId symbol = {});
// The factors side by side, with `sign` between them only if b starts with a digit.
[[nodiscard]] Phrase times(const Phrase& a, const Phrase& b, SymbolId symbol = {},
                           std::string_view sign = "⋅");
[[nodiscard]] Phrase hadamard(const Phrase& a, const Phrase& b, SymbolId symbol);
[[nodiscard]] Phrase contraction(const Phrase& a, Formula sign, const Phrase& b);
[[nodiscard]] Phrase over(const Phrase& a, const Phrase& b, SymbolId symbol = {});
[[nodiscard]] Phrase raised(const Phrase& base, const Formula& exponent);
[[nodiscard]] Phrase subscripted(const Phrase& base, const std::vector<Formula>& indices);
[[nodiscard]] Phrase applied(Formula function, const std::vector<Phrase>& arguments);
// ∑, max or ∂/∂W before its body, which reaches to the next + or −.
[[nodiscard]] Phrase prefixed(Formula head, const Phrase& body);
[[nodiscard]] Phrase tuple(const std::vector<Phrase>& parts);

[[nodiscard]] Phrase compared(const Phrase& a, std::string_view relation, const Phrase& b,
                              SymbolId symbol = {});
// What is true or false as 1 or 0, by Iverson's bracket; and a number as true if it is not 0.
[[nodiscard]] Phrase as_number(const Phrase& phrase);
[[nodiscard]] Phrase as_condition(const Phrase& phrase);

struct Case {
  Phrase value;
  Formula condition;  // null for "otherwise"
};
[[nodiscard]] Phrase cases(const std::vector<Case>& choices, SymbolId symbol = {});
// A phrase that nothing follows on its line.
[[nodiscard]] Formula at_end(const Phrase& phrase);

// Which short forms no name of the program could be mistaken for.
struct Idioms {
  bool e_to_the = true;  // eˣ rather than exp(x)
  bool sigma = true;     // σ(x) rather than sigmoid(x)
  bool identity = true;  // I
};

// An element-wise function of its arguments. A comparison or logic gives a condition.
[[nodiscard]] Phrase elementwise(record::Fn fn, const std::vector<Phrase>& arguments, SymbolId symbol,
                                 Idioms idioms);

// ∑, ∏, max, min, ⋀ or ⋁.
[[nodiscard]] Formula fold_sign(record::Fn fold, SymbolId symbol);
// `heads` before the body; a logical fold gives a condition.
[[nodiscard]] Phrase folded(record::Fn fold, const std::vector<Formula>& heads, const Phrase& body);

}  // namespace rosetta::math
