#include "ir/check/flow.h"

#include <algorithm>
#include <utility>

#include "ir/typing.h"

namespace rosetta::check {

void Flow::note_name(NodeId variable, int serial) { variables_[serial].push_back(variable); }

void Flow::note_exit(NodeId variable, Exit exit) {
  exits_[variable] = exit;
  exits_of_[exit.loop].push_back(variable);
}

const Flow::Exit* Flow::exit(NodeId variable) const {
  const auto found = exits_.find(variable);
  return found == exits_.end() ? nullptr : &found->second;
}

std::vector<NodeId> Flow::variables_of(int serial) const {
  const auto found = variables_.find(serial);
  return found == variables_.end() ? std::vector<NodeId>{} : found->second;
}

void Flow::move_to(std::span<const NodeId> moved) {
  const auto kept = [&](std::vector<NodeId> nodes) {
    for (NodeId& node : nodes) node = moved[node.index()];
    std::erase(nodes, NodeId());
    return nodes;
  };
  for (const auto& [variable, sources] : std::exchange(hidden_, {})) {
    if (moved[variable.index()].valid()) note_sources(moved[variable.index()], kept(sources));
  }
  for (const auto& [serial, variables] : std::exchange(variables_, {})) {
    for (const NodeId variable : kept(variables)) note_name(variable, serial);
  }
  for (const NodeId variable : std::exchange(starts_, {})) {
    if (moved[variable.index()].valid()) note_start(moved[variable.index()]);
  }
  exits_of_.clear();
  for (const auto& [variable, exit] : std::exchange(exits_, {})) {
    const NodeId inner = exit.inner.valid() ? moved[exit.inner.index()] : NodeId();
    if (kept({variable, exit.loop}).size() == 2 && inner.valid() == exit.inner.valid())
      note_exit(moved[variable.index()], {exit.kind, moved[exit.loop.index()], inner});
  }
  for (const auto& [region, loop] : std::exchange(loops_, {})) {
    if (moved[loop.index()].valid()) note_closed(moved[loop.index()]);
  }
}

std::vector<NodeId> Flow::sources(NodeId id) const {
  if (starts_.contains(id)) return {};
  const Node& node = graph_[id];
  if (const auto* carried = node.as<op::Carried>()) {
    const auto loop = loops_.find(carried->region);
    return loop == loops_.end() ? std::vector<NodeId>{}
                                : sources_of_result(graph_[loop->second], carried->slot);
  }
  if (const auto* result = node.as<op::Result>())
    return sources_of_result(graph_[node.operands[0]], result->index);
  std::vector<NodeId> found = node.operands;
  if (const auto hidden = hidden_.find(id); hidden != hidden_.end()) {
    found.insert(found.end(), hidden->second.begin(), hidden->second.end());
  }
  return found;
}

std::unordered_set<NodeId> Flow::reaching(std::span<const NodeId> targets, std::span<const NodeId> values,
                                          const RegionSet& open) const {
  if (targets.empty()) return {};
  const std::unordered_set<NodeId> wanted(targets.begin(), targets.end());
  const NodeId oldest = std::ranges::min(targets);
  std::unordered_set<NodeId> seen;
  std::unordered_set<NodeId> found;
  std::vector<NodeId> queue;
  const auto visit = [&](NodeId node) {
    if (node < oldest || !seen.insert(node).second) return;
    queue.push_back(node);
    if (wanted.contains(node)) found.insert(node);
  };
  for (const NodeId value : values) visit(value);
  for (std::size_t next = 0; next < queue.size() && found.size() < wanted.size(); ++next) {
    const auto* carried = graph_[queue[next]].as<op::Carried>();
    if (carried != nullptr && open.contains(carried->region)) continue;
    for (const NodeId source : sources(queue[next])) visit(source);
  }
  return found;
}

}  // namespace rosetta::check
