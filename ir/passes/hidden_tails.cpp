#include "ir/passes/hidden_tails.h"

#include <algorithm>
#include <cmath>

#include "ir/edit/views.h"

namespace rosetta::passes {
namespace {

using namespace edit;
using enum ScalarOp;

constexpr std::int64_t kShortestAxis = 64;  // along a shorter one, ending early costs more than it saves

HiddenTail with_value(HiddenTail tail, HiddenTail::Value value) {
  tail.value = value;
  return tail;
}

}  // namespace

std::optional<HiddenTail> HiddenTails::of(NodeId node) const {
  const auto found = tails_.find(node);
  return found == tails_.end() ? std::nullopt : std::optional(found->second);
}

void HiddenTails::learn(NodeId id) {
  const Node& node = graph_[id];
  std::optional<HiddenTail> tail;
  if (const auto* map = node.as<op::Map>()) tail = of_map(node, map->op);
  if (const auto* view = node.as<op::View>()) tail = of_view(node, view->map);
  if (node.is<op::Enter>()) tail = of(node.operands[0]);
  if (tail) tails_.emplace(id, *tail);
}

// A mask of coordinates alone has a diagonal, which the planner follows tile by tile.
bool HiddenTails::is_from_run_time(NodeId node) const {
  const auto is_formula = [&](NodeId part) {
    const Node& made = graph_[part];
    return made.is<op::Map>() || made.is<op::View>() || made.is<op::Coordinate>() || made.is<op::Constant>();
  };
  const auto reads_more = [&](NodeId part) {
    return !std::ranges::all_of(graph_[part].operands, is_formula);
  };
  return !is_formula(node) || std::ranges::any_of(graph_.reachable({&node, 1}, is_formula), reads_more);
}

// ⍳ < place and ⍳ ≤ place end in zeros; place < ⍳ and place ≤ ⍳ end in ones.
std::optional<HiddenTail> HiddenTails::of_comparison(const Node& node, bool is_strict) {
  for (const std::size_t side : {0, 1}) {
    const auto* coordinate = graph_[node.operands[side]].as<op::Coordinate>();
    const NodeId place = node.operands[1 - side];
    if (coordinate == nullptr || graph_.axes.size(coordinate->axis) < kShortestAxis ||
        graph_[place].type.element != Element::Whole || graph_.axes_of(place).contains(coordinate->axis) ||
        !is_from_run_time(place)) {
      continue;
    }
    NodeId start = graph_.reduce(Max, place, graph_.axes_of(place));
    if (is_strict == (side == 1)) {
      const NodeId inside = graph_.map(Min, {start, graph_.whole(graph_.axes.size(coordinate->axis))});
      start = graph_.map(WrappingAdd, {inside, graph_.whole(1)});
    }
    return HiddenTail{coordinate->axis, start, side == 0 ? Value::Zero : Value::One};
  }
  return {};
}

std::optional<HiddenTail::Value> HiddenTails::within(const HiddenTail& tail, NodeId node) {
  const double number = constants_.of(node).value_or(NAN);
  if (number == 0 || number == 1) return number == 0 ? Value::Zero : Value::One;
  if (std::isinf(number)) return number < 0 ? Value::MinusInfinity : Value::Infinity;
  const std::optional<HiddenTail> own = of(node);
  if (own && own->axis == tail.axis && own->start == tail.start) return own->value;
  return {};
}

std::optional<HiddenTail> HiddenTails::of_where(const Node& node) {
  if (const std::optional<HiddenTail> condition = of(node.operands[0])) {
    const auto chosen = within(*condition, node.operands[condition->value == Value::Zero ? 2 : 1]);
    if (chosen) return with_value(*condition, *chosen);
  }
  for (const std::size_t side : {1, 2}) {
    const std::optional<HiddenTail> tail = of(node.operands[side]);
    if (tail && within(*tail, node.operands[3 - side]) == tail->value) return tail;
  }
  return {};
}

std::optional<HiddenTail> HiddenTails::of_map(const Node& node, ScalarOp op) {
  if (op == Less || op == LessEqual) return of_comparison(node, op == Less);
  if (op == Where) return of_where(node);
  for (std::size_t side = 0; side < node.operands.size(); ++side) {
    const std::optional<HiddenTail> tail = of(node.operands[side]);
    if (!tail) continue;
    const NodeId other = node.operands[node.operands.size() - 1 - side];
    const bool is_zero = tail->value == Value::Zero;
    const bool is_lowest = tail->value == Value::MinusInfinity;
    const double scale = constants_.of(other).value_or(0);
    const bool is_scaled = scale > 0 && std::isfinite(scale) && tail->value != Value::One;
    switch (op) {
      case ToReal: return tail;
      case Not: return with_value(*tail, is_zero ? Value::One : Value::Zero);
      case Exp: return is_lowest ? std::optional(with_value(*tail, Value::Zero)) : std::nullopt;
      case Or:
        if (tail->value == Value::One) return tail;
        break;
      case And:
      case Chain:
      case Multiply:
        if (is_zero || (is_scaled && op == Multiply)) return tail;
        break;
      case Divide:
        if (side == 0 && is_scaled) return tail;
        break;
      case Add:
      case Subtract:
        if (is_lowest ? op == Add || side == 0 : is_zero && within(*tail, other) == Value::Zero) return tail;
        break;
      default: return {};
    }
  }
  return {};
}

std::optional<HiddenTail> HiddenTails::of_view(const Node& node, const IndexMap& map) const {
  const std::optional<HiddenTail> tail = of(node.operands[0]);
  if (!tail || node.operands.size() > 1) return {};
  const auto entry = std::ranges::find(map.entries, tail->axis, &IndexMap::Entry::source);
  return plain_axis(entry->index) == tail->axis ? tail : std::nullopt;
}

}  // namespace rosetta::passes
