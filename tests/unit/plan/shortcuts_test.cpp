// Winograd's method, the skipping of masked columns and the filling of margins alone, against the reference
// interpreter.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "codegen/plan/plan.h"
#include "codegen/plan/planner.h"
#include "evaluate.h"

namespace rosetta {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kSkipping = "up to the diagonal";

std::string plan_text(const std::string& source) {
  return describe(make_plan(support::compile(source), find_target("native")));
}

// Each NaN and ∞ is in its place, the rest is within `tolerance` of the largest, and threads change no bit.
void expect_outputs(const std::string& source, const std::vector<NamedArray>& expected, double tolerance) {
  SCOPED_TRACE(source);
  const std::vector<NamedArray> alone =
      support::evaluate(source, {.threads = 1, .guard_pages = GuardPages::After});
  const std::vector<NamedArray> together =
      support::evaluate(source, {.threads = 3, .guard_pages = GuardPages::Before});
  for (std::size_t output = 0; output < expected.size(); ++output) {
    const std::vector<double> exact = support::reals(expected[output].array);
    const std::vector<double> found = support::reals(alone[output].array);
    const std::vector<double> again = support::reals(together[output].array);
    double largest = 0;
    for (const double value : exact)
      largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    for (std::size_t at = 0; at < exact.size(); ++at) {
      ASSERT_THAT(found[at], testing::NanSensitiveDoubleNear(exact[at], tolerance * largest))
          << expected[output].name << " at " << at;
      ASSERT_TRUE(found[at] == again[at] || (std::isnan(found[at]) && std::isnan(again[at])));
    }
  }
}

void expect_as_reference(const std::string& source, double tolerance) {
  expect_outputs(source, support::evaluate(source, {.engine = driver::Engine::Reference}), tolerance);
}

// For what is too large to interpret. Double precision takes no shortcut, and has the same uniform draws.
void expect_as_in_double(const std::string& source) {
  expect_outputs(source, support::evaluate(std::string(source).replace(source.find("f32"), 3, "f64")), 1e-5);
}

std::string convolution(const std::string& sizes, const std::string& spoil = "",
                        const std::string& window = "⧉[row → y + ky, col → x + kx]", int taps = 3) {
  return fmt::format(R"(precision f32
axis {0}, ky = {3}, kx = {3}
X ← 1 − 2 × uniform[b, c, row, col] ⋄ W ← 1 − 2 × uniform[f, c, ky, kx]
{1}
Y ← W +.×[c,ky,kx] {2} X
output Y
)",
                     sizes, spoil, window, taps);
}

// The values whose sums are cascaded, as only those of Winograd's method are.
int quick_convolutions(const std::string& source) {
  const Planned planned = make_plan(support::compile(source), find_target("native"));
  std::set<NodeId> nodes;
  for (const plan::Step& step : planned.plan->steps) {
    const auto* kernel = std::get_if<plan::Kernel>(&step);
    if (!kernel) continue;
    for (const plan::Kernel::Stage& stage : kernel->stages) {
      const plan::Nest& nest = stage.variants[0];
      if (nest.summation == plan::Summation::Cascaded)
        nodes.insert((*planned.plan)[nest.stores[0].access.buffer].node);
    }
  }
  return static_cast<int>(nodes.size());
}

constexpr const char* kGradients =
    "G ← 1 − 2 × uniform Y\n{}\n(dW dX) ← ∇(W X) (total Y × G)\noutput dW, dX\n";

TEST(Winograd, IsAccurateForEveryKernelAndEveryRemainderOfItsBlocks) {
  for (int taps = 3; taps <= 5; ++taps) {
    for (int extra = 0; extra < 7 - taps; ++extra) {
      const std::string source = convolution(fmt::format("b = 1, c = 48, f = {}, row = {}, col = {}",
                                                         77 + extra, 46 + extra, 49 - extra),
                                             "", "⧉[row → y + ky, col → x + kx]", taps) +
                                 fmt::format(kGradients, "");
      ASSERT_EQ(quick_convolutions(source), 3) << source;
      expect_as_in_double(source);
    }
  }
}

