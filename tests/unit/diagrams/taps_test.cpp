#include "tools/driver/taps.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "faces/page/tour.h"
#include "figures.h"

namespace rosetta::page {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

// A program's panels and what they saw, by the names of their arrays. Of two with one name, the first.
class Watched {
 public:
  explicit Watched(const std::string& source, driver::Engine engine = driver::Engine::Jit)
      : checked_(figures::checked(source)),
        chart_(dataflow::make_chart(*checked_.record, flow::Selection::Program)),
        panels_(choose_panels(chart_, checked_.program, 1'000'000)),
        tour(make_tour(chart_.flow, checked_.program.graph, panels_)) {
    std::vector<Tap> taps;
    for (const Panel& panel : panels_) taps.push_back(panel.tap);
    seen = driver::observe(checked_.program, taps, {.engine = engine});
  }

  [[nodiscard]] std::size_t panel(const std::string& name) const {
    return std::ranges::find_if(panels_,
                                [&](const Panel& panel) {
                                  const record::SymbolId symbol = chart_.flow[panel.value].symbol;
                                  return symbol.valid() && (*checked_.record)[symbol].name == name;
                                }) -
           panels_.begin();
  }
  const std::vector<Snapshot>& operator[](const std::string& name) const {
    return seen.snapshots.at(panel(name));
  }
  [[nodiscard]] std::string lit(std::size_t stop, const std::string& name) const {
    return tour->stops.at(stop).lit.at(panel(name));
  }

 private:
  Checked checked_;
  dataflow::Chart chart_;
  std::vector<Panel> panels_;

 public:
  std::optional<Tour> tour;
  Sightings seen;
};

TEST(Taps, SnapshotsSpanNestedTrainingLoopsOnBothEngines) {
  // Each step takes 1 from W.
  const std::string source = R"(
W ← 0
for epoch = 5 {
  E ← epoch × 10
  for step = 200 {
    S ← step × 2
    A ← 0
    for inner = 3 { A ← A + inner ⋄ B ← A + W }
    L ← W + 0 × (E + S + B)
    W ← W − ∇W L
  }
}
output W
)";
  for (const driver::Engine engine : {driver::Engine::Jit, driver::Engine::Reference}) {
    const Watched watched(source, engine);
    const std::vector<std::int64_t>& moments = watched.seen.moments;
    ASSERT_EQ(moments.size(), 64);
    EXPECT_EQ(moments.front(), 0);
    EXPECT_EQ(moments.back(), 999);
    const LossCurve& curve = watched.seen.curves.at(0);
    EXPECT_LT(curve.steps.size(), 700);
    for (std::size_t i = 0; i < moments.size(); ++i) {
      const std::int64_t step = moments[i];
      EXPECT_THAT(watched["L"].at(i).cells, ElementsAre(-step));
      EXPECT_THAT(watched["E"].at(i).cells, ElementsAre(step / 200 * 10));
      EXPECT_THAT(watched["S"].at(i).cells, ElementsAre(step % 200 * 2));
      EXPECT_THAT(watched["B"].at(i).cells, ElementsAre(3 - step));
      EXPECT_EQ(curve.losses.at(std::ranges::find(curve.steps, step) - curve.steps.begin()), -step);
    }
  }
}

TEST(Taps, CollectedValuesSurviveTheNewSlot) {
  const Watched watched("h ← 1\nfor t = 4 { h ← h × 2 ⋄ H[t] ← h }\nY ← H + h");
  EXPECT_THAT(watched["Y"].at(0).cells, ElementsAre(18, 20, 24, 32));
}

TEST(Taps, ALargeArrayIsTheCornerOfEachSliceAndASummary) {
  const Watched watched("X ← (1000 × ⍳[a=7]) ∘.+ (⍳[b=100] ∘.+ 0 × ⍳[c=50])");
  const Snapshot& snapshot = watched["X"].at(0);
  ASSERT_EQ(snapshot.cells.size(), 7 * 32 * 32);
  EXPECT_EQ(snapshot.cells[(3 * 32 + 5) * 32 + 9], 3005);
  EXPECT_EQ(snapshot.summary.value().least, 0);
  EXPECT_THAT(snapshot.summary->mean, DoubleEq(3049.5));
  EXPECT_EQ(snapshot.summary->greatest, 6099);
}

TEST(Taps, MomentsAreAmongTheStepsThatRan) {
  const Watched watched("W ← 0\nfor step ≤ 100000 { L ← W + 0 ⋄ W ← W − ∇W L } until W < ¯4.5");
  EXPECT_THAT(watched.seen.moments, ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(watched.seen.curves.at(0).losses, ElementsAre(0, -1, -2, -3, -4));
}

TEST(Taps, NothingIsSaved) {
  const std::filesystem::path path =
      std::filesystem::path(testing::TempDir()) / "rosetta-tap-saves-nothing.npy";
  const Watched watched("X ← 1 + ⍳[i=2]\nsave \"" + path.string() + "\" X");
  EXPECT_THAT(watched["X"].at(0).cells, ElementsAre(1, 2));
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(Tour, AProductReadsARowAndAColumn) {
  const Watched watched("A : [i=2, k=3] ← 1\nB : [k, j=2] ← 1\nC ← A +.× B");
  EXPECT_EQ(watched.tour->stops.at(1).name, "C[i=0, j=1]");
  EXPECT_EQ(watched.lit(1, "A"), "111000");
  EXPECT_EQ(watched.lit(1, "B"), "010101");
  EXPECT_EQ(watched.lit(1, "C"), "0100");
}

TEST(Tour, SortingGroupingAndSolvingReadJustTheirOwnSlice) {
  EXPECT_EQ(Watched("X : [r=2, a=3] ← 1\nY ← sort[a] X").lit(3, "X"), "000111");
  EXPECT_EQ(Watched("X : [e=3, f=2] ← 1\nY ← ⌈/[e → e = 0 × ⍳[e]] X").lit(1, "X"), "010101");
  const Watched solved("A : [i=2, j=2] ← 1 2 3 4\nB : [n=2, i] ← 1\nX ← A solve[i,j] B");
  EXPECT_EQ(solved.lit(2, "A"), "1111");
  EXPECT_EQ(solved.lit(2, "B"), "0011");
}

TEST(Tour, AWindowSlides) {
  const Watched watched("X : [t=7] ← 1\naxis k = 2\nY ← +/[k] 0 ⧉[t → 2p + 2k − 1] X");
  EXPECT_EQ(watched.lit(0, "X"), "0100000");
  EXPECT_EQ(watched.lit(1, "X"), "0101000");
  EXPECT_EQ(watched.lit(2, "X"), "0001010");
}

TEST(Tour, RearrangingIsFollowedCellForCell) {
  const Watched watched(R"(
axis a = 2, b = 2, c = 3, ab ≅ a × b, all ≅ ab + c
X : [a, b] ← 1
Z : [c] ← 1
Y ← join[all] (ρ[a×b→ab] X, +\ ⌽ Z)
)");
  EXPECT_EQ(watched.lit(2, "X"), "0010");
  EXPECT_EQ(watched.lit(2, "Z"), "");
  EXPECT_EQ(watched.lit(5, "Z"), "011");
}

}  // namespace
}  // namespace rosetta::page
