#pragma once

#include <span>
#include <vector>

#include "ir/graph.h"

// `(f, g) custom X` in the graph. The checker inlines both functions, g on stand-ins for Y and δ, and the
// sweep copies g's nodes with the real ones in their places. Three sorts of op::Custom hold that together.
// Each has the type of its first operand, and becomes it once all derivatives are taken.
//
//   sort    operands                                      fields
//   tie     (x, others…)                                  no values; `index` tells equal ties apart
//   rule    (call, X…, ties for Y…, ties for δ…, g's…)    how many leaves Y and X have; `index` is −1
//   value   (one of f's results, rule)                    the same, with `index` for that leaf of Y
//
// `call` is a tie to X, f's results and the position of every loop and weave around. So each iteration and
// slice applies g to its own δ, even where X is the same in all.
namespace rosetta {

enum class CustomSort { None, Tie, Rule, Value };
[[nodiscard]] CustomSort custom_sort(const Node& node);

struct CustomRule {
  NodeId call;
  std::vector<NodeId> arguments;
  std::vector<NodeId> values;    // stand-ins
  std::vector<NodeId> adjoints;  // likewise
  std::vector<NodeId> results;   // of g, one for each argument; a weave may give them further axes

  // All but g's results. `site` is another for each call.
  [[nodiscard]] static CustomRule start(Graph& graph, int site, std::vector<NodeId> arguments,
                                        std::span<const NodeId> computed, std::span<const NodeId> context);
  [[nodiscard]] static CustomRule of(const Node& rule);
  [[nodiscard]] static std::span<const NodeId> arguments_of(const Node& rule);

  // The leaves of Y.
  [[nodiscard]] std::vector<NodeId> build(Graph& graph) const;
};

}  // namespace rosetta
