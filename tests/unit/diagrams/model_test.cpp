// A figure draws the model, and not the script that trains it.

#include <gmock/gmock.h>

#include <algorithm>

#include "base/error.h"
#include "faces/circuit/circuit.h"
#include "faces/dataflow/dataflow.h"
#include "faces/flow/caption.h"
#include "faces/subject.h"
#include "figures.h"

namespace rosetta {
namespace {

using flow::View;
using Words = std::vector<std::string>;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;

Words operations(const std::string& source, const View& view = {}) {
  return figures::operations(*figures::checked(source).record, view);
}

Words nodes(const std::string& source, const View& view = {}) {
  const Checked checked = figures::checked(source);
  Words titles;
  for (const auto& node : dataflow::make_chart(*checked.record, view).nodes)
    titles.push_back(node.title.plain());
  return titles;
}

View with_weights(const Words& names) {
  View view;
  view.weights = names;
  return view;
}

const std::string kData = "axis step = 2\nData : [sample=8, i=3]\nW ← normal[i]\n";

TEST(Model, LeavesOutAnyOptimiserAndItsState) {
  const std::string loss = "L ← total sin (Data +.× W)\n";
  for (const std::string& training : {
           "for step {\n" + loss + "W ← W − ∇W L\n}\noutput W, L",
           "S ← adam_start W\nfor step {\n" + loss + "(W S) ← 0.1 adam (W, ∇W L, S)\n}\noutput W, S, L",
           "M ← 0 × W ⋄ t ← 0\nfor epoch = 2 { for step {\n" + loss +
               "t ← t + 1 ⋄ M ← (0.9×M) + ∇W L ⋄ W ← W − M ÷ t\n} }\noutput W, M, L",
           "train (W S) ← {\nfor step {\n" + loss +
               "(W S) ← 0.1 adam (W, ∇W L, S)\n}\n(W S L)\n}\n(W S L) ← train (W, adam_start W)\noutput W, "
               "S, L",
       }) {
    EXPECT_THAT(operations(kData + training), ElementsAre("LW(Data)", "sin()", "total()")) << training;
    EXPECT_THAT(nodes(kData + training), UnorderedElementsAre("Data", "W", "Σ ×", "sin", "total", "L"))
        << training;
  }
}

TEST(Model, KeepsAnUpdateThatIsAHeadlineAndAGradientThatIsAResult) {
  const std::string loop = kData + "for step {\nL ← total sin (Data +.× W)\nG ← ∇W L\n";
  EXPECT_THAT(operations(loop + "W ← W − G  ⍝⍝ downhill\n}\noutput W"), IsSupersetOf({"∇_W(L)", "W−(G)"}));
  EXPECT_THAT(operations(loop + "N[step] ← total G²\nW ← W − G\n}\noutput N"),
              testing::AllOf(Contains("∇_W(L)"), Contains("square(G)"), Not(Contains("W−(G)"))));
}

TEST(Model, ABatchIsASourceButALookupOfDataIsNot) {
  const auto reading = [](const std::string& index) {
    return operations(
        kData + "Ids : [b=2] int\nfor step {\nat ← ⍳[b] + step\nW ← W − ∇W total (Data[sample=" + index +
        "] +.× W)\n}");
  };
  EXPECT_THAT(reading("at"), ElementsAre("LW(Data[at])", "total()"));
  EXPECT_THAT(reading("Ids"), Contains("Ids(DataIds)"));
}

TEST(Model, WeightsMayBeNamedWholeOrByField) {
  const std::string source =
      "X : [i=2] ⋄ A : [i, j=3] ⋄ B : [j, k=4]\nP ← (a: A, b: B)\nY ← (X +.× P.a) +.× P.b";
  EXPECT_THAT(operations(source), ElementsAre("(P.aX)", "(P.b)"));
  EXPECT_THAT(operations(source, with_weights({"P"})), ElementsAre("LP.a(X)", "LP.b()"));
  EXPECT_THAT(operations(source, with_weights({"A", "P.b"})), ElementsAre("LP.a(X)", "LP.b()"));
  EXPECT_THAT([&] { operations(source, with_weights({"P.c"})); },
              testing::ThrowsMessage<Error>(HasSubstr("`P.c`")));
}

TEST(Model, SlicesLookupsAndFormulasOfWeightsHaveNoWires) {
  EXPECT_THAT(
      operations(R"(
Ids : [t=5] int ⋄ E : [word=7, D=4] ⋄ W : [layer=2, D, F=3] ⋄ b : [layer, F, …] ⋄ s : [F, …]
(W b) dense X ← b + X +.× W
Y ← ((W b)[layer=0] dense E[word=Ids]) × *s
Z ← Y + (W b)[layer=1] dense E[word=Ids]
)",
                 with_weights({"E", "W", "b", "s"})),
      IsSupersetOf({"EE(Ids)", "denseW[0],b[0]()", "denseW[1],b[1]()", "×exp(s)()", "dense:L^+W,b(X)"}));
}

const std::string kCalls = R"(
X : [i=3] ⋄ C : [i]
a mix b ← (sin a) + C × b
twice Z ← Z mix (Z mix Z)
Y ← twice twice X
)";

