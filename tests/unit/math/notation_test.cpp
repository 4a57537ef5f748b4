#include <gmock/gmock.h>

#include <set>

#include "faces/math/math.h"
#include "generator/generator.h"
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
      {"+/X²", R"(\sum_{i=0}^{N-1} X_{i}^{2})"},
      {"(+/X)²", R"(\left(\sum_{i=0}^{N-1} X_{i}\right)^{2})"},
      {"(+/X)×a", R"(\left(\sum_{i=0}^{N-1} X_{i}\right) a)"},
      {"(+/X)+a", R"(\sum_{i=0}^{N-1} X_{i} + a)"},
      {"+/ X+a", R"(\sum_{i=0}^{N-1} (X_{i} + a))"},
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
  EXPECT_EQ(last_line(data + "X ← A solve[i,j] B"), R"(X_{j} = \sum_{i=0}^{N_{i}-1} (A^{-1})_{j,i}\,B_{i})");
  EXPECT_THAT(last_line(data + "(λ V) ← eigh[i,j] A"),
              testing::AllOf(HasSubstr(R"(= \operatorname{eigval}(A)_{j})"),
                             HasSubstr(R"(= \operatorname{eigvec}(A)_{i,j})")));
  EXPECT_EQ(last_line(data + "C ← 1 clip_norm B"), R"(C_{i} = \operatorname{clipnorm}(1, B)_{i})");
  EXPECT_THAT(last_line(data + "C ← categorical[j] A"),
              HasSubstr(R"(C_{i} = \operatorname{categorical}_{j})"));
}

TEST(IndexStyle, AssignmentsThatMustBeSimultaneousShareALine) {
  EXPECT_EQ(last_line("a ← 1 ⋄ b ← 2\n(a b) ← (b a)"), R"((a, b) \leftarrow (b, a))");
}

TEST(IndexStyle, AFusedAxisIsSummedByItsFactors) {
  EXPECT_EQ(last_line("axis i = 2, j = 3, k ≅ i × j\nX : [i, j]\nW : [k]\nW +.× ρ[i×j→k] X"),
            R"(\sum_{i=0}^{N-1} \sum_{j=0}^{J-1} W_{J i+j}\,X_{i,j})");
}

TEST(IndexStyle, AFunctionIsDefinedOnceForAxesThatDifferOnlyInName) {
  const std::string all =
      latex(recorded("f X ← X ∘.− X[a=0]\nA : [a=2, b=2]\nB : [a, c=3]\nP ← f A\nQ ← f B"), {});
  EXPECT_THAT(all, HasSubstr("f(X)_{a,b} &= X_{a,b} - X_{0,b}"));
  EXPECT_THAT(all, Not(HasSubstr("f(X)_{a,c}")));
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
  EXPECT_THAT(all, testing::ContainsRegex(R"(P_\{i,t\} &?= f\(A\)_\{t,i\})"));
}

TEST(IndexStyle, DefinesItsColoursIfItUsesAny) {
  const std::string data = "f X ← total X\nA : [a=2]\nB : [a, b=3]\nP ← f A\n";
  EXPECT_THAT(latex(recorded(data), {}), Not(HasSubstr("color")));
  EXPECT_THAT(latex(recorded(data + "Q ← f B"), {}), HasSubstr(R"(\definecolor{maroon})"));
}

TEST(Names, OfTwoDrawsDiffer) {
  EXPECT_THAT(last_line("A ← 2 + normal[i=2]"), HasSubstr(R"(\xi_{i}, \quad \xi \sim)"));
  const std::string all = latex(recorded("A ← 2 + normal[i=2]\nB ← normal[i] × normal[i]"), {});
  EXPECT_THAT(all, HasSubstr(R"(2 + \xi_{i}^{(1)}, \quad \xi^{(1)} \sim)"));
  EXPECT_THAT(all, HasSubstr(R"(\xi_{i}^{(2)}\,\xi_{i}^{(3)}, \quad \xi^{(2)}, \xi^{(3)} \sim)"));
}

