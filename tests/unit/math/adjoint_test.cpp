#include "faces/math/adjoint/adjoint.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "evaluate.h"
#include "faces/math/math.h"
#include "generator/generator.h"
#include "generator/shrink.h"
#include "recorded.h"

namespace rosetta::math {
namespace {

using testing::HasSubstr;

unsigned first_seed() {
  const char* given = std::getenv("FIRST_SEED");
  return given != nullptr ? std::stoul(given) : 0;
}

std::string derived(const std::string& source, const std::vector<std::string>& names = {}) {
  Sources sources;
  const Check check = [&](const std::string& text) { return checked_with_record(sources, text); };
  const Checked checked = check(source);
  if (!checked.ok()) throw std::invalid_argument(render(checked.diagnostics, sources));
  return with_adjoints(checked, names, check);
}

// The first output of `expected` that `actual` does not give; empty if it gives them all.
std::string difference(const std::string& expected, const std::string& actual) {
  const driver::RunOptions reference{.engine = driver::Engine::Reference};
  const std::vector<NamedArray> found = support::evaluate(actual, reference);
  for (const NamedArray& output : support::evaluate(expected, reference)) {
    const auto other = std::ranges::find(found, output.name, &NamedArray::name);
    const auto close = [](double a, double b) {
      return a == b || std::abs(a - b) <= 1e-8 * (1 + std::abs(a)) || (std::isnan(a) && std::isnan(b));
    };
    if (other == found.end() ||
        !std::ranges::equal(output.dimensions, other->dimensions, {}, &Dimension::name, &Dimension::name) ||
        !std::ranges::equal(support::reals(output.array), support::reals(other->array), close)) {
      return output.name;
    }
  }
  return {};
}

// A function that is no longer called does not count, and nor does the rule of a `custom`, which only a ∇
// calls.
bool takes_a_gradient(const std::string& source) {
  return !std::ranges::all_of(recorded(source).provenance.derivatives,
                              &record::Provenance::Derivative::is_jacobian);
}

void expect_written_out(const std::string& source) {
  const std::string text = derived(source);
  EXPECT_FALSE(takes_a_gradient(text)) << text;
  EXPECT_EQ(difference(source, text), "") << text;
}

// What is wrong with a program's adjoint equations; empty if nothing is.
std::string fault_of(const generator::Sketch& sketch) {
  const std::string source = sketch.text();
  std::string text;
  try {
    text = derived(source);
    if (takes_a_gradient(text)) return "keeps a ∇ in\n" + text;
    const std::string differs = difference(source, text);
    return differs.empty() ? "" : "wrong " + differs + " in\n" + text;
  } catch (const std::invalid_argument& fault) {
    return (text.empty() ? "unsound source: " : "fails: ") + std::string(fault.what()) + text;
  } catch (const std::exception& fault) {
    return std::string("throws: ") + fault.what();
  }
}

TEST(Adjoints, RandomProgramsEqualTheirGradients) {
  int differentiated = 0;
  for (std::uint64_t seed = first_seed(); seed < first_seed() + 300; ++seed) {
    generator::Sketch sketch = generator::generate(seed, {.most_elements = 24});
    sketch.f32 = false;
    if (!takes_a_gradient(sketch.text())) continue;
    ++differentiated;
    const std::string fault = fault_of(sketch);
    if (fault.empty()) continue;
    const auto same_kind = [&](const generator::Sketch& smaller) {
      return fault_of(smaller).starts_with(fault.substr(0, 5));
    };
    const generator::Sketch smallest = generator::shrink(sketch, same_kind);
    FAIL() << "seed " << seed << ":\n" << smallest.text() << fault_of(smallest);
  }
  EXPECT_GT(differentiated, 100);
}

// A formula of X, along axis `i` if that is named, which often meets a pole, a kink or a tie.
std::string rough_formula(std::mt19937& dice, int depth, bool named) {
  const auto pick = [&](const std::vector<std::string>& choices) { return choices[dice() % choices.size()]; };
  if (depth == 0) return pick({"X", "X", "(X − 1)", "(X × Y)"});
  std::vector<std::string> forms = {"√|{0}",
                                    "√ {0}²",
                                    "√(0⌈{0})",
                                    "⍟|{0}",
                                    "÷{0}",
                                    "*{0}",
                                    "*−{0}²",
                                    "tanh {0}",
                                    "sigmoid {0}",
                                    "relu {0}",
                                    "{0}²",
                                    "(|{0}) pow 0.5",
                                    "{0}*3",
                                    "{0} + {1}",
                                    "{0} × {1}",
                                    "{0} ÷ {1}",
                                    "1⌊{0}",
                                    "Y × {0}",
                                    "(X > 0) where ({0}, {1})",
                                    "(Y = 0) where (1, {0})",
                                    "X × +/{0}",
                                    "X + ×/{0}",
                                    "×\\{0}",
                                    "⌈\\{0}",
                                    "X − ⌊/{0}",
                                    "⌽{0}",
                                    "softmax {0}",
                                    "X × norm {0}"};
  if (named) forms.insert(forms.end(), {"X + {0}[i=1]", "{0}[i=⍳[i]>1]"});
  const std::string form = pick(forms);
  const std::string first = rough_formula(dice, depth - 1, named);
  return "(" + fmt::format(fmt::runtime(form), first, rough_formula(dice, depth - 1, named)) + ")";
}

TEST(Adjoints, EqualAFiniteGradientAtPolesAndKinks) {
  int finite = 0;
  for (unsigned seed = first_seed(); seed < first_seed() + 400; ++seed) {
    std::mt19937 dice(seed);
    const bool named = seed % 3 != 0;
    const std::string source = fmt::format(
        "X{0} ← 0 1 ¯2 0.5\nY{0} ← 3 0 1 0\nU ← {1}\nL ← +/ Y × U\nG ← ∇X L\nsum ← L + +/G\noutput sum, G",
        named ? " : [i]" : "", rough_formula(dice, 1 + static_cast<int>(seed % 4), named));
    if (!std::isfinite(support::evaluate(source, {.engine = driver::Engine::Reference})[0].array.real_at(0)))
      continue;
    ++finite;
    SCOPED_TRACE(source);
    expect_written_out(source);
  }
  EXPECT_GT(finite, 200);
}

TEST(Adjoints, GuardOnlyWhereADerivativeCanBeInfinite) {
  const std::string layers = R"(
    axis t = 3, s ≅ t, d = 2
    axis k = 2
    X : [t, d] ⋄ g : [d, …] ⋄ W : [d′, d]
    C ← (0.1 dropout X) − (+/[d] X) ÷ (≢[d] − 1)
    H ← gelu (W +.× (g × C ÷ √ (1e¯5 + mean[d] C²)))
    E ← * (⍳[t] ∘.≥ ⍳[s]) where ((H +.×[d′] ρ[t→s] H) ÷ √≢[d], ¯∞)
    A ← E ÷ +/[s] E
    G ← ∇(X g W) +/[…] tanh (⌈/[k] ⧉[t → y + k] A)²)";
  EXPECT_THAT(derived(layers), testing::Not(HasSubstr("≠ 0")));
  EXPECT_THAT(derived("X : [i=2]\nG ← ∇X (√ +/X²)²"), HasSubstr("≠ 0) where"));
}

TEST(Adjoints, AGuardIsStillAProductToAHigherDerivative) {
  expect_written_out("input X : [i] ← 1 4\nG ← ∇X +/ ((√X) − 1)²\nH ← ∇X +/G\noutput G, H");
  expect_written_out("a ← 0 ⋄ b ← 2\nb ← b + a\nG ← ∇b (b pow a)\nH ← ∇a G\noutput G, H");
}

TEST(Adjoints, IgnoreMissingDataThatAChoiceHides) {
  EXPECT_THAT(derived("X : [i=2] ⋄ W ← 1\nY ← W×X\nG ← ∇W +/ (X=X) where (Y², 0)"),
              HasSubstr("(δY ≠ 0) where"));
  expect_written_out("X : [i] ← 1 ¯1\nX ← √X\nW ← 2\nY ← tanh (W×X)\nG ← ∇W +/ (X=X) where (Y, 0)");
}

TEST(Adjoints, DrawTheSameNumbers) {
  expect_written_out(R"(
    axis i = 3, j = 2
    W : [i] ← normal[i]
    noisy x ← {
      (a b) ← (normal x, uniform[j])
      unused ← detach +/ b
      (0.5 dropout (x × a)) + (0 × unused) + x × uniform x
    }
    A ← (uniform[i] × noisy W)[i = ⌊ (3 × uniform W[i=0])]
    G ← (normal[i] + ∇W (A + +/ noisy (W > 0) where normal (W, W))) × uniform[i]
    W[i = ⌊ (3 × uniform A)] ← +/ W × normal[i]
    H ← ∇A (A × +/ normal[i] {⍺ × ⍵ × normal ⍵}¨[i] (W × uniform[i]))
    after ← normal[i]
    output A, G, H, W, after)");
}

TEST(Adjoints, DrawTheSameNumbersInLoops) {
  const std::string loop = "for t = 3 {\nh ← tanh (W × 0.2 dropout h)\ny ← h × normal[i]\nL ← +/ y²\n}\n";
  const std::string start = "h : [i=2] ← 1\nW ← 0.7\n";
  expect_written_out(start + loop + "(A B) ← ∇(W y) L\nafter ← normal[i]\noutput A, B, after");
  expect_written_out("f W ← {\nh : [i=2] ← 1\n" + loop +
                     "L\n}\nx ← 1\nA ← ∇x f x\nafter ← uniform x\noutput A, after");
  expect_written_out("X : [e=3] ← 1 2 3\nG ← ∇X (+/ X × X[e=shuffle[e]])");
}

TEST(Adjoints, WorkAlongUnnamedAxes) {
  const std::string data = "x ← 2 0 ¯1 3\nM : [a=2] ← 1 ¯2\n";
  for (const char* loss :
       {"+/x", "×/x", "+/ x × ×\\x", "+/ x × ⌈\\x", "+/ (x ∘.× M) +.× x²", "+/ (x ⌈.+ (x ∘.× M))²",
        "total (unstack x)²", "+/ x × ∇x ×/ sin x", "+/[…] (∂x softmax x²)²", "+/ M[a = x > 0] × x",
        "{A : [a, b=2] ← ⍵² ⋄ +/ M +.× sin A} x"}) {
    SCOPED_TRACE(loss);
    expect_written_out(data + "G ← ∇x (" + loss + ")\nH ← ∇x (+/ x × G)\noutput G, H");
  }
  expect_written_out(
      data +
      "Y ← M ∘.× x\nT ← (Y, x²)\nG ← ∇Y ((×/[…] (1 + Y)) + total sin T)\nδx ← ∇x total T²\noutput G, δx");
  expect_written_out(
      data + "scan[a] X ← {\nh ← 0\nfor a { h ← tanh (h + X[a]) ⋄ X[a] ← h }\nX\n}\nG ← ∇x +/ scan x");
  EXPECT_THAT(derived("x ← 1 2\nG ← ∇x +/ x²"), HasSubstr("δx ← 2.0 × x\n")) << "a gradient is real";
  EXPECT_THAT([] { derived("x ← 1 2\nJ ← ∂x x²\nG ← ∇x +/[…] J²"); },
              testing::ThrowsMessage<Error>(HasSubstr("two unnamed")));
}

TEST(Adjoints, LeaveNoDerivativeWithoutItsFlow) {
  const std::string source = "x ← 2 ⋄ y ← 1\nH ← ∂x ∇x (3×x)\nG ← ∇x (x×y)\nK ← ∇x detach G\noutput H, K";
  expect_written_out(source);
  EXPECT_EQ(difference(source, derived(source, {"x"})), "");
}

TEST(Adjoints, ReadAsATextbookHasThem) {
  EXPECT_THAT(derived("X : [i] ← 1 2\nW ← 3\nY ← sigmoid (W×X)\nL ← +/ Y²\nW ← W − ∇W L"),
              HasSubstr("δY : [i] ← 2 × Y\nδW ← (δY × Y × (1 − Y)) +.×[i] X\nW ← W − δW\n"));
}

TEST(Adjoints, OfTheCommonLayersAreTheKnownOnes) {
  const std::string text = derived(R"(
    axis t = 3, s ≅ t, d = 2, class = 2
    X : [t, d] ⋄ K : [s, d] ⋄ V : [s, class] ⋄ Y : [t] ← 0 1 1
    H ← relu X
    N ← layernorm[d] H
    S ← (N +.× K) ÷ √≢[d]
    P ← softmax[s] S
    Z ← P +.× V
    G ← ∇X mean Y crossentropy[class] Z)");
  EXPECT_THAT(text, HasSubstr("δZ : [t, class] ← ((softmax[class] Z) − (⍳[class] ∘.= Y)) ÷ ≢[t]\n"
                              "δP : [t, s] ← δZ +.×[class] V\n"
                              "δS : [t, s] ← P × (δP − +/[s] δP × P)\n"
                              "δN : [t, d] ← (δS +.×[s] K) ÷ √≢[d]\n"
                              "δH : [t, d] ← ((δN − mean[d] δN) − N × mean[d] δN × N) ÷ u₁\n"
                              "δX : [t, d] ← (H > 0) where (δH, 0)\n"));
}

TEST(Adjoints, OfAConvolutionAreAConvolution) {
  const std::string text = derived("X : [t=8] ⋄ W : [k=3]\nY ← W +.× ⧉[t → y + k] X", {"X"});
  EXPECT_THAT(latex(recorded(text), {}),
              HasSubstr(R"(\delta X_{t} &= \sum_{k=0}^{K-1} \delta Y_{t-k}\,W_{k})"));
  const std::string data =
      "X ← sin (⍳[c=2] ∘.+ ⍳[r=6] ∘.× (1 + ⍳[s=5]))\nW ← cos (⍳[f=2] ∘.+ ⍳[c] ∘.+ ⍳[u=3] ∘.× (2 + ⍳[v=2]))\n";
  for (const std::string window : {"r → y + u, s → x + v", "r → r + u − 1, s → s + v − 1",
                                   "r → y + 2u − 3, s → x + v + 1", "r → 2y + u − 1, s → x + v"}) {
    const std::string source = data + "Y ← W +.×[c,u,v] 0 ⧉[" + window + "] X\nG ← ∇X +/[…] sin Y";
    SCOPED_TRACE(window);
    expect_written_out(source);
    EXPECT_THAT(derived(source), testing::Not(HasSubstr("⍳[r] ∘.=")));
    EXPECT_THAT(derived(source), HasSubstr("⌽"));
  }
}

TEST(Adjoints, OfABatchNormRepeatNothingAndNeedNoGuard) {
  const std::string text = derived(R"(
    X : [i=8, c=4]
    input ε ← 1e¯5
    μ ← mean[i] X
    v ← mean[i] (X − μ)²
    Z ← (X − μ) ÷ √ v + ε
    Y ← relu Z)",
                                   {"X"});
  EXPECT_EQ(text.find("X − μ"), text.rfind("X − μ")) << text;
  EXPECT_THAT(text, HasSubstr("δv : [c, (i)] ← − (0.5 × δZ +.×[i] Z) ÷ (v + ε)\n"));
  EXPECT_THAT(text, testing::Not(HasSubstr("≠ 0")));
}

