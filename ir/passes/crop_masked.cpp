#include "ir/passes/crop_masked.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "ir/edit/views.h"
#include "ir/passes/hidden_tails.h"

namespace rosetta::passes {
namespace {

using namespace edit;

// The first so many coordinates of an axis; or all of a node, if there is no valid axis.
struct Prefix {
  AxisId axis;
  NodeId length;
  friend auto operator<=>(const Prefix&, const Prefix&) = default;
};

bool is_identity(HiddenTail::Value value, ScalarOp reduction) {
  using enum HiddenTail::Value;
  if (reduction == ScalarOp::Add) return value == Zero;
  if (reduction == ScalarOp::Multiply) return value == One;
  return value == (reduction == ScalarOp::Max ? MinusInfinity : Infinity);
}

AxisSet with_axis(AxisSet axes, AxisId from, AxisId to) {
  if (!axes.contains(from)) return axes;
  axes.erase(from);
  axes.insert(to);
  return axes;
}

class Cropper {
 public:
  explicit Cropper(Program& program)
      : program_(program),
        graph_(program.graph),
        nodes_(graph_.reachable(program.roots())),
        tails_(program),
        rewriter_(graph_) {}

  void run() {
    for (const NodeId node : nodes_) tails_.learn(node);
    for (const NodeId root : program_.roots()) want(root, {});
    for (const NodeId node : std::views::reverse(nodes_)) choose(node);
    if (worked_on_.empty()) return;
    rebuild(nodes_);
    rewriter_.move_roots(program_);
  }

 private:
  void want(NodeId node, Prefix prefix) {
    if (!graph_.axes_of(node).contains(prefix.axis)) prefix = {};
    const auto [entry, is_new] = wanted_.try_emplace(node, prefix);
    if (entry->second != prefix) entry->second = {};
  }

  // The part of its operands that a reduction or a crop needs, whatever is wanted of it.
  Prefix own_prefix(const Node& node) {
    if (const auto* crop = node.as<op::Crop>()) {
      cropped_axes_.try_emplace({crop->from, node.operands[1]}, crop->to);
      return {crop->from, node.operands[1]};
    }
    const auto* reduce = node.as<op::Reduce>();
    const auto* contract = node.as<op::Contract>();
    if (reduce == nullptr && contract == nullptr) return {};
    for (const NodeId operand : node.operands) {
      const std::optional<HiddenTail> tail = tails_.of(operand);
      if (tail && (reduce != nullptr ? reduce->axes : contract->axes).contains(tail->axis) &&
          is_identity(tail->value, reduce != nullptr ? reduce->op : ScalarOp::Add))
        return {tail->axis, tail->start};
    }
    return {};
  }

  // Whether the prefix of the node is the same node on prefixes of its operands. Work that lies outside the
  // length's loops is done once, for all of their iterations.
  [[nodiscard]] bool passes_through(const Node& node, Prefix prefix) const {
    if (!node.free.includes(graph_[prefix.length].free)) return false;
    if (const auto* gather = node.as<op::Gather>()) return std::ranges::count(gather->axes, prefix.axis) == 0;
    if (const auto* view = node.as<op::View>()) {
      return node.operands.size() == 1 && graph_.axes_of(node.operands[0]).contains(prefix.axis) &&
             std::ranges::all_of(view->map.entries, [&](const IndexMap::Entry& entry) {
               return entry.source == prefix.axis
                          ? plain_axis(entry.index) == prefix.axis
                          : std::ranges::count(entry.index.terms, prefix.axis, &Affine::Term::axis) == 0;
             });
    }
    return node.is<op::Map>() || node.is<op::Reduce>() || node.is<op::Contract>();
  }

  void choose(NodeId id) {
    const Node& node = graph_[id];
    Prefix prefix = own_prefix(node);
    if (const Prefix wanted = wanted_.at(id);
        !prefix.axis.valid() && wanted.axis.valid() && passes_through(node, wanted))
      prefix = wanted;
    if (prefix.axis.valid()) worked_on_.emplace(id, prefix);
    for (const NodeId operand : node.operands) want(operand, prefix);
  }

  AxisId cropped_axis(Prefix prefix) {
    AxisId& axis = cropped_axes_[prefix];
    if (!axis.valid()) axis = graph_.axes.counted_twin(prefix.axis);
    return axis;
  }

  void rebuild(const Nodes& nodes) {
    rewriter_.run(nodes, [&](NodeId node, Nodes operands) { return rebuilt(node, std::move(operands)); });
  }

  // What it crops may be older than the length, whose nodes then go first.
  NodeId length_of(Prefix prefix) {
    rebuild(graph_.reachable({&prefix.length, 1}, [&](NodeId node) { return !rewriter_.has_met(node); }));
    return rewriter_(prefix.length);
  }

  NodeId rebuilt(NodeId id, Nodes operands) {
    const auto found = worked_on_.find(id);
    if (found == worked_on_.end()) return graph_.with_operands(id, std::move(operands));
    const AxisId from = found->second.axis;
    const AxisId to = cropped_axis(found->second);
    const NodeId length = length_of(found->second);
    for (NodeId& operand : operands) {
      if (graph_.axes_of(operand).contains(from)) operand = graph_.add(op::Crop{from, to}, {operand, length});
    }

    Operation operation = graph_[id].operation;
    if (const auto* crop = std::get_if<op::Crop>(&operation))
      return crop->to == to ? operands[0] : graph_.add(op::Crop{to, crop->to}, {operands[0], length});
    if (auto* reduce = std::get_if<op::Reduce>(&operation)) reduce->axes = with_axis(reduce->axes, from, to);
    if (auto* contract = std::get_if<op::Contract>(&operation))
      contract->axes = with_axis(contract->axes, from, to);
    if (auto* view = std::get_if<op::View>(&operation)) {
      std::erase_if(view->map.entries, [&](const IndexMap::Entry& entry) { return entry.source == from; });
      return graph_.view(operands[0], view->map.entries, with_axis(graph_.axes_of(id), from, to));
    }
    return graph_.add(std::move(operation), std::move(operands));
  }

  Program& program_;
  Graph& graph_;
  Nodes nodes_;
  HiddenTails tails_;
  Rewriter rewriter_;
  std::unordered_map<NodeId, Prefix> wanted_;     // by all of a node's users
  std::unordered_map<NodeId, Prefix> worked_on_;  // the nodes whose operands are cropped
  std::map<Prefix, AxisId> cropped_axes_;
};

}  // namespace

void crop_masked(Program& program) { Cropper(program).run(); }

}  // namespace rosetta::passes
