#include "ir/passes/flow.h"

#include <algorithm>
#include <utility>

#include "ir/passes/loop.h"
#include "ir/typing.h"

namespace rosetta::passes {
namespace {

// Marks on a sorted list of nodes. Flat arrays keep a search through millions of nodes in cache.
class Marks {
 public:
  explicit Marks(const Nodes& nodes) : nodes_(nodes), marked_(nodes.size()) {}

  // Does nothing for a node that is marked already, or is not in the list.
  void mark(NodeId node) {
    const auto place = std::ranges::lower_bound(nodes_, node);
    if (place == nodes_.end() || *place != node || marked_[place - nodes_.begin()]) return;
    marked_[place - nodes_.begin()] = true;
    unvisited_.push_back(node);
  }

  // Visits each marked node, which may mark more, and returns them all.
  NodeSet spread(const std::function<void(NodeId)>& visit) {
    while (!unvisited_.empty()) {
      const NodeId node = unvisited_.back();
      unvisited_.pop_back();
      visit(node);
    }
    NodeSet found(nodes_.size());
    for (std::size_t at = 0; at < nodes_.size(); ++at) {
      if (marked_[at]) found.insert(nodes_[at]);
    }
    return found;
  }

 private:
  const Nodes& nodes_;
  std::vector<bool> marked_;
  Nodes unvisited_;
};

}  // namespace

Flow::Flow(const Graph& graph, Nodes nodes, Feeders feeders)
    : graph_(graph), nodes_(std::move(nodes)), feeders_(feeders) {
  for (const NodeId node : nodes_) {
    if (!graph[node].is<op::Loop>()) continue;
    for (const Loop::Slot& slot : Loop::of(graph, node).slots) {
      if (!slot.carried.valid()) continue;
      Nodes& values = slot_values_[slot.carried];
      values.insert(values.end(), {slot.first, slot.next});
    }
  }
}

Nodes Flow::sources(NodeId id) const {
  const Node& node = graph_[id];
  if (node.is<op::Loop>()) return {};
  if (const auto* result = node.as<op::Result>()) {
    return sources_of_result(graph_[node.operands[0]], result->index);
  }
  if (const auto slot = slot_values_.find(id); slot != slot_values_.end()) return slot->second;
  const std::span<const NodeId> feeders = feeders_(node);
  return {feeders.begin(), feeders.end()};
}

NodeSet Flow::upstream(std::span<const NodeId> roots) const {
  Marks marks(nodes_);
  for (const NodeId root : roots) marks.mark(root);
  return marks.spread([&](NodeId node) {
    for (const NodeId source : sources(node)) marks.mark(source);
  });
}

NodeSet Flow::downstream(const NodeTest& is_seed) const {
  using Edge = std::pair<NodeId, NodeId>;  // a source and its user
  std::vector<Edge> edges;
  Marks marks(nodes_);
  for (const NodeId node : nodes_) {
    const Nodes from = sources(node);
    for (const NodeId source : from) edges.emplace_back(source, node);
    if (is_seed(node) || std::ranges::any_of(from, is_seed)) marks.mark(node);
  }
  std::ranges::sort(edges);
  return marks.spread([&](NodeId node) {
    for (const Edge& edge : std::ranges::equal_range(edges, node, {}, &Edge::first)) marks.mark(edge.second);
  });
}

}  // namespace rosetta::passes