TEST(Draws, ThatAreOnlyScaledAreDistributions) {
  EXPECT_EQ(last_line("W ← normal[i=2, D=3] ÷ √≢[D]"),
            R"(W_{i,d} \sim \mathcal{N}\left(0, \frac{1}{D}\right))");
  EXPECT_EQ(last_line("W ← 0.02 × normal[i=2]"), R"(W_{i} \sim \mathcal{N}(0, 0.02^{2}))");
  EXPECT_EQ(last_line("X ← uniform[i=2] × 6"), R"(X_{i} \sim \mathcal{U}(0, 6))");
  EXPECT_EQ(last_line("X ← shuffle[i=2]"), R"(X \sim \operatorname{permutations}(N))");
  EXPECT_THAT(last_line("X : [i=2] ← 2 × normal 0"), HasSubstr(R"(\xi)")) << "one draw serves every element";
}

TEST(Names, OfIndicesAvoidTheLettersOfNumberedValuesAndOfFields) {
  EXPECT_EQ(last_line("u₁ : [u=2]\nY ← u₁"), "Y_{i} = u_{i}^{(1)}");
  EXPECT_EQ(last_line("X : [key=2]\nΘ ← (k: X, v: X)\nY ← Θ.k"), "Y_{i} = k_{i}");
}

TEST(Fields, GoByTheirOwnNamesOrMarkTheirTuples) {
  const std::string built = "W1 : [i=2] ⋄ bias : [i]\nΘ ← (W1: W1, bias: bias)\n";
  EXPECT_EQ(last_line(built + "Y ← Θ.W1 + Θ.bias"), R"(Y_{i} = W_{i}^{(1)} + \mathrm{bias}_{i})");
  EXPECT_THAT(latex(recorded(built + "Y ← Θ.W1 + Θ.bias"), {}),
              HasSubstr(R"(\Theta &= (W_{1}, \mathrm{bias}))"));
  EXPECT_EQ(last_line("X : [i=2]\nΘ ← (Wq: X, Wk: X)\nY ← Θ.Wq"), R"(Y_{i} = \mathrm{Wq}_{i})");
  EXPECT_EQ(last_line("X : [i=2]\nW ← (q: X, k: X)\nY ← W.q"), "Y_{i} = W_{i}^{(q)}");
}

TEST(Fields, AreNotMistakenForOtherValues) {
  const std::string built = "W : [i=2]\nΘ ← (W: W, b: 0)\n";
  EXPECT_EQ(last_line(built + "Θ ← 2 × Θ\nY ← Θ.W − W"), R"(Y_{i} = \Theta_{i}^{(W)} - W_{i})");
  EXPECT_EQ(last_line(built + "Φ ← 2 × Θ\nY ← Θ.b − Φ.b"), R"(Y = \Theta^{(b)} - \Phi^{(b)})");
  EXPECT_EQ(last_line("P ← (q: 1, k: 2) ⋄ P_q ← P.q ⋄ P_q ← 3\nP.q + P_q"), R"(P^{\prime(q)} + P_{q})");
  EXPECT_EQ(last_line("P ← (q: 1, k: 2) ⋄ P_q ← 3\nP.q + P_q"), R"(P^{\prime(q)} + P_{q})");
}

TEST(Faces, OfRealModelsShowNoProgramText) {
  for (const char* path :
       {"examples/heat-equation.m", "examples/gaussian-process.m", "examples/graph-network.m"}) {
    for (const Style style : {Style::Index, Style::Matrix, Style::Ledger, Style::Short})
      EXPECT_THAT(whole_file(path, style), Not(testing::ContainsRegex(R"(\\_|Theta\.|'{3})"))) << path;
  }
}

constexpr std::string_view kTakesWholeArrays = R"(
  axis head = 2, d = 4, H ≅ head×d
  X : [t=5, D=8] ⋄ W : [D, H]
  unit X ← X ÷ norm[t] X
)";

std::string calling(const std::string& lines, Style style) {
  return latex(recorded(std::string(kTakesWholeArrays) + lines), {.style = style});
}

