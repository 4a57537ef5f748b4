#include "ir/edit/constants.h"

#include "ir/scalar_eval.h"

namespace rosetta::edit {

std::optional<double> Constants::of(NodeId node) {
  while (known_.size() <= node.index()) known_.push_back(work_out(program_.graph[NodeId(known_.size())]));
  const std::optional<Scalar>& value = known_[node.index()];
  return value ? std::optional(to_real(*value, program_.precision)) : std::nullopt;
}

std::optional<Scalar> Constants::work_out(const Node& node) const {
  if (const auto* constant = node.as<op::Constant>()) return constant->value;
  if (const auto* size = node.as<op::Size>()) {
    const SizeTable& sizes = program_.graph.axes.sizes;
    if (sizes.least(size->formula) == sizes.most(size->formula)) return sizes.most(size->formula);
  }
  if (node.is<op::View>() && node.operands.size() == 1) return known_[node.operands[0].index()];

  const auto* map = node.as<op::Map>();
  if (map == nullptr || map->op == ScalarOp::Exp || map->op == ScalarOp::Logistic) return std::nullopt;
  std::vector<Scalar> operands;
  for (const NodeId operand : node.operands) {
    const std::optional<Scalar>& value = known_[operand.index()];
    if (!value) return std::nullopt;
    operands.push_back(*value);
  }
  return evaluate(map->op, operands, program_.precision);
}

}  // namespace rosetta::edit
