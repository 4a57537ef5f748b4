#pragma once

#include "ir/passes/constants.h"

namespace rosetta::passes {

// Replaces each textbook formula by one that cannot overflow and has the same derivatives. With m the
// maximum of Z, detached:
//
//   (*Z) ÷ +/*Z         becomes   (*Z−m) ÷ +/*Z−m
//   ⍟ +/*Z              becomes   m + ⍟ +/*Z−m
//   ⍟ of that softmax   becomes   (Z−m) − ⍟ +/*Z−m
//   ÷ 1 + *−X           becomes   logistic X
//   ⍟ 1 + *X            becomes   softplus X
//   ⍟ logistic X        becomes   −softplus −X
//   ⍟ 1 − logistic X    becomes   −softplus X
//
// It sees through indexing and rearranging, but not through a Variable, which a derivative may yet need.
class Stabiliser {
 public:
  Stabiliser(Graph& graph, Constants& constants) : graph_(graph), constants_(constants) {}

  // For a node whose operands have been through it. Its own results stay as they are.
  [[nodiscard]] NodeId operator()(NodeId node);

 private:
  // Each gives no valid id if its argument is not of its form.
  using Form = NodeId (Stabiliser::*)(NodeId);

  NodeId under_rearranging(NodeId node, Form form);

  NodeId softmax(NodeId quotient);
  NodeId logistic(NodeId quotient);
  NodeId logarithm(NodeId x);
  NodeId log_of_sum(NodeId sum);

  NodeId exponent(NodeId exponential);
  NodeId exponent_of_one_plus(NodeId sum);
  NodeId logit(NodeId logistic);

  NodeId shifted(NodeId z, const AxisSet& over);

  Graph& graph_;
  Constants& constants_;
};

// Whether the node might be a step of a textbook formula, other than its argument.
[[nodiscard]] bool may_be_step(const Graph& graph, NodeId node);

// Whether the node is (*Z) ÷ +/*Z, with both exponentials one node.
[[nodiscard]] bool is_softmax(const Graph& graph, const Node& node);

// Whether it is such a softmax, of a Z from which its maximum has been taken.
[[nodiscard]] bool is_stable_softmax(const Graph& graph, const Node& node);

}  // namespace rosetta::passes
