#include "ir/derive/kept.h"

namespace rosetta::derive {
namespace {

using namespace edit;

struct Choice {
  double cost = 0;  // the further elements to keep, in each iteration, in order to have the value
  bool keep = false;
  bool settled = false;
};
using Choices = std::unordered_map<NodeId, Choice>;

Choice choose(const Graph& graph, NodeId id, const Choices& earlier, const Keeping& keeping) {
  const Node& node = graph[id];
  if (keeping.given.contains(id)) return {.settled = true};
  if (keeping.only_slots_of.valid()) {
    const auto* carried = node.as<op::Carried>();
    return {.keep = carried != nullptr && carried->region == keeping.only_slots_of &&
                    node.type.element != Element::Token};
  }
  const auto volume = static_cast<double>(graph.axes.volume(node.type.axes));
  const bool may_repeat =
      is_cheap(node, keeping.annotations) || (keeping.annotations == nullptr && changes_a_slice(graph, node));
  if (!may_repeat) return {.cost = volume, .keep = true};
  double recomputing = 0;
  for (const NodeId operand : IdSet<NodeId>(node.operands)) {
    if (const auto found = earlier.find(operand); found != earlier.end()) recomputing += found->second.cost;
  }
  const bool is_smaller =
      volume < recomputing || (volume == recomputing && (node.is<op::Map>() || changes_a_slice(graph, node)));
  const bool keep = keeping.annotations != nullptr ? keeping.annotations->named.contains(id) : is_smaller;
  return {.cost = keep ? volume : recomputing, .keep = keep};
}

}  // namespace

bool is_cheap(const Node& node, const Annotations* annotations) {
  if (annotations != nullptr && (node.is<op::Concatenate>() || node.is<op::Spread>())) return true;
  return node.is<op::Map>() || node.is<op::View>() || node.is<op::Gather>() || node.is<op::CheckIndex>() ||
         node.is<op::Position>() || node.is<op::Enter>() || node.is<op::Live>() || node.is<op::Detach>() ||
         node.is<op::Variable>();
}

bool changes_a_slice(const Graph& graph, const Node& node) {
  return (node.is<op::Update>() || node.is<op::Scatter>()) &&
         graph.axes.volume(graph.axes_of(node.operands[1])) < graph.axes.volume(node.type.axes);
}

Nodes choose_kept(const Graph& graph, const Nodes& values, const NodeSet& wanted, const Keeping& keeping) {
  Choices choices;
  Nodes kept;
  for (const NodeId id : values) {
    choices[id] = choose(graph, id, choices, keeping);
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

}  // namespace rosetta::derive
