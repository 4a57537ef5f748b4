#pragma once

#include <optional>
#include <unordered_map>

#include "ir/edit/constants.h"

namespace rosetta::passes {

// From a place that is known only at run time, all of a node's elements along an axis have one value.
struct HiddenTail {
  enum class Value { Zero, One, MinusInfinity, Infinity };

  AxisId axis;
  NodeId start;  // a whole scalar, which may lie outside the axis
  Value value = Value::Zero;
};

// Follows each mask such as `⍳[t] ≤ now` through the nodes that it hides. What it hides is taken to be
// finite.
class HiddenTails {
 public:
  explicit HiddenTails(Program& program) : graph_(program.graph), constants_(program) {}

  // A node's operands come first.
  void learn(NodeId node);
  [[nodiscard]] std::optional<HiddenTail> of(NodeId node) const;

 private:
  using Value = HiddenTail::Value;

  [[nodiscard]] std::optional<HiddenTail> of_comparison(const Node& node, bool is_strict);
  [[nodiscard]] std::optional<HiddenTail> of_map(const Node& node, ScalarOp op);
  [[nodiscard]] std::optional<HiddenTail> of_where(const Node& node);
  [[nodiscard]] std::optional<HiddenTail> of_view(const Node& node, const IndexMap& map) const;
  // The node's value in another's tail, if it is known.
  [[nodiscard]] std::optional<Value> within(const HiddenTail& tail, NodeId node);
  [[nodiscard]] bool is_from_run_time(NodeId node) const;

  Graph& graph_;
  edit::Constants constants_;
  std::unordered_map<NodeId, HiddenTail> tails_;
};

}  // namespace rosetta::passes
