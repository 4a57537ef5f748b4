#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/host.h"
#include "ir/reference/tensor.h"

namespace rosetta::reference {

// The meaning of each kind of node that computes an array from arrays, one element at a time.
class Arrays {
 public:
  Arrays(const Program& program, Precision precision, const Host& host)
      : graph_(program.graph),
        axes_(program.graph.axes),
        precision_(precision),
        host_(host),
        point_(program.graph.axes.count()) {}

  // It may reuse an operand that nothing else holds. With `on_demand`, it stores nothing.
  [[nodiscard]] Value compute(NodeId id, std::vector<Value> operands, bool on_demand);

  // Zeros, with these axes, to hold a value of that node. Throws an Error if they do not fit in memory.
  [[nodiscard]] Value allocate(NodeId id, const AxisOrder& order, DType dtype);
  [[nodiscard]] Value scalar(NodeId id, const Scalar& value);
  // A loop's slot as the Carried or Result node `id` has it: a whole value may have to become real.
  [[nodiscard]] Value conformed(NodeId id, Value value);
  // Writes the value of node `id` into one coordinate of `stack`.
  void collect(Tensor& stack, AxisId axis, std::int64_t position, NodeId id, const Tensor& value);
  [[nodiscard]] Array in_order(NodeId id, const Tensor& value, const AxisOrder& order);

  [[nodiscard]] bool is_true_everywhere(NodeId id, const Tensor& value);

  [[nodiscard]] DType dtype(NodeId id) const;
  void stop_if_interrupted() const;

 private:
  using Operands = std::vector<Value>;

  // Kinds whose every element can be computed by itself.
  [[nodiscard]] Formula formula(NodeId id, const Operands& operands);
  [[nodiscard]] Scalar map(NodeId id, ScalarOp op, const Operands& operands);
  [[nodiscard]] Scalar reduce(NodeId id, const op::Reduce& reduce, const Operands& operands);
  [[nodiscard]] Scalar contract(NodeId id, const op::Contract& contract, const Operands& operands);
  [[nodiscard]] Scalar view(NodeId id, const op::View& view, const Operands& operands);
  [[nodiscard]] Scalar check_index(NodeId id, AxisId axis, const Operands& operands);
  [[nodiscard]] Scalar gather(const op::Gather& gather, const Operands& operands);

  // Kinds that are computed whole.
  [[nodiscard]] Value scan(NodeId id, const op::Scan& scan, const Operands& operands);
  [[nodiscard]] Value spread(NodeId id, const op::Spread& spread, const Operands& operands);
  [[nodiscard]] Value scatter(NodeId id, ScalarOp op, const AxisOrder& indexed, Operands operands);
  [[nodiscard]] Value routine(NodeId id, const op::Routine& routine, const Operands& operands);
  [[nodiscard]] Value update(NodeId id, const op::Update& update, Operands operands);
  [[nodiscard]] Value crop(NodeId id, const op::Crop& crop, const Operands& operands);
  [[nodiscard]] Value concatenate(NodeId id, const op::Concatenate& concatenate, const Operands& operands);

  // Moves the point over every coordinate of the axes.
  void for_each(std::span<const AxisId> axes, const auto& visit);
  [[nodiscard]] Value stored(NodeId id, const AxisOrder& order, DType dtype, const auto& element);
  // The value itself if it has that type and no other holder, or else a copy.
  [[nodiscard]] Value writable(NodeId id, Value value, DType dtype);
  // False if the map leaves its source at this point.
  [[nodiscard]] bool follow(Point::Detour& detour, const IndexMap& map);
  // The indices are the last of the operands.
  void follow(Point::Detour& detour, const std::vector<AxisId>& axes, const Operands& operands);
  [[nodiscard]] Scalar apply(NodeId id, ScalarOp op, std::span<const Scalar> operands,
                             Precision precision) const;
  // The element as the node's type has it: a whole number may become real, and a real is rounded.
  [[nodiscard]] Scalar converted(NodeId id, const Scalar& element) const;

  class Accumulator;

  const Graph& graph_;
  AxisTable axes_;  // with the present size of each that is cropped
  Precision precision_;
  const Host& host_;
  Point point_;
  double bytes_in_use_ = 0;
};

}  // namespace rosetta::reference