TEST(Adjoints, GiveAValueOneName) {
  EXPECT_THAT(derived("g x ← {\ny ← x²\nsin y\n}\nf Z ← +/ Z²\nX : [i=2]\nH ← g X\nG ← ∇X f H"),
              HasSubstr("y ← X²\nH ← sin y\n"));
}

TEST(Adjoints, OfATupleShowItsFieldsAndNotTheirCopies) {
  const std::string text = derived(R"(
    train Θ ← {
      for step = 2 { Θ ← Θ − ∇Θ +/ (Θ.gain × sin Θ.inner.shift) }
      Θ
    }
    Θ ← (gain: normal[i=2], inner: (shift: normal[i], spare: 0))
    Θ ← 2 × train Θ)",
                                   {"Θ"});
  ASSERT_THAT(text, HasSubstr("Θ_inner_shift"));
  const std::string all = latex(recorded(text), {.style = Style::Matrix});
  EXPECT_THAT(all, HasSubstr(R"(\mathrm{gain} \leftarrow \mathrm{gain} - \delta\mathrm{gain})"));
  const std::string shift = R"(\Theta^{(\mathrm{inner,shift})})";
  EXPECT_THAT(all, HasSubstr(shift + R"( \leftarrow )" + shift + R"( - \delta)" + shift));
  EXPECT_THAT(all, testing::Not(testing::ContainsRegex(R"(\\_|prime)")));
}

