#pragma once

#include <vector>

#include "ir/edit/constants.h"

namespace rosetta::edit {

// Replaces each textbook formula by one that neither overflows nor cancels, and has the same derivatives:
//
//   (*Z) ÷ +/*Z         becomes   softmax Z, which is one Formula node, as the next two are
//   ⍟ softmax Z         becomes   logsoftmax Z
//   ⍟ +/*Z              becomes   logsumexp Z
//   ⍟ (+/*Z) ÷ n        becomes   (logsumexp Z) − ⍟n
//
// The element-wise ones, such as ⍟ (1 + *X), are a table of equations.
// It sees through indexing and rearranging, but not through a Variable, which a derivative may yet need.
class Stabiliser {
 public:
  Stabiliser(Graph& graph, Constants& constants) : graph_(graph), constants_(constants) {}

  // For a node whose operands have been through it. Its own results stay as they are.
  [[nodiscard]] NodeId operator()(NodeId node);

 private:
  // Each gives no valid id if its argument is not of its form.
  NodeId softmax(NodeId quotient);
  NodeId logarithm(NodeId x);
  NodeId log_of_sum(NodeId sum);
  NodeId exponent(NodeId exponential);

  // *z, summed over some axes.
  struct Exponentials {
    NodeId z;
    AxisSet over;
    std::vector<NodeId> masks;  // of the axes among those that are padded
  };
  // One part for a sum of exponentials, or one for each leaf for a tuple's `total` of them.
  std::vector<Exponentials> summed_exponentials(NodeId sum);
  NodeId formula(op::Formula::Kind kind, const Exponentials& part);
  // The logsumexp of each part, along a new axis.
  Exponentials stacked(const std::vector<Exponentials>& parts);

  Graph& graph_;
  Constants& constants_;
};

// Whether the node might be a step of a textbook formula, other than its argument.
[[nodiscard]] bool may_be_step(const Graph& graph, NodeId node);

}  // namespace rosetta::edit