TEST(Winograd, TakesPaddingAndASingleImage) {
  const std::string source =
      convolution("b = 1, c = 25, f = 30, row = 23, col = 22", "", "0 ⧉[row → y + ky − 1, col → x + kx − 1]");
  ASSERT_EQ(quick_convolutions(source), 1);
  expect_as_reference(source, 1e-5);
}

TEST(Winograd, LeavesEachNanAndInfinityInItsPlace) {
  for (const char* spoil : {"X[b=1, c=2, row=5, col=6] ← ∞", "X[b=2, c=0, row=14, col=15] ← 0÷0",
                            "W[f=3, c=1, ky=0, kx=2] ← ¯∞"}) {
    const std::string source = convolution("b = 3, c = 32, f = 32, row = 15, col = 16", spoil);
    ASSERT_EQ(quick_convolutions(source), 1);
    expect_as_reference(source, 1e-5);
  }
}

TEST(Winograd, LeavesEachNanAndInfinityOfTheGradientsInItsPlace) {
  const std::vector<std::pair<const char*, const char*>> spoils = {{"", ""},
                                                                   {"X[b=1, c=2, row=5, col=6] ← ∞", ""},
                                                                   {"W[f=3, c=1, ky=0, kx=2] ← 0÷0", ""},
                                                                   {"W[f=0, c=4, ky=2, kx=0] ← ∞", ""},
                                                                   {"", "G[b=2, f=7, y=0, x=3] ← ¯∞"}};
  for (const int taps : {3, 5}) {
    for (const auto& [before, after] : spoils) {
      const std::string source = convolution("b = 3, c = 48, f = 63, row = 15, col = 16, y = 15, x = 16",
                                             before, "0 ⧉[row → y + ky − 1, col → x + kx − 1]", taps) +
                                 fmt::format(kGradients, after);
      ASSERT_EQ(quick_convolutions(source), 3);
      expect_as_in_double(source);
    }
  }
}

TEST(Winograd, GivesTheImagesGradientWhereverTheWindowsFallAndItIsRead) {
  for (const char* window :
       {"0 ⧉[row → y + ky − 2, col → x + kx + 2]", "0 ⧉[row → y + ky + 3, col → x + kx − 2]"}) {
    const std::string gradient =
        convolution("b = 1, c = 32, f = 48, row = 20, col = 23, part = 15, one = 1", "", window) +
        "dX ← ∇X (total Y × normal Y)\n";
    ASSERT_EQ(quick_convolutions(gradient + "output dX"), 2) << window;
    for (const char* use :
         {"dX", "dX[row=0]", "⌽[col] dX", "+/[one] ⧉[row → part + one + 5] dX", "dX[col=3 0 17]"})
      expect_as_reference(fmt::format("{}Z ← {}\noutput Z\n", gradient, use), 1e-5);
  }
}

TEST(Winograd, TakesAStrideWhereverTheWindowsStart) {
  for (const int taps : {4, 5, 7}) {
    for (const int start : {0, 1}) {
      const std::string window = fmt::format("0 ⧉[row → 2y + ky − {}, col → 2x + kx − 1]", start + 1);
      const std::string sizes = "b = 3, c = 64, f = 64, row = 45, col = 46";
      const std::string source = convolution(sizes, "", window, taps) + fmt::format(kGradients, "");
      ASSERT_GE(quick_convolutions(source), 2) << source;
      expect_as_in_double(source);
    }
  }
}

TEST(Winograd, TakesOneSideOfAKernelAlone) {
  for (const char* spoil : {"", "X[b=1, c=2, row=5, col=6] ← 1e7", "W[f=3, c=1, ky=0, kx=1] ← ∞"}) {
    std::string source = convolution("b = 2, c = 96, f = 96, row = 23, col = 22", spoil,
                                     "0 ⧉[row → y + ky − 1, col → x + kx − 1]");
    source = source.replace(source.find("kx = 3"), 6, "kx = 2") + fmt::format(kGradients, "");
    ASSERT_GE(quick_convolutions(source), 2);
    expect_as_in_double(source);
  }
}

