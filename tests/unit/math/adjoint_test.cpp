#include "faces/math/adjoint/adjoint.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "evaluate.h"
#include "generator/generator.h"
#include "generator/shrink.h"
#include "recorded.h"

namespace rosetta::math {
namespace {

using testing::HasSubstr;

std::string derived(const std::string& source, const std::vector<std::string>& names = {}) {
  return with_adjoints(recorded(source), names);
}

// The first output of `expected` that `actual` does not give; empty if it gives them all.
std::string difference(const std::string& expected, const std::string& actual) {
  const driver::RunOptions reference{.engine = driver::Engine::Reference};
  const std::vector<NamedArray> found = support::evaluate(actual, reference);
  for (const NamedArray& output : support::evaluate(expected, reference)) {
    const auto other = std::ranges::find(found, output.name, &NamedArray::name);
    const auto close = [](double a, double b) {
      return a == b || std::abs(a - b) <= 1e-8 * (1 + std::abs(a));
    };
    if (other == found.end() ||
        !std::ranges::equal(support::reals(output.array), support::reals(other->array), close)) {
      return output.name;
    }
  }
  return {};
}

// A function that is no longer called does not count.
bool takes_a_gradient(const std::string& source) {
  return std::ranges::count(recorded(source).exprs, record::Kind::Gradient, &record::Expr::kind) > 0;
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
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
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

TEST(Adjoints, ReadAsATextbookHasThem) {
  EXPECT_THAT(derived("X : [i] ← 1 2\nW ← 3\nY ← sigmoid W×X\nL ← +/ Y²\nW ← W − ∇W L"),
              HasSubstr("δY : [i] ← 2 × Y\nδW ← (δY × Y × (1 − Y)) +.×[i] X\nW ← W − δW\n"));
}

TEST(Adjoints, GoBackThroughLoopsCallsAndWeaves) {
  expect_written_out(R"(
    axis t = 3, u = 2, i = 2
    X : [t, i] ← 1 2 ¯1 .5 .3 ¯2
    W : [i] ← .5 ¯.3
    cell (h x) ← {
      for u { h ← tanh x + W×h }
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

TEST(Adjoints, NestToASecondOrder) {
  expect_written_out("axis t = 3\nW ← 0.7\nh ← 1\nfor t { h ← sin W×h }\nG ← ∇W h\nC ← ∇W G²\noutput G, C");
}

TEST(Adjoints, AreRightAtZerosAndTies) {
  const std::string data = "X : [i] ← 2 0 2 ¯1 3\nW : [i] ← 1 2 3 4 5\nF ← 0.5\naxis k = 2\n";
  for (const char* loss :
       {"×/X", "+/ W × ×\\X", "+/ W × ⌈\\X", "+/ W × ⌊\\X", "⌈/ 2⌊X", "+/[…] (F ⧉[i → i + k − 1] X)²"}) {
    expect_written_out(data + "(A B) ← ∇(X F) F × " + loss + "\noutput A, B");
  }
}

TEST(Adjoints, PassThroughAJacobian) {
  expect_written_out("X : [i] ← 1 2\nJ ← ∂X softmax X²\nG ← ∇X +/[…] J²");
}

TEST(Adjoints, TakeLinesLongerThanBracketsCouldNest) {
  std::string line = "x";
  for (int term = 0; term < 1200; ++term) line += term % 3 == 0 ? "−sin x" : term % 3 == 1 ? "×x" : "+x";
  expect_written_out("x ← 0.3\nG ← ∇x " + line);
}

TEST(Adjoints, KeepWhatIsReassignedOrHasNoName) {
  expect_written_out("W ← 2\nx ← sin W\nx ← x × x\nT ← (x, W×x)\nx ← 0\nG ← ∇W total T²\noutput G, x");
}

TEST(Adjoints, StayFiniteWhereTheGradientDoes) {
  expect_written_out("Z : [a] ← 0 ¯2000 900\nE ← *Z\nP ← E ÷ +/E\nG ← ∇Z (⍟P)[a=1]");
  expect_written_out("X : [i] ← ¯1000 0 1000\nP ← ÷ 1 + *−X\nG ← ∇X +/ P + (⍟P) + (⍟ 1−P) + ⍟ 1 + *X");
  expect_written_out("X : [i] ← ¯1 0 4\nR ← √X\nG ← ∇X +/ (X>0) where (R, 0)");
  expect_written_out("X : [i] ← 0 3\nP : [i] ← 2 0\n(A B) ← ∇(X P) +/ X pow P\noutput A, B");
}

TEST(Adjoints, SurviveAProgramThatRebindsThePrelude) {
  expect_written_out(R"(
    softmax[a] Z ← (*Z) ÷ +/[a] *Z
    mean ← 2 ⋄ sigmoid ← 3
    X : [i] ← 1 2 4
    G ← ∇X (+/ X × softmax[i] X × mean) + (variance X) + +/ (softplus X) + X × layernorm X)");
}

TEST(Adjoints, WithNoGradientTheOutputsAreDifferentiated) {
  const std::string layer = "X : [i] ← 1 2\nW : [i] ← 3 4\nY ← tanh W×X\n";
  const std::string text = derived(layer, {"W"});
  EXPECT_THAT(text, HasSubstr("input δY : [i] ← 1\n"));
  EXPECT_EQ(difference(layer + "δW ← ∇W +/Y\noutput Y, δW", text), "");
  EXPECT_EQ(difference(layer + "L ← +/Y²\nδX ← ∇X L", derived(layer + "L ← +/Y²", {"X"})), "");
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
