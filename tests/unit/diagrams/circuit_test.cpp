#include "faces/circuit/circuit.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "faces/circuit/gates.h"
#include "faces/flow/caption.h"
#include "figures.h"

namespace rosetta::circuit {
namespace {

using drawing::Pen;
using flow::Selection;
using Shape = Glyph::Kind;
using Words = std::vector<std::string>;
using testing::ElementsAre;

const std::string kAttention = R"(
axis batch = 8, head = 12, query = 64, key = 64, feature = 32, value = 32
Q : [batch, head, query, feature]
K : [batch, head, key, feature]
V : [batch, head, key, value]
S ← (Q +.×[feature] K) ÷ √≢[feature]
P ← softmax[key] S
A ← P +.×[key] V
)";

// What a ruler laid on the picture would cross, from the top: each wire's symbol, or "scalar".
Words wires_drawn(const Circuit& circuit, const Cut& cut) {
  std::set<std::pair<double, std::string>> wires;  // copies of a wire leave from one point
  for (const drawing::Stroke& stroke : circuit.canvas.curves()) {
    const drawing::Point start = stroke.curve.points.front();
    if (std::abs(start.x - cut.x) > 1e-6 || start.y < cut.top || start.y > cut.bottom) continue;
    const std::string axis = stroke.symbol.valid() ? (*circuit.flow.record)[stroke.symbol].name : "_";
    if (stroke.pen == Pen::Wire || stroke.pen == Pen::Scalar)
      wires.emplace(start.y, stroke.pen == Pen::Wire ? axis : "scalar");
  }
  Words names;
  for (const auto& [y, name] : wires) names.push_back(name);
  return names;
}

// The axes that the checker's graph gives an array: its node's, and those of the weaves that it depends on.
std::multiset<std::string> axes_in_graph(const Graph& graph, NodeId node) {
  RegionSet weaves = graph[node].free;
  for (std::size_t i = 0; i < graph.size(); ++i) {
    if (const auto* loop = graph[NodeId(i)].as<op::Loop>()) weaves.erase(loop->region);
  }
  std::multiset<std::string> names;
  for (const AxisId axis : graph.axes_of(node)) names.insert(graph.axes[axis].name);
  for (const RegionId weave : weaves) names.insert(graph.axes[graph.region_axis(weave)].name);
  return names;
}

// Each glyph of this kind, as "the axes that end at it → those that begin from it".
Words glyphs(const Checked& checked, Shape shape) {
  const auto name = [&](AxisId axis) { return axis.valid() ? " " + checked.record->axes[axis].name : ""; };
  Words found;
  for (const Gate& gate : make_gates(*checked.record, Selection::Program).gates) {
    for (const Glyph& glyph : gate.glyphs) {
      if (glyph.kind != shape) continue;
      std::string text = glyph.label.plain() + glyph.note.plain() + ":";
      for (const Wire wire : glyph.ins) text += name(wire.axis);
      text += " →";
      for (const AxisId axis : glyph.outs) text += name(axis);
      found.push_back(text);
    }
  }
  return found;
}

TEST(Circuit, EveryCutHasTheCheckersTypesAndNoLabelIsTouched) {
  int arrays = 0;
  int in_graph = 0;
  for (const figures::Sample& sample : figures::samples()) {
    SCOPED_TRACE(sample.name);
    const Graph& graph = sample.checked.program.graph;
    const Circuit circuit = draw(*sample.checked.record, Selection::Program);
    EXPECT_EQ(figures::find_collision(circuit.canvas), "");
    for (const Cut& cut : circuit.cuts) {
      Words expected;
      for (const flow::ValueId array : cut.arrays) {
        const flow::Value& value = circuit.flow[array];
        Words axes;
        for (const AxisId axis : value.axes) axes.push_back(graph.axes[axis].name);
        ++arrays;
        if (value.node.valid()) {
          ++in_graph;
          EXPECT_THAT(axes, testing::UnorderedElementsAreArray(axes_in_graph(graph, value.node)))
              << flow::value_name(circuit.flow, array).plain();
        }
        std::ranges::copy(axes.empty() ? Words{"scalar"} : axes, std::back_inserter(expected));
      }
      EXPECT_EQ(wires_drawn(circuit, cut), expected) << "at x = " << cut.x;
    }
  }
  EXPECT_GT(in_graph, arrays * 9 / 10) << "too few arrays could be compared with the graph";
}

TEST(Circuit, CutsHoldAllThatIsLiveInStorageOrder) {
  const Checked checked = figures::checked(kAttention);
  const Circuit circuit = draw(*checked.record, Selection::Program);
  const Words q = {"batch", "head", "query", "feature"};
  const Words k = {"batch", "head", "key", "feature"};
  const Words v = {"batch", "head", "key", "value"};
  const Words scores = {"batch", "head", "query", "key"};
  const auto over = [](Words upper, const Words& lower) {
    upper.insert(upper.end(), lower.begin(), lower.end());
    return upper;
  };
  std::vector<Words> cuts;
  for (const Cut& cut : circuit.cuts) cuts.push_back(wires_drawn(circuit, cut));
  EXPECT_THAT(cuts, ElementsAre(over(q, over(k, v)), over(scores, v), over(scores, v), over(scores, v),
                                Words{"batch", "head", "query", "value"}));
}

TEST(Circuit, AttentionIsTwoCupsAndATriangleOnTheKeyWire) {
  const Checked checked = figures::checked(kAttention);
  EXPECT_THAT(glyphs(checked, Shape::Cup), ElementsAre(": feature feature →", ": key key →"));
  EXPECT_THAT(glyphs(checked, Shape::Softmax), ElementsAre(": key → key"));
  EXPECT_THAT(glyphs(checked, Shape::Pass), testing::IsSupersetOf({": batch → batch", ": head → head"}));
  const Circuit circuit = draw(*checked.record, Selection::Program);
  EXPECT_EQ(figures::count_curves(circuit.canvas, Pen::Cup), 2);
  EXPECT_GT(figures::count_curves(circuit.canvas, Pen::Divider), 0);
}

TEST(Circuit, TrainedWeightsAreAnLWithNoWires) {
  const Checked checked = figures::checked(R"(
axis batch = 4, in = 3, out = 2
X : [batch, in]
W : [out, in] ← normal[out, in]
b : [out, …] ← 0
for step = 2 {
  L ← total (b + W +.× X)²
  (W b) ← (W b) − ∇(W b) L
}
output L
)");
  EXPECT_THAT(glyphs(checked, Shape::Linear), ElementsAre("L^+W, b: in → out"));
  EXPECT_THAT(glyphs(checked, Shape::Cup), testing::IsEmpty());
  EXPECT_EQ(figures::count_curves(draw(*checked.record, Selection::Program).canvas, Pen::Bracket), 0);
}

TEST(Circuit, RearrangingHasItsOwnPictograms) {
  const Checked checked = figures::checked(R"(
axis row = 9, k = 3, a = 2, b = 3, ab ≅ a × b
X : [ab, row]
Y ← ρ[b→b′] (ρ[ab→a×b] 0 ⧉[row → 2y + k − 1] X)[a=1]
Z ← ⌈/[k] +/[y] Y
)");
  EXPECT_THAT(glyphs(checked, Shape::Window), ElementsAre("stride 2, pad 1: row → y k"));
  EXPECT_THAT(glyphs(checked, Shape::Bar), ElementsAre(": ab → a b"));
  EXPECT_THAT(glyphs(checked, Shape::Index), ElementsAre("1: a →"));
  EXPECT_THAT(glyphs(checked, Shape::Rename), ElementsAre(": b → b′"));
  EXPECT_THAT(glyphs(checked, Shape::Dot), ElementsAre(": y →"));
  EXPECT_THAT(glyphs(checked, Shape::Word), ElementsAre("max: k →"));
}

TEST(Circuit, SortingGroupsAndMatricesAreBoxesOnTheirOwnWires) {
  const Checked checked = figures::checked(R"(
axis node = 3, k = 2
A : [b=4, i=2, j=2] ⋄ I : [i] ← 0 2
(λ V) ← eigh[i,j] A
S ← +/[i → node=I] V
T ← ⍒[node→k] 0.1 rmsnorm[b] S
output λ, T
)");
  EXPECT_THAT(glyphs(checked, Shape::Box),
              ElementsAre("eigh: i j → j i", "Σ by I: i → node", "rmsnorm 0.1: b → b", "argsort↓: node → k"));
}

TEST(Circuit, ALongOneContinuesInRows) {
  std::string source = "X : [i=3]\n";
  for (int i = 0; i < 60; ++i) source += "X ← tanh X\n";
  const Checked checked = figures::checked(source);
  const Circuit circuit = draw(*checked.record, Selection::Program, 800);
  EXPECT_LT(circuit.canvas.bounds().width(), 1000);
  EXPECT_GT(circuit.cuts.back().top, circuit.cuts.front().bottom);
}

}  // namespace
}  // namespace rosetta::circuit
