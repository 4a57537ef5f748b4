#include <fmt/format.h>

#include <algorithm>

#include "ir/check/names.h"
#include "ir/check/statements/assigning.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

void require_first_value(Context& cx, const syntax::Name& name, const Operand& first) {
  for (const AxisId axis : real_axes(first.value)) {
    if (cx.ledger.is_fixed(axis)) continue;
    Fault("bad-state", name.span,
          fmt::format(
              "the state `{}` must keep its size from call to call, but that of axis {} is found at run time",
              name.text, cx.say.name(axis)))
        .note(cx.say.origins({axis}))
        .raise();
  }
  std::vector<NodeId> inputs;
  for (const NamedTensor& input : cx.interface.inputs) inputs.push_back(input.tensor.node);
  const std::vector<NodeId> nodes = nodes_of(first.value);
  const auto reads_a_size = [&](NodeId node) {
    return cx.graph[node].is<op::Size>() || cx.graph.axes.varies(cx.graph.axes_of(node));
  };
  if (cx.flow.reaching(inputs, nodes).empty() &&
      std::ranges::none_of(cx.graph.reachable(nodes), reads_a_size))
    return;
  throw Error(
      "bad-state",
      fmt::format(
          "the first value of the state `{}` is made before any call, so it cannot depend on an input",
          name.text),
      first.span);
}

Port port_of(const NamedTensor& leaf, Span span) { return {leaf.name, leaf.tensor.type.real, {}, span}; }

}  // namespace

Value read_state(Context& cx, const syntax::Name& name, const Operand& first) {
  if (cx.options.mode == CheckOptions::Mode::Backward)
    throw Error("bad-state", fmt::format("a backward pass cannot have state, as `{}` is", name.text),
                name.span);
  if (cx.interface.state.contains(name.text) || cx.interface.input_names.contains(name.text))
    throw Error("repeated-name", fmt::format("`{}` is state or an input already", name.text), name.span);
  require_first_value(cx, name, first);

  Interface::State state{.span = name.span};
  std::vector<NodeId> nodes;
  for (const NamedTensor& leaf : named_leaves(first.value, name.text)) {
    NodeId node =
        cx.options.real_state.contains(leaf.name) ? cx.graph.as_real(leaf.tensor.node) : leaf.tensor.node;
    if (cx.is_library()) {
      const InputId input = state.inputs.emplace_back(cx.program.inputs.size());
      cx.program.outputs.push_back({port_of(leaf, name.span), node, Output::Role::FirstState, input});
      node = cx.add_input({.role = Input::Role::State,
                           .port = port_of(leaf, name.span),
                           .dtype = cx.program.dtype(cx.graph[node].type.element)});
    } else {  // the first call must have the derivatives of any other
      node = cx.graph.variable(cx.graph.add(op::Detach{}, {node}));
      cx.flow.note_start(node);
    }
    nodes.push_back(node);
  }
  state.first = with_nodes(first.value, nodes);
  return cx.interface.state.emplace(name.text, std::move(state)).first->second.first;
}

void finish_state(Context& cx) {
  for (const auto& [name, state] : cx.interface.state) {
    const Operand last = read_place(cx, cx.top, {.name = {name, state.span}});
    require_data(cx, last);
    const Value kept = conform(cx, {last.value, cx.top.local(name)->span}, state.first,
                               {.subject = fmt::format("the state `{}` is", name), .span = state.span});
    const std::vector<NodeId> firsts = nodes_of(state.first);
    for (std::size_t at = 0; const NamedTensor& leaf : named_leaves(kept, name)) {
      const bool starts_whole = cx.is_whole(firsts[at]);
      if (starts_whole && !cx.is_whole(leaf.tensor.node)) cx.interface.turned_real.insert(leaf.name);
      if (cx.is_library()) {
        cx.program.outputs.push_back({port_of(leaf, state.span),
                                      starts_whole ? leaf.tensor.node : cx.graph.as_real(leaf.tensor.node),
                                      Output::Role::LastState, state.inputs[at]});
      }
      ++at;
    }
  }
}

}  // namespace rosetta::check
