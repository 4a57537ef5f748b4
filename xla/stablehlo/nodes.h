#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "ir/passes/range.h"
#include "xla/stablehlo/blocks.h"
#include "xla/stablehlo/interface.h"
#include "xla/stablehlo/outer_products.h"
#include "xla/stablehlo/windows.h"

namespace rosetta::stablehlo {

// The tensor of each node. It knows every kind but loops, whose positions, slots and results it is told.
class Nodes {
 public:
  Nodes(const Program& program, Builder& builder, Interface& interface);

  // Emits a node whose operands are emitted, unless that is better left to its users.
  void emit(NodeId id);
  void define(NodeId id, const Tensor& value) { values_.insert_or_assign(id, value); }
  // From now on an input is read from this tensor.
  void redirect(InputId input, const Tensor& value);

  // A whole node has the narrowest type that is known to hold it.
  [[nodiscard]] Tensor value(NodeId id);
  // In the type that the program's edge has for it.
  [[nodiscard]] Tensor stored(NodeId id) { return value(id, stored_type(id)); }
  [[nodiscard]] ElementType stored_type(NodeId id) const;
  [[nodiscard]] Tensor value(NodeId id, ElementType type);
  // The sizes of the node's axes that a loop has counted.
  [[nodiscard]] Lengths lengths(NodeId id);

 private:
  class Rules;

  // The contraction under a Spread, by its parts.
  struct Transposed {
    NodeId image;
    NodeId kernel;
    Windows windows;
  };
  [[nodiscard]] std::optional<Transposed> as_transposed_convolution(const Node& spread) const;
  // Loaded data stay narrow while they are only moved, and each user that computes widens them for itself.
  [[nodiscard]] Tensor narrow(NodeId id);
  [[nodiscard]] bool is_window(const Node& node) const;
  [[nodiscard]] Tensor rounded(NodeId id, const Tensor& x);

  const Program& program_;
  const Graph& graph_;
  Builder& builder_;
  Interface& interface_;
  passes::Ranges ranges_;
  std::unordered_set<NodeId> rounded_;
  std::unordered_map<NodeId, OuterProduct> outer_products_;  // by their reductions
  std::unordered_map<NodeId, Tensor> values_;
  std::unordered_map<NodeId, Quantised> quantised_;  // those whose tensors hold blocks
  std::unordered_set<NodeId> deferred_;  // emitted anew for each user that asks for their elements
};

}  // namespace rosetta::stablehlo