constexpr std::string_view kTrainingFunction = R"(
  rate ← 0.1
  train (Θ S) ← {
    for step = 2 {
      L ← +/ (Θ.gain × sin Θ.shift)
      (Θ S) ← rate adam (Θ, ∇Θ L, S)
    }
    (Θ S L)
  }
  Θ ← (gain: normal[i=2], shift: normal[i])
  S ← adam_start Θ
)";

TEST(Adjoints, InATrainingFunctionLeaveTheOptimiserOneLine) {
  const std::string source = fmt::format("{}(Θ S L) ← train (Θ S)\noutput Θ, L", kTrainingFunction);
  expect_written_out(source);
  EXPECT_THAT(derived(source), HasSubstr("rate adam (Θ, (gain: δΘ_gain, shift: δΘ_shift), S)"));
}

TEST(Adjoints, InATrainingFunctionKeepItsLocalsApartFromTheCallers) {
  for (const char* rest :
       {"L ← 7\n(Θ S loss) ← train (Θ S)\noutput L, loss", "(Φ T L) ← train (Θ S)\noutput Θ, Φ",
        "(Θ S L) ← train (Θ S)\n(Θ S M) ← train (Θ S)\noutput L, M"}) {
    expect_written_out(fmt::format("{}{}", kTrainingFunction, rest));
  }
}