TEST(Arguments, ThatNeedIndicesGetALineOfTheirOwn) {
  const std::string product = calling("Y ← unit (X +.× W)", Style::Index);
  EXPECT_THAT(product, HasSubstr(R"(U_{t,j}^{(1)} &= \sum_{k=0}^{D-1} X_{t,k}\,W_{k,j})"));
  EXPECT_THAT(product, HasSubstr(R"(\operatorname{unit}(U^{(1)})_{t,j})"));
  EXPECT_THAT(calling("U ← unit (X +.× W)", Style::Index), HasSubstr(R"(\operatorname{unit}(Z^{(1)}))"));
  const std::string split = calling("f X ← unit ρ[H→head×d] (X +.× W)\nY ← f X", Style::Matrix);
  EXPECT_THAT(split, HasSubstr("function }f(X)\\colon \\\\\n  &\\quad U_{t,h,i}^{(1)} = "));
  EXPECT_THAT(split, Not(HasSubstr(R"(\rho)")));
}

TEST(Arguments, StayInPlaceIfTheStyleCanSayThem) {
  EXPECT_THAT(calling("Y ← unit (X + unit X)", Style::Index), HasSubstr(R"((X + \operatorname{unit}(X)))"));
  EXPECT_THAT(calling("Y ← unit (X +.× W)", Style::Matrix), HasSubstr(R"(\operatorname{unit}(X W))"));
  EXPECT_THAT(calling("Y ← unit (X +.× W)", Style::Short), Not(HasSubstr("U")));
}

TEST(Sizes, AreSymbolsWhoseValuesComeLast) {
  const std::string all =
      latex(recorded("axis token = 6, key ≅ token, d = 32, head = 2\nH : [token, head, d]\n"
                     "S ← mean[token,head] (H +.×[d] ρ[token→key] H) ÷ √≢[d]"),
            {});
  EXPECT_THAT(all, HasSubstr(R"(H &\in \mathbf{R}^{T\times N_{\mathrm{head}}\times d})"));
  EXPECT_THAT(all, HasSubstr(R"(\frac{1}{T N_{\mathrm{head}}})"));
  EXPECT_THAT(all, HasSubstr(R"({\sqrt{d}})"));
  EXPECT_THAT(all, HasSubstr(R"(\text{with }T = 6, \quad d = 32, \quad N_{\mathrm{head}} = 2)"));
  EXPECT_EQ(last_line("axis side = {left, right}\nX : [side]\n+/X"), R"(\sum_{s=0}^{1} X_{s})");
  EXPECT_EQ(last_line("X : [t=5]\n⌽⌽X"), "X_{t}");
}

TEST(IndexStyle, IndicesKeepOneOrderWhateverTheStorage) {
  const std::string data = "X : [n=2, c=3, t=4] ⋄ W : [c′, c]\nZ ← ρ[c′→c] (W +.× X)\n";
  EXPECT_EQ(last_line(data + "Y ← X + Z"), "Y_{n,c,t} = X_{n,c,t} + Z_{n,c,t}");
  EXPECT_EQ(last_line(data + "Y ← Z × ⍉Z"), R"(Y_{n,c,t} = Z_{n,c,t}\,Z_{n,c,t})");
  EXPECT_EQ(last_line("A : [i=2, j=3] ⋄ B : [j, i]\nA + B"), "A_{i,j} + B_{j,i}") << "data lie as declared";
}

TEST(IndexStyle, AnAxisThatIsFusedGoesByItsFactors) {
  EXPECT_EQ(last_line("axis h = 2, j = 3, k ≅ h × j\nX : [h, j]\nY ← ρ[h×j→k] X"), "Y_{J h+j} = X_{h,j}");
}

constexpr const char* kHeads = R"(
  axis batch = 8, t = 64, key ≅ t, D = 16, head = 2, d = 8
  X : [batch, t, D] ⋄ W : [D, head, d] ⋄ U : [head, d, D]
  Q ← X +.× W ⋄ K ← ρ[t→key] Q ⋄ V ← K
)";

