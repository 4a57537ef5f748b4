#include <fmt/format.h>

#include "ir/check/custom_paths.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/statements/statements.h"
#include "ir/edit/padding.h"

namespace rosetta::check {
namespace {

// The comment that documents the name which a leaf such as `P.w` belongs to.
std::string documentation(const Context& cx, const std::string& leaf) {
  const auto found = cx.interface.docs.find(leaf.substr(0, leaf.find('.')));
  return found == cx.interface.docs.end() ? "" : found->second;
}

void add_outputs(Context& cx, const Operand& value, const std::string& name, std::set<std::string>& added) {
  for (const NamedTensor& leaf : named_leaves(value.value, name)) {
    if (!added.insert(leaf.name).second) continue;
    const Tensor shown =
        cx.options.mode == CheckOptions::Mode::Backward ? leaf.tensor : cropped(cx, leaf.tensor);
    cx.program.outputs.push_back(
        {{leaf.name, shown.type.real, documentation(cx, leaf.name), value.span}, shown.node});
  }
}

void add_named_outputs(Context& cx) {
  std::set<std::string> added;
  for (const auto& [statement, recorded] : cx.interface.outputs) {
    std::vector<record::ExprId> exprs;
    for (const syntax::Place& place : statement->places) {
      try {
        const Operand value = read_place(cx, cx.top, place);
        require_data(cx, value);
        exprs.push_back(value.expr);
        add_outputs(cx, value, name_of(place), added);
      } catch (const Error& error) {
        cx.report(error.diagnostic);
      } catch (const AlreadyReported&) {
        cx.recorder.stop();
      }
    }
    const Span span = cover(statement->places.front().span, statement->places.back().span);
    cx.recorder.set_value(recorded, cx.recorder.add_targets(std::move(exprs), span));
  }
}

void add_last_assigned(Context& cx) {
  const Binding* last = cx.top.local(cx.interface.last_assigned);
  std::set<std::string> added;
  if (last != nullptr && last->value.is_data() && !ended_axis(cx, last->value).valid())
    add_outputs(cx, {last->value, last->span}, cx.interface.last_assigned, added);
}

// The caller passes an adjoint along a counted axis at the size that the forward pass told it.
NodeId add_adjoint(Context& cx, Port port, std::map<AxisId, AxisId>& passed_axes) {
  Graph& graph = cx.graph;
  op::Gather padding;
  std::vector<NodeId> operands(1);
  for (AxisId& axis : port.order) {
    if (!cx.ledger.is_padded(axis)) continue;
    AxisId& passed = passed_axes[axis];
    if (!passed.valid()) {
      passed = graph.axes.twin(axis);
      graph.axes.set_size(passed, graph.axes.sizes.given(graph.axes.size(axis)));
      assert_that(cx, graph.map(ScalarOp::Equal, {graph.size_of({passed}), length(cx, axis)}),
                  {"data-size",
                   fmt::format("an adjoint has another size along {} than its output", cx.say.name(axis)),
                   port.span});
    }
    padding.axes.push_back(passed);
    operands.push_back(edit::padded_coordinate(graph, axis, graph.size_of({passed})));
    axis = passed;
  }
  operands[0] = cx.add_input({.port = std::move(port), .dtype = cx.program.dtype(Element::Real)});
  return padding.axes.empty() ? operands[0] : graph.add(std::move(padding), std::move(operands));
}

}  // namespace

// The inputs' adjoints are the gradient of Σ adjoint × output.
ForwardPart turn_backward(Context& cx) {
  Graph& graph = cx.graph;
  ForwardPart forward{cx.program.inputs.size(), cx.program.effects.size(), cx.program.outputs};
  for (Output& output : forward.outputs) {
    const Tensor shown = cropped(cx, {.node = output.node, .type = {.real = output.port.order}});
    output.port.order = shown.type.real;
    output.node = shown.node;
  }
  NodeId weighted;
  std::map<AxisId, AxisId> passed_axes;
  for (const Output& output : std::exchange(cx.program.outputs, {})) {
    if (cx.is_whole(output.node)) continue;
    Port port = output.port;
    port.doc = "the adjoint of the output " + port.name;
    port.name = "δ" + port.name;
    const NodeId adjoint = add_adjoint(cx, std::move(port), passed_axes);
    const AxisSet& axes = graph.axes_of(adjoint);
    const NodeId product = graph.map(ScalarOp::Multiply, {adjoint, output.node});
    const NodeId term = graph.reduce(ScalarOp::Add, without_padding(cx, product, axes, graph.whole(0)), axes);
    weighted = weighted.valid() ? graph.map(ScalarOp::Add, {weighted, term}) : term;
  }
  std::vector<NodeId> operands = {weighted.valid() ? weighted : graph.real(0)};
  std::vector<Port> ports;
  std::vector<NamedTensor> targets;
  for (const NamedTensor& input : cx.interface.inputs) {
    if (cx.is_whole(input.tensor.node)) continue;
    operands.push_back(input.tensor.node);
    targets.push_back(input);
    ports.push_back({"δ" + input.name, input.tensor.type.real, "the adjoint of the input " + input.name,
                     input.tensor.span});
  }
  check_custom_paths(cx, targets, {operands[0]}, {});
  const NodeId gradient = graph.add(op::Gradient{}, std::move(operands));
  for (std::size_t at = 0; at < ports.size(); ++at) {
    cx.program.outputs.push_back({ports[at], graph.result(gradient, static_cast<int>(at))});
  }
  return forward;
}

void finish_outputs(Context& cx) {
  for (Input& input : cx.program.inputs) {
    if (input.role == Input::Role::Argument || input.role == Input::Role::State)
      input.port.doc = documentation(cx, input.port.name);
  }
  if (cx.interface.outputs.empty()) add_last_assigned(cx);
  add_named_outputs(cx);
}

}  // namespace rosetta::check
