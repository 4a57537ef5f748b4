#include <gmock/gmock.h>

#include "faces/math/math.h"
#include "recorded.h"

namespace rosetta::math {
namespace {

using testing::HasSubstr;
using testing::Not;

// The LaTeX of a program's last statement.
std::string last_line(const std::string& source, Style style = Style::Index) {
  const record::Record record = recorded(source);
  std::string line = latex(record, record.program.back(), style);
  line.pop_back();
  return line;
}

std::string whole_file(const std::string& path, Style style) {
  return latex(recorded(read_source_text(std::string(ROSETTA_SOURCE_DIR) + "/" + path)), {.style = style});
}

TEST(Brackets, AreOnlyThoseThatSchoolRulesNeed) {
  const std::pair<std::string, std::string> cases[] = {
      {"9−(4−3)", "9 - (4 - 3)"},
      {"(9−4)−3", "9 - 4 - 3"},
      {"a+b−c", "a + b - c"},
      {"a×(b+c)", "a (b + c)"},
      {"(a×b)+c", "a b + c"},
      {"(−a)×b", "-a b"},
      {"a×−b", "a (-b)"},
      {"2×3", R"(2 \cdot 3)"},
      {"(a+b)÷c", R"(\frac{a + b}{c})"},
      {"√(a+b)", R"(\sqrt{a + b})"},
      {"¯2²", "(-2)^{2}"},
      {"(a pow b) pow c", "(a^{b})^{c}"},
      {"(a<b)×c", "[a < b] c"},
      {"+/X²", R"(\sum_{i=0}^{2} X_{i}^{2})"},
      {"(+/X)²", R"(\left(\sum_{i=0}^{2} X_{i}\right)^{2})"},
      {"(+/X)×a", R"(\left(\sum_{i=0}^{2} X_{i}\right) a)"},
      {"(+/X)+a", R"(\sum_{i=0}^{2} X_{i} + a)"},
      {"+/ X+a", R"(\sum_{i=0}^{2} (X_{i} + a))"},
  };
  for (const auto& [source, expected] : cases) {
    EXPECT_EQ(last_line("a ← 1 ⋄ b ← 2 ⋄ c ← 3 ⋄ X : [i=3]\n(" + source + ")"), expected) << source;
  }
}

TEST(Functions, ThatArePassedGoByTheirParameters) {
  const std::string text =
      latex(recorded("twice (f x) ← f f x\nY ← twice ({⍵ + 1}, 3)\nZ ← twice (√, 16)"), {});
  EXPECT_THAT(text, HasSubstr("&= f(f(x))"));
  EXPECT_THAT(text, HasSubstr(R"(\varphi(\omega) &= \omega + 1)"));
  EXPECT_THAT(text, HasSubstr(R"(Y &= \operatorname{twice}(\varphi, 3))"));
  EXPECT_THAT(text, HasSubstr(R"(&= \sqrt{\sqrt{x}})"));
}

TEST(Functions, WithACustomGradientNameTheirRule) {
  EXPECT_EQ(last_line("X : [i=3]\nδ g (x y) ← δ\nY ← (√, g) custom X"),
            R"(Y_{i} = \operatorname{custom}_{g} (\sqrt{X_{i}}))");
}

TEST(Names, HaveRealAccentsSubscriptsAndPrimes) {
  EXPECT_EQ(last_line("Ŷ ← 1 ⋄ β₁ ← 1 ⋄ h_t ← 1 ⋄ token′ ← 1\nŶ + β₁ + h_t + token′"),
            R"(\hat{Y} + \beta_{1} + h_{t} + \mathrm{token}')");
}

TEST(Names, NeverLookAlike) {
  EXPECT_EQ(last_line("x1 ← 1 ⋄ x_1 ← 2\nx1 + x_1"), R"(x_{1} + \mathrm{x\_1})");
  EXPECT_EQ(last_line("x ← 1\ny ← 2 ⍝ $x$ is taken\nx + y"), "x + y");
  EXPECT_EQ(last_line("W : [i=2]\nW1 ← 1\nW[i=1] + W1"), "W_{1} + W^{(1)}");
  EXPECT_EQ(last_line("axis d = 2\nd ← 5\nY ← d + ⍳[d]"), "Y_{i} = d + i");
  EXPECT_EQ(last_line("e ← 1 ⋄ σ ← 2\nsigmoid *(e + σ)"), R"(\operatorname{sigmoid}(\exp(e + \sigma)))");
}

TEST(IndexStyle, TheConvolutionIsThePapersTripleSum) {
  EXPECT_THAT(whole_file("stones/07-cnn.m", Style::Index),
              HasSubstr(R"(Y_{r,y,x} = \sum_{q=0}^{Q-1} \sum_{u=0}^{M_{w}-1} \sum_{v=0}^{N_{w}-1} )"
                        R"(W_{r,q,u,v}\,X_{q,y+u,x+v})"));
}

TEST(IndexStyle, SortsGroupsAndSolvesAsAPaperDoes) {
  const std::string data = "axis n = 3, k = 1\nA : [i=2, j=2] ⋄ B : [i] ⋄ I : [i] ← 0 2\n";
  EXPECT_EQ(last_line(data + "S ← +/[i → n=I] B"), R"(S_{n} = \sum_{i\colon I_{i}=n} B_{i})");
  EXPECT_EQ(last_line(data + "X ← A solve[i,j] B"), R"(X_{j} = \sum_{i=0}^{1} (A^{-1})_{j,i}\,B_{i})");
  EXPECT_THAT(last_line(data + "(λ V) ← eigh[i,j] A"),
              testing::AllOf(HasSubstr(R"(= \operatorname{eigval}(A)_{j})"),
                             HasSubstr(R"(= \operatorname{eigvec}(A)_{i,j})")));
  EXPECT_EQ(last_line(data + "C ← 1 clip_norm B"), R"(C_{i} = \operatorname{clip\_norm}(1, B)_{i})");
  EXPECT_THAT(last_line(data + "C ← categorical[j] A"),
              HasSubstr(R"(C_{i} = \operatorname{categorical}_{j})"));
}

TEST(IndexStyle, AssignmentsThatMustBeSimultaneousShareALine) {
  EXPECT_EQ(last_line("a ← 1 ⋄ b ← 2\n(a b) ← (b a)"), R"((a, b) \leftarrow (b, a))");
}

TEST(IndexStyle, AFusedAxisIsSummedByItsFactors) {
  EXPECT_EQ(last_line("axis i = 2, j = 3, k ≅ i × j\nX : [i, j]\nW : [k]\nW +.× ρ[i×j→k] X"),
            R"(\sum_{i=0}^{1} \sum_{j=0}^{2} W_{3 i+j}\,X_{i,j})");
}

TEST(IndexStyle, AFunctionIsDefinedOnceForAxesThatDifferOnlyInName) {
  const std::string all =
      latex(recorded("f X ← X ∘.− X[a=0]\nA : [a=2, b=2]\nB : [a, c=3]\nP ← f A\nQ ← f B"), {});
  EXPECT_THAT(all, HasSubstr("f(X)_{b,a} &= X_{a,b} - X_{0,b}"));
  EXPECT_THAT(all, Not(HasSubstr("f(X)_{c,a}")));
}

int definitions(const std::string& source, Style style = Style::Index) {
  const std::string all = latex(recorded(source), {.style = style});
  int count = 0;
  for (auto at = all.find("\\sin"); at != std::string::npos; at = all.find("\\sin", at + 1)) ++count;
  return count;
}

TEST(Functions, AreDefinedOnceWhateverTheOrderOfAxesAndThoseMappedOver) {
  const std::string calls = "\nA : [d=2, t=3]\nB : [t, h=4, d]\nP ← f A\nQ ← f B\nR ← f ⍉A";
  for (const Style style : {Style::Index, Style::Ledger, Style::Short}) {
    EXPECT_EQ(definitions("f X ← (sin X) − mean[d] X" + calls, style), 1);
    EXPECT_EQ(definitions("f X ← (sin X) − total X" + calls, style), 2);
    EXPECT_EQ(definitions("f X ← (sin X) − mean[…] X" + calls, style), 2);
  }
  const std::string all = latex(recorded("f X ← (sin X) − mean[d] X" + calls), {});
  EXPECT_THAT(all, testing::ContainsRegex(R"(P_\{d,t\} &?= f\(A\)_\{t,d\})"));
}

TEST(IndexStyle, DefinesItsColoursIfItUsesAny) {
  const std::string data = "f X ← total X\nA : [a=2]\nB : [a, b=3]\nP ← f A\n";
  EXPECT_THAT(latex(recorded(data), {}), Not(HasSubstr("color")));
  EXPECT_THAT(latex(recorded(data + "Q ← f B"), {}), HasSubstr(R"(\definecolor{maroon})"));
}

TEST(Names, OfTwoDrawsDiffer) {
  EXPECT_THAT(last_line("A ← 2 × normal[i=2]"), HasSubstr(R"(\xi_{i}, \quad \xi \sim)"));
  const std::string all = latex(recorded("A ← 2 × normal[i=2]\nB ← 3 × normal[i]"), {});
  EXPECT_THAT(all, HasSubstr(R"(2 \xi_{i}^{(1)}, \quad \xi^{(1)} \sim)"));
  EXPECT_THAT(all, HasSubstr(R"(3 \xi_{i}^{(2)}, \quad \xi^{(2)} \sim)"));
}

TEST(Names, OfIndicesAvoidTheLettersOfNumberedValuesAndOfFields) {
  EXPECT_EQ(last_line("u₁ : [u=2]\nY ← u₁"), "Y_{i} = u_{i}^{(1)}");
  EXPECT_EQ(last_line("X : [key=2]\nW ← (k: X, v: X)\nY ← W.k"), "Y_{i} = W.k_{i}");
}

TEST(IndexStyle, ASizeThatVariesIsASymbolWhateverTheDataChose) {
  const std::string inputs = "axis b ≤ 4, t ≤ 512, n ≅ b × t\ninput X : [t] ← 1 2 3\nU : [b]\n";
  EXPECT_THAT(latex(recorded(inputs), {}), HasSubstr(R"(T \in \{1, \ldots, 512\})"));
  EXPECT_EQ(last_line(inputs + "M ← mean X"), R"(M = \frac{1}{T} \sum_{t=0}^{T-1} X_{t})");
  EXPECT_EQ(last_line(inputs + "R ← ⌽X"), "R_{t} = X_{T-t-1}");
  EXPECT_EQ(last_line(inputs + "S ← ≢[n]"), "S = B T");
  EXPECT_EQ(last_line(inputs + "T ← ≢[t]"), "T = N_{t}");
}

TEST(IndexStyle, BlocksThatGiveOneNameAValueAreCases) {
  EXPECT_EQ(
      last_line("input x ← 1\nif x < 0 { y ← 0 } else if x < 1 { y ← x } else { y ← 1 }"),
      R"(y = \begin{cases} 0 & \text{if }x < 0 \\ x & \text{if }x < 1 \\ 1 & \text{otherwise} \end{cases})");
}

TEST(IndexStyle, AChosenLineStandsUnderItsCondition) {
  record::Record record = recorded("input x ← 1\ny ← 0\nfor t = 3 { if x < t { z ← 2 ⋄ y ← y + z } }");
  record::choose_headlines(record, {"z"});
  EXPECT_THAT(latex(record, {.headlines_only = true}), HasSubstr("if }x < t\\colon \\\\\n  &\\quad z = 2\n"));
}

TEST(IndexStyle, AnAssertionsTextStaysText) {
  EXPECT_EQ(last_line("X : [i=2]\nassert X > 0, \"5% & $x\""),
            R"(\textbf{assert }X_{i} > 0\text{ for all }i\quad \text{(else: 5\% \& \$x)})");
}

TEST(LedgerStyle, TheLstmShowsEveryShapeAndSummedAxis) {
  const std::string lstm = whole_file("examples/lstm.m", Style::Ledger);
  EXPECT_THAT(
      lstm,
      HasSubstr(
          R"(\underset{\textcolor{maroon}{K\times(B)}}{b} + \underset{\textcolor{maroon}{K\times J}}{W} )"
          R"(\mathbin{\,\underset{\textcolor{darkgoldenrod}{\boldsymbol{J}}}{\cdot}\,})"));
  EXPECT_THAT(lstm, HasSubstr(R"(\underset{\textcolor{maroon}{B\times D}}{c_{t-1}} \odot)"));
  EXPECT_THAT(lstm, HasSubstr(R"(\operatorname{unpack}_{K\to G\cdot R;R\to D})"));
  EXPECT_THAT(lstm, HasSubstr(R"(K & \text{all the gates, fused} & 3072 & K \cong G \cdot R)"));
}

TEST(ShortStyle, OmitsOnlyWhatTheRulesAllow) {
  EXPECT_THAT(
      whole_file("examples/lstm.m", Style::Short),
      HasSubstr(R"({B\times D}}{c_{t}} = c_{t-1} \odot \sigma(f_{t}) + \sigma(i_{t}) \odot \tanh(g_{t}))"));
  const std::string all = latex(recorded("Q : [b=2, f=3]\nK : [b, f]\nv : [f]\nQ +.× v\nQ +.×[f] K\n+/v"),
                                {.style = Style::Short});
  EXPECT_THAT(all, HasSubstr(R"(&Q \cdot v \\)"));
  EXPECT_THAT(all,
              HasSubstr(R"(&Q \mathbin{\,\underset{\textcolor{darkgoldenrod}{\boldsymbol{f}}}{\cdot}\,} K)"));
  EXPECT_THAT(all, HasSubstr(R"(&\sum_{\textcolor{darkgoldenrod}{\boldsymbol{f}}} v)"));
}

TEST(Text, IsSetInTwoDimensions) {
  const record::Record record = recorded("Z : [i=3]\nP ← Z² ÷ +/Z");
  EXPECT_EQ(text(record, record.program.back(), Style::Index),
            "       Zᵢ²\n"
            "Pᵢ = ────────\n"
            "       2\n"
            "       ∑  Zⱼ\n"
            "      j=0\n");
}

TEST(Mathml, TokensPointAtSymbolsAndTextStaysText) {
  const record::Record record = recorded("axis i = 2 ⍝ <b> & co\nX : [i]\nY ← X²");
  const record::Statement& square = record[record.program.back()];
  const std::string line = mathml_lines(record, Style::Index).back().mathml;
  const auto pointing = [](record::SymbolId symbol, const std::string& shown) {
    return HasSubstr("data-symbol=\"" + std::to_string(symbol.value) + "\">" + shown + "<");
  };
  EXPECT_THAT(line, pointing(square.symbol, "="));
  EXPECT_THAT(line, pointing(record[square.target].symbol, "Y"));
  EXPECT_THAT(line, pointing(record[square.value].symbol, "2"));
  EXPECT_THAT(line, pointing(record.ledger[0].symbol, "i"));
  EXPECT_THAT(mathml_ledger(record), HasSubstr("&lt;b&gt; &amp; co"));
}

}  // namespace
}  // namespace rosetta::math
