#include <fmt/format.h>

#include "ir/check/names.h"
#include "ir/check/statements/statements.h"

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
    cx.program.outputs.push_back(
        {{leaf.name, leaf.tensor.type.real, documentation(cx, leaf.name), value.span}, leaf.tensor.node});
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
  if (last != nullptr && last->value.is_data())
    add_outputs(cx, {last->value, last->span}, cx.interface.last_assigned, added);
}

// The inputs' adjoints are the gradient of Σ adjoint × output.
void turn_backward(Context& cx) {
  Graph& graph = cx.graph;
  NodeId weighted;
  for (const Output& output : std::exchange(cx.program.outputs, {})) {
    if (cx.is_whole(output.node)) continue;
    Port port = output.port;
    port.doc = "the adjoint of the output " + port.name;
    port.name = "δ" + port.name;
    const NodeId adjoint = cx.add_input({.port = std::move(port), .dtype = cx.program.dtype(Element::Real)});
    const NodeId term = graph.reduce(ScalarOp::Add, graph.map(ScalarOp::Multiply, {adjoint, output.node}),
                                     graph.axes_of(adjoint));
    weighted = weighted.valid() ? graph.map(ScalarOp::Add, {weighted, term}) : term;
  }
  std::vector<NodeId> operands = {weighted.valid() ? weighted : graph.real(0)};
  std::vector<Port> ports;
  for (const NamedTensor& input : cx.interface.inputs) {
    if (cx.is_whole(input.tensor.node)) continue;
    operands.push_back(input.tensor.node);
    ports.push_back({"δ" + input.name, input.tensor.type.real, "the adjoint of the input " + input.name,
                     input.tensor.span});
  }
  const NodeId gradient = graph.add(op::Gradient{}, std::move(operands));
  for (std::size_t at = 0; at < ports.size(); ++at) {
    cx.program.outputs.push_back({ports[at], graph.result(gradient, static_cast<int>(at))});
  }
}

}  // namespace

void finish_outputs(Context& cx) {
  for (Input& input : cx.program.inputs) {
    if (input.role == Input::Role::Argument) input.port.doc = documentation(cx, input.port.name);
  }
  if (cx.interface.outputs.empty()) add_last_assigned(cx);
  add_named_outputs(cx);
  if (cx.options.mode == CheckOptions::Mode::Backward && cx.reporter.failures() == 0) turn_backward(cx);
}

}  // namespace rosetta::check
