#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "codegen/plan/plan.h"
#include "ir/program.h"

namespace rosetta::plan {

// Where each axis of a node is read.
using Coordinates = std::map<AxisId, Linear>;

// The buffer that holds a node. A buffer's dimensions are the node's axes, sorted.
struct Binding {
  BufferId buffer;
  // If not empty, the buffer has a margin, and is read at these indices of the node's axes.
  std::vector<Affine> through;
  double magnitude = 0x1p63;  // no whole element is further from 0
};

// What the nests of a program can see.
struct LoweringContext {
  const Program& program;
  Plan& plan;
  std::unordered_map<NodeId, Binding> bindings;
  std::vector<RegionId> regions;  // the open loops, outermost first

  [[nodiscard]] Linear position(RegionId region) const;
  // An axis's size in this call, and the same only if it varies.
  [[nodiscard]] Linear size(AxisId axis) const;
  [[nodiscard]] std::optional<Length> length(AxisId axis) const;
};

[[nodiscard]] Linear evaluate(const Affine& index, const Coordinates& at);

// Writes one nest. A node that has no buffer is computed in place, and a view is only index arithmetic.
class NestBuilder {
 public:
  explicit NestBuilder(const LoweringContext& context);

  // Adds a loop for each axis.
  Coordinates loops(const AxisSet& axes, NestLoop::Role role = NestLoop::Role::Free);
  // `count` is its length, unless that is constant.
  Linear loop(AxisId axis, std::int64_t extent, const Linear& count = {});

  ExprId value(NodeId node, const Coordinates& at);
  // The value of a Reduce or a Contract, which adds its loops.
  ExprId reduction(NodeId node, Coordinates at);
  ExprId reduce(ScalarOp op, ExprId term, NodeId blamed);
  // Faults at an Effect that asserts, unless its value is true everywhere.
  ExprId assertion(NodeId effect);
  // A whole scalar, brought to a size from 1 to the axis's.
  ExprId nearest_size(NodeId scalar, AxisId axis);
  ExprId load(Access access);
  ExprId zero() { return add(constant_expr(ValueType::Whole, 0), 0); }
  // A whole node's value, as an index.
  Linear index_at(NodeId node, const Coordinates& at) {
    return index(converted(value(node, at), ValueType::Whole));
  }
  [[nodiscard]] double magnitude(ExprId value) const { return magnitudes_[value.index()]; }

  void store(Access access, ExprId value);
  void add_to(Access access, ExprId value, NodeId blamed, ScalarOp by = ScalarOp::Add);
  [[nodiscard]] Nest finish(bool running = false) &&;

 private:
  ExprId add(Expr expr, double magnitude = 0x1p63);
  ExprId converted(ExprId value, ValueType type);
  [[nodiscard]] Linear index(ExprId value) const;
  ExprId index_expr(const Linear& linear);
  ExprId compute(NodeId id, const Coordinates& at);
  ExprId map(ScalarOp op, std::vector<ExprId> operands, NodeId blamed);
  ExprId index_arithmetic(ScalarOp op, const std::vector<ExprId>& operands);
  ExprId exact_comparison(ScalarOp op, const std::vector<ExprId>& operands);
  [[nodiscard]] ValueType common_type(std::span<const ExprId> operands) const;

  const LoweringContext& context_;
  const Graph& graph_;
  ValueType real_;
  Nest nest_;
  std::vector<double> magnitudes_;
  std::map<std::pair<NodeId, std::vector<Linear>>, ExprId> known_;
};

}  // namespace rosetta::plan
