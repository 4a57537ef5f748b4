// Threads that take over one another's tasks.
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "codegen/plan/plan.h"
#include "codegen/plan/planner.h"
#include "evaluate.h"
#include "support/region.h"

namespace rosetta {
namespace {

std::int64_t most_portions(const Planned& planned) {
  std::int64_t most = 0;
  for (const plan::Step& step : planned.plan->steps) {
    if (const auto* kernel = std::get_if<plan::Kernel>(&step)) most = std::max(most, kernel->portions);
  }
  return most;
}

// With more threads than cores some start late, and find that others have done their tasks.
void expect_the_same_on_any_team(const std::string& source) {
  constexpr int kMostThreads = 13;
  Program program = support::compile(source);
  const Target target = find_target("native");
  ASSERT_GE(most_portions(make_plan(program, target)), 2 * kMostThreads);
  Executable executable(program, {.target = target, .threads = kMostThreads});
  support::SilentHost host;
  const std::vector<double> alone = support::reals(executable.run(host, 1)[0]);
  for (const int threads : {2, 3, 5, kMostThreads})
    EXPECT_TRUE(support::reals(executable.run(host, threads)[0]) == alone) << threads << " threads";
}

// The update is in place, so a task that is done twice shows as well as one that is left out.
TEST(Team, DoesEachTaskOnce) {
  expect_the_same_on_any_team(R"(precision f32
X ← 0.001 × ⍳[a=1000003]
for t = 5 { X ← X + 2 + sin X }
output X)");
}

// The operands are outputs, so their layouts are fixed and the product has to pack them.
TEST(Team, PacksAgainForAnotherThreadsTasks) {
  expect_the_same_on_any_team(R"(precision f32
A : [batch=9, i=301, k=150] ← sin (⍳[batch] ∘.+ ⍳[i] ∘.× ⍳[k])
B : [batch, j=203, k] ← cos (⍳[batch] ∘.− ⍳[j] ∘.× ⍳[k])
C : [batch, i, j] ← A +.×[k] B
output C, A, B)");
}

TEST(Team, SkipsHiddenColumnsInAnyThread) {
  expect_the_same_on_any_team(R"(precision f32
Q ← sin (⍳[head=21] ∘.+ ⍳[query=403] ∘.× ⍳[d=64])
K ← cos (⍳[head] ∘.− ⍳[key=403] ∘.× ⍳[d])
A ← (softmax[key] (⍳[query] ∘.≥ ⍳[key]) where (Q +.×[d] K, ¯∞)) +.×[key] K)");
}

// The pauses lie on both sides of the patience of the owner and of the others, so either may close the
// region.
TEST(ParallelRegion, RunsEachBodyOnceOnEveryThreadWhoeverIsLate) {
  struct Runs {
    std::vector<int> counts;
    std::int64_t late_thread = 0;
    std::chrono::microseconds pause{};
  };
  const auto body = [](void* data, std::int64_t thread, std::int64_t) {
    Runs& runs = *static_cast<Runs*>(data);
    const auto end = std::chrono::steady_clock::now() + runs.pause;
    while (thread == runs.late_thread && std::chrono::steady_clock::now() < end) continue;
    ++runs.counts.at(thread);
  };
  std::mt19937 random(1);
  for (const int threads : {2, 5}) {
    ParallelRegion region;
    Runs runs{std::vector<int>(threads)};
    for (int run = 1; run <= 300; ++run) {
      runs.late_thread = static_cast<std::int64_t>(random() % threads);
      runs.pause = std::chrono::microseconds(random() % 100);
      region.run(body, &runs, threads);
      ASSERT_THAT(runs.counts, testing::Each(run));
    }
  }
}

}  // namespace
}  // namespace rosetta