TEST(Adjoints, ReadALayersWeightsAgainAndKeepItsNormalisation) {
  const std::string source = R"(
    W ← sin (⍳[layer=2] ∘.+ ⍳[i=3])
    w block x ← w × layernorm[i] x
    run W ← {
      h ← cos ⍳[i]
      for layer { h ← W[layer] block h }
      +/ h²
    }
    G ← ∇W run W)";
  expect_written_out(source);
  EXPECT_THAT(derived(source),
              testing::AllOf(HasSubstr("W[layer=back_layer]"), testing::Not(HasSubstr("w̃"))));
}

TEST(Adjoints, GoBackThroughLoopsCallsAndWeaves) {
  expect_written_out(R"(
    axis t = 3, u = 2, i = 2
    X : [t, i] ← 1 2 ¯1 .5 .3 ¯2
    W : [i] ← .5 ¯.3
    cell (h x) ← {
      for u { h ← tanh (x + W×h) }
      h
    }
    h : [i] ← 0
    for t {
      h ← cell (h, X[t])
      H[t] ← h
    }
    (dW dX) ← ∇(W X) +/ {+/ ⍵×W}¨[t] H
    output dW, dX)");
}

TEST(Adjoints, OfANameThatALoopAssignedFollowItsLastIteration) {
  const std::string loop = "h : [i=2] ← 1\nS ← 0\nfor t = 3 {\nh ← sin (h × x)\nS ← S + +/ h²\n}\n";
  expect_written_out("x ← 2\n" + loop + "(A B) ← ∇(h x) (S × +/h)\noutput A, B");
  expect_written_out("f x ← {\n" + loop + "∇h S\n}\nx ← 2\nA ← f x\nB ← ∇x +/ f x\noutput A, B");
}

