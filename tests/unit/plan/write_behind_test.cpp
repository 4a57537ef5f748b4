// Results that are written past the caches, against the reference interpreter.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "codegen/plan/planner.h"
#include "evaluate.h"

namespace rosetta {
namespace {

// With caches this small, modest arrays do not fit.
Target cramped() {
  Target target = find_target("native");
  target.l1_bytes = 4 << 10;
  target.l2_bytes = 64 << 10;
  target.l3_bytes = 16 << 10;
  return target;
}

// The programs are exact in f32. A guard page after an array of odd length leaves it unaligned.
void expect_as_reference(const std::string& source) {
  SCOPED_TRACE(source);
  Program program = support::compile(source);
  ASSERT_THAT(describe(make_plan(program, cramped())), testing::HasSubstr("past the caches"));
  const std::vector<NamedArray> expected = support::evaluate(source, {.engine = driver::Engine::Reference});
  for (const GuardPages side : {GuardPages::Before, GuardPages::After}) {
    Executable executable(program, {.target = cramped(), .threads = 3, .guard_pages = side});
    for (const int threads : {1, 3}) {
      support::SilentHost host;
      const std::vector<Array> found = executable.run(host, threads);
      for (std::size_t output = 0; output < expected.size(); ++output)
        ASSERT_TRUE(support::reals(found[output]) == support::reals(expected[output].array)) << output;
    }
  }
}

TEST(WriteBehind, ReachesEveryElementAtAnyAlignment) {
  for (const char* precision : {"f32", "f64"}) {
    for (const int count : {65536, 70001, 70015})
      expect_as_reference(fmt::format("precision {} ⋄ Y ← 0.5 × ⍳[a={}]", precision, count));
  }
}

TEST(WriteBehind, TakesSeveralResultsOfSeveralStages) {
  expect_as_reference(R"(precision f32
X ← ⍳[a=301] ∘.− 0.25 × ⍳[b=203]
Y ← X − ⌈/[b] X
Z ← (X > 7) + ⍳[b]
output Y, Z)");
}

TEST(WriteBehind, FollowsALoopsPosition) {
  expect_as_reference("precision f32 ⋄ for t = 3 { H[t] ← t + 0.5 × ⍳[a=50001] } ⋄ output H");
}

}  // namespace
}  // namespace rosetta
