// What the language tests cannot reach or see. They cover the rest of the interpreter.
#include "ir/reference/interpreter.h"

#include <gmock/gmock.h>

#include <string>

namespace rosetta {
namespace {

using ::testing::ElementsAre;

class QuietHost : public Host {
  void perform(const Effect&, std::span<const Array>) override {}
};

class InterpreterTest : public ::testing::Test {
 protected:
  AxisId axis(std::int64_t size) { return graph.axes.add({"a", size}); }
  NodeId iota(AxisId along) { return graph.add(op::Coordinate{along}); }

  std::vector<double> values(NodeId node) {
    program.outputs = {{{.order = graph.axes_of(node).items()}, node}};
    const Array array = interpret(program, host).at(0).converted(DType::F64);
    return {array.elements<double>().begin(), array.elements<double>().end()};
  }

  std::string fault(NodeId node) {
    try {
      values(node);
    } catch (const Error& error) {
      return error.diagnostic.name;
    }
    return "none";
  }

  Program program;
  Graph& graph = program.graph;
  QuietHost host;
};

TEST_F(InterpreterTest, AReversedLoopCountsDownAndCollectsAtItsPosition) {
  const AxisId t = axis(3);
  const RegionId region = graph.new_region(t);
  const NodeId sum =
      graph.map(ScalarOp::Add, {graph.add(op::Carried{region, 0}), graph.add(op::Position{region})});
  const NodeId loop = graph.close_loop({region, 1, {t}, true}, {graph.whole(0), sum, sum});
  EXPECT_THAT(values(graph.result(loop, 1)), ElementsAre(3, 3, 2));
}

TEST_F(InterpreterTest, AnUpdateLeavesTheInputAndOtherReadersAlone) {
  const AxisId a = axis(2);
  program.inputs = {{.port = {.order = {a}}, .data = Array(DType::F64, {2})}};
  const NodeId input = graph.add(op::Input{InputId(0)}, {}, {{a}});
  const NodeId once = graph.add(op::Update{{a}}, {input, graph.real(1), graph.whole(0)});
  const NodeId twice = graph.add(op::Update{{a}}, {once, graph.real(5), graph.whole(1)});
  EXPECT_THAT(values(graph.map(ScalarOp::Add, {once, twice})), ElementsAre(2, 5));
  EXPECT_THAT(values(input), ElementsAre(0, 0));
}

TEST_F(InterpreterTest, ReadsASliceOfAnOuterProductThatNoMemoryHolds) {
  const AxisId a = axis(1'000'000);
  const AxisId b = axis(1'000'000);
  const AxisId few = axis(2);
  const NodeId product = graph.map(ScalarOp::Multiply, {iota(a), iota(b)});
  EXPECT_THAT(values(graph.view(product, {{a, {{{few}}, 7}}, {b, {{}, 1000}}}, {few})),
              ElementsAre(7000, 8000));
}

TEST_F(InterpreterTest, RefusesAnArrayThatNoMemoryHolds) {
  EXPECT_EQ(fault(iota(axis(std::int64_t{1} << 61))), "out-of-memory");
}

TEST_F(InterpreterTest, ScatteredSumsStayAccurateInF32) {
  program.precision = Precision::F32;
  const AxisId one = axis(1);
  const AxisId many = axis(100'000);
  const NodeId base = graph.broadcast(graph.real(0), {one});
  const NodeId tenths = graph.broadcast(graph.real(0.1), {many});
  const NodeId sum = graph.add(op::Scatter{{one}}, {base, tenths, graph.broadcast(graph.whole(0), {many})});
  EXPECT_NEAR(values(sum).at(0), 10'000, 1e-2);
}

TEST_F(InterpreterTest, StopsWhenInterrupted) {
  const AxisId endless = axis(std::int64_t{1} << 60);
  host.interrupted = 1;
  EXPECT_EQ(fault(graph.reduce(ScalarOp::Max, iota(endless), {endless})), "interrupted");
}

TEST_F(InterpreterTest, EvaluatesConstantsInF64ThroughWeaves) {
  program.precision = Precision::F32;
  const AxisId a = axis(3);
  const RegionId region = graph.new_region(a);
  const NodeId each = graph.map(ScalarOp::Add, {graph.add(op::Position{region}), graph.real(16777216)});
  const NodeId woven = graph.add(op::Weave{region, a}, {graph.variable(each)});
  EXPECT_EQ(evaluate_constant(program, graph.reduce(ScalarOp::Add, woven, {a})), Scalar(50331651.0));
}

}  // namespace
}  // namespace rosetta
