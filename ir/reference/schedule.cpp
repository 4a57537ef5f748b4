#include "ir/reference/schedule.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace rosetta::reference {
namespace {

constexpr std::int64_t kLargeVolume = std::int64_t{1} << 22;
constexpr int kMaxOnDemandDepth = 32;  // bounds the recursion of one element's formula

struct Pending {
  std::vector<NodeId> reads;
  std::unique_ptr<Block> body;
};

Pending prepare(const Graph& graph, const Node& node) {
  const std::optional<op::Loop> loop = as_loop(node);
  if (!loop) return {.reads = node.operands};
  const auto first_next = node.operands.begin() + loop->slots;
  auto body = std::make_unique<Block>(schedule(graph, {first_next, node.operands.end()}, loop->region));
  std::vector<NodeId> reads(node.operands.begin(), first_next);
  reads.insert(reads.end(), body->captures.begin(), body->captures.end());
  return {std::move(reads), std::move(body)};
}

// Marks the last uses, and returns how many times each register is read.
std::vector<int> count_uses(Block& block) {
  std::vector<int> counts(block.captures.size() + block.steps.size());
  const auto count = [&](std::vector<Use>& uses) {
    for (std::size_t at = uses.size(); at-- > 0;) uses[at].last = counts[uses[at].reg]++ == 0;
  };
  count(block.results);
  for (std::size_t at = block.steps.size(); at-- > 0;) count(block.steps[at].operands);
  return counts;
}

// A window or an outer product may exceed memory and still be reduced. A shared Map is stored all the same,
// since a chain of them would be recomputed exponentially often.
void mark_on_demand(const Graph& graph, Block& block, const std::vector<int>& uses) {
  std::vector<bool> is_result(uses.size());
  for (const Use& result : block.results) is_result[result.reg] = true;
  std::vector<int> depths(uses.size());
  std::size_t reg = block.captures.size();
  for (Step& step : block.steps) {
    const Node& node = graph[step.node];
    int depth = 1;
    for (const Use& operand : step.operands) depth = std::max(depth, depths[operand.reg] + 1);
    const bool cheap =
        node.is<op::View>() || node.is<op::Coordinate>() || (node.is<op::Map>() && uses[reg] == 1);
    step.on_demand = cheap && !is_result[reg] && depth <= kMaxOnDemandDepth &&
                     graph.axes.volume(node.type.axes) > kLargeVolume && !graph.axes.varies(node.type.axes);
    depths[reg++] = step.on_demand ? depth : 0;
  }
}

}  // namespace

std::optional<op::Loop> as_loop(const Node& node) {
  if (const auto* loop = node.as<op::Loop>()) return *loop;
  if (const auto* weave = node.as<op::Weave>())
    return op::Loop{.region = weave->region, .stacks = {weave->axis}};
  return std::nullopt;
}

Block schedule(const Graph& graph, const std::vector<NodeId>& roots, RegionId region) {
  Block block;
  std::map<NodeId, Pending> inside;
  std::unordered_set<NodeId> seen;
  for (std::vector<NodeId> work = roots; !work.empty();) {
    const NodeId node = work.back();
    work.pop_back();
    if (!seen.insert(node).second) continue;
    if (region.valid() && !graph[node].free.contains(region)) {
      block.captures.push_back(node);
      continue;
    }
    const Pending& pending = inside[node] = prepare(graph, graph[node]);
    work.insert(work.end(), pending.reads.begin(), pending.reads.end());
  }

  std::unordered_map<NodeId, std::size_t> registers;
  const auto uses_of = [&](const std::vector<NodeId>& nodes) {
    std::vector<Use> uses;
    uses.reserve(nodes.size());
    for (const NodeId node : nodes) uses.push_back({.reg = registers.at(node)});
    return uses;
  };
  for (const NodeId capture : block.captures) registers.emplace(capture, registers.size());
  for (auto& [node, pending] : inside) {
    block.steps.push_back(
        {.node = node, .operands = uses_of(pending.reads), .body = std::move(pending.body)});
    registers.emplace(node, registers.size());
  }
  block.results = uses_of(roots);
  mark_on_demand(graph, block, count_uses(block));
  return block;
}

}  // namespace rosetta::reference
