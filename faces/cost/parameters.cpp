#include "faces/cost/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "faces/walk.h"

namespace rosetta::cost {
namespace {

using Part = Parameters::Part;

class Finder {
 public:
  Finder(const record::Record& record, const Program& program)
      : record_(record), program_(program), graph_(program.graph) {
    for (std::size_t at = 0; at < graph_.size(); ++at) {
      const NodeId id(at);
      if (const auto* loop = graph_[id].as<op::Loop>()) loops_.try_emplace(loop->region, id);
      is_fresh_.push_back(is_fresh(graph_[id]));
      is_fixed_.push_back(is_fixed(graph_[id]));
    }
    for (const Output& output : program.outputs) {
      if (output.role == Output::Role::FirstState) first_states_.emplace(output.state, output.node);
    }
  }

  Parameters run(const std::vector<std::string>& weights) && {
    for (const auto& derivative : record_.provenance.derivatives) {
      if (!derivative.is_jacobian) add_targets(derivative.targets);
    }
    for (const auto& [parameter, size] : found_.sizes) found_.differentiated += size;
    add_loaded();
    note_named(weights);
    find_uses();
    return std::move(found_);
  }

 private:
  [[nodiscard]] double volume(NodeId node) const {
    return static_cast<double>(graph_.axes.volume(graph_.axes_of(node)));
  }

  // Whether it could be a weight's first value, which is made of numbers and draws.
  [[nodiscard]] bool is_fresh(const Node& node) const {
    if (node.is<op::Contract>() || node.is<op::Gradient>() || node.is<op::Carried>()) return false;
    if (const auto* input = node.as<op::Input>())
      return node.type.axes.empty() || program_.inputs[input->input.index()].port.name.empty();
    return std::ranges::all_of(node.operands, [&](NodeId operand) { return is_fresh_[operand.index()]; });
  }

  // Whether it is made of numbers and loops' positions alone.
  [[nodiscard]] bool is_fixed(const Node& node) const {
    if (node.is<op::Input>() || node.is<op::Carried>() || node.is<op::Stream>()) return false;
    return std::ranges::all_of(node.operands, [&](NodeId operand) { return is_fixed_[operand.index()]; });
  }

  // What the node is another name for, or a rearrangement of, or the slot's first value; else no valid id.
  [[nodiscard]] NodeId earlier(NodeId id) const {
    const Node& node = graph_[id];
    if (const auto* input = node.as<op::Input>()) {
      const auto first = first_states_.find(input->input);
      return first == first_states_.end() ? NodeId() : first->second;
    }
    if (const auto* carried = node.as<op::Carried>()) {
      const auto loop = loops_.find(carried->region);
      return loop == loops_.end() ? NodeId() : graph_[loop->second].operands.at(carried->slot);
    }
    if (const auto* result = node.as<op::Result>()) {
      const auto* loop = graph_[node.operands[0]].as<op::Loop>();
      if (loop == nullptr) return {};
      const std::vector<NodeId>& slots = graph_.carried(loop->region);
      const auto slot = std::ranges::find(slots, result->index,
                                          [&](NodeId one) { return graph_[one].as<op::Carried>()->slot; });
      return slot == slots.end() ? NodeId() : *slot;
    }
    const auto* map = node.as<op::Map>();
    const bool passes_on = node.is<op::Variable>() || node.is<op::Enter>() || node.is<op::Detach>() ||
                           (map != nullptr && map->op == ScalarOp::ToReal) ||
                           (node.is<op::View>() && volume(id) == volume(node.operands[0]));
    return passes_on ? node.operands[0] : NodeId();
  }

  // The target and all that it was before, youngest first. It ends at a variable or an input, since equal
  // first values share their other nodes.
  [[nodiscard]] std::vector<NodeId> history(NodeId target) const {
    std::vector<NodeId> nodes;
    for (NodeId node = target; node.valid(); node = earlier(node)) nodes.push_back(node);
    while (nodes.size() > 1 && !graph_[nodes.back()].is<op::Variable>() &&
           !graph_[nodes.back()].is<op::Input>())
      nodes.pop_back();
    return nodes;
  }

  // Whether the variable is an input that the caller may leave out.
  [[nodiscard]] bool has_default(const Node& variable) const {
    if (!variable.is<op::Variable>()) return false;
    const Node& choice = graph_[variable.operands[0]];
    const auto* given = choice.is<op::Map>() ? graph_[choice.operands[0]].as<op::Input>() : nullptr;
    return given != nullptr && program_.inputs[given->input.index()].role == Input::Role::Given;
  }

  // A derivative by a value that the model computes is no sign of a weight, unless a loop goes on to change
  // it.
  [[nodiscard]] bool is_weight(const std::vector<NodeId>& history) const {
    const Node& first = graph_[history.back()];
    const auto is_kept = [&](NodeId node) {
      return graph_[node].is<op::Carried>() || graph_[node].is<op::Input>();
    };
    return (is_fresh_[history.back().index()] && first.free.empty()) || has_default(first) ||
           std::ranges::any_of(history, is_kept);
  }

  // The targets of one derivative are different weights, even if they start as copies of one array.
  void add_targets(const std::vector<NodeId>& targets) {
    std::vector<std::vector<NodeId>> histories;
    std::map<NodeId, int> heirs;
    for (const NodeId target : std::set(targets.begin(), targets.end())) {
      for (const NodeId node : histories.emplace_back(history(target))) ++heirs[node];
    }
    for (std::vector<NodeId>& nodes : histories) {
      if (!is_weight(nodes)) continue;
      const bool is_known = std::ranges::any_of(nodes, [&](NodeId node) {
        return found_.sizes.contains(node) && (heirs[node] == 1 || node == nodes.front());
      });
      counted_.insert(nodes.begin(), nodes.end());
      while (nodes.size() > 1 && heirs[nodes.back()] > 1) nodes.pop_back();
      if (!is_known) found_.sizes.emplace(nodes.back(), volume(nodes.back()));
    }
  }

