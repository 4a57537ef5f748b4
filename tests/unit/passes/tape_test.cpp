// Undone updates and checkpoints: their derivatives to the third order, and what they keep.
#include <gmock/gmock.h>

#include <cmath>

#include "harness.h"
#include "ir/lower.h"

namespace rosetta::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using ::testing::SizeIs;

// Each makes Y from A and s by loops that change slices of a matrix, and read all of it.
const std::vector<std::string> kUpdates = {
    "M ← A\nfor j = ≢[b] { M[b=j] ← sin (s × M +.×[b] M[a=j]) }\nY ← M",
    "M ← A\nfor j = ≢[a] { M[a=j] ← M[a=0] × s ⋄ H[j] ← peek M ⋄ M[b=j] ← s ⋄ s ← peek M }\nY ← H",
    "M ← A\nfor i = 3 { for j = ≢[b] { M[a=i, b=j] ← s × peek M } }\nY ← M",
    "M ← A\nfor j = ≢[a] { if 2|j { M[a=j] ← s ⋄ s ← peek M } else { M[b=j] ← sin +/[b] M² } }\nY ← s × M",
    "M ← A\nfor k ≤ 6 { M[a=k] ← s × sin +/[a] M² } until k ≥ 3\nY ← M",
    "axis p = 2\nM ← A\nfor j = 4 { M[a = j + ⍳[p], b=1] ← (s + ⍳[p]) × peek M }\nY ← M",
    "for k ≤ 3 { I[k] ← k } until k = 1\nM ← A\nfor j = 4 { M[a = j + I] ← s × peek M }\nY ← M",
    "for j = 4 { M ← A ⋄ M[a=j] ← s ⋄ s ← peek M }\nY ← s",
    "f x ← { M ← A\nfor j = 4 { M[a = j + (x > 0.8)] ← x × sin +/[a] M² }\nM }\nY ← f¨[w] (⍳[w=2] + 0.5 × s)",
};

const std::vector<std::string> kLoops = {
    "h ← s\nif s > 0 { for i = 2 { for k ≤ 15 { h ← sin (h + A[a = 6|k, b=0]) } until k ≥ 5 } }\nY ← h",
    "M ← A\nfor j = 4 { old ← M[a=j] ⋄ M[a=j] ← s ⋄ s ← peek M ⋄ M[a=j] ← old }\nY ← s × M",
    "M ← A\nfor i = 3 { r ← M[a=i] ⋄ for j = 2 { M[a=i, b=j] ← peek (M × r[b=j]) } }\nY ← s × M",
    "h ← A[a=0]\nfor t = 36 { h ← sin (A[a = 6|t] + normal[b] + h × s) ⋄ H[t] ← h ⋄ z ← h² }\nY ← (H, z)",
    "h ← s ⋄ n ← 0\nfor t = 29 { n ← n + 2 ⋄ h ← sin (h + A[a = 6|n, b = 6|t]) ⋄ H[t] ← h ⋄ h }\nY ← H",
    "h ← s\nfor k ≤ 40 { h ← sin (h + s) ⋄ H[k] ← h } until k ≥ 17\nfor k { h ← cos (h × H[k]) }\nY ← A × h",
    "h ← s\nfor i = 5 { for j = 7 { if 3|(i+j) { h ← sin (h + A[a=i, b = 6|j]) } ⋄ H[i, j] ← h } }\nY ← H",
    "f x ← { n ← 3 + 9 × (x > 0.9)\nfor k ≤ 30 { x ← sin (x + s) } until k ≥ n\nx }\nY ← f¨[b] A[a=0]",
    "w ← A[a=0]\nfor step = 7 { w ← w − 0.1 × s × ∇w total sin (w × A[a=1]) }\nY ← w",
    "M ← A\nfor i = 4 { B ← M ⋄ for j = 5 { M[a=i, b=j] ← peek (M × B) } }\nY ← s × M",
};

std::string with_derivatives(const std::string& statements, int order) {
  std::string source = "A : [a=6, b=6] ⋄ s0 : []\ns ← s0\npeek X ← sin (0.1 × total X²)\n" + statements +
                       "\nL ← total sin Y\n";
  for (int level = 1; level < order; ++level) source += "L ← total sin (0.1 × ∇(A s0) L)\n";
  return source + "G ← ∇(A s0) L\noutput L, G\n";
}

// Each loop has this level, or the highest that it can.
std::vector<Tape> lower_at(Program& program, int level) {
  Checkpoints checkpoints;
  const Graph& graph = program.graph;
  for (const NodeId node : graph.reachable(program.roots())) {
    const auto* loop = graph[node].as<op::Loop>();
    if (loop == nullptr) continue;
    const AxisId axis = graph.region_axis(loop->region);
    checkpoints[axis] = std::min(level, highest_level(graph.axes, axis));
  }
  return lower(program, Backend::Native, checkpoints);
}