TEST(Winograd, TakesASequence) {
  for (const char* spoil : {"", "X[b=1, c=2, t=50] ← ∞"}) {
    const std::string source = fmt::format(R"(precision f32
X ← 1 − 2 × uniform[b=8, c=96, t=103] ⋄ W ← 1 − 2 × uniform[f=128, c, k=3]
{}
Y ← W +.×[c,k] 0 ⧉[t → t + k − 2] X
output Y
)",
                                           spoil) +
                               fmt::format(kGradients, "");
    ASSERT_EQ(quick_convolutions(source), 3);
    expect_as_in_double(source);
  }
}

TEST(Winograd, DoesTheWorkOfItsNeighboursInTheFallbackToo) {
  for (const char* spoil : {"", "X[b=1, c=2, row=0, col=6] ← ∞"}) {
    for (const char* use : {"Z ← relu ((normal[f]) ∘.+ Y)", "Z ← X − ∇X (total Y × normal Y)"}) {
      const std::string source = convolution("b = 3, c = 32, f = 32, row = 15, col = 16", spoil,
                                             "0 ⧉[row → y + ky − 1, col → x + kx − 2] relu");
      const std::string used = fmt::format("{}{}\noutput Z\n", source.substr(0, source.rfind("output")), use);
      ASSERT_GE(quick_convolutions(used), 1);
      expect_as_reference(used, 1e-5);
    }
  }
}

TEST(Winograd, ReadsAnImageAsItWasWhenItWasPadded) {
  const std::string source = R"(precision f32
axis b = 2, c = 24, row = 20, col = 20, ky = 3, kx = 3, step = 2
axis f ≅ c
X ← normal[b, c, row, col] ⋄ W ← normal[f, c, ky, kx]
for step { X ← ρ[f→c] (W +.×[c,ky,kx] 0 ⧉[row → row + ky − 1, col → col + kx − 1] X) }
output X
)";
  ASSERT_EQ(quick_convolutions(source), 1);
  expect_as_reference(source, 1e-5);
}

TEST(Winograd, IsForSinglePrecisionAlone) {
  std::string source = convolution("b = 3, c = 32, f = 32, row = 15, col = 16");
  EXPECT_EQ(quick_convolutions(source.replace(source.find("f32"), 3, "f64")), 0);
}

// The plain sums of small whole numbers are exact, while Winograd's transforms round. So a result that is not
// whole shows where the guard passed. Returns the share of those in Y, dW and dX.
std::vector<double> shares_by_winograd(const std::string& spoil) {
  const std::string source = fmt::format(R"(precision f32
axis b = 2, c = 48, f = 48, row = 30, col = 31, ky = 3, kx = 3
whole Z ← 1.0 × (⌊ (0.5 + (40 × Z)))
X ← whole (normal[b, c, row, col]) ⋄ W ← whole (normal[f, c, ky, kx]) ⋄ G ← whole (0.1 × normal[b, f, row, col])
{}
Y ← W +.×[c,ky,kx] (0 ⧉[row → row + ky − 1, col → col + kx − 1] X)
(dW dX) ← ∇(W X) (total (Y × G))
output Y, dW, dX
)",
                                         spoil);
  std::vector<double> shares;
  for (const NamedArray& output : support::evaluate(source)) {
    const std::vector<double> values = support::reals(output.array);
    const auto rounded =
        std::ranges::count_if(values, [](double value) { return std::abs(value - std::round(value)) > 0; });
    shares.push_back(static_cast<double>(rounded) / static_cast<double>(values.size()));
  }
  return shares;
}

TEST(Winograd, PassesItsGuardsOnOrdinaryData) {
  for (const char* spoil : {"", "W[f=5] ← 0"}) EXPECT_THAT(shares_by_winograd(spoil), Each(Gt(0.7))) << spoil;
  EXPECT_THAT(shares_by_winograd("X ← relu X ⋄ G ← relu G"), ElementsAre(Gt(0.7), testing::_, Gt(0.7)));
}

