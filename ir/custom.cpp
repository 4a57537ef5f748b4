#include "ir/custom.h"

#include <utility>

namespace rosetta {
namespace {

using Nodes = std::vector<NodeId>;

constexpr int kRule = -1;

NodeId tie(Graph& graph, int index, Nodes operands) {
  return graph.add(op::Custom{.values = 0, .arguments = 0, .index = index}, std::move(operands));
}

void append(Nodes& nodes, std::span<const NodeId> more) {
  nodes.insert(nodes.end(), more.begin(), more.end());
}

}  // namespace

CustomSort custom_sort(const Node& node) {
  const auto* custom = node.as<op::Custom>();
  if (custom == nullptr) return CustomSort::None;
  if (custom->values == 0) return CustomSort::Tie;
  return custom->index == kRule ? CustomSort::Rule : CustomSort::Value;
}

CustomRule CustomRule::start(Graph& graph, int site, Nodes arguments, std::span<const NodeId> computed,
                             std::span<const NodeId> context) {
  Nodes tied = arguments;
  append(tied, computed);
  append(tied, context);
  CustomRule rule{.call = tie(graph, site, std::move(tied)), .arguments = std::move(arguments)};
  for (int index = 0; const NodeId value : computed) {
    rule.values.push_back(tie(graph, index++, {value, rule.call}));
    rule.adjoints.push_back(tie(graph, index++, {graph.as_real(value), rule.call}));
  }
  return rule;
}

CustomRule CustomRule::of(const Node& rule) {
  const op::Custom& counts = *rule.as<op::Custom>();
  auto next = rule.operands.begin() + 1;
  const auto take = [&](int count) {
    next += count;
    return Nodes(next - count, next);
  };
  return {rule.operands[0], take(counts.arguments), take(counts.values), take(counts.values),
          take(counts.arguments)};
}

std::span<const NodeId> CustomRule::arguments_of(const Node& rule) {
  return std::span(rule.operands).subspan(1, static_cast<std::size_t>(rule.as<op::Custom>()->arguments));
}

Nodes CustomRule::build(Graph& graph) const {
  Nodes operands = {call};
  for (const Nodes* part : {&arguments, &values, &adjoints, &results}) append(operands, *part);
  op::Custom kind{static_cast<int>(values.size()), static_cast<int>(arguments.size()), kRule};
  const NodeId rule = graph.add(kind, std::move(operands));
  Nodes leaves;
  for (const NodeId value : values) {
    ++kind.index;
    leaves.push_back(graph.add(kind, {graph[value].operands[0], rule}));
  }
  return leaves;
}

}  // namespace rosetta