TEST(Model, AFunctionThatIsCalledAgainIsDefinedOnceUnderItsOwnNames) {
  EXPECT_THAT(operations(kCalls), ElementsAre("twiceC(X)", "twiceC()", "twice:mixC(ZZ)", "twice:mixC(Z)",
                                              "mix:sin(a)", "mix:×(Cb)", "mix:+()"));
  const Checked checked = figures::checked(kCalls);
  EXPECT_THAT(
      figures::operations(subject(*checked.record, *checked.record, {"twice"}), flow::Selection::Headlines),
      ElementsAre("twice:mixC(ZZ)", "twice:mixC(Z)", "mix:sin(a)", "mix:×(Cb)", "mix:+()"));
}

TEST(Model, TheCallerChoosesWhichCallsAreOpen) {
  View view;
  view.calls["twice"] = View::Calls::Closed;
  EXPECT_THAT(operations(kCalls, view), ElementsAre("twiceC(X)", "twiceC()"));
  view.calls["twice"] = View::Calls::Open;
  EXPECT_EQ(std::ranges::count(nodes(kCalls, view), "sin"), 1);
  view.calls["mix"] = View::Calls::Open;
  EXPECT_EQ(std::ranges::count(nodes(kCalls, view), "sin"), 4);
  const Checked checked = figures::checked(kCalls);
  for (const View& shown : {View(), view})
    EXPECT_THAT(circuit::draw(*checked.record, shown).canvas.svg(""), HasSubstr(R"(data-call="mix")"));
}

TEST(Model, AMaskIsOneOperationHoweverItIsWritten) {
  const auto masked = [](const std::string& statements) {
    return operations("axis t = 4, s ≅ t\nS : [h=2, t, s] ⋄ input past ← 1\n" + statements);
  };
  EXPECT_THAT(masked("P ← (⍳[t] ∘.≥ ⍳[s]) where (S, ¯∞)"), ElementsAre("t≥s(S)"));
  EXPECT_THAT(masked("M ← ⍳[t] ∘.< ⍳[s]\nP ← M where (¯∞, S)"), ElementsAre("−∞wheret<s(S)"));
  EXPECT_THAT(masked("at ← past + ⍳[t]\nP ← (⍳[s] ∘.≤ at) where (S, 0)"), ElementsAre("s≤(past+t),else0(S)"));
  EXPECT_THAT(masked("P ← S × (⍳[t] ∘.≥ ⍳[s])"), ElementsAre("×(t≥s)(S)"));
  EXPECT_THAT(masked("P ← S − 1000 × (⍳[t] ∘.< ⍳[s])"), ElementsAre("−1000×(t<s)(S)"));
  EXPECT_THAT(masked("P ← (⍳[t] ∘.≠ ⍳[s]) where (S, ¯∞)"), ElementsAre("maskt≠s(S)"));
  EXPECT_THAT(masked("P ← S + (⍳[t] ∘.= ⍳[s])"), Contains("=()")) << "adding the identity masks nothing";
}

TEST(Model, AFormulaOfCoordinatesIsWrittenIntoItsIndex) {
  const Checked strided = figures::checked("X : [y=8, x=8]\nY ← X[y = 2×⍳[v=4], x = 2×⍳[u=4]]");
  const circuit::Gates drawn = circuit::make_gates(*strided.record, {});
  for (const circuit::Glyph& pentagon : drawn.gates.at(1).glyphs) EXPECT_EQ(pentagon.outs.size(), 1);
  EXPECT_THAT(operations("X : [y=8]\nY ← X[y = 1 + 2×⍳[v=4]]"), ElementsAre("1+2×v(X)"));
}

// Each array of the circuit that has one of these names, as its wires from the top.
Words stacks(const std::string& source, const View& view, const Words& names) {
  const Checked checked = figures::checked(source);
  const circuit::Gates drawn = circuit::make_gates(*checked.record, view);
  Words found;
  for (std::size_t i = 0; i < drawn.flow.values.size(); ++i) {
    if (std::ranges::count(names, flow::value_name(drawn.flow, flow::ValueId(i)).plain()) > 0)
      found.push_back(flow::axis_list(*checked.record, drawn.flow.values[i].axes, " ").plain());
  }
  return found;
}

TEST(Model, WiresKeepTheirPlacesButAnOutputShowsItsStorageOrder) {
  EXPECT_THAT(stacks(R"(
X : [N=2, C=3, y=5, x=5] ⋄ W : [F=4, C, u=3, v=3]
P ← 0 ⧉[y → y + u − 1, x → x + v − 1] X
H ← W +.×[C,u,v] P
Y : [x, F, y, N] ← relu H
)",
                     with_weights({"W"}), {"P", "H", "Y"}),
              ElementsAre("N C u v y x", "N F y x", "x F y N"));
}

TEST(Model, TheTransformerFitsOnAPage) {
  const Checked checked = figures::checked_file("examples/char-transformer/train.m");
  for (const drawing::Canvas& canvas : {circuit::draw(*checked.record, {}).canvas,
                                        dataflow::draw(dataflow::make_chart(*checked.record, {}))}) {
    EXPECT_EQ(figures::find_collision(canvas), "");
    EXPECT_LT(canvas.bounds().width(), 1200);
    EXPECT_LT(canvas.bounds().height(), 1.3 * canvas.bounds().width());
  }
  EXPECT_THAT(figures::operations(*checked.record),
              IsSupersetOf({"scoresΘ(Text[at])", "scores:EΘ.embed(Bytes)", "scores:blockΘ.blocks[layer](X)",
                            "block:LW.q(H)", "block:T≥key()"}));
}

}  // namespace
}  // namespace rosetta
