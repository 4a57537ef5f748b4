#include <fmt/format.h>

#include <algorithm>

#include "ir/check/custom_paths.h"
#include "ir/check/last_iteration.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/primitives/primitives.h"

namespace rosetta::check {
namespace {

// One array among a derivative's targets.
struct TargetLeaf {
  std::string name;
  Span span;
  NodeId node;
  const Binding* binding;
};

Operand read_target(Context& cx, Scope& scope, const syntax::Pattern& pattern,
                    std::vector<TargetLeaf>& found) {
  if (!pattern.is_tuple()) {
    Operand target = read_place(cx, scope, pattern.place);
    if (!target.value.is_data()) {
      throw Error("no-flow",
                  fmt::format("`{}` is not a variable, so nothing flows from it", name_of(pattern.place)),
                  pattern.span);
    }
    const Binding* binding = find_name(scope, pattern.place.name.text).binding;
    for (NamedTensor& leaf : named_leaves(target.value, name_of(pattern.place))) {
      found.push_back({std::move(leaf.name), pattern.span, leaf.tensor.node, binding});
    }
    return target;
  }
  std::vector<Value> parts;
  record::Expr expr{.kind = record::Kind::Tuple, .span = pattern.span};
  for (const syntax::Pattern& part : pattern.parts) {
    const Operand target = read_target(cx, scope, part, found);
    parts.push_back(target.value);
    expr.operands.push_back(target.expr);
  }
  const Value tuple(std::move(parts), {}, pattern.span);
  return {tuple, pattern.span, cx.recorder.add(std::move(expr), tuple)};
}

// Whether an earlier value of the leaf's name would have flowed.
bool was_reassigned(const Context& cx, const TargetLeaf& leaf, const std::vector<NodeId>& values) {
  std::vector<NodeId> earlier = cx.flow.variables_of(leaf.binding->serial);
  const std::vector<NodeId> present = nodes_of(leaf.binding->value);
  const std::unordered_set<NodeId> is_present(present.begin(), present.end());
  std::erase_if(earlier, [&](NodeId node) { return is_present.contains(node); });
  return !cx.flow.reaching(earlier, values).empty();
}

void check_flow(const Application& call, const Operand& target, const std::vector<TargetLeaf>& targets) {
  Context& cx = call.cx;
  const std::vector<NodeId> values = nodes_of(call.right->value);
  const std::unordered_set<NodeId> reaching = flowing(cx.flow, nodes_of(target.value), values);
  std::vector<const TargetLeaf*> idle;
  for (const TargetLeaf& leaf : targets) {
    if (!reaching.contains(leaf.node)) idle.push_back(&leaf);
  }
  if (idle.empty()) return;

  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(idle.size(), kMostNamed); ++at)
    names.push_back("`" + idle[at]->name + "`");
  if (idle.size() > kMostNamed) names.push_back(fmt::format("and {} more", idle.size() - kMostNamed));
  const TargetLeaf& first = *idle.front();
  const bool is_stale = was_reassigned(cx, first, values);
  const std::string stale = is_stale ? fmt::format(": `{}` has been reassigned since", first.name) : "";
  const std::string result = cx.say.quote(call.right->span);
  Fault fault =
      reaching.empty()
          ? Fault("no-flow", call.span,
                  fmt::format("no data flows from `{}` to `{}`{}", cx.say.quote(target.span), result, stale))
          : Fault("unused-leaf", call.span,
                  fmt::format("{} gets zeros, since no data flows from there to `{}`{}",
                              fmt::join(names, ", "), result, stale));
  fault.label(first.span, "from here").label(call.right->span, "to here");
  if (first.binding->span.valid()) {
    fault.note(is_stale ? "Take the derivative before this assignment, or compute the value again after it."
                        : "Each assignment makes a fresh variable, and this one is not used on the way.",
               first.binding->span);
  }
  if (reaching.empty()) fault.raise();
  cx.report(fault.warning());
}

void require_scalar(const Application& call, const Operand& target) {
  const Operand& y = *call.right;
  if (y.value.tensor() != nullptr && y.value.tensor()->type.is_scalar()) return;
  const Wording& say = call.cx.say;
  const AxisOrder axes = real_axes(y.value);
  const bool is_tuple = y.value.tuple() != nullptr;
  Fault("not-scalar", call.span,
        fmt::format("`∇` differentiates a scalar, but `{}` {}; sum it with `{}`, or take the Jacobian `∂{}`",
                    say.quote(y.span), is_tuple ? "is a tuple" : "has " + say.axes(axes),
                    is_tuple ? "total" : fmt::format("+/[{}]", say.list(axes)), say.quote(target.span)))
      .label(call.span, "")
      .label(y.span, say.type(y.value))
      .note(say.origins(axes))
      .note(target.value.tensor() != nullptr && target.value.tensor()->type.is_scalar()
                ? "The variable comes first and the loss second, as in `∇W L`."
                : "")
      .note("L9: the gradient of a scalar has the type of its variable; anything else is a Jacobian.")
      .raise();
}

// In a block of an `if`, the backward pass stays there, even where the scalar was made outside.
std::vector<NodeId> padded_gradients(Context& cx, NodeId scalar, const Value& target) {
  if (cx.regions.branch() != nullptr)
    scalar = cx.graph.map(ScalarOp::Multiply, {scalar, guarded(cx, cx.graph.real(1))});
  std::vector<NodeId> nodes = gradients(cx.graph, cx.flow, scalar, nodes_of(target));
  for (NodeId& node : nodes) node = with_padding(cx, node, cx.graph.axes_of(node));
  return nodes;
}

Value gradient(Context& cx, NodeId scalar, const Value& target) {
  if (!cx.is_library() && !cx.customs.is_in_rule()) cx.regions.trace(scalar);
  return with_nodes(target, padded_gradients(cx, scalar, target));
}

// The gradient of one element of y, woven along each of y's axes.
Value jacobian(Context& cx, const Tensor& y, const Value& target) {
  Graph& graph = cx.graph;
  std::vector<RegionId> regions;
  std::vector<NodeId> operands = {y.node};
  for (const AxisId axis : y.type.real) {
    regions.push_back(graph.new_region(axis));
    const NodeId position = graph.add(op::Position{regions.back()});
    operands.push_back(cx.ledger.is_padded(axis) ? clamped(cx, position, axis) : position);
  }
  const NodeId element = regions.empty() ? y.node : graph.add(op::Gather{y.type.real}, std::move(operands));
  const std::vector<NodeId> rows = padded_gradients(cx, element, target);
  auto row = rows.begin();
  return map_leaves(target, [&](const Tensor& x) {
    ArrayType type{y.type.real};
    std::vector<std::pair<AxisId, AxisId>> primed;
    for (const AxisId axis : x.type.real) {
      AxisId copy = axis;
      while (type.has(copy)) copy = cx.ledger.primed(copy);
      type.real.push_back(copy);
      if (copy != axis) primed.emplace_back(axis, copy);
    }
    NodeId node = *row++;
    if (!primed.empty()) node = graph.rename(node, primed);
    for (std::size_t at = regions.size(); at-- > 0;)
      node = graph.add(op::Weave{regions[at], y.type.real[at]}, {node});
    return Tensor{node, std::move(type)};
  });
}

void name_parts(const syntax::Pattern& pattern, const Value& value, Recorder::NamedValues& places) {
  if (!pattern.is_tuple()) places.emplace_back(name_of(pattern.place), value);
  for (std::size_t at = 0; at < pattern.parts.size(); ++at)
    name_parts(pattern.parts[at], value.tuple()->parts[at], places);
}

}  // namespace