TEST(Winograd, FallsBackOnlyWhereItMust) {
  EXPECT_THAT(shares_by_winograd("X[b=1, c=2, row=5, col=6] ← 0÷0"), ElementsAre(Gt(0.7), 0, Gt(0.7)));
  EXPECT_THAT(shares_by_winograd("G[b=1] ← 0 ⋄ W[ky=2] ← 0"), ElementsAre(0, testing::_, 0));
}

TEST(Summation, KeepsTheSmallTermsOfALargeWindowsGradient) {
  const std::vector<NamedArray> outputs = support::evaluate(R"(precision f32
axis ky = 128, kx = 256, y = 128, x = 256, row = 255, col = 511
X : [row, col] ← 1
I ← ⍳[ky] ∘.+ ⍳[kx]
W ← ((I = 0) ∨ (I = 382)) where (1.0, 5e¯8)
G ← 1.0 ⌊ (1 + (⍳[y] ∘.+ ⍳[x]))
dX ← ∇X (total (G × (W +.×[ky,kx] (⧉[row → y + ky, col → x + kx] X))))
middle ← dX[row=127, col=255]
output middle
)");
  EXPECT_NEAR(outputs[0].array.real_at(0), 2 + 32766 * 5e-8, 1e-5);
}

constexpr const char* kCausal = "(⍳[q] ∘.≥ ⍳[k]) where (S, ¯∞)";

std::string attention(const std::string& sizes, const std::string& masked, const std::string& spoil = "") {
  return fmt::format(R"(axis {}, d = 8, v = 5
Q ← normal[q, d] ⋄ K ← normal[k, d] ⋄ V ← normal[k, v] ⋄ U ← normal[q, v]
{}
S ← Q +.×[d] K
A ← (softmax[k] {}) +.×[k] V
(dQ dK dV) ← ∇(Q K V) (total U × A)
output A, dQ, dK, dV
)",
                     sizes, spoil, masked);
}

TEST(Skipping, KeepsTheValueOfEachWayToWriteACausalMask) {
  for (const char* masked :
       {kCausal, "(⍳[q] ∘.< ⍳[k]) where (¯∞, S)", "((37+⍳[q]) ∘.≥ ⍳[k]) where (S, ¯∞)"}) {
    const std::string source = attention("q = 301, k = 333", masked);
    ASSERT_THAT(plan_text(source), HasSubstr(kSkipping)) << masked;
    expect_as_reference(source, 1e-12);
  }
}

TEST(Skipping, LeavesEachNanAndInfinityInItsPlace) {
  for (const char* spoil :
       {"V[k=290, v=1] ← ∞", "K[k=299, d=0] ← 0÷0", "Q[q=3, d=2] ← ∞", "U[q=10, v=4] ← 0÷0"}) {
    const std::string source = attention("q = 260, k = 300", kCausal, spoil);
    ASSERT_THAT(plan_text(source), HasSubstr(kSkipping)) << spoil;
    expect_as_reference(source, 1e-12);
  }
}

TEST(Skipping, GivesZeroForRowsThatShowNothing) {
  expect_as_reference(attention("q = 300, k = 260", "((⍳[q] − 70) ∘.≥ ⍳[k]) where (S, ¯∞)"), 1e-12);
}

TEST(Skipping, IsNotDoneWhereHiddenColumnsCount) {
  const std::string source = R"(axis q = 300, k = 300
S ← (⍳[q] ∘.≥ ⍳[k]) where (normal[q, k], ¯∞)
A ← +/[k] (1 + softmax[k] S)
)";
  EXPECT_THAT(plan_text(source), Not(HasSubstr(kSkipping)));
  expect_as_reference(source, 1e-12);
}

TEST(Padding, FillsEveryMarginOfALargeImage) {
  const std::string image = "axis ky = 3, kx = 2 ⋄ X ← normal[b=2, row=259, col=257] ⋄ Y ← +/[ky,kx] 7 ";
  for (const char* window :
       {"⧉[row → row + ky − 1, col → col + kx − 1] X", "⧉[row → row + ky, col → 2x + kx − 1] X"}) {
    ASSERT_THAT(plan_text(image + window), testing::ContainsRegex("fill(.|\n)*fill"));
    expect_as_reference(image + window, 1e-14);
  }
}

}  // namespace
}  // namespace rosetta
