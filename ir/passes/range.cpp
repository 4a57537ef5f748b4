#include "ir/passes/range.h"

#include <algorithm>
#include <array>

#include "ir/edit/rewrite.h"

namespace rosetta::passes {
namespace {

using namespace edit;
using Wide = __int128;

Interval hull(Interval a, Interval b) {
  return {std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
}

Interval remainders(Interval modulus, Interval dividend) {
  const Interval signed_like_modulus{modulus.least < 0 ? modulus.least + 1 : 0,
                                     modulus.greatest > 0 ? modulus.greatest - 1 : 0};
  const bool may_be_zero = modulus.least <= 0 && modulus.greatest >= 0;
  return may_be_zero ? hull(signed_like_modulus, dividend) : signed_like_modulus;
}

}  // namespace

class Ranges::Rules {
 public:
  Rules(const Ranges& ranges, const Node& node)
      : ranges_(ranges), graph_(ranges.program_.graph), node_(node) {}

  // A leaf or a loop's result may be anything.
  Interval operator()(const auto&) const { return {}; }

  Interval operator()(const op::Constant& constant) const {
    const auto value = std::get<std::int64_t>(constant.value);
    return {value, value};
  }
  Interval operator()(const op::Input& input) const {
    const DType dtype = ranges_.program_.inputs.at(input.input.index()).dtype;
    return dtype == DType::U8 ? Interval{0, 255} : dtype == DType::I8 ? Interval{-128, 127} : Interval{};
  }
  Interval operator()(const op::Size& size) const {
    return {graph_.axes.sizes.least(size.formula), graph_.axes.sizes.most(size.formula)};
  }
  Interval operator()(const op::Coordinate& coordinate) const { return coordinates(coordinate.axis); }
  Interval operator()(const op::CheckIndex& check) const { return coordinates(check.axis); }
  Interval operator()(const op::Routine& grade) const { return coordinates(grade.axes[0]); }
  Interval operator()(const op::Position& at) const { return coordinates(graph_.region_axis(at.region)); }

  Interval operator()(const op::Map& map) const {
    if (info(map.op).result == ResultKind::Whole) {
      return map.op == ScalarOp::Mix ? Interval{.least = 0} : Interval{0, 1};
    }
    if (map.op == ScalarOp::Where) return hull(operand(1), operand(2));
    return arithmetic(map.op, operand(0), operand(node_.operands.size() - 1));
  }

  Interval operator()(const op::Reduce& reduce) const { return folded(reduce.op, reduce.axes); }
  Interval operator()(const op::Scan& scan) const { return folded(scan.op, {scan.axis}); }
  Interval operator()(const op::Contract& contract) const {
    return sums(arithmetic(ScalarOp::Multiply, operand(0), operand(1)), contract.axes);
  }
  Interval operator()(const op::Spread&) const { return sums(operand(0), graph_.axes_of(node_.operands[0])); }

  Interval operator()(const op::View&) const { return copied(node_.operands.size()); }
  Interval operator()(const op::Concatenate&) const { return copied(node_.operands.size()); }
  Interval operator()(const op::Update&) const { return copied(2); }
  Interval operator()(const op::Enter&) const { return copied(1); }
  Interval operator()(const op::Gather&) const { return copied(1); }

 private:
  static Interval between(Wide least, Wide greatest) {
    if (least < Interval().least || greatest > Interval().greatest) return {};
    return {static_cast<std::int64_t>(least), static_cast<std::int64_t>(greatest)};
  }

  static Interval arithmetic(ScalarOp op, Interval a, Interval b) {
    const Wide low = a.least;
    const Wide high = a.greatest;
    switch (op) {
      case ScalarOp::Negate: return between(-high, -low);
      case ScalarOp::Sign: return {-1, 1};
      case ScalarOp::Abs: return between(std::max({Wide{0}, low, -high}), std::max(high, -low));
      case ScalarOp::Floor:
      case ScalarOp::Ceiling: return a;
      case ScalarOp::Add: return between(low + b.least, high + b.greatest);
      case ScalarOp::Subtract: return between(low - b.greatest, high - b.least);
      case ScalarOp::Multiply: {
        const std::array corners = {low * b.least, low * b.greatest, high * b.least, high * b.greatest};
        const auto [least, greatest] = std::minmax_element(corners.begin(), corners.end());
        return between(*least, *greatest);
      }
      case ScalarOp::Max: return {std::max(a.least, b.least), std::max(a.greatest, b.greatest)};
      case ScalarOp::Min: return {std::min(a.least, b.least), std::min(a.greatest, b.greatest)};
      case ScalarOp::Modulo: return remainders(a, b);
      case ScalarOp::FloorDivide:
      case ScalarOp::CeilingDivide:
        if (b.least < 1) return {};
        return between(std::min<Wide>(low, 0),
                       op == ScalarOp::FloorDivide && high > 0 ? high / b.least : std::max<Wide>(high, 0));
      default: return {};
    }
  }

  [[nodiscard]] Interval operand(std::size_t index) const { return ranges_.known_.at(node_.operands[index]); }

  [[nodiscard]] Interval coordinates(AxisId axis) const { return {0, graph_.axes.size(axis) - 1}; }

  // Any sum of at most one term per coordinate.
  [[nodiscard]] Interval sums(Interval term, const AxisSet& over) const {
    const Wide count = graph_.axes.volume(over);
    return between(std::min<Wide>(0, count * term.least), std::max<Wide>(0, count * term.greatest));
  }

  [[nodiscard]] Interval folded(ScalarOp op, const AxisSet& over) const {
    return op == ScalarOp::Add ? sums(operand(0), over) : copied(1);
  }

  // Each element is one of the first `count` operands'.
  [[nodiscard]] Interval copied(std::size_t count) const {
    Interval all = operand(0);
    for (std::size_t index = 1; index < count; ++index) all = hull(all, operand(index));
    return all;
  }

  const Ranges& ranges_;
  const Graph& graph_;
  const Node& node_;
};

Interval Ranges::of(NodeId whole) {
  const Graph& graph = program_.graph;
  const auto is_unknown = [&](NodeId node) {
    return graph[node].type.element == Element::Whole && !known_.contains(node);
  };
  for (const NodeId node : graph.reachable(std::array{whole}, is_unknown)) {
    known_.emplace(node, std::visit(Rules(*this, graph[node]), graph[node].operation));
  }
  return known_.at(whole);
}

}  // namespace rosetta::passes