TEST(Adjoints, CollectAlongAnAxisThatAnOuterLoopRunsOver) {
  expect_written_out(R"(
    X : [a=2, b=2] ← 1 2 3 4
    f y ← {
      for a { H[a] ← y × +/[a] sin X }
      +/[a] H²
    }
    G ← ∇X +/[…] f¨[a] X)");
}

TEST(Adjoints, AnInlinedLoopKeepsItsNames) {
  const std::string source = "W ← 2\nrun x ← {\nh ← 1\nfor t = 3 { h ← sin (h × x) }\nh\n}\nG ← ∇W run W";
  EXPECT_THAT(derived(source), HasSubstr("  h_prev[t] ← h\n  u₁ ← h × W\n  h ← sin u₁\n}"));
  expect_written_out(source);
  expect_written_out(
      "f x ← {\na ← 1 ⋄ b ← 2\nfor t = 3 { (a b) ← (b × x, sin a) }\na × b\n}\nx ← 2\nG ← ∇x f x");
}

TEST(Adjoints, GoBackThroughTheBlockThatWasChosen) {
  EXPECT_THAT(derived("x ← normal 0\nif x < 1 { y ← x² } else { y ← sin x }\nG ← ∇x y²"),
              HasSubstr("if x < 1 {\n  δx ← 2 × δy × x\n} else {\n  δx ← δy × cos x\n}"));
}