// Along one direction, in which every input moves.
void expect_slope_matches(const std::string& source) {
  constexpr double kStep = 1e-6;
  const Program program = lowered(source, true);
  const std::vector<Values> outputs = outputs_of(program);
  double predicted = 0;
  const auto move_by = [&](double length) {
    predicted = 0;
    for (std::size_t input = 0; input < 2; ++input) {
      for (int at = 0; double& element : program.inputs[input].data->elements<double>()) {
        element += length * std::cos(at);
        predicted += outputs[1 + input][at] * std::cos(at);
        ++at;
      }
    }
    return outputs_of(program)[0][0];
  };
  const double ahead = move_by(kStep);
  const double slope = (ahead - move_by(-2 * kStep)) / (2 * kStep);
  EXPECT_NEAR(predicted, slope, 1e-5 * (1 + std::abs(slope))) << source;
}

void expect_checkpoints_change_nothing(const std::string& source) {
  const Program plain = lowered(source, true);
  const std::vector<Values> wanted = outputs_of(plain);
  for (int level = 1; level <= 4; ++level) {
    Program program = checked(source);
    lower_at(program, level);
    const std::vector<Values> outputs = outputs_of(program);
    for (std::size_t at = 0; at < wanted.size(); ++at)
      EXPECT_THAT(outputs[at], Pointwise(DoubleNear(1e-9), wanted[at])) << source << "level " << level;
    EXPECT_THAT(nodes_named(program, "effect"), SizeIs(nodes_named(plain, "effect").size())) << source;
  }
}

double taped_elements(const std::string& source, int level = 0) {
  Program program = checked(source);
  double bytes = 0;
  for (const Tape& tape : lower_at(program, level)) bytes += tape.bytes;
  return bytes / sizeof(double);
}

TEST(Tapes, GiveTheSlopesOfFiniteDifferences) {
  for (const auto& programs : {kUpdates, kLoops}) {
    for (const std::string& statements : programs) {
      for (int order = 1; order <= 3; ++order) expect_slope_matches(with_derivatives(statements, order));
    }
  }
}

TEST(Tapes, GiveTheSameValuesFromCheckpoints) {
  for (const auto& programs : {kUpdates, kLoops}) {
    for (const std::string& statements : programs) {
      for (int order = 1; order <= 2; ++order)
        expect_checkpoints_change_nothing(with_derivatives(statements, order));
    }
  }
}

TEST(Tapes, KeepOverwrittenSlicesAtAnyOrder) {
  for (const std::string& statements : kUpdates) {
    for (int order = 1; order <= 2; ++order) {
      std::string source = with_derivatives(statements, order);
      const double small = taped_elements(source.replace(source.find("a=6, b=6"), 8, "a=50, b=50"));
      const double large = taped_elements(source.replace(source.find("a=50, b=50"), 10, "a=99, b=99"));
      const bool grows = statements.find("j = ≢") != std::string::npos;
      EXPECT_LT(large, (grows ? 4.1 : 2.1) * small) << source;
    }
  }
}

TEST(Tapes, KeepWhatIsReadIfThatIsLess) {
  EXPECT_EQ(taped_elements("A : [a=1000]\nM ← A\nfor j = 10 { M[a=j+1] ← M[a=j] × M[a=j+2] }\nG ← ∇A +/M"),
            20);
}

TEST(Tapes, ShrinkWithEachLevelOfCheckpoints) {
  const std::string start = "w : [n=100]\nh ← w\n";
  const std::string step = " { h ← sin (h × +/ h × w) }";
  for (const std::string& loop :
       {"for t = 10000" + step, "for t = 10007" + step, "for t ≤ 10000" + step + " until 0 > +/h"}) {
    const std::string source = start + loop + "\nG ← ∇w +/h\n";
    EXPECT_GE(taped_elements(source), 10000 * 100) << loop;
    EXPECT_LT(taped_elements(source, 2), 210 * 100) << loop;
    EXPECT_LT(taped_elements(source, 4), 70 * 100) << loop;
    EXPECT_LT(taped_elements(source + "G ← ∇w +/G²", 2), 2000 * 100) << loop;
  }
  const std::string nested = start + "for a = 100 { for b = 100" + step + " }\nG ← ∇w +/h";
  EXPECT_GE(taped_elements(nested), 10000 * 100);
  EXPECT_LT(taped_elements(nested, 1), 210 * 100);
}

TEST(Tapes, OfManySegmentsAddToAScannedArrayInPlace) {
  Program program = checked("X : [t=10007, n=4]\nh : [n] ← 0\nfor t { h ← sin (h + X[t]) }\nG ← ∇X +/h");
  lower_at(program, 2);
  for (const NodeId sum : nodes_named(program, "add"))
    EXPECT_LE(program.graph.axes.volume(program.graph.axes_of(sum)), 4);
}

}  // namespace
}  // namespace rosetta::testing
