// That earlier work is not done again, and that old work is freed, is tested by counting nodes.
#include "tools/mrepl/memo.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>

#include "base/render.h"
#include "evaluate.h"
#include "parser/parser.h"

namespace rosetta::repl {
namespace {

class Remembering : public testing::Test {
 protected:
  // Gives the program that was cut out for these statements, before it was lowered.
  Program run(const std::string& text) {
    const auto module = std::make_shared<const syntax::Module>(parse(sources_, sources_.add("test", text)));
    memo_.start_statement(session_);
    EXPECT_EQ(render(session_.check(module, module->statements).diagnostics, sources_), "");
    const std::vector<Output> wanted = memo_.wanted(session_.program(), session_.values());
    Program cut = memo_.cut_out(session_.program(), wanted);
    Program lowered = cut;
    support::SilentHost host;
    const std::vector<NamedArray> arrays = driver::run(lowered, {.engine = driver::Engine::Reference}, host);
    for (std::size_t at = 0; at < wanted.size(); ++at)
      memo_.remember(session_.program(), wanted[at], arrays[at].array);
    session_.commit();
    return cut;
  }

  template <typename Kind>
  std::ptrdiff_t count_in(const std::string& text) {
    const Program program = run(text);
    return std::ranges::count_if(program.graph.reachable(program.roots()),
                                 [&](NodeId node) { return program.graph[node].is<Kind>(); });
  }

  Sources sources_;
  Session session_{sources_, {}};
  Memo memo_;
};

TEST_F(Remembering, KeepsLoadedDataNarrow) {
  const Program load =
      run("W : [row, col] ← load \"" ROSETTA_SOURCE_DIR "/tests/language/files/tiny.gguf\" \"q4.weight\"");
  EXPECT_TRUE(load.outputs.empty());
  const Program product = run("Y ← +/[col] W²");
  ASSERT_EQ(product.inputs.size(), 1);
  EXPECT_EQ(product.inputs[0].data.value_or(Array()).dtype(), DType::Q40);
}

TEST_F(Remembering, RunsALoopThatStopsOnce) {
  EXPECT_EQ(count_in<op::Loop>("for k ≤ 9 { P[k] ← k } until k = 3"), 1);
  EXPECT_EQ(count_in<op::Loop>("m ← ≢[k] + mean P"), 0);
}

TEST_F(Remembering, RunsALoopOnce) {
  EXPECT_EQ(count_in<op::Loop>("W ← 4 ⋄ for t = 3 { W ← W − 0.1 × ∇W W² }"), 1);
  EXPECT_EQ(count_in<op::Loop>("L ← W × W"), 0);
  EXPECT_EQ(count_in<op::Loop>("∇W L"), 0);
}

TEST_F(Remembering, ADerivativeRunsOnlyItsOwnPath) {
  run("X ← normal[i=2, k=3] ⋄ U ← normal[k] ⋄ V ← normal[i] ⋄ H ← X +.× U ⋄ L ← V +.× H");
  EXPECT_EQ(count_in<op::Contract>("∇V L"), 1);
  EXPECT_EQ(count_in<op::Contract>("∇U L"), 2);
  run("U ← U + 1");
  EXPECT_EQ(count_in<op::Contract>("L × ∇V (2 × L)"), 1);
}

TEST_F(Remembering, OnlyATextbookFormulaLooksBehindAnExponential) {
  run("X ← normal[i=2, k=3] ⋄ E ← *(X +.×[k] X)");
  EXPECT_EQ(count_in<op::Contract>("E ÷ 2"), 0);
  EXPECT_EQ(count_in<op::Contract>("⍟ +/E"), 1);
}

TEST_F(Remembering, TheGraphDoesNotGrowWithReassignments) {
  run("W : [i] ← 1 2");
  std::size_t largest = 0;
  for (int step = 0; step < 1000; ++step) {
    run("L ← +/ sin W ⋄ W ← W − 0.1 × ∇W L");
    largest = std::max(largest, session_.program().graph.size());
  }
  EXPECT_LT(largest, 2200);
}

}  // namespace
}  // namespace rosetta::repl
