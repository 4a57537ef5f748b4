#include <gmock/gmock.h>

#include "codegen/plan/planner.h"
#include "evaluate.h"

namespace rosetta {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kLayer = R"(precision f32
X ← uniform[i=160, k=96] ⋄ W ← uniform[k, j=192]
Y ← softmax[j] (X +.× W))";
constexpr const char* kConvolution = R"(precision f32
X ← uniform[c=32, row=18, col=18] ⋄ W ← uniform[f=32, c, ky=3, kx=3]
Y ← W +.×[c,ky,kx] ⧉[row → y + ky, col → x + kx] X)";

// The answer must not change.
std::string plan_with(const char* source, const std::vector<std::string>& forced) {
  const std::vector<double> free = support::reals(support::evaluate(source)[0].array);
  EXPECT_THAT(support::reals(support::evaluate(source, {.forced = forced})[0].array),
              testing::Pointwise(testing::DoubleNear(1e-4 * std::ranges::max(free)), free));
  return describe(make_plan(support::compile(source), find_target("native", forced)));
}

TEST(Forcing, ChoosesTheLanesAndTheRegisterTile) {
  EXPECT_THAT(plan_with(kLayer, {"lane=k"}), ContainsRegex("/k = 96 by [0-9]+×"));
  EXPECT_THAT(plan_with(kLayer, {"lane=j", "unroll.j=2", "unroll.i=3"}), ContainsRegex("i = [0-9]+ by 3, "));
}

TEST(Forcing, ChoosesTilesAndFusion) {
  EXPECT_THAT(plan_with(kLayer, {"tile.i=1"}), HasSubstr("i = 160 in tiles of 1\n"));
  const auto keeps_scores_in_scratch = ContainsRegex("tile[0-9]+ ← multiply add/");
  EXPECT_THAT(plan_with(kLayer, {"fuse=1"}), keeps_scores_in_scratch);
  EXPECT_THAT(plan_with(kLayer, {"fuse=0"}), Not(keeps_scores_in_scratch));
}

TEST(Forcing, ChoosesTheSidesOfWinogradsMethod) {
  EXPECT_THAT(plan_with(kConvolution, {"winograd=0"}), Not(HasSubstr("ξ")));
  EXPECT_THAT(plan_with(kConvolution, {"winograd=1"}), testing::AllOf(HasSubstr("ξ"), Not(HasSubstr("ν"))));
  EXPECT_THAT(plan_with(kConvolution, {"winograd=2"}), HasSubstr("ν"));
}

TEST(Forcing, ChangesTheMachinesCosts) {
  EXPECT_THAT(plan_with(kLayer, {}), HasSubstr(" tasks"));
  EXPECT_THAT(plan_with(kLayer, {"threads_start=1e12"}), Not(HasSubstr(" tasks")));
}

TEST(Forcing, RefusesWhatItDoesNotKnow) {
  for (const char* setting : {"tile", "speed=2", "tile.i=0", "tile.i=8x", "fuse=2", "threads=0", "spill=nan"})
    EXPECT_THROW(static_cast<void>(find_target("native", {setting})), std::invalid_argument) << setting;
}

}  // namespace
}  // namespace rosetta
