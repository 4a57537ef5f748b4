#include "ir/passes/insert_taps.h"

#include <utility>

namespace rosetta::passes {
namespace {

// Regions are numbered as they open. No valid id stands for the top level.
RegionId innermost(const Node& node) { return node.free.empty() ? RegionId() : node.free.items().back(); }

class Tapper {
 public:
  Tapper(Program& program, const std::vector<Tap>& taps, std::vector<NodeId> positions)
      : program_(program),
        graph_(program.graph),
        nest_(graph_),
        taps_(taps),
        positions_(std::move(positions)) {}

  std::map<EffectId, TapSite> rewrite() {
    for (std::size_t i = 0; i < taps_.size(); ++i) waiting_[innermost(graph_[taps_[i].node])].push_back(i);
    const std::size_t count = graph_.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (const auto* loop = graph_[NodeId(i)].as<op::Loop>()) slots_[loop->region] = loop->slots;
    }
    for (std::size_t i = 0; i < count; ++i) moved_.push_back(rebuild(NodeId(i)));
    report({});
    program_.outputs.clear();
    program_.last_effect = token({});
    return std::move(sites_);
  }

 private:
  NodeId rebuild(NodeId id) {
    const Node& node = graph_[id];
    graph_.span = node.span;
    std::vector<NodeId> operands;
    for (const NodeId operand : node.operands) operands.push_back(moved_[operand.index()]);
    if (node.is<op::Loop>() && nest_.around(id)) return rebuild_loop(node, std::move(operands));
    if (node.is<op::Effect>()) {
      const NodeId before = operands[0];
      const Effect::Kind kind = program_.effects[node.as<op::Effect>()->effect.index()].kind;
      if ((kind == Effect::Kind::Trace || kind == Effect::Kind::Assert) && nest_.around(id)) {
        operands[0] = token(innermost(node));
        token(innermost(node)) = graph_.add(node.operation, std::move(operands));
      }
      return before;
    }
    if (const auto* result = node.as<op::Result>()) {
      const auto* loop = graph_[node.operands[0]].as<op::Loop>();
      const bool shifts = loop != nullptr && result->index >= loop->slots && nest_.around(node.operands[0]);
      return graph_.result(operands[0], result->index + (shifts ? 1 : 0));
    }
    return graph_.with_operands(id, std::move(operands));
  }

  NodeId rebuild_loop(const Node& node, std::vector<NodeId> operands) {
    op::Loop loop = *node.as<op::Loop>();

    report(loop.region);
    const int slot = loop.slots++;
    operands.insert(operands.begin() + slot + slot, token(loop.region));
    operands.insert(operands.begin() + slot, token(innermost(node)));
    const NodeId rebuilt = graph_.add(loop, std::move(operands));
    token(innermost(node)) = graph_.result(rebuilt, slot);
    return rebuilt;
  }

  // The end of the region's chain so far.
  NodeId& token(RegionId region) {
    NodeId& last = tokens_[region];
    if (last.valid()) return last;
    last = region.valid()
               ? graph_.add(op::Carried{region, slots_.at(region)}, {}, {.element = Element::Token})
               : graph_.add(op::Start{});
    return last;
  }

  void report(RegionId region) {
    std::map<std::vector<std::size_t>, std::vector<std::size_t>> by_depths;
    for (const std::size_t tap : std::exchange(waiting_[region], {})) {
      std::vector<std::size_t> depths;
      for (std::size_t depth = 0; depth < positions_.size(); ++depth) {
        if (nest_.around(taps_[tap].node)->includes(graph_[positions_[depth]].free)) depths.push_back(depth);
      }
      by_depths[depths].push_back(tap);
    }
    for (const auto& [depths, taps] : by_depths) add_effect(region, {depths, taps});
  }

  void add_effect(RegionId region, const TapSite& site) {
    Effect effect;
    std::vector<NodeId> operands = {token(region)};
    const auto give = [&](NodeId value, AxisOrder order = {}) {
      operands.push_back(value);
      effect.values.push_back({.order = std::move(order)});
    };
    for (const std::size_t depth : site.depths) give(positions_[depth]);
    for (const std::size_t index : site.taps) {
      const Tap& tap = taps_[index];
      const NodeId whole = graph_.broadcast(moved_.at(tap.node.index()), AxisSet(tap.axes));
      AxisOrder order;
      std::vector<IndexMap::Entry> corner;
      for (std::size_t i = 0; i < tap.axes.size(); ++i) {
        const bool cropped = tap.extents[i] < graph_.axes.size(tap.axes[i]);
        order.push_back(cropped ? graph_.axes.add({graph_.axes[tap.axes[i]].name, tap.extents[i]})
                                : tap.axes[i]);
        if (cropped) corner.push_back({tap.axes[i], {.terms = {{order.back()}}}});
      }
      give(corner.empty() ? whole : graph_.view(whole, corner, AxisSet(order)), order);
      if (!tap.summarised) continue;
      const NodeId real =
          graph_.map(ScalarOp::Multiply, {whole, graph_.real(1)});  // a whole sum could overflow
      for (const ScalarOp fold : {ScalarOp::Min, ScalarOp::Add, ScalarOp::Max}) {
        give(graph_.reduce(fold, real, AxisSet(tap.axes)));
      }
    }
    const EffectId id(program_.effects.size());
    program_.effects.push_back(std::move(effect));
    token(region) = graph_.add(op::Effect{id}, std::move(operands));
    sites_[id] = site;
  }

  Program& program_;
  Graph& graph_;
  LoopNest nest_;
  const std::vector<Tap>& taps_;
  std::vector<NodeId> positions_;  // of the main loops
  std::vector<NodeId> moved_;      // for each old node
  std::map<RegionId, int> slots_;  // that each loop had
  std::map<RegionId, NodeId> tokens_;
  std::map<RegionId, std::vector<std::size_t>> waiting_;
  std::map<EffectId, TapSite> sites_;
};

}  // namespace

std::map<EffectId, TapSite> insert_taps(Program& program, const std::vector<Tap>& taps,
                                        std::vector<NodeId> positions) {
  return Tapper(program, taps, std::move(positions)).rewrite();
}

}  // namespace rosetta::passes
