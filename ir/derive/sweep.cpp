#include "ir/derive/sweep.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "ir/custom.h"
#include "ir/derive/array_rules.h"
#include "ir/derive/custom_rule.h"
#include "ir/edit/dependences.h"
#include "ir/edit/node_map.h"

namespace rosetta::derive {
namespace {

using namespace edit;

// A set that is small and quick for nodes that lie close together, as those of a slice do.
class NodeBits {
 public:
  void insert(NodeId node) { pages_[node.index() / kPage].set(node.index() % kPage); }
  [[nodiscard]] bool contains(NodeId node) const {
    const auto page = pages_.find(node.index() / kPage);
    return page != pages_.end() && page->second[node.index() % kPage];
  }

 private:
  static constexpr std::size_t kPage = 4096;
  std::unordered_map<std::size_t, std::bitset<kPage>> pages_;
};

// What the scopes of one derivative share.
struct Derivative {
  Algebra& algebra;
  Tapes& tapes;
  const NodeTest& is_target;
  NodeBits active;  // on a differentiable path from a target to the scalar
  std::map<NodeId, Adjoint> found;
};

// Sends adjoints back through the nodes of one loop's body, or through those outside any loop in the slice.
class Sweep {
 public:
  explicit Sweep(Derivative& derivative, RegionId region = {})
      : derivative_(derivative), algebra_(derivative.algebra), graph_(algebra_.graph()), region_(region) {}

  void send(NodeId node, Share share) {
    if (!is_active(node)) return;
    shares_of(node).push_back(std::move(share));
  }

  // Youngest first, so that a node has all its shares when its turn comes.
  void run() {
    const Span outer = graph_.span;
    while (!inside_.empty()) {
      auto [node, shares] = inside_.take_youngest();
      graph_.span = graph_[node].span;
      pass_back(node, std::move(shares));
    }
    graph_.span = outer;
  }

 private:
  [[nodiscard]] bool is_active(NodeId node) const { return derivative_.active.contains(node); }
  [[nodiscard]] bool is_inside(NodeId node) const {
    return !region_.valid() || graph_[node].free.contains(region_);
  }

  Shares& shares_of(NodeId node) { return is_inside(node) ? inside_[node] : outside_[node]; }

  Adjoint total_of(NodeId node, const Shares& shares) {
    return total(algebra_, graph_.axes_of(node), shares);
  }
  NodeId value_of(NodeId node, const Shares& shares) {
    return algebra_.value(total_of(node, shares), graph_.axes_of(node));
  }

  // A loss's adjoint of 1 is not.
  [[nodiscard]] bool is_worth_a_name(NodeId node, const Shares& shares) const {
    if (!algebra_.is_textbook() || shares.empty()) return false;
    if (derivative_.is_target(node)) return true;
    if (graph_.axes_of(node).empty() && shares.size() == 1 &&
        graph_[shares[0].adjoint.node].is<op::Constant>())
      return false;
    return algebra_.annotations()->named.contains(node) ||
           std::ranges::count_if(IdSet<NodeId>(graph_[node].operands),
                                 [&](NodeId operand) { return is_active(operand); }) > 1;
  }

  void pass_back(NodeId id, Shares shares) {
    const Node& node = graph_[id];
    if (node.is<op::Loop>()) return pass_through_loop(id);
    if (custom_sort(node) == CustomSort::Rule) return pass_through_rule(id);
    if (node.is<op::Carried>()) {
      carried_[id] = std::move(shares);
      return;
    }
    if (is_worth_a_name(id, shares)) shares = {{{algebra_.annotated(id, total_of(id, shares))}}};
    if (node.is<op::Result>() || node.is<op::Custom>()) {
      const int index = node.is<op::Result>() ? node.as<op::Result>()->index : node.as<op::Custom>()->index;
      results_[node.operands.back()].emplace(index, total_of(id, shares));
      static_cast<void>(inside_[node.operands.back()]);  // so that it has its turn
      return;
    }
    if (derivative_.is_target(id)) derivative_.found.emplace(id, total_of(id, shares));
    send_shares(
        algebra_, id, shares, [this](NodeId operand) { return is_active(operand); },
        [this](NodeId operand, Share share) { send(operand, std::move(share)); });
  }

  void pass_through_rule(NodeId rule) {
    const std::vector<Adjoint> shares = apply_custom_rule(algebra_, rule, results_.extract(rule).mapped());
    for (auto share = shares.begin(); const NodeId argument : CustomRule::arguments_of(graph_[rule]))
      send(argument, {*share++});
  }

  void pass_through_loop(NodeId node) {
    const Loop forward = Loop::of(graph_, node);
    const std::map<int, Adjoint> adjoints = std::move(results_.extract(node).mapped());
    Sweep body(derivative_, forward.region);
    Loop& reverse = body.reverse_;
    reverse = turned_round(graph_, forward);
    derivative_.tapes.enter(forward);
    const std::size_t first_adjoint = reverse.slots.size();

    // The adjoint of each slot is carried the other way.
    std::vector<Loop::Slot> active_slots;
    int index = 0;
    for (const Loop::Slot& slot : forward.slots) {
      const auto last = adjoints.find(index++);
      if (last == adjoints.end() && !is_active(slot.carried)) continue;
      active_slots.push_back(slot);
      body.send(slot.next, {{body.add_slot(slot.next, false)}});
      reverse.slots.back().first =
          value_of(slot.next, last == adjoints.end() ? Shares() : Shares{{last->second}});
    }
    for (const Loop::Stack& stack : forward.stacks) {
      const auto found = adjoints.find(index++);
      if (found == adjoints.end()) continue;
      Adjoint g = found->second;
      if (graph_.axes_of(g.node).contains(stack.axis)) {
        g.node = present_slice(graph_, g.node, stack.axis, reverse.region);
      }
      body.send(stack.value, {g});
    }

    body.run();
    for (std::size_t at = 0; at < active_slots.size(); ++at) {
      reverse.slots[first_adjoint + at].next =
          value_of(active_slots[at].first, body.carried_[active_slots[at].carried]);
    }
    const std::vector<Stacked> stacked = body.close_outside();
    for (const auto& [outer, slot] : body.running_) reverse.slots[slot].first = take(outer);

    derivative_.tapes.connect(forward, reverse);
    const Nodes results = reverse.results(graph_);
    for (std::size_t at = 0; at < active_slots.size(); ++at) {
      // A loop that does not run leaves its first values.
      if (forward.counted || is_active(active_slots[at].carried))
        send(active_slots[at].first, {{results[first_adjoint + at]}});
    }
    for (const auto& [outer, slot] : body.running_) send(outer, {{results[slot]}});
    for (std::size_t at = 0; at < stacked.size(); ++at) {
      Share share = stacked[at].share;
      share.adjoint.node = results[reverse.slots.size() + at];
      send(stacked[at].outer, std::move(share));
    }
  }

