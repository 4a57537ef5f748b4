#include "ir/typing.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "ir/index_map.h"
#include "ir/printer.h"
#include "ir/routines.h"

namespace rosetta {
namespace {

// Which operand of a Loop, a Gradient or a Replay its first result stands for. The others follow.
int first_result(const Node& several) {
  if (const auto* loop = several.as<op::Loop>()) return loop->slots;
  return several.is<op::Replay>() ? several.as<op::Replay>()->first_target() : 1;
}

// One typing rule per kind of node.
class Rules {
 public:
  Rules(const Graph& graph, const Operation& operation, std::span<const NodeId> operands, const Type& given)
      : graph_(graph), operation_(operation), operands_(operands), given_(given) {}

  Type operator()(const op::Constant& constant) const {
    return leaf({.element = std::holds_alternative<double>(constant.value) ? Element::Real : Element::Whole});
  }
  Type operator()(const op::Size&) const { return leaf({.element = Element::Whole}); }
  Type operator()(const op::Input&) const { return leaf(given_); }
  Type operator()(const op::Coordinate& coordinate) const {
    return leaf({{coordinate.axis}, Element::Whole});
  }
  Type operator()(const op::Stream&) const { return leaf({.element = Element::Whole}); }
  Type operator()(const op::Start&) const { return leaf({.element = Element::Token}); }
  Type operator()(const op::Position&) const { return leaf({.element = Element::Whole}); }
  Type operator()(const op::Carried&) const { return leaf(given_); }

  Type operator()(const op::Map& map) const {
    require_count(info(map.op).arity);
    Type type{all_axes(operands_), mixed(operands_.subspan(map.op == ScalarOp::Where ? 1 : 0))};
    if (map.op == ScalarOp::Mix || map.op == ScalarOp::Uniform || map.op == ScalarOp::Normal) {
      require(type.element == Element::Whole, "a key and a counter are whole");
    }
    if (info(map.op).result == ResultKind::Whole) type.element = Element::Whole;
    if (info(map.op).result == ResultKind::Real) type.element = Element::Real;
    return type;
  }

  Type operator()(const op::Reduce& reduce) const {
    require(only().axes.includes(reduce.axes), "the operand has every reduced axis");
    return {only().axes - reduce.axes, accumulated(reduce.op)};
  }

  Type operator()(const op::Scan& scan) const {
    require(only().axes.contains(scan.axis), "the operand has the scanned axis");
    return {only().axes, accumulated(scan.op)};
  }

  Type operator()(const op::Contract& contract) const {
    require_count(2);
    require((data(0).axes & data(1).axes).includes(contract.axes), "both have every contracted axis");
    return {all_axes(operands_) - contract.axes, mixed(operands_)};
  }

  Type operator()(const op::View& view) const {
    const bool needs_fill =
        has_formula(view.map, graph_.axes) ? operands_.size() > 1 : reads_outside(view.map, graph_.axes);
    require_count(needs_fill ? 2 : 1);
    require(sources(view.map, given_.axes) == data(0).axes, "the map has one entry per axis of the source");
    require(operands_.size() == 1 || data(1).axes.empty(), "a fill is a scalar");
    return {given_.axes, mixed(operands_)};
  }

  Type operator()(const op::Spread& spread) const {
    return {sources(spread.map, only().axes), only().element};
  }

  Type operator()(const op::CheckIndex&) const { return {only().axes, Element::Whole}; }

  Type operator()(const op::Gather& gather) const {
    require_count(1 + gather.axes.size());
    return {gathered(gather.axes), data(0).element};
  }

  Type operator()(const op::Scatter& scatter) const { return written(scatter.axes); }
  Type operator()(const op::ScatterExtreme& scatter) const { return written(scatter.axes); }
  Type operator()(const op::Update& update) const { return written(update.axes); }

  Type operator()(const op::Routine& routine) const {
    const auto [matrix, right, result] = slices_of(routine);
    require(operands_.size() >= (right.empty() ? 1 : 2), "it has as many operands as it needs");
    const AxisSet& last = data(operands_.back()).axes;
    const AxisSet& first = data(operands_.size() - (right.empty() ? 1 : 2)).axes;
    const AxisSet others = last - AxisSet(right.empty() ? matrix : right);
    require(first.includes(AxisSet(matrix)) && last.includes(AxisSet(right)), "each operand has its slice");
    require(others.includes(first - AxisSet(matrix)), "a right-hand side has its matrix's other axes");
    require((others & AxisSet(result)).empty(), "the result's slice has axes of its own");
    return {others | AxisSet(result), is_grade(routine.kind) ? Element::Whole : Element::Real};
  }

