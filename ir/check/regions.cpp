#include "ir/check/regions.h"

#include <algorithm>
#include <utility>

namespace rosetta::check {

Region& Regions::open(Region::Kind kind, AxisId axis, AxisId room, NodeId count) {
  const RegionId id = program_.graph.new_region(room);
  const NodeId position = program_.graph.add(op::Position{id});
  Region& region = open_.emplace_back(
      Region{.id = id, .kind = kind, .axis = axis, .position = position, .is_counted = count.valid()});
  if (count.valid()) add_slot(region, count);
  return region;
}

Region& Regions::open_loop(AxisId axis, SizeId most, AxisId room, NodeId count) {
  Region& loop = open(Region::Kind::Loop, axis, room, count);
  loop.most = most;
  return loop;
}

Region& Regions::open_branch(NodeId count) {
  return open(Region::Kind::Branch, {}, program_.graph.axes.add({.name = "if", .size = 1}), count);
}

Region Regions::leave() {
  Region left = std::move(open_.back());
  open_.pop_back();
  return left;
}

void Regions::note_count(SizeId count) {
  if (!open_.empty()) open_.back().counts.push_back(count);
}

void Regions::end_weave() {
  const Region& weave = open_.back();
  if (weave.traced.valid()) open_[open_.size() - 2].traced = weave.traced;
  if (weave.token.valid())
    token(open_.size() - 1) = program_.graph.add(op::Weave{weave.id, weave.axis}, {weave.token});
}

NodeId Regions::add_slot(Region& loop, NodeId first) {
  Graph& graph = program_.graph;
  const NodeId carried =
      graph.add(op::Carried{loop.id, static_cast<int>(loop.firsts.size())}, {}, graph[first].type);
  loop.firsts.push_back(first);
  loop.nexts.push_back(carried);
  return carried;
}

NodeId Regions::close(Region& loop, const std::vector<NodeId>& collected) {
  // An `else` comes after the effects of the block before it, which was closed meanwhile.
  if (loop.token_slot >= 0) loop.firsts[loop.token_slot] = token(open_.size());
  std::vector<NodeId> operands = loop.firsts;
  operands.insert(operands.end(), loop.nexts.begin(), loop.nexts.end());
  operands.insert(operands.end(), collected.begin(), collected.end());
  const NodeId closed = program_.graph.close_loop({.region = loop.id,
                                                   .slots = static_cast<int>(loop.firsts.size()),
                                                   .stacks = AxisOrder(collected.size(), loop.axis),
                                                   .counted = loop.is_counted},
                                                  std::move(operands));
  if (loop.token_slot >= 0) token(open_.size()) = program_.graph.result(closed, loop.token_slot);
  return closed;
}

NodeId& Regions::token(std::size_t depth) {
  if (depth == 0) {
    if (!program_.last_effect.valid()) program_.last_effect = program_.graph.add(op::Start{});
    return program_.last_effect;
  }
  Region& loop = open_[depth - 1];
  if (loop.kind == Region::Kind::Weave) {
    if (!loop.token.valid()) loop.token = token(depth - 1);
    return loop.token;
  }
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
  // A weave hands its scalar on to the region around it. A loop inside a weave has no trace.
  const auto woven = std::ranges::find(open_, Region::Kind::Weave, &Region::kind);
  if (std::ranges::count(open_.begin(), woven, Region::Kind::Loop, &Region::kind) > 0 &&
      std::all_of(woven, open_.end(), [](const Region& inner) { return inner.kind == Region::Kind::Weave; }))
    open_.back().traced = scalar;
}

void Regions::end_iteration(Span loop) {
  if (!open_.back().traced.valid()) return;
  Effect effect{.kind = Effect::Kind::Trace, .values = {Port{.name = "loss"}}, .span = loop};
  std::vector<NodeId> values = {open_.back().traced};
  for (const Region& region : open_) {
    if (region.kind != Region::Kind::Loop) continue;
    effect.loops.push_back(region.axis);
    effect.values.push_back({.name = program_.graph.axes[region.axis].name});
    values.push_back(region.position);
  }
  perform(std::move(effect), std::move(values));
}

const Region* Regions::weave() const {
  const auto found = std::ranges::find(open_, Region::Kind::Weave, &Region::kind);
  return found == open_.end() ? nullptr : &*found;
}

const Region* Regions::branch() const {
  const auto found = std::ranges::find(open_.rbegin(), open_.rend(), Region::Kind::Branch, &Region::kind);
  return found == open_.rend() ? nullptr : &*found;
}

}  // namespace rosetta::check
