// A fused circuit says what the plan does.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "faces/circuit/circuit.h"
#include "faces/cost/marks.h"
#include "faces/flow/caption.h"
#include "figures.h"
#include "tools/driver/plan_summary.h"

namespace rosetta {
namespace {

using circuit::Gate;
using drawing::Pen;
using testing::ElementsAre;

struct Fused {
  explicit Fused(const Checked& checked) {
    Program lowered = checked.program;
    cost::mark_nodes(lowered, checked.record->file);
    plan = driver::summarise_plan(lowered, {.cpu = "x86-64-v3", .threads = 1});
    fusion = cost::Fusion(checked.program, lowered.graph, plan);
    gates = circuit::make_gates(*checked.record, {}, &fusion);
  }

  // For each named array, its kernel among those that are drawn, and whether it is stored.
  [[nodiscard]] std::vector<std::string> arrays() const {
    std::set<int> kernels = {0};
    for (const Gate& gate : gates.gates) kernels.insert(gate.kernel);
    std::vector<std::string> all;
    for (const Gate& gate : gates.gates) {
      if (gate.role != Gate::Role::Operation || !gates.flow[gate.outputs[0]].symbol.valid()) continue;
      all.push_back(fmt::format("{} {}{}", flow::value_name(gates.flow, gate.outputs[0]).plain(),
                                std::distance(kernels.begin(), kernels.find(gate.kernel)),
                                gates.flow[gate.outputs[0]].is_stored ? " stored" : ""));
    }
    return all;
  }

  PlanSummary plan;
  cost::Fusion fusion;
  circuit::Gates gates;
};

TEST(Fusion, AttentionIsOneKernelThatIsTiledAlongTheQueriesAndStoresNoScores) {
  const Checked checked = figures::checked(R"(
precision f32
Q : [query=2048, d=64] ⋄ K : [key=2048, d] ⋄ V : [key, v=64]
S ← Q +.×[d] K
P ← softmax[key] (S ÷ 8)
A ← P +.×[key] V
)");
  const Fused fused(checked);
  EXPECT_THAT(fused.arrays(), ElementsAre("S 1", "P 1", "A 1 stored"));
  for (const Gate& gate : fused.gates.gates) {
    if (gate.role != Gate::Role::Operation) continue;
    EXPECT_EQ(flow::axis_list(*checked.record, gate.tiled.items(), " ").plain(), "query");
    EXPECT_EQ(fused.fusion.splits(gate.kernel).at(0).name, "query");
  }
  const drawing::Canvas canvas =
      circuit::draw(*checked.record, {}, circuit::kPageWidth, &fused.fusion).canvas;
  EXPECT_GT(figures::count_curves(canvas, Pen::Tiled), 5);
  EXPECT_GT(figures::count_curves(canvas, Pen::Unstored), 5);
  EXPECT_EQ(figures::count_curves(circuit::draw(*checked.record, {}).canvas, Pen::Unstored), 0);
}

TEST(Fusion, AWindowIsNeverStoredAndASortEndsAKernel) {
  const Checked checked = figures::checked(R"(
X : [t=4096] ⋄ W : [k=3]
P ← 0 ⧉[t → t + k − 1] X
H ← sin (W +.× P)
I ← ⍋ H
Y ← cos H[t=I]
output H, Y
)");
  EXPECT_THAT(Fused(checked).arrays(),
              ElementsAre(testing::MatchesRegex("P [0-9]"), testing::MatchesRegex("H [12] stored"),
                          "I 0 stored", testing::MatchesRegex("Y [23] stored")));
}

TEST(Fusion, ValuesThatShareALoopsArrayKeepTheirOwnKernels) {
  const Checked checked = figures::checked(R"(
X : [i=4096]
X ← sin X
for step = 3 {
  I ← ⍋ X
  X ← X + I
}
output X
)");
  EXPECT_THAT(Fused(checked).arrays(), ElementsAre("X 1 stored", "I 0 stored", "X 2 stored"));
}

TEST(Fusion, AValuesKernelIsNotItsAdjoints) {
  const Checked checked = figures::checked_file("examples/char-transformer/train.m");
  const Fused fused(checked);
  std::set<int> in_block;
  for (const Gate& gate : fused.gates.gates) {
    const flow::GroupId definition = fused.gates.flow.definition_around(gate.group);
    if (gate.role == Gate::Role::Operation && definition.valid() &&
        fused.gates.flow.function_name(definition) == "block")
      in_block.insert(gate.kernel);
  }
  EXPECT_GT(*in_block.begin(), 0);
  EXPECT_EQ(*in_block.rbegin() - *in_block.begin() + 1, std::ssize(in_block)) << "they run one after another";
}

TEST(Fusion, WhatALoopCarriesIsStoredAndAJoinIsWork) {
  const Checked checked = figures::checked_file("examples/lstm.m");
  const Fused fused(checked);
  EXPECT_THAT(fused.arrays(), testing::IsSupersetOf({testing::MatchesRegex("c [0-9]+ stored"),
                                                     testing::MatchesRegex("h [0-9]+ stored")}));
  const auto join = std::ranges::find_if(fused.gates.gates, [](const Gate& gate) {
    return gate.step != nullptr && gate.step->is(record::Kind::Join);
  });
  ASSERT_NE(join, fused.gates.gates.end());
  EXPECT_TRUE(fused.gates.flow[join->outputs[0]].is_stored);
}

TEST(Fusion, AProductThatAnotherKernelReadsIsStoredEvenIfOnlyInPanels) {
  int handed_over = 0;
  for (const char* path : {"docs/images/attention.m", "examples/char-transformer/train.m", "examples/lstm.m",
                           "examples/heat-equation.m"}) {
    const Checked checked = figures::checked_file(path);
    const Fused fused(checked);
    std::map<flow::ValueId, int> products;  // and their kernels
    for (const Gate& gate : fused.gates.gates) {
      if (gate.role != Gate::Role::Operation || gate.kernel == 0) continue;
      for (const flow::ValueId input : gate.inputs) {
        if (!products.contains(input) || products[input] == gate.kernel) continue;
        ++handed_over;
        EXPECT_TRUE(fused.gates.flow[input].is_stored) << path << ", kernel " << gate.kernel;
      }
      const bool renames_one = gate.step->is(record::Kind::Rename) && products.contains(gate.inputs[0]);
      if (gate.step->is(record::Kind::Inner) || renames_one) products[gate.outputs[0]] = gate.kernel;
    }
  }
  EXPECT_GT(handed_over, 5);
}

TEST(Fusion, EveryOutputIsStoredAndNoLabelIsTouched) {
  int operations = 0;
  int in_kernels = 0;
  const std::vector<figures::Sample> samples = figures::samples();
  for (std::size_t at = 0; at < samples.size(); at += 3) {  // planning takes a while
    SCOPED_TRACE(samples[at].name);
    const Checked& checked = samples[at].checked;
    const Fused fused(checked);
    for (const Gate& gate : fused.gates.gates) {
      operations += gate.role == Gate::Role::Operation ? 1 : 0;
      in_kernels += gate.kernel > 0 ? 1 : 0;
    }
    for (const Output& output : checked.program.outputs)
      EXPECT_TRUE(fused.fusion[output.node].is_stored) << output.port.name;
    EXPECT_EQ(figures::find_collision(
                  circuit::draw(*checked.record, {}, circuit::kPageWidth, &fused.fusion).canvas),
              "");
  }
  EXPECT_GT(in_kernels, operations / 2);
}

}  // namespace
}  // namespace rosetta
