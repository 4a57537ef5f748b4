#include "tools/mrepl/needs.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "ir/edit/rewrite.h"

namespace rosetta::repl {
namespace {

using edit::is_map;

// Every textbook formula is a part of ⍟ 1 − ÷ 1 + *X, with sums and rearrangements anywhere in between.
// These are its layers, from the inside.
constexpr ScalarOp kLayers[] = {ScalarOp::Exp, ScalarOp::Add, ScalarOp::Divide, ScalarOp::Subtract};
constexpr int kNumerator = 1;  // how many of the layers each place can hold
constexpr int kDenominator = 2;
constexpr int kUnderLog = 4;
constexpr int kLongestFormula = 128;  // in nodes

bool stands_between_layers(const Node& node) {
  if (const auto* reduce = node.as<op::Reduce>()) return reduce->op == ScalarOp::Add;
  return node.is<op::Variable>() || node.is<op::Detach>() || node.is<op::View>() || node.is<op::Spread>() ||
         node.is<op::Gather>();
}

}  // namespace

Needs::Needs(const Graph& graph, std::function<bool(NodeId)> is_remembered, std::size_t old_nodes)
    : graph_(graph),
      is_remembered_(std::move(is_remembered)),
      old_nodes_(old_nodes),
      opened_(graph.size()),
      dependents_opened_(graph.size()) {}

void Needs::open_dependents(std::span<const NodeId> variables, const Session::UnseenSources& unseen) {
  unseen_ = &unseen;
  for (const NodeId variable : variables) dependents_opened_[variable.index()] = true;
  for (std::size_t index = 0; index < graph_.size(); ++index) {
    const auto is_source = [&](NodeId operand) { return dependents_opened_[operand.index()]; };
    const NodeId node(index);
    if (std::ranges::any_of(graph_[node].operands, is_source) ||
        std::ranges::any_of(unseen_sources(node), is_source)) {
      opened_[index] = dependents_opened_[index] = true;
    }
  }
}

std::span<const NodeId> Needs::unseen_sources(NodeId node) const {
  if (unseen_ == nullptr || !unseen_->contains(node)) return {};
  return unseen_->at(node);
}

void Needs::open_formula(NodeId node) { open_formula(node, kUnderLog, kLongestFormula); }

bool Needs::open_formula(NodeId id, int layers, int length) {
  if (length == 0) return false;
  const Node& node = graph_[id];
  bool found = is_map(node, ScalarOp::Exp) || (layers > kDenominator && is_map(node, ScalarOp::Logistic));
  if (stands_between_layers(node)) found = open_formula(node.operands[0], layers, length - 1);
  if (is_map(node, ScalarOp::Where) && graph_[node.operands[0]].is<op::Live>())
    found = open_formula(node.operands[1], layers, length - 1);
  for (int layer = 1; layer < layers; ++layer) {
    if (!is_map(node, kLayers[layer])) continue;
    // The second operand leads on, unless it is the 1 of a sum or the size in a mean.
    const bool is_either = is_map(node, ScalarOp::Add) || is_map(node, ScalarOp::Divide);
    found = open_formula(node.operands[1], layer, length - 1);
    found = (is_either && open_formula(node.operands[0], layer, length - 1)) || found;
  }
  if (found) open(id);
  return found;
}

void Needs::open_for(const Node& node) {
  if (node.is<op::Gradient>() || node.is<op::Replay>()) open_paths(node);
  if (is_map(node, ScalarOp::Log)) open_formula(node.operands[0]);
  if (is_map(node, ScalarOp::Divide) && open_formula(node.operands[1], kDenominator, kLongestFormula)) {
    open_formula(node.operands[0], kNumerator, kLongestFormula);
  }
}

void Needs::open_paths(const Node& gradient) {
  const std::span<const NodeId> targets = std::span(gradient.operands).subspan(1);
  if (std::ranges::all_of(targets, [&](NodeId target) { return dependents_opened_[target.index()]; })) return;
  const NodeId oldest = std::ranges::min(targets);
  std::unordered_set<NodeId> on_path(targets.begin(), targets.end());
  for (const NodeId node :
       graph_.reachable({gradient.operands.data(), 1}, [&](NodeId other) { return other > oldest; })) {
    if (std::ranges::none_of(graph_[node].operands,
                             [&](NodeId operand) { return on_path.contains(operand); }))
      continue;
    on_path.insert(node);
    open(node);
  }
}

// Newest first, so that whatever would open a node is met before it.
std::vector<Need> Needs::of(std::span<const NodeId> roots) {
  std::vector<Need> needs(graph_.size(), Need::None);
  for (const NodeId root : roots) needs[root.index()] = Need::Recipe;
  for (std::size_t index = graph_.size(); index-- > 0;) {
    if (needs[index] == Need::None) continue;
    const Node& node = graph_[NodeId(index)];
    const bool is_old = index < old_nodes_;
    if (is_old && node.type.element == Element::Token && (node.free.empty() || node.is<op::Effect>())) {
      needs[index] = Need::Over;
      if (!node.free.empty()) needs[node.operands[0].index()] = Need::Recipe;
    } else if (!opened_[index] && is_remembered_(NodeId(index))) {
      needs[index] = Need::Value;
    } else {
      open_for(node);
      for (const NodeId operand : node.operands) needs[operand.index()] = Need::Recipe;
      for (const NodeId source : unseen_sources(NodeId(index))) needs[source.index()] = Need::Recipe;
    }
  }
  return needs;
}

}  // namespace rosetta::repl