TEST(Adjoints, CollectAlongAnAxisThatALoopCounts) {
  const std::string text = derived("a ← 2.0 ⋄ x ← 1.0\nfor k ≤ 99 { x ← x × a } until x > 10\nG ← ∇a x");
  EXPECT_THAT(text, HasSubstr("  x_prev[k] ← x\n  x ← x × a\n} until x > 10\n"));
  EXPECT_THAT(text, HasSubstr("for k {\n  back_k ← (≢[k] − 1) − k\n"));
}

TEST(Adjoints, NestToASecondOrder) {
  expect_written_out("axis t = 3\nW ← 0.7\nh ← 1\nfor t { h ← sin (W×h) }\nG ← ∇W h\nC ← ∇W G²\noutput G, C");
}

TEST(Adjoints, AreRightAtZerosAndTies) {
  const std::string data = "X : [i] ← 2 0 2 ¯1 3\nW : [i] ← 1 2 3 4 5\nF ← 0.5\naxis k = 2\n";
  for (const char* loss :
       {"×/X", "+/ W × ×\\X", "+/ W × ⌈\\X", "+/ W × ⌊\\X", "⌈/ (2⌊X)", "+/[…] (F ⧉[i → i + k − 1] X)²"}) {
    expect_written_out(data + "(A B) ← ∇(X F) (F × " + loss + ")\noutput A, B");
  }
}

TEST(Adjoints, MayBeOfAnUnnamedArgument) { expect_written_out("X : [i] ← 1 2\nG ← {∇⍵ +/ ⍵²} X"); }

TEST(Adjoints, TakeAndGiveTuplesOfOnePart) {
  expect_written_out("A : [one=1, i] ← 3 4\nT ← (2, unstack[one] A)\nG ← ∇T total sin T");
}

TEST(Adjoints, PassThroughAJacobian) {
  expect_written_out("X : [i] ← 1 2\nJ ← ∂X softmax X²\nG ← ∇X +/[…] J²");
}

TEST(Adjoints, TakeLinesLongerThanBracketsCouldNest) {
  std::string line;
  for (int term = 0; term < 1200; ++term)
    line += term % 3 == 0 ? "x + " : term % 3 == 1 ? "x² + " : "(sin x) + ";
  line += "x";
  expect_written_out("x ← 0.3\nG ← ∇x (" + line + ")");
}