  [[nodiscard]] bool loads_weights(std::string_view load) const {
    load.remove_prefix(load.find('"') + 1);
    return holds_weights(load.substr(0, load.find('"')), found_.differentiated > 0);
  }

  void add_loaded() {
    for (const auto& event : record_.provenance.events) {
      if (event.kind != record::Provenance::Event::Kind::Load || !loads_weights(event.text)) continue;
      for (const auto& loaded : event.values) {
        const NodeId node = loaded.value.node;
        if (!counted_.contains(node) && !is_whole_data(node)) found_.sizes.emplace(node, volume(node));
      }
    }
  }

  // A name's later values are changes to the weight, not further ones.
  void note_named(const std::vector<std::string>& weights) {
    std::set<std::string> seen;
    for (const auto& binding : record_.provenance.bindings) {
      if (!binding.is_top_level) continue;
      for (const Leaf& leaf : leaves_of(binding.value, binding.name)) {
        if (is_among(weights, leaf.field) && seen.insert(leaf.field).second) named_.insert(leaf.type->node);
      }
    }
  }

  // Such as tokens and labels. Signed bytes are quantised weights.
  [[nodiscard]] bool is_whole_data(NodeId id) const {
    const auto* input = graph_[id].as<op::Input>();
    if (input != nullptr && program_.inputs[input->input.index()].dtype == DType::I8) return false;
    return graph_[id].type.element == Element::Whole;
  }

  // The part of a parameter that the node holds, if it only selects or rearranges one.
  [[nodiscard]] Part part_in(NodeId id, const std::vector<Part>& parts) const {
    if (const auto size = found_.sizes.find(id); size != found_.sizes.end()) return {id, id, size->second};
    if (const NodeId before = earlier(id); before.valid()) return parts[before.index()];
    const Node& node = graph_[id];
    // Data may choose any row of a table, so such a lookup uses all of it.
    const auto picks_slice = [&](NodeId index) {
      return graph_.axes_of(index).empty() && is_fixed_[index.index()];
    };
    if (!node.is<op::View>() &&
        !(node.is<op::Gather>() && std::ranges::all_of(std::span(node.operands).subspan(1), picks_slice)))
      return {};
    const NodeId source = node.operands[0];
    const Part& whole = parts[source.index()];
    double share = volume(id) / volume(source);
    RegionSet moving;  // the loops in which it takes another slice each time
    for (const NodeId index : std::span(node.operands).subspan(1)) moving = moving | graph_[index].free;
    for (const RegionId region : moving)
      share *= static_cast<double>(graph_.axes.size(graph_.region_axis(region)));
    return share >= 1 ? whole : Part{whole.parameter, id, share * whole.elements};
  }

  void find_uses() {
    std::vector<Part> parts(graph_.size());
    for (std::size_t at = 0; at < graph_.size(); ++at) {
      const NodeId id(at);
      parts[at] = part_in(id, parts);
      if (!parts[at].parameter.valid() && named_.contains(id)) {
        found_.sizes.emplace(id, volume(id));
        parts[at] = part_in(id, parts);
      }
      if (parts[at].parameter == id) found_.uses.push_back({id, parts[at]});
      const Node& node = graph_[id];
      if (parts[at].parameter.valid() || node.type.element == Element::Token || node.is<op::Loop>()) continue;
      for (const NodeId operand : node.operands) {
        if (parts[operand.index()].parameter.valid()) found_.uses.push_back({id, parts[operand.index()]});
      }
    }
  }

  const record::Record& record_;
  const Program& program_;
  const Graph& graph_;
  std::vector<bool> is_fresh_;
  std::vector<bool> is_fixed_;
  std::map<InputId, NodeId> first_states_;
  std::map<RegionId, NodeId> loops_;
  std::set<NodeId> counted_;  // every node that has held a differentiated weight
  std::set<NodeId> named_;    // each is a weight, unless it is a part of another
  Parameters found_;
};

}  // namespace

bool holds_weights(std::string_view path, bool trains) {
  if (path.ends_with(".npy") || path.ends_with(".npz")) return !trains;
  return path.ends_with(".safetensors") || path.ends_with(".gguf") || path.ends_with(".json");
}

void check_weights(const record::Record& record, const std::vector<std::string>& weights) {
  for (const std::string& name : weights) {
    const auto has_name = [&](const record::Symbol& symbol) {
      const bool is_value = symbol.role == record::Role::Input || symbol.role == record::Role::Parameter ||
                            symbol.role == record::Role::Result;
      return is_value && std::ranges::any_of(leaves_of(symbol.value, symbol.name),
                                             [&](const Leaf& leaf) { return is_among({name}, leaf.field); });
    };
    if (std::ranges::none_of(record.symbols, has_name))
      throw Error("no-such-statement",
                  fmt::format("--weights names `{}`, but the program has no such value", name));
  }
}

bool is_among(const std::vector<std::string>& weights, const std::string& leaf) {
  return std::ranges::any_of(weights,
                             [&](const std::string& name) { return (leaf + ".").starts_with(name + "."); });
}

Parameters find_parameters(const record::Record& record, const Program& program,
                           const std::vector<std::string>& weights) {
  check_weights(record, weights);
  return Finder(record, program).run(weights);
}

}  // namespace rosetta::cost
