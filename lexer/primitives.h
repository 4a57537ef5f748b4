#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace rosetta {

// Everything that M spells with a glyph or builds in under a name. The prelude's functions are written in
// M, and are not here.
// clang-format off
enum class Primitive : std::uint8_t {
  // Element-wise glyphs
  Plus, Minus, Times, Divide, Star, Log, Max, Min, Bar, Root, Not,
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, And, Or,
  // Other function glyphs
  Iota, Size, Window, Transpose, Reverse, GradeUp, GradeDown,
  // Operators
  Square, Reduce, Scan, Inner, Outer, Each, Gradient, Jacobian,
  // Predefined names, which a program may rebind
  Pow, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Log1p, Expm1, Erf, Erfc, Lgamma, Digamma,
  Where, Sigma, Pi, Total, Detach, Argmax, Argmin,
  Rho, Join, Split, Stack, Unstack, Solve, Cholesky, Det, LogDet, Eigh, Custom,
  Normal, Uniform, Shuffle, Load, Exists,
  // Marks
  Assign, Arrow, Congruent, Ellipsis, Diamond, Comment, Left, Right, Prime, HighMinus, Infinity,
};
// clang-format on

enum class PrimitiveKind : std::uint8_t { ElementWise, Function, Operator, Named, Mark };

// How tightly school mathematics binds a function. M has no precedence: ranks serve only to refuse
// a line that suggests one.
enum class Rank : std::uint8_t {
  None,
  Or,
  And,
  Comparison,
  Extremum,
  Sum,
  Modulo,
  Product,
  Contraction,
  Power
};

// One way to use a primitive.
struct PrimitiveUse {
  std::string_view name;     // "maximum"; empty if there is no such use
  std::string_view form;     // "A ⌈ B"
  std::string_view doc;      // one sentence
  std::string_view example;  // a one-line program that ends in an expression; empty if it needs a file
  std::string_view yields;   // that expression's values in storage order, as M numbers; empty if they vary

  [[nodiscard]] constexpr bool exists() const { return !name.empty(); }
};

// All that the compiler knows of a function from one real to another, such as `sin`, but for its vector code.
struct Elementary {
  std::string_view adjoint;  // of the argument X, from the result Y and its adjoint δY: see ir/derive/rules.m
  // For the reference interpreter and constant folding. The vector code is tested against it.
  long double (*exact)(long double) = nullptr;
  double cost = 0;  // roughly the instructions of its vector code

  [[nodiscard]] constexpr bool exists() const { return !adjoint.empty(); }
};

struct PrimitiveRow {
  Primitive id;
  PrimitiveKind kind;
  std::string_view glyph;  // or the predefined name
  std::string_view ascii;  // as typed, "\\max" or "<="; empty if the glyph is ASCII already
  Rank rank = Rank::None;  // of the two-argument use
  bool reduces = false;    // whether it can stand before `/`, `\` and the dot of an inner product
  PrimitiveUse one;        // with one argument; also the only use of a mark or a constant
  PrimitiveUse two;        // with two arguments
  Elementary elementary;
};

// In the order of the enumeration.
[[nodiscard]] std::span<const PrimitiveRow> primitives();
[[nodiscard]] const PrimitiveRow& row_of(Primitive primitive);
// By glyph, predefined name or ASCII spelling. Null if there is none.
[[nodiscard]] const PrimitiveRow* find_primitive(std::string_view spelling);

struct GreekLetter {
  std::string_view ascii;  // "\\eta"
  std::string_view letter;
};
[[nodiscard]] std::span<const GreekLetter> greek_letters();

// A word that can start a statement.
struct Keyword {
  std::string_view word;
  PrimitiveUse use;
};
[[nodiscard]] std::span<const Keyword> keywords();

}  // namespace rosetta
