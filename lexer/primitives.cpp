#include "lexer/primitives.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace rosetta {
namespace {

using enum Primitive;
using enum PrimitiveKind;

// Unlike std::lgamma, this one writes no global sign.
long double log_gamma(long double x) {
  int sign = 0;
  return x < 0 ? NAN : lgammal_r(x, &sign);
}

// By ψ(x) = ψ(x + 1) − 1 ÷ x, until the asymptotic series has all the digits.
long double digamma(long double x) {
  if (x < 0) return NAN;
  long double y = std::abs(x);
  long double steps = 0;
  while (y < 32) steps += 1 / y++;
  long double series = 0;
  for (const long double term :
       {-691.0L / 32760, 1.0L / 132, -1.0L / 240, 1.0L / 252, -1.0L / 120, 1.0L / 12})
    series = (series + term) / (y * y);
  return std::log(y) - 0.5L / y - series - steps;
}

// The derivative of the same two, in M, so that it has derivatives in turn. Up to any order that a real can
// hold, what the series leaves out is lost beside the eight steps. The last factor is NaN below 0.
constexpr std::string_view kDigammaAdjoint =
    "U ← ÷(X + 8) ⋄ V ← U² ⋄ "
    "B ← (÷42) − V × ((÷30) − V × ((5 ÷ 66) − V × ((691 ÷ 2730) − V × (7 ÷ 6)))) ⋄ "
    "S ← U + V × (0.5 + U × ((÷6) − V × ((÷30) − V × B))) ⋄ "
    "R ← (÷X)² + (÷(X + 1))² + (÷(X + 2))² + (÷(X + 3))² + (÷(X + 4))² + (÷(X + 5))² + (÷(X + 6))² + "
    "(÷(X + 7))² ⋄ "
    "δY × (R + S) × (X < 0) where (0 ÷ 0, 1)";

// Each use is: name, form, sentence, example, and what the example yields.
// clang-format off
constexpr PrimitiveRow kRows[] = {
    {.id = Plus, .kind = ElementWise, .glyph = "+", .rank = Rank::Sum, .reduces = true,
     .one = {"identity", "+X", "The value itself.", "+ 1 ¯2", "1 ¯2"},
     .two = {"sum", "A + B", "The sum of two values, element by element.", "1 2 + 10", "11 12"}},
    {.id = Minus, .kind = ElementWise, .glyph = "−", .ascii = "-", .rank = Rank::Sum,
     .one = {"negation", "−X", "Each element with its sign reversed.", "− 1 ¯2", "¯1 2"},
     .two = {"difference", "A − B", "The difference of two values, element by element.", "10 − 1 2", "9 8"}},
    {.id = Times, .kind = ElementWise, .glyph = "×", .ascii = "\\times", .rank = Rank::Product, .reduces = true,
     .one = {"sign", "×X", "The sign of each element: ¯1, 0 or 1.", "× ¯3 0 5", "¯1 0 1"},
     .two = {"product", "A × B", "The product of two values, element by element.", "1 2 × 3 4", "3 8"}},
    {.id = Divide, .kind = ElementWise, .glyph = "÷", .ascii = "\\div", .rank = Rank::Product,
     .one = {"reciprocal", "÷X", "One divided by each element.", "÷ 2 4", "0.5 0.25"},
     .two = {"quotient", "A ÷ B", "The quotient of two values, element by element.", "1 3 ÷ 2", "0.5 1.5"}},
    {.id = Star, .kind = ElementWise, .glyph = "*", .rank = Rank::Power,
     .one = {"exponential", "*X", "The number e raised to each element.", "* 0 1", "1 2.71828"},
     .two = {"power", "A*2", "A raised to a power of one digit; it is written with no spaces.", "X ← 2 3 ⋄ X*2", "4 9"}},
    {.id = Log, .kind = ElementWise, .glyph = "⍟", .ascii = "\\log",
     .one = {"logarithm", "⍟X", "The natural logarithm of each element.", "⍟ 1 2", "0 0.693147"}},
    {.id = Max, .kind = ElementWise, .glyph = "⌈", .ascii = "\\max", .rank = Rank::Extremum, .reduces = true,
     .one = {"ceiling", "⌈X", "Each element rounded up to a whole number.", "⌈ 1.2 ¯1.2", "2 ¯1"},
     .two = {"maximum", "A ⌈ B", "The larger of two values, element by element.", "1 5 ⌈ 3", "3 5"}},
    {.id = Min, .kind = ElementWise, .glyph = "⌊", .ascii = "\\min", .rank = Rank::Extremum, .reduces = true,
     .one = {"floor", "⌊X", "Each element rounded down to a whole number.", "⌊ 1.8 ¯1.2", "1 ¯2"},
     .two = {"minimum", "A ⌊ B", "The smaller of two values, element by element.", "1 5 ⌊ 3", "1 3"}},
    {.id = Bar, .kind = ElementWise, .glyph = "|", .rank = Rank::Modulo,
     .one = {"absolute value", "|X", "Each element without its sign.", "| ¯2 3", "2 3"},
     .two = {"modulo", "A | B", "What is left of B after dividing by A, with A's sign.", "3 | 7 ¯1", "1 2"}},
    {.id = Root, .kind = ElementWise, .glyph = "√", .ascii = "\\sqrt",
     .one = {"square root", "√X", "The square root of everything to its right.", "√ 9+16", "5"}},
    {.id = Not, .kind = ElementWise, .glyph = "~",
     .one = {"not", "~X", "1 where an element is 0, and 0 elsewhere.", "~ 0 1 5", "1 0 0"}},
    {.id = Equal, .kind = ElementWise, .glyph = "=", .rank = Rank::Comparison,
     .two = {"equal", "A = B", "1 where two values are exactly equal, and 0 elsewhere.", "1 2 3 = 2", "0 1 0"}},
    {.id = NotEqual, .kind = ElementWise, .glyph = "≠", .ascii = "!=", .rank = Rank::Comparison,
     .two = {"not equal", "A ≠ B", "1 where two values differ, and 0 elsewhere.", "1 2 3 ≠ 2", "1 0 1"}},
    {.id = Less, .kind = ElementWise, .glyph = "<", .rank = Rank::Comparison,
     .two = {"less", "A < B", "1 where A is less than B, and 0 elsewhere.", "1 2 3 < 2", "1 0 0"}},
    {.id = LessEqual, .kind = ElementWise, .glyph = "≤", .ascii = "<=", .rank = Rank::Comparison,
     .two = {"at most", "A ≤ B", "1 where A is at most B, and 0 elsewhere.", "1 2 3 ≤ 2", "1 1 0"}},
    {.id = Greater, .kind = ElementWise, .glyph = ">", .rank = Rank::Comparison,
     .two = {"greater", "A > B", "1 where A is greater than B, and 0 elsewhere.", "1 2 3 > 2", "0 0 1"}},
    {.id = GreaterEqual, .kind = ElementWise, .glyph = "≥", .ascii = ">=", .rank = Rank::Comparison,
     .two = {"at least", "A ≥ B", "1 where A is at least B, and 0 elsewhere.", "1 2 3 ≥ 2", "0 1 1"}},
    {.id = And, .kind = ElementWise, .glyph = "∧", .ascii = "\\and", .rank = Rank::And, .reduces = true,
     .two = {"and", "A ∧ B", "1 where both values are non-zero, and 0 elsewhere.", "0 1 2 ∧ 1", "0 1 1"}},
    {.id = Or, .kind = ElementWise, .glyph = "∨", .ascii = "\\or", .rank = Rank::Or, .reduces = true,
     .two = {"or", "A ∨ B", "1 where either value is non-zero, and 0 elsewhere.", "0 0 2 ∨ 0 1 0", "0 1 1"}},

    {.id = Iota, .kind = Function, .glyph = "⍳", .ascii = "\\iota",
     .one = {"coordinates", "⍳[a]", "The numbers 0, 1, 2 and so on, along an axis.", "⍳[n=4]", "0 1 2 3"}},
    {.id = Size, .kind = Function, .glyph = "≢", .ascii = "\\size",
     .one = {"size", "≢[a]", "The size of an axis, or the product of several sizes.",
             "axis a = 2, b = 3 ⋄ ≢[a,b]", "6"}},
    {.id = Window, .kind = Function, .glyph = "⧉", .ascii = "\\window",
     .one = {"window", "⧉[t → y + k] X", "The window of X under a kernel, at every position.",
             "axis k = 2 ⋄ ⧉[t → y + k] ⍳[t=4]", "0 1 1 2 2 3"},
     .two = {"padded window", "fill ⧉[t → y + k − 1] X",
             "The window of X at every position, reading the fill beyond its ends.",
             "axis k = 2 ⋄ 9 ⧉[t → t + k − 1] ⍳[t=3]", "9 0 0 1 1 2"}},
    {.id = Transpose, .kind = Function, .glyph = "⍉", .ascii = "\\transpose",
     .one = {"transpose", "⍉X", "The same array with its storage order reversed; its meaning is unchanged.",
             "A : [i=2, j=3] ← 1 2 3 4 5 6 ⋄ ⍉A", "1 4 2 5 3 6"}},
    {.id = Reverse, .kind = Function, .glyph = "⌽", .ascii = "\\reverse",
     .one = {"reverse", "⌽[a] X", "The array with one axis running backwards.", "⌽ 1 2 3", "3 2 1"}},
    {.id = GradeUp, .kind = Function, .glyph = "⍋", .ascii = "\\gradeup",
     .one = {"grade up", "⍋[a] X", "The coordinates that put an axis in rising order; ⍋[a→k] gives the first few.",
             "⍋ 30 10 20", "1 2 0"}},
    {.id = GradeDown, .kind = Function, .glyph = "⍒", .ascii = "\\gradedown",
     .one = {"grade down", "⍒[a] X", "The coordinates that put an axis in falling order; ⍒[a→k] gives the first few.",
             "⍒ 30 10 20", "0 2 1"}},

    {.id = Square, .kind = Operator, .glyph = "²", .ascii = "\\squared",
     .one = {"square", "X²", "The square of the one value just before it.", "1 + 2 3²", "5 10"}},
    {.id = Reduce, .kind = Operator, .glyph = "/",
     .one = {"reduction", "f/[a] X", "Combines the elements along the named axes with one of + × ⌈ ⌊ ∧ ∨.",
             "A : [i=2, j=3] ← 1 2 3 4 5 6 ⋄ +/[j] A", "6 15"}},
    {.id = Scan, .kind = Operator, .glyph = "\\",
     .one = {"scan", "f\\[a] X", "The running reduction along an axis.", "+\\ 1 2 3", "1 3 6"}},
    {.id = Inner, .kind = Operator, .glyph = ".", .rank = Rank::Contraction,
     .two = {"contraction", "A +.×[a] B", "Pairs the elements along shared axes, then reduces those axes.",
             "1 2 3 +.× 4 5 6", "32"}},
    {.id = Outer, .kind = Operator, .glyph = "∘", .ascii = "\\jot",
     .two = {"outer product", "A ∘.f B", "Applies f to every pairing of the axes that only one side has.",
             "⍳[i=2] ∘.+ ⍳[j=3]", "0 1 2 1 2 3"}},
    {.id = Each, .kind = Operator, .glyph = "¨", .ascii = "\\each",
     .one = {"weave", "F¨[p] X", "Applies a function to each slice along an axis.",
             "A : [i=2, j=2] ← 1 3 2 2 ⋄ {⍵ ÷ +/⍵}¨[i] A", "0.25 0.75 0.5 0.5"},
     .two = {"weave", "A F¨[p] B", "Applies a function to each pair of slices along an axis.",
             "10 {⍺ − ⍵}¨[i] ⍳[i=3]", "10 9 8"}},
    {.id = Gradient, .kind = Operator, .glyph = "∇", .ascii = "\\grad",
     .one = {"gradient", "∇W L", "The gradient of the scalar L with respect to the variable W.",
             "W : [i] ← 1 2 ⋄ ∇W +/ W²", "2 4"}},
    {.id = Jacobian, .kind = Operator, .glyph = "∂", .ascii = "\\partial",
     .one = {"Jacobian", "∂X Y", "The derivative of each element of Y with respect to each element of X.",
             "X : [i] ← 1 2 ⋄ ∂X X²", "2 0 0 4"}},

    {.id = Pow, .kind = Named, .glyph = "pow",
     .two = {"power", "A pow B", "A raised to the power B, element by element.", "2 pow 1 2 3", "2 4 8"}},
    {.id = Sin, .kind = Named, .glyph = "sin",
     .one = {"sine", "sin X", "The sine of each element, in radians.", "sin (π÷2)", "1"},
     .elementary = {.adjoint = "δY × cos X", .exact = [](auto x) { return std::sin(x); }, .cost = 40}},
    {.id = Cos, .kind = Named, .glyph = "cos",
     .one = {"cosine", "cos X", "The cosine of each element, in radians.", "cos π", "¯1"},
     .elementary = {.adjoint = "−δY × sin X", .exact = [](auto x) { return std::cos(x); }, .cost = 40}},
    {.id = Tan, .kind = Named, .glyph = "tan",
     .one = {"tangent", "tan X", "The tangent of each element, in radians.", "tan (π÷4)", "1"},
     .elementary = {.adjoint = "δY × (1 + Y²)", .exact = [](auto x) { return std::tan(x); }, .cost = 40}},
    {.id = Asin, .kind = Named, .glyph = "asin",
     .one = {"arcsine", "asin X", "The angle whose sine each element is.", "asin 1", "1.5708"},
     .elementary = {.adjoint = "δY ÷ √((1 − X) × (1 + X))", .exact = [](auto x) { return std::asin(x); }, .cost = 30}},
    {.id = Acos, .kind = Named, .glyph = "acos",
     .one = {"arccosine", "acos X", "The angle whose cosine each element is.", "acos 0", "1.5708"},
     .elementary = {.adjoint = "−δY ÷ √((1 − X) × (1 + X))", .exact = [](auto x) { return std::acos(x); }, .cost = 30}},
    {.id = Atan, .kind = Named, .glyph = "atan",
     .one = {"arctangent", "atan X", "The angle whose tangent each element is.", "atan 1", "0.785398"},
     .elementary = {.adjoint = "δY ÷ (1 + X²)", .exact = [](auto x) { return std::atan(x); }, .cost = 30}},
    {.id = Sinh, .kind = Named, .glyph = "sinh",
     .one = {"hyperbolic sine", "sinh X", "Half of the difference of *X and *−X.", "sinh 0 1", "0 1.1752"},
     .elementary = {.adjoint = "δY × cosh X", .exact = [](auto x) { return std::sinh(x); }, .cost = 30}},
    {.id = Cosh, .kind = Named, .glyph = "cosh",
     .one = {"hyperbolic cosine", "cosh X", "The mean of *X and *−X.", "cosh 0 1", "1 1.54308"},
     .elementary = {.adjoint = "δY × sinh X", .exact = [](auto x) { return std::cosh(x); }, .cost = 25}},
    {.id = Tanh, .kind = Named, .glyph = "tanh",
     .one = {"hyperbolic tangent", "tanh X", "Squeezes each element between ¯1 and 1.", "tanh 0 1", "0 0.761594"},
     .elementary = {.adjoint = "δY × (1 − Y²)", .exact = [](auto x) { return std::tanh(x); }, .cost = 20}},
    {.id = Log1p, .kind = Named, .glyph = "log1p",
     .one = {"logarithm of one more", "log1p X", "⍟ 1+X, with its digits kept for a small X.", "log1p 0 1", "0 0.693147"},
     .elementary = {.adjoint = "δY ÷ (1 + X)", .exact = [](auto x) { return std::log1p(x); }, .cost = 25}},
    {.id = Expm1, .kind = Named, .glyph = "expm1",
     .one = {"exponential less one", "expm1 X", "(*X) − 1, with its digits kept for a small X.", "expm1 0 1", "0 1.71828"},
     .elementary = {.adjoint = "δY × *X", .exact = [](auto x) { return std::expm1(x); }, .cost = 20}},
    {.id = Erf, .kind = Named, .glyph = "erf",
     .one = {"error function", "erf X", "The Gauss error function of each element.", "erf 0 1", "0 0.842701"},
     .elementary = {.adjoint = "(2 ÷ √π) × δY × *−X²", .exact = [](auto x) { return std::erf(x); }, .cost = 20}},
    {.id = Erfc, .kind = Named, .glyph = "erfc",
     .one = {"complementary error function", "erfc X", "1 − erf X, with its digits kept for a large X.", "erfc 0 1", "1 0.157299"},
     .elementary = {.adjoint = "(¯2 ÷ √π) × δY × *−X²", .exact = [](auto x) { return std::erfc(x); }, .cost = 40}},
    {.id = Lgamma, .kind = Named, .glyph = "lgamma",
     .one = {"log-gamma", "lgamma X", "The logarithm of the gamma function; NaN below 0.", "lgamma 1 5", "0 3.17805"},
     .elementary = {.adjoint = "δY × digamma X", .exact = log_gamma, .cost = 50}},
    {.id = Digamma, .kind = Named, .glyph = "digamma",
     .one = {"digamma", "digamma X", "The derivative of lgamma; NaN below 0.", "digamma 1", "¯0.577216"},
     .elementary = {.adjoint = kDigammaAdjoint, .exact = digamma, .cost = 45}},
    {.id = Where, .kind = Named, .glyph = "where",
     .two = {"choice", "C where (A B)", "A where C is non-zero, and B elsewhere.", "1 0 1 where (5, 9)", "5 9 5"}},
    {.id = Sigma, .kind = Named, .glyph = "σ", .ascii = "\\sigma",
     .one = {"logistic", "σ X", "The logistic function of a scalar or a vector.", "σ 0", "0.5"}},
    {.id = Pi, .kind = Named, .glyph = "π", .ascii = "\\pi",
     .one = {"pi", "π", "A circle's circumference divided by its diameter.", "π", "3.14159"}},
    {.id = Total, .kind = Named, .glyph = "total",
     .one = {"total", "total T", "The sum of every element of every leaf.", "total (1 2, 3)", "6"}},
    {.id = Detach, .kind = Named, .glyph = "detach",
     .one = {"detach", "detach X", "The same value, with a derivative of 0.", "x ← 3 ⋄ ∇x (x × detach x)", "3"}},
    {.id = Argmax, .kind = Named, .glyph = "argmax",
     .one = {"argmax", "argmax[a] X", "The first coordinate of the largest element along an axis.",
             "argmax 3 7 7 1", "1"}},
    {.id = Argmin, .kind = Named, .glyph = "argmin",
     .one = {"argmin", "argmin[a] X", "The first coordinate of the smallest element along an axis.",
             "argmin 3 7 7 1", "3"}},
    {.id = Rho, .kind = Named, .glyph = "ρ", .ascii = "\\rho",
     .one = {"rename", "ρ[a→b] X", "Renames, splits or fuses axes, as a ≅ in the ledger allows.",
             "axis K = 4, G = 2, K ≅ G × R ⋄ +/[R] ρ[K→G×R] ⍳[K]", "1 5"}},
    {.id = Join, .kind = Named, .glyph = "join",
     .one = {"join", "join[J] (x h)", "Concatenates the parts along an axis that is declared as their sum.",
             "axis a = 2, b = 3, J ≅ a + b ⋄ join[J] (⍳[a], ⍳[b])", "0 1 0 1 2"}},
    {.id = Split, .kind = Named, .glyph = "split",
     .one = {"split", "split[J] X", "The parts of an axis that is declared as a sum, as a tuple.",
             "axis a = 2, b = 3, J ≅ a + b ⋄ (x h) ← split[J] ⍳[J] ⋄ h", "2 3 4"}},
    {.id = Stack, .kind = Named, .glyph = "stack",
     .one = {"stack", "stack[G] (a b)", "Makes the parts the slices of a new first axis.",
             "axis G = 2 ⋄ stack[G] (⍳[i=3], 7)", "0 1 2 7 7 7"}},
    {.id = Unstack, .kind = Named, .glyph = "unstack",
     .one = {"unstack", "unstack[G] Z", "The slices along an axis, as a tuple.",
             "Z : [G] ← 10 20 ⋄ (a b) ← unstack[G] Z ⋄ b", "20"}},
    {.id = Solve, .kind = Named, .glyph = "solve",
     .two = {"solve", "A solve[i,j] B", "The X for which A +.×[j] X is B.", "A : [i=2, j=2] ← 4 2 2 2 ⋄ A solve[i,j] (2 + 4×⍳[i])", "¯2 5"}},
    {.id = Cholesky, .kind = Named, .glyph = "cholesky",
     .one = {"Cholesky factor", "cholesky[i,j] A", "The lower triangle whose product with its own transpose is A.",
             "A : [i=2, j=2] ← 4 2 2 2 ⋄ cholesky[i,j] A", "2 0 1 1"}},
    {.id = Det, .kind = Named, .glyph = "det",
     .one = {"determinant", "det[i,j] A", "The determinant of a square matrix.", "A : [i=2, j=2] ← 4 2 2 2 ⋄ det[i,j] A", "4"}},
    {.id = LogDet, .kind = Named, .glyph = "logdet",
     .one = {"log-determinant", "logdet[i,j] A", "The logarithm of the determinant's absolute value.",
             "A : [i=2, j=2] ← 4 2 2 2 ⋄ logdet[i,j] A", "1.38629"}},
    {.id = Eigh, .kind = Named, .glyph = "eigh",
     .one = {"eigenvalues and vectors", "eigh[i,j] A", "The eigenvalues of a symmetric matrix, and their vectors, as a pair.",
             "A : [i=2, j=2] ← 2 1 1 2 ⋄ (λ V) ← eigh[i,j] A ⋄ λ", "1 3"}},
    {.id = Custom, .kind = Named, .glyph = "custom",
     .two = {"custom gradient", "(f, g) custom X", "The value f X, whose adjoint g sends back to X.",
             "x ← 2.5 ⋄ ∇x ({⌊⍵}, {⍺}) custom x", "1"}},
    {.id = Normal, .kind = Named, .glyph = "normal",
     .one = {"normal", "normal[a]", "Fresh random numbers with mean 0 and variance 1.", "normal[n=3]", ""}},
    {.id = Uniform, .kind = Named, .glyph = "uniform",
     .one = {"uniform", "uniform[a]", "Fresh random numbers, at least 0 and less than 1.", "uniform[n=3]", ""}},
    {.id = Shuffle, .kind = Named, .glyph = "shuffle",
     .one = {"shuffle", "shuffle[a]", "The coordinates of an axis, in a fresh random order.",
             "+/ shuffle[n=4]", "6"}},
    {.id = Load, .kind = Named, .glyph = "load",
     .one = {"load", "X : [a] ← load \"x.npy\"", "Reads an array from a file, whose dimensions are the declared axes.",
             "", ""}},

    {.id = Exists, .kind = Named, .glyph = "exists",
     .one = {"exists", "exists \"x.npy\"", "1 if there is such a file when the program is compiled, and otherwise 0.", "", ""}},
    {.id = Assign, .kind = Mark, .glyph = "←", .ascii = "<-",
     .one = {"assignment", "X ← e", "Gives a name to a value or a function.", "x ← 3 ⋄ x + 1", "4"}},
    {.id = Arrow, .kind = Mark, .glyph = "→", .ascii = "->",
     .one = {"becomes", "ρ[a→b]", "Says what an axis becomes, in a rename or a window.",
             "ρ[i→i′] ⍳[i=2]", "0 1"}},
    {.id = Congruent, .kind = Mark, .glyph = "≅", .ascii = "\\cong",
     .one = {"correspondence", "axis R ≅ D", "Declares that two axes correspond, coordinate for coordinate.",
             "axis D = 3, R ≅ D ⋄ ≢[R]", "3"}},
    {.id = Ellipsis, .kind = Mark, .glyph = "…", .ascii = "...",
     .one = {"every axis", "+/[…] X", "Every real axis; in a declaration, the array may be repeated along any axis.",
             "+/[…] (⍳[i=2] ∘.+ ⍳[j=3])", "9"}},
    {.id = Diamond, .kind = Mark, .glyph = "⋄", .ascii = ";",
     .one = {"separator", "a ← 1 ⋄ b ← 2", "Ends a statement, as a line end does.", "a ← 1 ⋄ a + 1", "2"}},
    {.id = Comment, .kind = Mark, .glyph = "⍝", .ascii = "#",
     .one = {"comment", "⍝ words", "Starts a comment, which documents the name that its line defines.",
             "1 + 1   ⍝ two", "2"}},
    {.id = Left, .kind = Mark, .glyph = "⍺", .ascii = "\\left",
     .one = {"left argument", "{⍺ − ⍵}", "The left argument of a function in braces.", "7 {⍺ − ⍵} 3", "4"}},
    {.id = Right, .kind = Mark, .glyph = "⍵", .ascii = "\\right",
     .one = {"right argument", "{2 × ⍵}", "The right argument of a function in braces.", "{2 × ⍵} 3", "6"}},
    {.id = Prime, .kind = Mark, .glyph = "′", .ascii = "'",
     .one = {"prime", "a′", "Ends a name; the axis a′ always exists, and corresponds to a.",
             "axis a = 3 ⋄ ≢[a′]", "3"}},
    {.id = HighMinus, .kind = Mark, .glyph = "¯", .ascii = "_",
     .one = {"negative", "¯2", "Makes one number negative; it is part of that number.", "1 ¯2 3", "1 ¯2 3"}},
    {.id = Infinity, .kind = Mark, .glyph = "∞", .ascii = "\\infty",
     .one = {"infinity", "∞", "The number that is larger than every other.", "3 ⌊ ∞", "3"}},
};

// LaTeX has no names for the letters that look like Latin ones. Its \iota is taken by ⍳.
constexpr GreekLetter kGreek[] = {
    {"\\alpha", "α"}, {"\\beta", "β"}, {"\\gamma", "γ"}, {"\\delta", "δ"}, {"\\epsilon", "ε"}, {"\\zeta", "ζ"},
    {"\\eta", "η"}, {"\\theta", "θ"}, {"\\kappa", "κ"}, {"\\lambda", "λ"}, {"\\mu", "μ"}, {"\\nu", "ν"},
    {"\\xi", "ξ"}, {"\\pi", "π"}, {"\\rho", "ρ"}, {"\\sigma", "σ"}, {"\\tau", "τ"}, {"\\upsilon", "υ"},
    {"\\phi", "φ"}, {"\\chi", "χ"}, {"\\psi", "ψ"}, {"\\omega", "ω"},
    {"\\Gamma", "Γ"}, {"\\Delta", "Δ"}, {"\\Theta", "Θ"}, {"\\Lambda", "Λ"}, {"\\Xi", "Ξ"}, {"\\Pi", "Π"},
    {"\\Sigma", "Σ"}, {"\\Upsilon", "Υ"}, {"\\Phi", "Φ"}, {"\\Psi", "Ψ"}, {"\\Omega", "Ω"},
    {"\\varepsilon", "ε"}, {"\\vartheta", "ϑ"}, {"\\varpi", "ϖ"}, {"\\varrho", "ϱ"}, {"\\varsigma", "ς"},
    {"\\varphi", "φ"},
};

constexpr Keyword kKeywords[] = {
    {"axis", {"axes", "axis a = 3, G = {i, f}", "Declares axes: by size, by labels, or by a correspondence.",
              "axis G = {i, f}, R = 3, K ≅ G × R ⋄ ≢[K]", "6"}},
    {"window", {"windows", "window t → y + k", "Puts a window in the ledger, so that ⧉[k] can pick it.",
                "axis t = 3, k = 2 ⋄ window t → y + k ⋄ ⧉[k] ⍳[t]", "0 1 1 2"}},
    {"for", {"loop", "for a {…}", "Runs the block once for each coordinate of an axis, in order.",
             "s ← 0 ⋄ for t = 4 { s ← s + t } ⋄ s", "6"}},
    {"until", {"stopping", "for a ≤ n {…} until C", "Ends a loop once C is true, and leaves a with the size of what ran.",
               "x ← 1 ⋄ for k ≤ 99 { x ← 2 × x ⋄ P[k] ← x } until x > 5 ⋄ P", "2 4 8"}},
    {"if", {"choice", "if C {…} else {…}", "Runs the first block if the scalar C is true, and otherwise the second.",
            "input x ← 3 ⋄ if x > 0 { y ← x } else { y ← 0 } ⋄ y", "3"}},
    {"else", {"alternative", "if C {…} else {…}", "Gives an `if` its second block, on the line of the first one's end.",
              "if 0 { y ← 1 } else { y ← 2 } ⋄ y", "2"}},
    {"assert", {"assertion", "assert C, \"text\"", "Stops the program with an error unless every element of C is true.", "", ""}},
    {"state", {"state", "state n ← 0", "Declares a value that lasts from one call of a library to the next.", "", ""}},
    {"use", {"inclusion", "use \"layers.m\"", "Reads another file's statements, once.", "", ""}},
    {"input", {"input", "input η ← 0.1", "Declares a value that the caller may replace.", "input η ← 0.5 ⋄ η", "0.5"}},
    {"output", {"results", "output Y, L", "Names the program's results.", "", ""}},
    {"precision", {"precision", "precision f32", "Sets the reals of the whole program: f64, or the faster f32.",
                   "precision f32 ⋄ 1e8 − (1e8 + 1)", "0"}},
    {"seed", {"seed", "seed 7", "Restarts the stream of random numbers.",
              "seed 7 ⋄ a ← uniform[n=2] ⋄ seed 7 ⋄ (a = uniform[n])", "1 1"}},
    {"save", {"save", "save \"model.safetensors\" (W b)", "Writes names to a file, replacing it atomically.", "", ""}},
};
// clang-format on

constexpr bool rows_follow_the_enumeration() {
  for (std::size_t i = 0; i < std::size(kRows); ++i) {
    if (kRows[i].id != static_cast<Primitive>(i)) return false;
  }
  return std::size(kRows) == static_cast<std::size_t>(Infinity) + 1;
}
static_assert(rows_follow_the_enumeration());

}  // namespace

std::span<const PrimitiveRow> primitives() { return kRows; }

const PrimitiveRow& row_of(Primitive primitive) { return kRows[static_cast<std::size_t>(primitive)]; }

const PrimitiveRow* find_primitive(std::string_view spelling) {
  if (spelling.empty()) return nullptr;
  const auto* row = std::ranges::find_if(
      kRows, [&](const PrimitiveRow& other) { return other.glyph == spelling || other.ascii == spelling; });
  return row == std::end(kRows) ? nullptr : row;
}

std::span<const GreekLetter> greek_letters() { return kGreek; }

std::span<const Keyword> keywords() { return kKeywords; }

}  // namespace rosetta
