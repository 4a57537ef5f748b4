#include "xla/stablehlo/module.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <map>

#include "ir/reference/schedule.h"
#include "xla/stablehlo/element_wise.h"
#include "xla/stablehlo/indexing.h"
#include "xla/stablehlo/nodes.h"
#include "xla/stablehlo/shapes.h"

namespace rosetta::stablehlo {
namespace {

using reference::Block;

// One value that a `while` passes from each iteration to the next.
struct Variable {
  Tensor first;
  Tensor current;  // the argument of both its regions
  Tensor next;
};

// The variables that every `while` has.
struct OpenLoop {
  Variable counter;
  Variable code;
  Variable index;

  [[nodiscard]] Tensor is_sound() const { return compare(code.current, "EQ", 0); }
};

// What `main` returns, but for the status.
struct Edge {
  Tensors outputs;
  Lengths lengths;
};

// What a loop's body can ask of it.
struct Iteration {
  Tensor position;
  std::map<int, Tensor> slots;  // those that hold numbers
};

// Emits blocks of nodes in order, and each Loop as a `while`.
class Emitter {
 public:
  Emitter(const Program& program, const Options& options)
      : program_(program),
        graph_(program.graph),
        builder_(graph_.axes),
        interface_(program, options, builder_),
        nodes_(program, builder_, interface_) {}

  Module run() {
    const Block all = reference::schedule(graph_, program_.roots());
    const std::vector<NodeId> guards = graph_.reachable(guards_of_state(all));
    const auto comes_first = [&](NodeId node) {
      return !guards.empty() && (graph_[node].is<op::Input>() || std::ranges::binary_search(guards, node));
    };
    for (const reference::Step& step : all.steps) {
      if (comes_first(step.node)) emit(step, {});
    }
    const auto emit_the_rest = [&] {
      for (const reference::Step& step : all.steps) {
        if (!comes_first(step.node)) emit(step, {});
      }
      Edge edge;
      for (const Output& output : program_.outputs) {
        edge.outputs.push_back(arranged(nodes_.stored(output.node), output.port.order));
        edge.lengths.merge(nodes_.lengths(output.node));
      }
      return edge;
    };
    const Edge edge = guards.empty() ? emit_the_rest() : unless_faulty(emit_the_rest);
    return interface_.finish(edge.outputs, edge.lengths);
  }

 private:
  void emit(const reference::Step& step, const Iteration& iteration) {
    const Node& node = graph_[step.node];
    const bool is_token = node.type.element == Element::Token;
    if (step.body) {
      results_[step.node] = emit_loop(step);
    } else if (node.is<op::Position>()) {
      nodes_.define(step.node, iteration.position);
    } else if (const auto* carried = node.as<op::Carried>(); carried != nullptr && !is_token) {
      const Tensor slot = converted(iteration.slots.at(carried->slot), nodes_.stored_type(step.node));
      nodes_.define(step.node, interface_.shard(slot));
    } else if (const auto* result = node.as<op::Result>(); result != nullptr && !is_token) {
      nodes_.define(step.node, interface_.shard(results_.at(node.operands[0]).at(result->index)));
    } else {
      nodes_.emit(step.node);
    }
  }

  // Whether it is, or its body holds, an assertion that passes the test.
  [[nodiscard]] bool asserts(const reference::Step& step,
                             const std::function<bool(const Effect&)>& test) const {
    if (step.body)
      return std::ranges::any_of(step.body->steps,
                                 [&](const reference::Step& inner) { return asserts(inner, test); });
    const auto* performed = graph_[step.node].as<op::Effect>();
    const Effect* effect = performed == nullptr ? nullptr : &program_.effects[performed->effect.index()];
    return effect != nullptr && effect->kind == Effect::Kind::Assert && test(*effect);
  }

  [[nodiscard]] std::vector<NodeId> guards_of_state(const Block& block) const {
    std::vector<NodeId> guards;
    if (std::ranges::count(program_.outputs, Output::Role::LastState, &Output::role) == 0) return guards;
    for (const reference::Step& step : block.steps) {
      if (asserts(step, &Effect::guards_state)) guards.push_back(step.node);
    }
    return guards;
  }

  // After a fault the work is skipped, and the state comes out as it went in. It is a loop of one iteration
  // at most, since XLA would copy the state for a `select` or an `if`.
  Edge unless_faulty(const std::function<Edge()>& work) {
    OpenLoop loop = open_loop(ElementType::I32);
    std::vector<Variable> outputs(program_.outputs.size());
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      const Output& output = program_.outputs[at];
      if (output.role != Output::Role::LastState) continue;
      outputs[at] = variable(interface_.input(output.state));
      nodes_.redirect(output.state, outputs[at].current);
    }
    builder_.open_block();
    Edge edge = work();
    std::vector<Variable*> variables;
    std::map<AxisId, Variable> lengths;
    const auto pass_out = [&](Variable& held, const Tensor& value) {
      if (held.first.builder == nullptr) held.current = builder_.declare(value.type, value.order);
      held.next = value;
      variables.push_back(&held);
    };
    for (std::size_t at = 0; at < outputs.size(); ++at) pass_out(outputs[at], edge.outputs[at]);
    for (const auto& [axis, length] : edge.lengths) pass_out(lengths[axis], length);
    close_loop(loop, variables, [&] { return compare(loop.counter.current, "LT", 1) & loop.is_sound(); });
    for (std::size_t at = 0; at < outputs.size(); ++at) edge.outputs[at] = outputs[at].current;
    for (auto& [axis, length] : edge.lengths) length = lengths[axis].current;
    return edge;
  }