  Type operator()(const op::Determinant&) const {
    require_count(3);
    return data(2);
  }
  Type operator()(const op::Custom&) const { return data(0); }

  Type operator()(const op::Concatenate& concatenate) const {
    require_count(concatenate.along.size());
    require(!operands_.empty(), "there is a part");
    AxisSet others = data(0).axes - AxisSet{concatenate.along[0]};
    std::int64_t length = 0;
    for (std::size_t part = 0; part < operands_.size(); ++part) {
      const AxisId along = concatenate.along[part];
      require(!along.valid() || data(part).axes.contains(along), "each part has its own axis");
      require(data(part).axes - AxisSet{along} == others, "the parts have the same other axes");
      length += along.valid() ? graph_.axes.size(along) : 1;
    }
    require(length == graph_.axes.size(concatenate.axis), "the parts fill the axis");
    require(!others.contains(concatenate.axis), "the joined axis is not among the others");
    others.insert(concatenate.axis);
    return {others, mixed(operands_)};
  }

  Type operator()(const op::Crop& crop) const {
    require_count(2);
    require(data(0).axes.contains(crop.from) && data(1) == Type{.element = Element::Whole},
            "it has the axis, and a length for it");
    return {(data(0).axes - AxisSet{crop.from}) | AxisSet{crop.to}, data(0).element};
  }

  Type operator()(const op::Live& live) const { return {only().axes | AxisSet{live.axis}, Element::Whole}; }
  Type operator()(const op::Enter&) const { return only(); }

  Type operator()(const op::Loop& loop) const {
    const auto slots = static_cast<std::size_t>(loop.slots);
    require_count(2 * slots + loop.stacks.size());
    require(!loop.counted || (slots > 0 && data(0).element == Element::Whole), "a count is whole");
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const Node& first = graph_[operands_[slot]];
      const Type& next = graph_[operands_[slots + slot]].type;
      require(!first.free.contains(loop.region), "a first value is made outside the loop");
      if (first.type.element == Element::Token && next.element == Element::Token) continue;
      require(data(slot).axes == data(slots + slot).axes, "a slot's two values have the same axes");
    }
    for (std::size_t stack = 0; stack < loop.stacks.size(); ++stack) {
      require_stackable(data(2 * slots + stack), loop.stacks[stack], loop.region);
    }
    return {.element = Element::Several};
  }

  Type operator()(const op::Result& result) const {
    require_count(1);
    const Node& several = graph_[operands_[0]];
    require(several.type.element == Element::Several, "the operand is a loop or a gradient");
    const auto* loop = several.as<op::Loop>();
    const int count = static_cast<int>(several.operands.size()) - first_result(several);
    require(result.index >= 0 && result.index < count, "there is such a result");
    if (loop == nullptr)
      return {graph_.axes_of(several.operands[first_result(several) + result.index]), Element::Real};

    const std::vector<NodeId> made_from = sources_of_result(several, result.index);
    Type type = graph_[made_from.front()].type;
    if (type.element != Element::Token) type.element = mixed(made_from);
    if (result.index >= loop->slots) type.axes.insert(loop->stacks[result.index - loop->slots]);
    return type;
  }

  Type operator()(const op::Effect&) const {
    require(!operands_.empty() && graph_[operands_[0]].type.element == Element::Token, "a token comes first");
    for (const NodeId value : operands_.subspan(1)) data(value);
    return {.element = Element::Token};
  }

  Type operator()(const op::Variable&) const { return only(); }
  Type operator()(const op::Detach&) const { return only(); }

  Type operator()(const op::Formula& formula) const {
    require(only().element == Element::Real && only().axes.includes(formula.axes),
            "z is real, with every axis");
    return {formula.kind == op::Formula::Kind::LogSumExp ? only().axes - formula.axes : only().axes};
  }

  Type operator()(const op::Gradient&) const { return derivative(1); }
  Type operator()(const op::Replay& replay) const { return derivative(replay.first_target()); }

  Type operator()(const op::Weave& weave) const {
    if (graph_[operands_[0]].type.element == Element::Token) return {.element = Element::Token};
    require_stackable(only(), weave.axis, weave.region);
    return {only().axes | AxisSet{weave.axis}, only().element};
  }

