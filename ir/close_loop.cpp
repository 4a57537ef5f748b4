// Settles which carried values are whole. A loop's body is built once, on the guess that a slot is whole if
// its first value is; where that was wrong, realness spreads from the slot along a worklist.
#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "ir/typing.h"

namespace rosetta {
namespace {

// For each node, those whose element type may follow from its own.
using Dependents = std::unordered_map<NodeId, std::vector<NodeId>>;

// The first and next values that a Carried node takes from a loop over its region.
std::vector<NodeId> values_carried(const Node& loop, const Node& carried) {
  const int slot = carried.as<op::Carried>()->slot;
  return slot < loop.as<op::Loop>()->slots ? sources_of_result(loop, slot) : std::vector<NodeId>{};
}

Dependents find_dependents(const Graph& graph, NodeId oldest) {
  Dependents dependents;
  const auto link = [&](const std::vector<NodeId>& sources, NodeId dependent) {
    for (const NodeId source : sources) dependents[source].push_back(dependent);
  };
  for (std::size_t index = graph.size(); index-- > oldest.index();) {
    const NodeId id(index);
    const Node& node = graph[id];
    if (const auto* loop = node.as<op::Loop>()) {
      for (const NodeId carried : graph.carried(loop->region)) {
        link(values_carried(node, graph[carried]), carried);
        oldest = std::min(oldest, carried);  // an inner loop's slot may be older than the outer's
      }
    } else if (node.is<op::Result>() && graph[node.operands[0]].is<op::Loop>()) {
      link(sources_of_result(graph[node.operands[0]], node.as<op::Result>()->index), id);
    } else {
      link(node.operands, id);
    }
  }
  return dependents;
}

}  // namespace

NodeId Graph::close_loop(op::Loop loop, std::vector<NodeId> operands) {
  const std::vector<NodeId>& slots = carried(loop.region);
  const NodeId closed = add(std::move(loop), std::move(operands));

  std::vector<NodeId> turned_real;
  const auto make_real = [&](NodeId node) {
    Element& element = nodes_[node.index()].type.element;
    if (element != Element::Whole) return;
    element = Element::Real;
    turned_real.push_back(node);
  };
  for (const NodeId slot : slots) {
    for (const NodeId value : values_carried((*this)[closed], (*this)[slot])) {
      if ((*this)[value].type.element == Element::Real) make_real(slot);
    }
  }
  if (turned_real.empty()) return closed;

  Dependents dependents = find_dependents(*this, slots.front());
  while (!turned_real.empty()) {
    const NodeId source = turned_real.back();
    turned_real.pop_back();
    for (const NodeId dependent : dependents[source]) {
      const Node& node = (*this)[dependent];
      if (node.type.element != Element::Whole) continue;
      if (node.is<op::Carried>() ||
          infer_type(*this, node.operation, node.operands, node.type).element == Element::Real) {
        make_real(dependent);
      }
    }
  }
  return closed;
}

}  // namespace rosetta
