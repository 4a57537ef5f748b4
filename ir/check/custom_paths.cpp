#include "ir/check/custom_paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "ir/custom.h"

namespace rosetta::check {
namespace {

using Nodes = std::vector<NodeId>;
using TargetsByNode = std::map<NodeId, const NamedTensor*>;

class Paths {
 public:
  // The paths stay within one iteration of the `open` loops.
  Paths(const Context& cx, TargetsByNode targets, RegionSet open, Span derivative)
      : cx_(cx), graph_(cx.graph), targets_(std::move(targets)), open_(std::move(open)), span_(derivative) {}

  // Goes back as the sweep will. That meets the nodes of a `g` only behind an earlier derivative.
  void check(const Nodes& values) {
    std::set<std::pair<NodeId, bool>> seen;
    std::vector<std::pair<NodeId, bool>> waiting;
    for (const NodeId value : values) waiting.emplace_back(value, false);
    while (!waiting.empty()) {
      auto [id, is_higher] = waiting.back();
      waiting.pop_back();
      if (is_too_old(id) || !seen.emplace(id, is_higher).second) continue;
      const Node& node = graph_[id];
      Nodes next;
      switch (custom_sort(node)) {
        case CustomSort::None: next = sources(id); break;
        case CustomSort::Tie:
          if (!is_higher) check_stand_in(id);
          break;
        case CustomSort::Value: next = {node.operands[1]}; break;
        case CustomSort::Rule: {
          const CustomRule rule = CustomRule::of(node);
          check_free_names(rule);
          next = rule.arguments;
          if (is_higher) next.insert(next.end(), rule.results.begin(), rule.results.end());
        }
      }
      is_higher = is_higher || (node.is<op::Result>() && !graph_[node.operands[0]].is<op::Loop>());
      for (const NodeId source : next) waiting.emplace_back(source, is_higher);
    }
  }

 private:
  [[nodiscard]] bool is_too_old(NodeId node) const { return node < targets_.begin()->first; }

  [[nodiscard]] Nodes sources(NodeId id) const {
    const Node& node = graph_[id];
    const auto* carried = node.as<op::Carried>();
    if (node.is<op::Detach>() || (carried != nullptr && open_.contains(carried->region))) return {};
    if (custom_sort(node) == CustomSort::Value) return {graph_[node.operands[1]].operands[0]};
    return cx_.flow.sources(id);
  }

  // Null if none flows to these nodes.
  const NamedTensor* target_behind(Nodes waiting) {
    while (!waiting.empty()) {
      const NodeId node = waiting.back();
      waiting.pop_back();
      if (targets_.contains(node)) return targets_.at(node);
      if (!is_too_old(node) && cleared_.insert(node).second)
        std::ranges::copy(sources(node), std::back_inserter(waiting));
    }
    return nullptr;
  }

  // What f reads apart from its argument, whose variables were made just before its own nodes.
  [[nodiscard]] Nodes read_freely(const CustomRule& rule) const {
    std::unordered_set<NodeId> seen(rule.arguments.begin(), rule.arguments.end());
    Nodes waiting;
    for (const NodeId value : rule.values) waiting.push_back(graph_[value].operands[0]);
    Nodes found;
    while (!waiting.empty()) {
      const NodeId node = waiting.back();
      waiting.pop_back();
      if (!seen.insert(node).second) continue;
      const auto* carried = graph_[node].as<op::Carried>();
      if (node < rule.arguments.front() || targets_.contains(node) ||
          (carried != nullptr && graph_[rule.call].free.contains(carried->region))) {
        found.push_back(node);
      } else {
        std::ranges::copy(sources(node), std::back_inserter(waiting));
      }
    }
    return found;
  }

  void check_free_names(const CustomRule& rule) {
    const NamedTensor* target = target_behind(read_freely(rule));
    if (target == nullptr) return;
    Fault("custom-free-name", span_,
          fmt::format("`{}` reaches the first function of a `custom` through a free name, for which its rule "
                      "gives no adjoint; pass that value in the argument, or `detach` it",
                      target->name))
        .note("The `custom` is here.", graph_[rule.call].span)
        .raise();
  }

  void check_stand_in(NodeId tie) {
    const NamedTensor* target = target_behind({tie});
    if (target == nullptr) return;
    throw Error(
        "custom-free-name",
        fmt::format("inside the rule of a `custom`, a derivative by `{}` cannot pass through the value "
                    "or its adjoint; `detach` them",
                    target->name),
        span_);
  }

  const Context& cx_;
  const Graph& graph_;
  TargetsByNode targets_;
  RegionSet open_;
  Span span_;
  std::unordered_set<NodeId> cleared_;  // no target flows to these
};

}  // namespace

void check_custom_paths(Context& cx, const std::vector<NamedTensor>& targets, const Nodes& values,
                        Span derivative) {
  if (!cx.customs.any) return;
  TargetsByNode present;
  TargetsByNode in_last_iterations;
  RegionSet loops;
  for (const NamedTensor& target : targets) {
    present[target.tensor.node] = &target;
    for (const Flow::Exit* exit = cx.flow.exit(target.tensor.node);
         exit != nullptr && exit->kind == Flow::Exit::Kind::Assigned; exit = cx.flow.exit(exit->inner)) {
      in_last_iterations[exit->inner] = &target;
      loops.insert(cx.graph[exit->loop].as<op::Loop>()->region);
    }
  }
  if (!present.empty()) Paths(cx, std::move(present), {}, derivative).check(values);
  if (!loops.empty()) Paths(cx, std::move(in_last_iterations), loops, derivative).check(values);
}

}  // namespace rosetta::check
