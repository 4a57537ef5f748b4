#include "faces/dataflow/dataflow.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "faces/dataflow/rows.h"
#include "figures.h"

namespace rosetta::dataflow {
namespace {

using flow::Selection;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::vector<std::string> edges(const Chart& chart) {
  std::vector<std::string> all;
  for (const Chart::Edge& edge : chart.edges) {
    all.push_back(fmt::format("{} ({}) {}", chart.nodes[edge.from].title.plain(),
                              drawing::joined(edge.lines, ", ").plain(), chart.nodes[edge.to].title.plain()));
  }
  return all;
}

std::string calls(int count) {
  std::string source = "f X ← tanh sin cos X\nX : [i=3]\n";
  for (int i = 0; i < count; ++i) source += "X ← f X\n";
  return source;
}

TEST(Dataflow, EdgesCarryAxesAndSizes) {
  const Checked checked = figures::checked_file("stones/04-matrix-multiply.m");
  EXPECT_THAT(edges(make_chart(*checked.record, Selection::Program)),
              UnorderedElementsAre("A (i 2, k 3) Σ ×", "B (k 3, j 2) Σ ×", "Σ × (i 2, j 2) C"));
}

TEST(Dataflow, ANumberThatIsGroupedOrSetsAFunctionIsInItsTitle) {
  const Checked checked = figures::checked("axis n = 3\nI : [e] ← 0 2\nY ← 0.1 rmsnorm[n] +/[e → n=I] 1");
  EXPECT_THAT(edges(make_chart(*checked.record, Selection::Program)),
              UnorderedElementsAre("I (e 2) Σ 1", "Σ 1 (n 3) rmsnorm 0.1", "rmsnorm 0.1 (n 3) Y"));
}

TEST(Dataflow, OnlyKeepsTheChosenStatements) {
  record::Record record = *figures::checked_file("stones/09-attention.m").record;
  record::choose_headlines(record, {"P"});
  EXPECT_THAT(edges(make_chart(record, Selection::Headlines)),
              UnorderedElementsAre("S (query 3, key 3) σ", "σ (query 3, key 3) P"));
}

TEST(Dataflow, AConditionChoosesBetweenWhatTwoBlocksLeave) {
  const Checked checked = figures::checked("X : [i=3]\nif (+/X) > 0 { Y ← sin X } else { Y ← cos X }");
  const Chart chart = make_chart(*checked.record, Selection::Program);
  EXPECT_THAT(edges(chart),
              testing::IsSupersetOf({"> 0 () if", "Y (then, i 3) if", "Y (else, i 3) if", "if (i 3) Y"}));
  EXPECT_THAT(dot(chart), testing::AllOf(HasSubstr("label=<if>"), HasSubstr("label=<else>")));
}

TEST(Dataflow, AnUntilGivesTheCountOfItsAxis) {
  const Checked checked = figures::checked("x ← 1\nfor k ≤ 9 { x ← 2 × x ⋄ P[k] ← x } until x > 5\nN ← ≢[k]");
  EXPECT_THAT(edges(make_chart(*checked.record, Selection::Program)),
              testing::IsSupersetOf({"x > 5 () until", "until () N", "collect (k ≤ 9) P"}));
}

TEST(Dataflow, StateLeadsToTheNextCall) {
  const Checked checked = figures::checked("axis t ≤ 8\nX : [t]\nstate s ← 0\nassert X > 0\ns ← s + +/X");
  const Chart chart = make_chart(*checked.record, Selection::Program);
  EXPECT_THAT(edges(chart), testing::IsSupersetOf({"X > 0 (t ≤ 8) assert", "s () +", "s () s"}));
  EXPECT_EQ(std::ranges::count(chart.edges, true, &Chart::Edge::feedback), 1);
}

TEST(Dataflow, AFunctionIsDrawnOnceHoweverOftenItIsCalled) {
  const auto count = [](int times, const std::string& title) {
    const Checked checked = figures::checked(calls(times));
    const Chart chart = make_chart(*checked.record, Selection::Program);
    return std::ranges::count(chart.nodes, title, [](const Chart::Node& node) { return node.title.plain(); });
  };
  EXPECT_EQ(count(1, "tanh"), 1);
  EXPECT_EQ(count(1, "f"), 0);
  EXPECT_EQ(count(10, "tanh"), 1);
  EXPECT_EQ(count(10, "f"), 11) << "each call, and the definition's result";
}

TEST(Dataflow, TrainingComesBeforeTestingAndOnlyWeightsAreGold) {
  const Checked checked = figures::checked_file("examples/heat-equation.m");
  const Chart chart = make_chart(*checked.record, Selection::Program);
  for (const Chart::Node& node : chart.nodes)
    EXPECT_EQ(node.pen == drawing::Pen::Parameter, node.title.plain().starts_with("Θ")) << node.title.plain();
  std::vector<std::string> results;
  for (const Network& part : split_into_parts(chart))
    results.push_back(std::ranges::find(part.nodes, drawing::Pen::Output, &Chart::Node::pen)->title.plain());
  EXPECT_THAT(results, testing::ElementsAre("L", "learned", "temperature"));
}

TEST(Dataflow, AChartTooLargeToLayOutIsRefusedButStillWrittenAsDot) {
  const Checked checked = figures::checked(calls(1000));
  const Chart chart = make_chart(*checked.record, Selection::Program);
  EXPECT_THAT([&] { static_cast<void>(draw(chart)); }, testing::ThrowsMessage<Error>(HasSubstr("--only")));
  EXPECT_THAT(dot(chart), HasSubstr("n1999 -> "));
}

TEST(Dataflow, LongEdgesCountTowardsTheLimit) {
  std::string source = "X0 : [i=3]\n";
  for (int i = 0; i < 150; ++i) source += fmt::format("X{} ← X{} + X{}\n", i + 1, i, i / 2);
  const Checked checked = figures::checked(source);
  EXPECT_FALSE(can_draw(make_chart(*checked.record, Selection::Program)));
}

TEST(Dataflow, NoLabelMeetsAnotherOrAnEdge) {
  for (const figures::Sample& sample : figures::samples()) {
    const Chart chart = make_chart(*sample.checked.record, Selection::Program);
    EXPECT_EQ(figures::find_collision(draw(chart)), "") << sample.name;
    EXPECT_EQ(figures::find_collision(draw(chart, {.downwards = true})), "") << sample.name << ", downwards";
  }
}

TEST(Dataflow, ALongChartGoesOnInRowsAndLosesNoEdge) {
  const Checked checked = figures::checked(calls(20));
  flow::View view;
  view.calls["f"] = flow::View::Calls::Open;
  const Chart chart = make_chart(*checked.record, view);
  EXPECT_LT(draw(chart).bounds().width(), 1500);

  const std::vector<Network> rows = break_into_rows(chart.flow, chart, {});
  EXPECT_GT(rows.size(), 2);
  std::size_t arrivals = 0;
  for (const Network& row : rows) {
    arrivals += std::ranges::count_if(row.edges,
                                      [&](const Chart::Edge& edge) { return !row.nodes[edge.to].is_stub; });
  }
  EXPECT_EQ(arrivals, chart.edges.size());
}

}  // namespace
}  // namespace rosetta::dataflow