  NodeId add_slot(NodeId primal, bool is_sum) {
    const int slot = static_cast<int>(reverse_.slots.size());
    if (algebra_.is_textbook()) algebra_.annotations()->slots[{reverse_.region, slot}] = {primal, is_sum};
    reverse_.slots.push_back(
        {.carried = graph_.add(op::Carried{reverse_.region, slot}, {}, {graph_.axes_of(primal)})});
    return reverse_.slots.back().carried;
  }

  // The sum of a node's shares so far, which it loses. A reverse loop adds to that sum in place, so an outer
  // node's sum runs through a slot of each loop on the way.
  NodeId take(NodeId node) {
    Shares shares = std::exchange(shares_of(node), {});
    if (!is_inside(node) && running_.try_emplace(node, reverse_.slots.size()).second) {
      shares.insert(shares.begin(), Share{{add_slot(node, true)}});
    }
    return value_of(node, shares);
  }

  // A share of an outer node that is collected, one slice in each iteration.
  struct Stacked {
    NodeId outer;
    Share share;
  };

  // Gives the shares of outer nodes to the reverse loop. Those that it collects come back in their order.
  std::vector<Stacked> close_outside() {
    std::vector<Stacked> stacked;
    for (auto& [outer, shares] : outside_) {
      Shares summed;
      for (Share& share : shares) {
        if (collect(share)) {
          stacked.push_back({outer, std::move(share)});
        } else {
          summed.push_back(std::move(share));
        }
      }
      shares = std::move(summed);
      if (shares.empty()) continue;
      const NodeId next = take(outer);
      reverse_.slots[running_.at(outer)].next = next;
    }
    return stacked;
  }

  // If the share goes to the slice at the loop's position, collects it, and leaves the place of the stack.
  bool collect(Share& share) {
    auto* place = std::get_if<Share::Indexed>(&share.place);
    if (place == nullptr || reverse_.counted) return false;
    Nodes& indices = place->indices;
    const auto position = std::ranges::find_if(indices, [&](NodeId index) { return is_inside(index); });
    const auto is_fixed = [&](NodeId index) { return !is_inside(index) && graph_.axes_of(index).empty(); };
    if (position == indices.end() || !is_position(graph_, *position, region_) ||
        std::ranges::count_if(indices, is_fixed) + 1 != std::ssize(indices)) {
      return false;
    }
    const auto axis = place->axes.begin() + (position - indices.begin());
    if (!graph_.axes.is_as_long(*axis, graph_.region_axis(region_))) return false;

    reverse_.collect(share.adjoint.node, *axis);
    place->axes.erase(axis);
    indices.erase(position);
    if (indices.empty()) share.place = Share::Everywhere();
    return true;
  }

  Derivative& derivative_;
  Algebra& algebra_;
  Graph& graph_;
  RegionId region_;  // of the forward loop
  Loop reverse_;

  NodeMap<Shares> inside_;
  std::map<NodeId, Shares> outside_;
  std::map<NodeId, Shares> carried_;
  std::map<NodeId, std::map<int, Adjoint>> results_;  // for each inner loop or rule, by its result
  std::map<NodeId, std::size_t> running_;             // the slot that holds each outer node's sum
};

NodeBits active_nodes(const Graph& graph, const Nodes& slice, NodeId scalar, const NodeTest& is_target) {
  NodeBits active;
  if (std::ranges::any_of(slice, [&](NodeId node) { return graph[node].is<op::Loop>(); })) {
    const Dependences flow(graph, slice, differentiable_operands);
    const NodeSet useful = flow.upstream({&scalar, 1});
    for (const NodeId fed : flow.downstream(is_target)) {
      if (useful.contains(fed)) active.insert(fed);
    }
    return active;
  }
  // Without a loop nothing flows back, so one pass does; and the sweep never meets what does not feed the
  // scalar.
  const auto is_active = [&](NodeId node) { return active.contains(node); };
  for (const NodeId node : slice) {
    if (is_target(node) || std::ranges::any_of(differentiable_operands(graph[node]), is_active))
      active.insert(node);
  }
  return active;
}

}  // namespace

std::map<NodeId, Adjoint> sweep(Algebra& algebra, Tapes& tapes, const Nodes& slice, NodeId scalar,
                                const NodeTest& is_target) {
  Derivative derivative{algebra, tapes, is_target, active_nodes(algebra.graph(), slice, scalar, is_target)};

  Sweep outermost(derivative);
  outermost.send(scalar, {{algebra.graph().real(1)}});
  outermost.run();
  return std::move(derivative.found);
}

}  // namespace rosetta::derive
