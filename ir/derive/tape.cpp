#include "ir/derive/tape.h"

#include <algorithm>

namespace rosetta::derive {
namespace {

using namespace edit;

bool is_cheap(const Node& node, const Annotations* annotations) {
  if (annotations != nullptr && (node.is<op::Concatenate>() || node.is<op::Spread>())) return true;
  return node.is<op::Map>() || node.is<op::View>() || node.is<op::Gather>() || node.is<op::CheckIndex>() ||
         node.is<op::Position>() || node.is<op::Enter>() || node.is<op::Live>() || node.is<op::Detach>() ||
         node.is<op::Variable>();
}

// Of the forward values, oldest first, which to keep so that each wanted one is kept or can be recomputed.
Nodes choose_kept(const Graph& graph, const Nodes& values, const NodeSet& wanted,
                  const Annotations* annotations) {
  struct Choice {
    double cost = 0;  // the further elements to keep, in each iteration, in order to have the value
    bool keep = false;
    bool settled = false;
  };
  std::unordered_map<NodeId, Choice> choices;
  Nodes kept;
  for (const NodeId id : values) {
    const Node& node = graph[id];
    const auto volume = static_cast<double>(graph.axes.volume(node.type.axes));
    double recomputing = 0;
    for (const NodeId operand : IdSet<NodeId>(is_cheap(node, annotations) ? node.operands : Nodes())) {
      if (const auto found = choices.find(operand); found != choices.end()) recomputing += found->second.cost;
    }
    const bool is_smaller = volume < recomputing || (volume == recomputing && node.is<op::Map>());
    const bool keep = !is_cheap(node, annotations) ||
                      (annotations != nullptr ? annotations->named.contains(id) : is_smaller);
    choices[id] = {.cost = keep ? volume : recomputing, .keep = keep};

    for (Nodes work(wanted.contains(id) ? 1 : 0, id); !work.empty();) {
      const NodeId next = work.back();
      work.pop_back();
      const auto choice = choices.find(next);
      if (choice == choices.end() || choice->second.settled) continue;
      if (choice->second.keep) {
        kept.push_back(next);
      } else {
        work.insert(work.end(), graph[next].operands.begin(), graph[next].operands.end());
      }
      choice->second = {.settled = true};
    }
  }
  return kept;
}

}  // namespace

void Tapes::connect(const Loop& forward, Loop& reverse) {
  const Nodes body = forward.body(graph_);
  const auto is_forward = [&](NodeId node) {
    return std::ranges::binary_search(body, node) || stacks_.contains(node);
  };
  const auto in_iteration = [&](NodeId node) { return graph_[node].free.contains(forward.region); };

  // The adjoint's own nodes move to the reverse loop, even if they read forward values alone.
  NodeSet wanted;
  const Nodes outputs = reverse.outputs();
  static_cast<void>(graph_.reachable(outputs, [&](NodeId node) {
    if (in_iteration(node) && is_forward(node)) wanted.insert(node);
    return in_iteration(node) && !is_forward(node);
  }));

  Loop taped = forward;
  const AxisId axis = axis_of(forward.region);
  // A textbook keeps nothing from the block of an `if`, but works out again what it needs.
  const bool repeats = annotations_ != nullptr && forward.counted && graph_.axes.size(axis) == 1;
  const Nodes kept =
      repeats ? Nodes()
              : choose_kept(graph_, body_of(graph_, Nodes(wanted.begin(), wanted.end()), forward.region),
                            wanted, annotations_);
  for (const NodeId value : kept) taped.collect(value, axis);
  const Nodes results = taped.results(graph_);

  Rewriter moved(graph_);
  moved.replace(graph_.add(op::Position{forward.region}), graph_.add(op::Position{reverse.region}));
  for (const Loop::Slot& slot : forward.slots) {
    if (repeats && slot.carried.valid() && graph_[slot.carried].type.element != Element::Token) {
      const NodeId first = conformed(graph_, slot.first, graph_[slot.carried].type);
      moved.replace(slot.carried, graph_.add(op::Enter{reverse.region}, {first}));
    }
  }
  for (std::size_t at = 0; at < kept.size(); ++at) {
    const NodeId stack = results[results.size() - kept.size() + at];
    stacks_.insert(stack);
    moved.replace(kept[at], present_slice(graph_, stack, axis, reverse.region));
  }
  moved.run(
      graph_.reachable(outputs, [&](NodeId node) { return in_iteration(node) && !moved.has_met(node); }),
      [&](NodeId node, Nodes operands) {
        if (graph_[node].operation == Operation(op::Enter{forward.region}))
          return graph_.add(op::Enter{reverse.region}, std::move(operands));
        return graph_.with_operands(node, std::move(operands));
      });
  reverse.update(moved);
  if (forward.counted && forward.slots[0].next != forward.slots[0].carried) {
    stacks_.insert(results[0]);
    reverse.slots[0].first = results[0];
  }
}

// One for each region, so that two derivatives through a loop share their tapes.
AxisId Tapes::axis_of(RegionId region) {
  const auto [entry, is_new] = axes_.try_emplace(region);
  if (is_new) entry->second = graph_.axes.twin(graph_.region_axis(region));
  return entry->second;
}

}  // namespace rosetta::derive
