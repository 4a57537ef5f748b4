#include <cmath>
#include <numeric>
#include <sstream>

#include "base/unicode.h"
#include "fixture.h"
#include "runtime/json.h"
#include "runtime/memory.h"
#include "runtime/print.h"
#include "runtime/progress.h"

namespace rosetta {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

Array counting(Shape shape) {
  const Array result(DType::I64, std::move(shape));
  std::iota(result.elements<std::int64_t>().begin(), result.elements<std::int64_t>().end(), 0);
  return result;
}

TEST(Array, RefusesToRoundOrWrap) {
  for (const double value : {1.5, 0x1p63, HUGE_VAL, std::nan("")}) {
    EXPECT_THAT(error_of([&] { array_of(DType::I64, {}, {value}); }), HasSubstr("not-whole"));
  }
  EXPECT_THAT(error_of([] { array_of(DType::U8, {}, {-1}); }), HasSubstr("not-whole"));
  EXPECT_EQ(array_of(DType::I64, {}, {-0x1p63}).whole_at(0), INT64_MIN);
}

TEST(Array, RefusesMoreThanMemoryHolds) {
  EXPECT_THAT(error_of([] { Array(DType::U8, {memory_limit() + 1}); }), HasSubstr("out-of-memory"));
  EXPECT_THAT(error_of([] { Array(DType::F64, {INT64_MAX, INT64_MAX}); }), HasSubstr("out-of-memory"));
  EXPECT_EQ(format_bytes(1.5 * (1 << 30)), "1.5 GiB");
}

TEST(Print, NumbersAreSpelledAsInM) {
  const Array numbers = array_of(DType::F64, {6}, {-1.5, 1e-8, 2.5e20, -HUGE_VAL, -0.0, 1.0 / 3});
  EXPECT_EQ(format_table(named("", {"_"}, numbers)), "¯1.5 1e¯8 2.5e20 ¯∞ 0 0.333333\n");
  EXPECT_EQ(format_table(named("n", {}, array_of(DType::I64, {}, {-123456789}))), "n ← ¯123456789\n");
}

TEST(Print, ColumnsAlignOnTheirPointsUnderTheirLabels) {
  NamedArray value = named("M̂", {"i", "色"}, array_of(DType::F64, {2, 2}, {1.5, -2, 10, 0.25}));
  value.dimensions[1].labels = {"red", "緑"};
  EXPECT_EQ(format_table(value),
            "M̂ : [i=2, 色=2]\n"
            "  i \\ 色   red     緑\n"
            "       0   1.5  ¯2\n"
            "       1  10     0.25\n");
}

TEST(Print, OuterAxesShowACoordinateWhereItChanges) {
  EXPECT_EQ(format_table(named("X", {"b", "i", "k"}, counting({2, 2, 1}))),
            "X : [b=2, i=2, k=1]\n"
            "  b  i \\ k  0\n"
            "  0      0  0\n"
            "         1  1\n"
            "  1      0  2\n"
            "         1  3\n");
}

TEST(Print, ALargeArrayShowsItsCornersWithinTheWidth) {
  const std::string table = format_table(named("X", {"i", "k"}, counting({1000, 1000})), 60);
  EXPECT_THAT(table, AllOf(HasSubstr("⋱"), HasSubstr(" 999000 "), HasSubstr(" 999999\n")));
  std::istringstream lines(table);
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) EXPECT_LE(unicode::width(line), 60);
  EXPECT_EQ(count, 13);
}

TEST(Json, ValuesRoundTripExactly) {
  std::ostringstream out;
  write_json(out,
             std::vector{named("P.w", {"_"}, array_of(DType::F32, {4}, {0.1, 2, -HUGE_VAL, -std::nan("")})),
                         named("n", {}, array_of(DType::I64, {}, {7}))});
  EXPECT_EQ(out.str(),
            R"({"P.w": {"axes": ["_"], "shape": [4], "values": [0.10000000149011612,2.0,"-inf","nan"]}, )"
            R"("n": {"axes": [], "shape": [], "values": [7]}})"
            "\n");
}

TEST(Progress, ASparklineAveragesAndMarksWhatIsNotFinite) {
  EXPECT_EQ(sparkline(Values{8, 6, 3, 3, 0, 0}, 3), "█▄▁");
  EXPECT_EQ(sparkline(Values{1, HUGE_VAL, 1}, 10), "▁×▁");
}

TEST(Progress, OnlyALongRunIsShown) {
  const ProgressBar::Clock::time_point start;
  std::ostringstream terminal;
  ProgressBar(terminal, "step", 100, 80, start).update(99, 1, start + 100ms);
  EXPECT_EQ(terminal.str(), "");

  ProgressBar bar(terminal, "step", 100, 80, start);
  bar.update(0, 2, start + 1ms);
  bar.update(24, 0.5, start + 30s);
  EXPECT_THAT(terminal.str(), AllOf(HasSubstr("step  25/100 ━━━━─"), HasSubstr("loss 0.5"), HasSubstr("█▁"),
                                    HasSubstr("1:30 left")));
}

TEST(Progress, ALoopThatStopsFarFromItsBoundLeavesItsCurveAndItsTime) {
  const ProgressBar::Clock::time_point start;
  std::ostringstream terminal;
  {
    ProgressBar bar(terminal, "k", 1'000'000'000, 100, start);
    for (int step = 0; step < 8; ++step) bar.update(step, 8 - step, start + step * 1s);
  }
  const std::string drawn = terminal.str();
  EXPECT_THAT(drawn.substr(drawn.rfind('\r')),
              AllOf(HasSubstr(" 8/1000000000"), HasSubstr("█▇▆▅▄▃▂▁  in 0:07")));
}

TEST(Progress, RunningMeansStayFewAndEvenlySpaced) {
  RunningMeans series;
  for (int value = 0; value < 1 << 14; ++value) series.add(value);
  ASSERT_EQ(series.means().size(), 2048);
  for (int at = 0; at < 2048; ++at) EXPECT_DOUBLE_EQ(series.means()[at], 8 * at + 3.5);
}

TEST(Progress, TheLineNeverWraps) {
  const ProgressBar::Clock::time_point start;
  for (int width = 1; width < 120; ++width) {
    std::ostringstream terminal;
    ProgressBar bar(terminal, "epoch", 100, width, start);
    for (int step = 0; step < 50; ++step)
      bar.update(step, -1.23456e-7 * step, start + (step == 49 ? 1s : 0s));
    const std::string drawn = terminal.str();
    EXPECT_LT(unicode::width(drawn.substr(1, drawn.find('\x1b') - 1)), width);
  }
}

}  // namespace
}  // namespace rosetta