  [[nodiscard]] Variable variable(const Tensor& first) {
    return {first, builder_.declare(first.type, first.order)};
  }

  // It counts up from 0 whichever way it runs, since then XLA knows the number of iterations.
  std::map<int, Tensor> emit_loop(const reference::Step& step) {
    const Node& node = graph_[step.node];
    const op::Loop& loop = *node.as<op::Loop>();
    const std::int64_t count = graph_.axes.size(graph_.region_axis(loop.region));
    const bool is_short = count <= std::numeric_limits<std::int32_t>::max();
    OpenLoop open = open_loop(is_short ? ElementType::I32 : ElementType::I64);
    const Tensor done = open.counter.current;
    std::map<int, Variable> results;  // by the index of their Result
    Iteration iteration;
    for (int slot = 0; slot < loop.slots; ++slot) {
      const NodeId first = node.operands[slot];
      if (graph_[first].type.element == Element::Token) continue;
      const NodeId widest =
          graph_[first].type.element == Element::Real ? first : node.operands[loop.slots + slot];
      results[slot] = variable(nodes_.value(first, nodes_.stored_type(widest)));
      iteration.slots[slot] = results[slot].current;
    }

    const auto length = [&] {
      return loop.counted ? converted(iteration.slots.at(0), done.type) : like(done, count);
    };

    builder_.open_block();
    iteration.position = loop.reversed ? length() - like(done, 1) - done : done;
    const bool outer_may_stop = interface_.may_stop_early;
    interface_.may_stop_early = outer_may_stop || (loop.counted && count > 1);
    for (const reference::Step& inner : step.body->steps) emit(inner, iteration);
    interface_.may_stop_early = outer_may_stop;
    for (auto& [slot, held] : results) {
      held.next = arranged(nodes_.value(node.operands[loop.slots + slot], held.first.type), held.first.order);
    }
    for (std::size_t at = 0; at < loop.stacks.size(); ++at) {
      const Tensor slice = nodes_.stored(node.operands[2 * static_cast<std::size_t>(loop.slots) + at]);
      Variable& stack = results[loop.slots + static_cast<int>(at)];
      stack.current = builder_.declare(slice.type, AxisOrder{loop.stacks[at]} + slice.order);
      stack.next = update(stack.current, slice, {loop.stacks[at]}, {iteration.position});
    }

    std::vector<Variable*> variables;
    for (auto& [index, result] : results) variables.push_back(&result);
    // After a fault a condition may never come true, and an assertion is there to save the time.
    const bool stops_at_a_fault = loop.counted || asserts(step, [](const Effect&) { return true; });
    close_loop(open, variables, [&] {
      const Tensor has_more = compare(done, "LT", length());
      return stops_at_a_fault ? has_more & open.is_sound() : has_more;
    });
    std::map<int, Tensor> lasts;
    for (const auto& [index, result] : results) lasts[index] = result.current;
    return lasts;
  }

  OpenLoop open_loop(ElementType counter) {
    OpenLoop loop = {variable(builder_.constant(counter, 0)), variable(interface_.status.code),
                     variable(interface_.status.index)};
    interface_.status = {loop.code.current, loop.index.current};
    return loop;
  }

  // Ends the open body, and leaves each variable's last value in `current`. One with no first value starts as
  // zeros.
  void close_loop(OpenLoop& loop, std::vector<Variable*> variables, const std::function<Tensor()>& goes_on) {
    loop.counter.next = loop.counter.current + like(loop.counter.current, 1);
    loop.code.next = interface_.status.code;
    loop.index.next = interface_.status.index;
    variables.insert(variables.begin(), {&loop.counter, &loop.code, &loop.index});
    Tensors currents;
    Tensors nexts;
    for (const Variable* each : variables) {
      currents.push_back(each->current);
      nexts.push_back(each->next);
    }
    const std::string body = builder_.close_region(currents, nexts);
    builder_.open_block();
    const std::string condition = builder_.close_region(currents, {goes_on()});

    Tensors firsts;
    Tensors lasts;
    for (Variable* each : variables) {
      const Tensor& x = each->current;
      firsts.push_back(each->first.builder != nullptr ? each->first : arranged(like(x, 0), x.order));
      lasts.push_back(each->current = builder_.declare(x.type, x.order));
    }
    builder_.emit("stablehlo.while", firsts, lasts, {}, std::array{condition, body});
    interface_.status = {loop.code.current, loop.index.current};
  }

  const Program& program_;
  const Graph& graph_;
  Builder builder_;
  Interface interface_;
  Nodes nodes_;
  std::map<NodeId, std::map<int, Tensor>> results_;  // of each loop, by their indices
};

}  // namespace

Module emit_module(const Program& program, const Options& options) { return Emitter(program, options).run(); }

}  // namespace rosetta::stablehlo
