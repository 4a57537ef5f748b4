#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "ir/node.h"

namespace rosetta {

// A flat, growing list of pure nodes. Every node enters through add(), which works out and checks its type,
// and returns the existing node if there is an equal one. References to nodes stay valid as the graph grows.
class Graph {
 public:
  AxisTable axes;
  Span span;                   // given to the nodes added from now on
  std::size_t superseded = 0;  // nodes that a pass is replacing, which do not count towards the limit

  [[nodiscard]] const Node& operator[](NodeId node) const { return nodes_[node.index()]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const AxisSet& axes_of(NodeId node) const { return (*this)[node].type.axes; }

  // `given` supplies what the operands cannot: the type of an Input or a Carried, and the axes of a View.
  NodeId add(Operation operation, std::vector<NodeId> operands = {}, Type given = {});
  // The node's operation on other operands.
  NodeId with_operands(NodeId node, std::vector<NodeId> operands);

  RegionId new_region(AxisId axis);
  // The axis whose size is the region's number of iterations.
  [[nodiscard]] AxisId region_axis(RegionId region) const { return regions_.at(region.index()).axis; }
  // The region's Carried nodes, oldest first.
  [[nodiscard]] const std::vector<NodeId>& carried(RegionId region) const {
    return regions_.at(region.index()).carried;
  }

  // Adds a Loop whose slots were assumed whole wherever their first value is. A slot whose next value turned
  // out real becomes real, in place, along with every node that depends on it.
  NodeId close_loop(op::Loop loop, std::vector<NodeId> operands);

  // Shorthands for add().
  NodeId whole(std::int64_t value);
  NodeId real(double value);
  NodeId size(SizeId formula);
  NodeId size_of(const AxisSet& of);
  NodeId map(ScalarOp op, std::vector<NodeId> operands);
  NodeId as_real(NodeId x);                                   // x itself if it is real
  NodeId reduce(ScalarOp op, NodeId x, const AxisSet& over);  // x itself over no axes
  NodeId contract(NodeId a, NodeId b, const AxisSet& over);
  NodeId result(NodeId several, int index);
  std::vector<NodeId> gradients(NodeId scalar, std::vector<NodeId> targets);  // one for each
  NodeId variable(NodeId x);
  // Source axes that `changed` leaves out pass through. The fill is dropped if it is never read.
  NodeId view(NodeId source, std::vector<IndexMap::Entry> changed, AxisSet result, NodeId fill = {});
  NodeId broadcast(NodeId x, const AxisSet& result);  // x itself if it has them all
  NodeId rename(NodeId x, const std::vector<std::pair<AxisId, AxisId>>& from_to);

  // The nodes that the roots depend on, themselves included, oldest first. With `enter`, only those that pass
  // it, and are reached through others that do.
  [[nodiscard]] std::vector<NodeId> reachable(std::span<const NodeId> roots,
                                              const std::function<bool(NodeId)>& enter = {}) const;

 private:
  struct Region {
    AxisId axis;
    std::vector<NodeId> carried;
  };

  struct Slot {
    std::uint32_t hash = 0;
    NodeId node;  // none in an empty slot
  };

  void grow_index();

  std::deque<Node> nodes_;
  std::vector<Slot> by_hash_;  // open addressing; its size is a power of 2, and it is at most half full
  std::vector<Region> regions_;
  std::int64_t variables_ = 0;
};

}  // namespace rosetta
