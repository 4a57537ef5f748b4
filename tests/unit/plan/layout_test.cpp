// A poor layout still gives right answers, so these tests read the plan.
#include <gmock/gmock.h>

#include "codegen/plan/planner.h"
#include "evaluate.h"

namespace rosetta {
namespace {

using testing::ContainsRegex;
using testing::Not;

class Layout : public testing::TestWithParam<const char*> {
 protected:
  static std::string plan_of(const std::string& source) {
    return describe(make_plan(support::compile(source, {.mode = CheckOptions::Mode::Library}),
                              find_target(GetParam(), {})));
  }
};

TEST_P(Layout, ChannelsFillTheLanesEvenIfTheWeightsOutgrowTheImages) {
  const std::string plan = plan_of(R"(precision f32
X : [batch=2, y=14, x=14, c=256] ⋄ U : [e=2048, c] ⋄ W : [f=512, e]
Y ← mean[y,x] relu (W +.× relu (U +.× X)))");
  EXPECT_THAT(plan, ContainsRegex("e = [0-9]+ by [0-9]+×[0-9]+ lanes[^\n]*/c = "));
  EXPECT_THAT(plan, ContainsRegex("f = [0-9]+ by [0-9]+×[0-9]+ lanes[^\n]*/e = "));
}

TEST_P(Layout, DepthwiseTapsArePackedIfManyResultsShareThem) {
  const auto plan_for_side = [](const std::string& side) {
    return plan_of("precision f32 ⋄ X : [y=" + side + ", x=" + side + R"(, c=96] ⋄ K : [c, ky=3, kx=3]
Y : [v, u, c] ← K +.×[ky,kx] ⧉[y → v + ky, x → u + kx] X)");
  };
  EXPECT_THAT(plan_for_side("58"), ContainsRegex("← copy \\(K\\)"));
  EXPECT_THAT(plan_for_side("4"), Not(ContainsRegex("← copy \\(K\\)")));
}

TEST_P(Layout, AttentionIsTiledByHeadsThoughTheyLieInsideEachToken) {
  for (const std::string sizes : {"batch=3, t=512, head=12", "batch=6, t=400, head=12",
                                  "batch=2, t=304, head=16", "batch ≤ 4, t ≤ 512, head=12"}) {
    const std::string plan = plan_of("precision f32 ⋄ axis " + sizes + R"(, d=32, key ≅ t, H ≅ head × d
X : [batch, t, D=384] ⋄ Wq : [H, D] ⋄ Wk : [H, D] ⋄ Wv : [H, D] ⋄ Wo : [D, H] ⋄ mask : [batch, key, …] int
heads W ← ρ[H→head×d] (X +.× W)
A ← softmax[key] mask where (((heads Wq) +.×[d] ρ[t→key] heads Wk) ÷ √≢[d], ¯∞)
Y ← X + (ρ[head×d→H] (A +.×[key] ρ[t→key] heads Wv)) +.× Wo)");
    EXPECT_THAT(plan, Not(ContainsRegex("head = [0-9]+ by [0-9]+×[0-9]+ lanes"))) << sizes;
  }
}

INSTANTIATE_TEST_SUITE_P(Processors, Layout, testing::Values("x86-64-v3", "x86-64-v4"));

}  // namespace
}  // namespace rosetta
