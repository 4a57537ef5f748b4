// Work that need not be repeated: the code of a repeated block, and the untouched rows of a table.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "codegen/plan/plan.h"
#include "codegen/plan/planner.h"
#include "evaluate.h"

namespace rosetta {
namespace {

using testing::NanSensitiveDoubleNear;
using testing::Pointwise;

MATCHER(IsAlike, "") {
  return testing::Value(std::get<0>(arg), NanSensitiveDoubleNear(std::get<1>(arg), 1e-9));
}

void expect_as_reference(const std::string& source) {
  SCOPED_TRACE(source);
  const auto exact = support::evaluate(source, {.engine = driver::Engine::Reference});
  const auto found = support::evaluate(source, {.threads = 2, .guard_pages = GuardPages::After});
  for (std::size_t at = 0; at < exact.size(); ++at)
    EXPECT_THAT(support::reals(found[at].array), Pointwise(IsAlike(), support::reals(exact[at].array)));
}

// Each has draws of its own.
std::string blocks(int count, int rows) {
  std::string source = fmt::format("axis t = {}, d = 8, f = 12\nX ← normal[t, d]\n", rows);
  for (int block = 0; block < count; ++block)
    source += "X ← layernorm[d] (X + (tanh (X +.× normal[d, f])) +.× normal[f, d])\n";
  return source + "output X";
}

int stages_with_code(const std::string& source) {
  const Planned planned = make_plan(support::compile(source), find_target("native"));
  int count = 0;
  for (std::size_t step = 0; step < planned.plan->steps.size(); ++step) {
    const auto* kernel = std::get_if<plan::Kernel>(&planned.plan->steps[step]);
    if (kernel && code_of(*planned.plan, step) == step) count += static_cast<int>(kernel->stages.size());
  }
  return count;
}

TEST(SharedCode, DoesNotGrowWithTheBlocks) {
  EXPECT_LT(stages_with_code(blocks(200, 4)), 2 * stages_with_code(blocks(25, 4)));
}

TEST(SharedCode, WorksOnEachBlocksOwnArraysAndDraws) {
  expect_as_reference(blocks(25, 4));
  expect_as_reference(blocks(25, 300));
}

// Its indices meet, and the first value of η is hidden from the compiler.
std::string training(const std::string& rate, const std::string& step, int words = 64) {
  return fmt::format(R"(axis step = 3, word = {}, d = 3, batch = 3, t = 2
E ← normal[word, d] ⋄ η ← {} + 0 × ⌊ uniform[step]
for step {{
  I ← ⌊(5 × uniform[batch, t])
  G ← ∇E total sin E[word=I]
  E ← {}
}}
output E)",
                     words, rate, step);
}

constexpr const char* kSteps[] = {"E − 0.1 × G", "E + G", "(G × η[step]) + E", "E − η[step] × G"};

TEST(SparseUpdate, GivesWhatTheWholeTableWould) {
  for (const char* step : kSteps) expect_as_reference(training("0.5", step));
  expect_as_reference(training("0.5", "G − E"));
}

TEST(SparseUpdate, StillSpreadsARateThatIsNotFinite) {
  for (const char* rate : {"∞", "(∞ − ∞)"}) expect_as_reference(training(rate, "E − η[step] × G"));
  expect_as_reference(training("0", "E − ∞ × G"));
}

TEST(SparseUpdate, DoesNotVisitTheTable) {
  constexpr int kWords = 5000;
  for (const char* step : kSteps) {
    const Planned planned = make_plan(support::compile(training("0.5", step, kWords)), find_target("native"));
    int depth = 0;
    double work = 0;  // in the training loop, but not in a branch
    for (const plan::Step& part : planned.plan->steps) {
      depth += std::holds_alternative<plan::LoopBegin>(part) - std::holds_alternative<plan::LoopEnd>(part);
      const auto* kernel = std::get_if<plan::Kernel>(&part);
      if (!kernel || depth != 1) continue;
      for (const plan::Kernel::Stage& stage : kernel->stages)
        work += kernel->tiles_of(stage) * stage.nest.volume(stage.nest.all_loops());
    }
    EXPECT_GT(work, 0) << step;
    EXPECT_LT(work, kWords) << step;
  }
}

TEST(SingleIteration, DropsWhatOnlyAnotherWouldRead) {
  const auto has_sine = [](int turns) {
    const std::string source =
        fmt::format("x ← normal[i=4]\nfor k = {} {{ Y[k] ← +/x ⋄ x ← sin x }}\noutput Y", turns);
    return describe(make_plan(support::compile(source), find_target("native"))).find(" sin") !=
           std::string::npos;
  };
  EXPECT_FALSE(has_sine(1));
  EXPECT_TRUE(has_sine(2));
}

}  // namespace
}  // namespace rosetta