TEST(Adjoints, KeepWhatIsReassignedOrHasNoName) {
  expect_written_out("W ← 2\nx ← sin W\nx ← x × x\nT ← (x, W×x)\nx ← 0\nG ← ∇W total T²\noutput G, x");
}

TEST(Adjoints, StayFiniteWhereTheGradientDoes) {
  expect_written_out("Z : [a] ← 0 ¯2000 900\nE ← *Z\nP ← E ÷ +/E\nG ← ∇Z (⍟P)[a=1]");
  expect_written_out("X : [i] ← ¯1000 0 1000\nP ← ÷ (1 + *−X)\nG ← ∇X +/ (P + (⍟P) + (⍟ 1−P) + ⍟ (1 + *X))");
  expect_written_out("X : [i] ← ¯1 0 4\nR ← √X\nG ← ∇X +/ (X>0) where (R, 0)");
  expect_written_out("X : [i] ← 0 1 ¯2\nG ← ∇X +/ √| sigmoid ÷ (X × +/X)");
  expect_written_out("X : [i] ← 1000 0\nG ← ∇X +/ tanh *X");
  expect_written_out("X : [i] ← 0 3\nP : [i] ← 2 0\n(A B) ← ∇(X P) (+/ X pow P)\noutput A, B");
}

TEST(Adjoints, SurviveAProgramThatRebindsThePrelude) {
  expect_written_out(R"(
    softmax[a] Z ← (*Z) ÷ +/[a] *Z
    mean ← 2 ⋄ sigmoid ← 3
    X : [i] ← 1 2 4
    G ← ∇X ((+/ X × softmax[i] (X × mean)) + (variance X) + +/ ((softplus X) + X × layernorm X)))");
  expect_written_out("⍝ Title\ncos ← 2 ⋄ where ← 3 ⋄ ρ ← 4 ⋄ X : [i] ← 1 ¯2\nG ← ∇X (cos × ×/ sin relu X)");
}

TEST(Adjoints, WithNoGradientTheOutputsAreDifferentiated) {
  const std::string layer = "X : [i] ← 1 2\nW : [i] ← 3 4\nY ← tanh (W×X)\n";
  const std::string text = derived(layer, {"W"});
  EXPECT_THAT(text, HasSubstr("input δY : [i] ← 1\n"));
  EXPECT_EQ(difference(layer + "δW ← ∇W +/Y\noutput Y, δW", text), "");
  EXPECT_EQ(difference(layer + "L ← +/Y²\nδX ← ∇X L", derived(layer + "L ← +/Y²", {"X"})), "");
  for (const std::string loop :
       {"for t = 2 { Z ← Y ⋄ L ← +/Z² }\noutput L\n", "for t = 2 { Z ← Y + t ⋄ L ← +/Z² }\noutput L\n"})
    EXPECT_EQ(difference(layer + loop + "δZ ← ∇Z L\noutput δZ", derived(layer + loop, {"Z"})), "");
}

TEST(Adjoints, OfAnIntermediateAreThoseOfTheGradientThatPassesThroughIt) {
  const std::string forward = "W ← 1\nY ← W²\nL ← sin Y\n";
  EXPECT_EQ(difference(forward + "δY ← ∇Y L", derived(forward + "W ← W − ∇W L", {"Y"})), "");
}

TEST(Adjoints, LeaveOtherGradientsAlone) {
  EXPECT_THAT(derived("A ← 1 ⋄ B ← 2\nL ← A×B\nP ← ∇A L\nQ ← ∇B L", {"A"}), HasSubstr("P ← δA\nQ ← ∇B L\n"));
}

TEST(Adjoints, RefuseANameThatNothingDependsOn) {
  const auto refused = [](const std::string& name) {
    return [name] { derived("A ← 1 ⋄ B ← 2\nC ← B²", {name}); };
  };
  EXPECT_THAT(refused("A"), testing::ThrowsMessage<Error>(HasSubstr("no output depends")));
  EXPECT_THAT(refused("Z"), testing::ThrowsMessage<Error>(HasSubstr("no value called `Z`")));
}

}  // namespace
}  // namespace rosetta::math