Value differentiate(Application& call, const Differentiation& derivative) {
  Context& cx = call.cx;
  const bool is_jacobian = derivative.syntax->jacobian;
  if (call.left != nullptr) {
    Fault("extra-argument", call.span,
          fmt::format("`{}` takes no left argument; to multiply, put `×` before it", call.name()))
        .label(call.left->span, "the left argument")
        .label(call.span, "")
        .raise();
  }
  std::vector<TargetLeaf> targets;
  const Operand target = read_target(cx, *derivative.scope, derivative.syntax->target, targets);
  if (!is_jacobian) require_scalar(call, target);
  check_flow(call, target, targets);
  std::vector<NamedTensor> named;
  named.reserve(targets.size());
  for (const TargetLeaf& leaf : targets) named.push_back({leaf.name, {leaf.node}});
  check_custom_paths(cx, named, nodes_of(call.right->value), call.span);
  cx.dropouts.note_derivative(cx.flow, nodes_of(call.right->value));

  call.expr.kind = is_jacobian ? record::Kind::Jacobian : record::Kind::Gradient;
  call.expr.operands = {target.expr, call.right->expr};
  call.expr.symbol =
      cx.recorder.primitive(is_jacobian ? Primitive::Jacobian : Primitive::Gradient, false, derivative.glyph);
  const Value result = is_jacobian
                           ? call.each_leaf([&](const Tensor& y) { return jacobian(cx, y, target.value); })
                           : gradient(cx, call.right->value.tensor()->node, target.value);
  Recorder::NamedValues places;
  if (!is_jacobian) name_parts(derivative.syntax->target, result, places);
  cx.recorder.differentiated({is_jacobian, call.expr.span, !cx.calls.empty() || cx.regions.weave() != nullptr,
                              nodes_of(call.right->value), nodes_of(target.value)},
                             places, result);
  return result;
}

}  // namespace rosetta::check