 private:
  void require(bool holds, std::string_view rule) const {
    if (holds) return;
    std::string message = fmt::format("`{}` breaks the rule that {}", describe(graph_, operation_), rule);
    for (const NodeId operand : operands_) message += "\n  operand " + describe(graph_, operand);
    throw InternalError(message);
  }

  void require_count(std::size_t count) const {
    require(operands_.size() == count, "it has as many operands as it needs");
  }

  void require_stackable(const Type& value, AxisId axis, RegionId region) const {
    require(!value.axes.contains(axis), "a value lacks the axis that it is stacked along");
    require(graph_.axes.is_as_long(axis, graph_.region_axis(region)), "a stack has the region's size");
  }

  [[nodiscard]] Type derivative(std::size_t first_target) const {
    require(operands_.size() >= first_target && data(0).axes.empty(), "a scalar comes first");
    for (const NodeId target : operands_.subspan(first_target)) {
      require(graph_[target].is<op::Variable>(), "a target is a variable");
    }
    return {.element = Element::Several};
  }

  [[nodiscard]] Type leaf(Type type) const {
    require_count(0);
    return type;
  }

  const Type& data(NodeId node) const {
    const Type& type = graph_[node].type;
    require(type.element == Element::Real || type.element == Element::Whole, "an operand holds numbers");
    return type;
  }
  [[nodiscard]] const Type& data(std::size_t operand) const { return data(operands_[operand]); }

  [[nodiscard]] const Type& only() const {
    require_count(1);
    return data(0);
  }

  [[nodiscard]] AxisSet all_axes(std::span<const NodeId> nodes) const {
    AxisSet axes;
    for (const NodeId node : nodes) {
      if (!axes.includes(data(node).axes)) axes = axes | data(node).axes;
    }
    return axes;
  }

  [[nodiscard]] Element mixed(std::span<const NodeId> nodes) const {
    const auto is_real = [&](NodeId node) { return data(node).element == Element::Real; };
    return std::ranges::any_of(nodes, is_real) ? Element::Real : Element::Whole;
  }

  [[nodiscard]] Element accumulated(ScalarOp op) const {
    if (op == ScalarOp::Multiply) return Element::Real;
    require(op == ScalarOp::Add || op == ScalarOp::Max || op == ScalarOp::Min, "it is a reduction");
    return only().element;
  }

  // The source axes of a map whose indices are in terms of `over`.
  [[nodiscard]] AxisSet sources(const IndexMap& map, const AxisSet& over) const {
    AxisSet axes;
    for (const IndexMap::Entry& entry : map.entries) {
      require(axes.empty() || axes.items().back() < entry.source, "the entries are sorted by axis");
      axes.insert(entry.source);
      for (const Affine::Term& term : entry.index.terms) {
        require(over.contains(term.axis), "an index is in terms of the view's axes");
      }
    }
    return axes;
  }

  [[nodiscard]] Type written(const std::vector<AxisId>& axes) const {
    require_count(2 + axes.size());
    require(data(1).axes == gathered(axes), "the values have the axes of the gather");
    return {data(0).axes, mixed(operands_.first(2))};
  }

  // The axes of the first operand, once the last operands have indexed these.
  [[nodiscard]] AxisSet gathered(const std::vector<AxisId>& axes) const {
    const AxisSet indexed(axes);
    const auto indices = operands_.last(axes.size());
    require(indexed.size() == axes.size() && data(0).axes.includes(indexed),
            "the indexed axes are distinct axes of the source");
    require(mixed(indices) == Element::Whole, "the indices are whole");
    return (data(0).axes - indexed) | all_axes(indices);
  }

  const Graph& graph_;
  const Operation& operation_;
  std::span<const NodeId> operands_;
  const Type& given_;
};

}  // namespace

Type infer_type(const Graph& graph, const Operation& operation, std::span<const NodeId> operands,
                const Type& given) {
  return std::visit(Rules(graph, operation, operands, given), operation);
}

std::vector<NodeId> sources_of_result(const Node& several, int index) {
  const int first = first_result(several);
  const NodeId own = several.operands[first + index];
  if (!several.is<op::Loop>()) return {several.operands[0], own};
  const NodeId start = index < first ? several.operands[index] : own;
  if (several.as<op::Loop>()->counted) return {start, own, several.operands[0], several.operands[first]};
  return index < first ? std::vector{start, own} : std::vector{own};
}

}  // namespace rosetta
