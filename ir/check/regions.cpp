#include "ir/check/regions.h"

#include <algorithm>
#include <utility>

namespace rosetta::check {

Region& Regions::open(AxisId axis, bool is_weave) {
  const RegionId id = program_.graph.new_region(axis);
  const NodeId position = program_.graph.add(op::Position{id});
  return open_.emplace_back(Region{.id = id, .axis = axis, .position = position, .is_weave = is_weave});
}

NodeId Regions::add_slot(Region& loop, NodeId first) {
  Graph& graph = program_.graph;
  const NodeId carried =
      graph.add(op::Carried{loop.id, static_cast<int>(loop.firsts.size())}, {}, graph[first].type);
  loop.firsts.push_back(first);
  loop.nexts.push_back(carried);
  return carried;
}

NodeId Regions::close_loop(const std::vector<NodeId>& collected) {
  const Region& loop = open_.back();
  std::vector<NodeId> operands = loop.firsts;
  operands.insert(operands.end(), loop.nexts.begin(), loop.nexts.end());
  operands.insert(operands.end(), collected.begin(), collected.end());
  const NodeId closed = program_.graph.close_loop({.region = loop.id,
                                                   .slots = static_cast<int>(loop.firsts.size()),
                                                   .stacks = AxisOrder(collected.size(), loop.axis)},
                                                  std::move(operands));
  if (loop.token_slot >= 0) token(open_.size() - 1) = program_.graph.result(closed, loop.token_slot);
  open_.pop_back();
  return closed;
}

NodeId& Regions::token(std::size_t depth) {
  if (depth == 0) {
    if (!program_.last_effect.valid()) program_.last_effect = program_.graph.add(op::Start{});
    return program_.last_effect;
  }
  Region& loop = open_[depth - 1];
  if (loop.token_slot < 0) {
    add_slot(loop, token(depth - 1));
    loop.token_slot = static_cast<int>(loop.firsts.size()) - 1;
  }
  return loop.nexts[loop.token_slot];
}

void Regions::perform(Effect effect, std::vector<NodeId> values) {
  NodeId& latest = token(open_.size());
  values.insert(values.begin(), latest);
  program_.effects.push_back(std::move(effect));
  latest = program_.graph.add(op::Effect{EffectId(program_.effects.size() - 1)}, std::move(values));
}

void Regions::trace(NodeId scalar) {
  if (!open_.empty() && weave() == nullptr) open_.back().traced = scalar;
}

void Regions::end_iteration(Span loop) {
  if (!open_.back().traced.valid()) return;
  Effect effect{.kind = Effect::Kind::Trace, .values = {Port{.name = "loss"}}, .span = loop};
  std::vector<NodeId> values = {open_.back().traced};
  for (const Region& region : open_) {
    effect.loops.push_back(region.axis);
    effect.values.push_back({.name = program_.graph.axes[region.axis].name});
    values.push_back(region.position);
  }
  perform(std::move(effect), std::move(values));
}

const Region* Regions::weave() const {
  const auto found = std::ranges::find_if(open_, &Region::is_weave);
  return found == open_.end() ? nullptr : &*found;
}

}  // namespace rosetta::check