TEST(MatrixStyle, AttentionIsAsInThePaper) {
  const std::string attend = "A ← (softmax[key] ((Q +.×[d] K) ÷ √≢[d])) +.×[key] V";
  const std::string paper = R"(A = \operatorname{softmax}\left(\frac{Q K^{\top}}{\sqrt{d}}\right) V)";
  EXPECT_EQ(last_line("Q : [q=2, d=3] ⋄ K : [key=4, d] ⋄ V : [key, v=5]\n" + attend, Style::Matrix), paper);
  EXPECT_EQ(last_line("Q : [n=6, h=2, q=2, d=3] ⋄ K : [n, h, key=4, d] ⋄ V : [n, h, key, v=5]\n" + attend,
                      Style::Matrix),
            paper);
}

TEST(MatrixStyle, HeadsNumberMatricesAndABatchIsLeftOut) {
  const std::string all =
      latex(recorded(kHeads + std::string("P ← softmax[key] (⍳[t] ∘.≥ ⍳[key]) where (Q +.×[d] K, ¯∞)\n"
                                          "Y ← (P +.×[key] V) +.×[head,d] U\nL ← mean[…] Y²")),
            {.style = Style::Matrix});
  for (const char* line :
       {R"(X &\in \mathbf{R}^{T\times D}, \quad W_{h} \in \mathbf{R}^{D\times d})", "Q_{h} &= X W_{h}",
        R"(P_{h} &= \operatorname{softmax}(Q_{h}\,K_{h}^{\top} + M), \quad M_{t,k} = \begin{cases} 0 &)",
        R"(Y &= \sum_{h=0}^{H-1} P_{h}\,V_{h}\,U_{h})",
        R"(\sum_{b=0}^{B-1} \lVert Y_{b}\rVert_{\mathrm{F}}^{2})",
        R"(\text{for each }b = 0, \ldots, B - 1)"}) {
    EXPECT_THAT(all, HasSubstr(line));
  }
}

TEST(MatrixStyle, FallsBackOnIndicesAStatementAtATime) {
  EXPECT_EQ(last_line(kHeads + std::string("Y ← ⌈/[D] X"), Style::Matrix),
            R"(Y_{t} = \max_{0\leq i<D} X_{t,i})");
  EXPECT_EQ(last_line(kHeads + std::string("Y ← ⌽[batch] X"), Style::Matrix), "Y_{b,t,i} = X_{B-b-1,t,i}");
}

TEST(MatrixStyle, ATableFollowsItsSubscripts) {
  const std::string all = latex(recorded("X : [i=2, batch=3] ← 1 2 3 4 5 6"), {.style = Style::Matrix});
  EXPECT_THAT(all, HasSubstr(R"(1 & 4 \\ 2 & 5 \\ 3 & 6)"));
}

TEST(MatrixStyle, IsSetInTheTerminalAndThePage) {
  const record::Record record = recorded("A : [i=2, j=3] ⋄ x : [i]\nL ← +/ ((A +.× x) ÷ 2)²");
  EXPECT_THAT(text(record, record.program.back(), Style::Matrix),
              testing::AllOf(HasSubstr("Aᵀ x"), HasSubstr("║")));
  EXPECT_THAT(mathml_lines(record, Style::Matrix).back().mathml,
              testing::AllOf(HasSubstr("⊤"), HasSubstr("‖")));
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

TEST(MatrixStyle, HasALineForEachStatementThatTheIndexStyleHas) {
  const auto statements = [](const record::Record& record, Style style) {
    std::set<record::StatementId> found;
    for (const MathmlLine& line : mathml_lines(record, style)) found.insert(line.statement);
    return found;
  };
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const std::string source = generator::generate(seed, {.most_elements = 24}).text();
    SCOPED_TRACE(source);
    const record::Record record = recorded(source);
    std::set<record::StatementId> expected = statements(record, Style::Index);
    // A renaming may come to nothing, in either style.
    std::erase_if(expected, [&](record::StatementId id) {
      return record[id].value.valid() && record[record[id].value].kind == record::Kind::Rename;
    });
    EXPECT_THAT(statements(record, Style::Matrix), testing::IsSupersetOf(expected));
  }
}

TEST(Text, IsSetInTwoDimensions) {
  const record::Record record = recorded("Z : [i=3]\nP ← Z² ÷ +/Z");
  EXPECT_EQ(text(record, record.program.back(), Style::Index),
            "       Zᵢ²\n"
            "Pᵢ = ────────\n"
            "      N−1\n"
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
