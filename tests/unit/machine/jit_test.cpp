#include <gmock/gmock.h>
#include <sched.h>

#include <cfenv>

#include "codegen/threads.h"
#include "evaluate.h"

namespace rosetta {
namespace {

using support::reals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Jit, RunsAgainWithFreshOutputsAndTheHostsStream) {
  Program program = support::compile("Y ← +\\ uniform[n=50]");
  Executable executable(program, {.target = find_target("native")});
  support::SilentHost host;
  const Array first = executable.run(host)[0];
  const std::vector<double> wanted = reals(first);
  host.stream = 1;
  EXPECT_NE(reals(executable.run(host)[0]), wanted);
  EXPECT_EQ(reals(first), wanted);
  host.stream = 0;
  EXPECT_EQ(reals(executable.run(host)[0]), wanted);
}

TEST(Jit, NamesTheLargestArrayThatWillNotFit) {
  Program program = support::compile("Small ← 1.5 ⋄ Big ← uniform[a=1000000, b=1000000] ⋄ output Small, Big");
  EXPECT_THAT([&] { Executable(program, {.target = find_target("native")}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("output Big [a=1000000, b=1000000]"), HasSubstr("TiB"))));
}

TEST(Jit, PassesOnWhatTheHostThrows) {
  struct Refusing : Host {
    void perform(const Effect&, std::span<const Array>) override {
      throw Error("file-write", std::to_string(++calls));
    }
    int calls = 0;
  } host;
  Program program = support::compile("for t = 3 { t }");
  Executable executable(program, {.target = find_target("native")});
  EXPECT_THAT([&] { static_cast<void>(executable.run(host)); }, ThrowsMessage<Error>("1"));
}

TEST(Jit, RoundsToNearestWhateverTheHostHasSet) {
  Program program = support::compile("input X ← 1e¯30 ⋄ Y ← 1 + X");
  Executable executable(program, {.target = find_target("native")});
  support::SilentHost host;
  std::fesetround(FE_UPWARD);
  const Array sum = executable.run(host)[0];
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(reals(sum), ElementsAre(1));
}

TEST(Pinning, SetsTheCallingThreadFreeAgain) {
  const auto usable_cores = [] {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores);
  };
  const int before = usable_cores();
  pin_threads_when_running();
  {
    const Pinning pinning(before);
    EXPECT_EQ(usable_cores(), 1);
  }
  EXPECT_EQ(usable_cores(), before);
}

}  // namespace
}  // namespace rosetta
