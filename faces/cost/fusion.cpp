#include "faces/cost/fusion.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "faces/cost/marks.h"

namespace rosetta::cost {
namespace {

using Work = PlanSummary::Work;

constexpr int kAfterAll = std::numeric_limits<int>::max();

std::int64_t volume(const Graph& graph, NodeId node) { return graph.axes.volume(graph.axes_of(node)); }

// What a loop, a weave or the caller hands over.
bool is_given(const Node& node) {
  return node.is<op::Input>() || node.is<op::Carried>() || node.is<op::Result>() || node.is<op::Loop>() ||
         node.is<op::Gradient>() || node.is<op::Effect>();
}

// The operand whose elements it has, under another name or in other places; or no valid id.
NodeId original_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.is<op::Determinant>()) return node.operands.back();
  const bool is_alias = node.is<op::Variable>() || node.is<op::Enter>() || node.is<op::Detach>() ||
                        node.is<op::Custom>() || node.is<op::Weave>() ||
                        (node.is<op::View>() && volume(graph, id) == volume(graph, node.operands[0]));
  return is_alias ? node.operands[0] : NodeId();
}

// Reads an array where it lies.
bool is_slice(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.is<op::View>()) return volume(graph, id) <= volume(graph, node.operands[0]);
  return node.is<op::Gather>() && std::ranges::all_of(node.operands | std::views::drop(1), [&](NodeId index) {
           return graph.axes_of(index).empty();
         });
}

std::vector<std::string> axes_named(const std::vector<std::string>& loops) {
  constexpr std::string_view kTimes = "×";
  std::vector<std::string> names;
  for (const std::string& loop : loops) {
    for (const auto name : std::views::split(loop, kTimes)) names.emplace_back(name.begin(), name.end());
  }
  return names;
}

// The elements of a node in all the slices of the weaves that it is in.
double woven_volume(const Graph& graph, NodeId node, const RegionSet& weaves) {
  auto elements = static_cast<double>(volume(graph, node));
  for (const RegionId region : graph[node].free) {
    if (weaves.contains(region)) elements *= static_cast<double>(graph.axes.size(graph.region_axis(region)));
  }
  return elements;
}

}  // namespace

Fusion::Fusion(const Program& checked, const Graph& lowered, const PlanSummary& plan)
    : graph_(checked.graph), fates_(graph_.size()), kernels_(plan.kernels) {
  find_work(lowered, plan);
  follow_aliases(checked.outputs);
}

void Fusion::find_work(const Graph& lowered, const PlanSummary& plan) {
  std::vector<std::vector<const Work*>> works(graph_.size());
  for (const Work& work : plan.work) {
    const NodeId origin = marked_node(lowered[work.node].span);
    if (origin.valid() && !is_given(graph_[origin]) && !original_of(graph_, origin).valid() &&
        !lowered[work.node].operands.empty())
      works[origin.index()].push_back(&work);
  }

  // A value is computed no later than its first user, which tells its work from its adjoint's. One that the
  // passes folded into that user goes with it.
  std::vector<Fate> first_users(graph_.size(), {.kernel = kAfterAll});
  RegionSet weaves;
  for (std::size_t at = graph_.size(); at-- > 0;) {
    const NodeId id(at);
    if (const auto* weave = graph_[id].as<op::Weave>()) weaves.insert(weave->region);
    const auto is_whole = [&](const Work* work) {
      return static_cast<double>(volume(lowered, work->node)) == woven_volume(graph_, id, weaves);
    };
    std::vector<const Work*>& own = works[at];
    std::erase_if(own, [&](const Work* work) { return work->kernel > first_users[at].kernel; });
    // Of the nodes that a formula has become, the last that has its size stands for it.
    const auto chosen = std::ranges::min_element(own, {}, [&](const Work* work) {
      return std::tuple(!is_whole(work), work->kernel, -static_cast<std::int64_t>(work->node.index()));
    });
    Fate fate = {first_users[at].kernel, first_users[at].tiled, false};
    if (chosen != own.end()) {
      fate = {(*chosen)->kernel, axes_named((*chosen)->tiled),
              is_whole(*chosen) && plan.stored.contains((*chosen)->node)};
    }
    const Fate& limit = fate.kernel > 0 ? fate : first_users[at];
    for (const NodeId operand : graph_[id].operands) {
      if (limit.kernel < first_users[operand.index()].kernel) first_users[operand.index()] = limit;
    }
    if (fate.kernel == kAfterAll) fate.kernel = 0;  // nothing computes it
    if (!is_given(graph_[id])) fates_[at] = fate;
  }
}

void Fusion::follow_aliases(const std::vector<Output>& outputs) {
  // Even one that the passes found to be a constant, or equal to another value.
  for (const Output& output : outputs) {
    for (NodeId node = output.node; node.valid();
         node = graph_[node].is<op::View>() ? NodeId() : original_of(graph_, node))
      fates_[node.index()].is_stored = true;
  }
  for (std::size_t at = 0; at < graph_.size(); ++at) {
    const NodeId id(at);
    const NodeId original = original_of(graph_, id);
    if (!original.valid() && !is_slice(graph_, id)) continue;
    const Fate source = (*this)[original.valid() ? original : graph_[id].operands[0]];
    const bool is_stored = fates_[at].is_stored || source.is_stored;
    if (original.valid()) fates_[at] = source;
    fates_[at].is_stored = is_stored;
  }
}

std::set<int> Fusion::kernels_after(NodeId latest, std::span<const NodeId> results) const {
  std::set<int> kernels;
  const auto is_new = [&](NodeId node) { return !latest.valid() || node > latest; };
  for (const NodeId node : graph_.reachable(results, is_new)) {
    const bool works = !graph_.axes_of(node).empty() && !original_of(graph_, node).valid();
    if (works || std::ranges::count(results, node) > 0) kernels.insert((*this)[node].kernel);
  }
  kernels.erase(0);
  return kernels;
}

}  // namespace rosetta::cost
