#include "ir/derive/algebra.h"

#include <cmath>
#include <utility>

namespace rosetta::derive {
namespace {

using enum ScalarOp;

// Holding back a larger or smaller scale could make the node overflow or vanish where the adjoint does not.
bool is_moderate(double scale) {
  constexpr double kLimit = 1 << 24;
  return std::abs(scale) <= kLimit && std::abs(scale) >= 1 / kLimit;
}

}  // namespace

std::optional<double> Algebra::moderate_constant(NodeId node) const {
  const std::optional<double> number = constant(node);
  return number && is_moderate(*number) ? number : std::nullopt;
}

std::optional<double> Algebra::constant(NodeId node) const {
  const auto* written = graph_[node].as<op::Constant>();
  return !is_textbook() || (written != nullptr && written->size_of.empty()) ? constants_.of(node)
                                                                            : std::nullopt;
}

NodeId Algebra::value(Adjoint g, const AxisSet& axes) {
  NodeId node = g.node;
  if (const std::optional<double> number = constant(node)) {
    node = graph_.real(*number == 0 ? 0 : *number * g.scale);
  } else if (g.scale == -1) {
    node = graph_.map(Negate, {node});
  } else if (g.scale != 1) {
    node = graph_.map(Multiply, {graph_.real(g.scale), node});
  }
  return graph_.broadcast(node, axes);
}

NodeId Algebra::annotated(NodeId node, Adjoint g) {
  const NodeId whole = value(g, graph_.axes_of(node));
  if (annotations_ == nullptr) return whole;
  const NodeId variable = graph_.variable(whole);
  annotations_->primals[edit::serial_of(graph_, variable)] = node;
  annotations_->kept.insert(edit::serial_of(graph_, variable));
  return variable;
}

Adjoint Algebra::scaled(Adjoint g, double factor) {
  if (is_moderate(g.scale * factor)) return {g.node, g.scale * factor};
  return {value({value(g), factor})};
}

Adjoint Algebra::plus(Adjoint a, Adjoint b) {
  if (a.scale == b.scale) return {graph_.map(Add, {a.node, b.node}), a.scale};
  if (a.scale == -b.scale) {
    if (a.scale < 0) std::swap(a, b);
    return {graph_.map(Subtract, {a.node, b.node}), a.scale};
  }
  return {graph_.map(Add, {value(a), value(b)})};
}

Adjoint Algebra::times(Adjoint g, NodeId factor) {
  if (const std::optional<double> number = moderate_constant(factor)) return scaled(g, *number);
  if (const std::optional<double> number = moderate_constant(g.node)) {
    return scaled({graph_.as_real(factor), g.scale}, *number);
  }
  // An adjoint that is repeated takes the scale at little cost.
  if (!graph_.axes_of(g.node).includes(graph_.axes_of(factor))) g = {value(g)};
  return {graph_.map(Chain, {g.node, factor}), g.scale};
}

Adjoint Algebra::masked_times(Adjoint g, NodeId factor) {
  if (moderate_constant(factor) || moderate_constant(g.node)) return times(g, factor);
  return {graph_.map(ChainBoth, {g.node, factor}), g.scale};
}

Adjoint Algebra::over(Adjoint g, NodeId divisor) {
  if (const std::optional<double> number = moderate_constant(divisor)) return scaled(g, 1 / *number);
  const bool saves_divisions = !graph_.axes_of(divisor).includes(graph_.axes_of(g.node));
  if (saves_divisions || moderate_constant(g.node))
    return times(g, graph_.map(Divide, {graph_.real(1), divisor}));
  return {graph_.map(ChainDivide, {g.node, divisor}), g.scale};
}

Adjoint Algebra::only_where(NodeId condition, bool wanted, Adjoint g) {
  if (constant(g.node)) g = {value(g)};
  const NodeId zero = graph_.real(0);
  return {graph_.map(Where, {condition, wanted ? g.node : zero, wanted ? zero : g.node}), g.scale};
}

Adjoint Algebra::sum(Adjoint g, const AxisSet& axes) {
  const AxisSet present = axes & graph_.axes_of(g.node);
  g.node = graph_.reduce(Add, g.node, present);
  if (present != axes && (is_textbook() || graph_.axes.varies(axes - present)))
    return times(g, graph_.size_of(axes - present));
  return scaled(g, static_cast<double>(graph_.axes.volume(axes - present)));
}

Adjoint Algebra::contracted(Adjoint g, NodeId factor, const AxisSet& axes) {
  const auto volume = [&](const AxisSet& of) { return graph_.axes.volume(of); };
  const std::int64_t own = volume(graph_.axes_of(g.node));
  const std::int64_t other = volume(graph_.axes_of(factor));
  const std::int64_t result = volume((graph_.axes_of(g.node) | graph_.axes_of(factor)) - axes);
  // The scale goes to the smallest of the three.
  if (own <= other && own <= result) {
    g = {value(g)};
  } else if (other < result && g.scale != 1) {
    factor = value({graph_.as_real(factor), std::exchange(g.scale, 1)});
    return {graph_.contract(graph_.broadcast(g.node, axes), graph_.broadcast(factor, axes), axes)};
  }
  return {graph_.contract(graph_.broadcast(g.node, axes), factor, axes), g.scale};
}

}  // namespace rosetta::derive
