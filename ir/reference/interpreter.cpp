#include "ir/reference/interpreter.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
#include <unordered_map>
#include <utility>

#include "ir/reference/arrays.h"
#include "ir/reference/schedule.h"
#include "ir/varying.h"

namespace rosetta {
namespace reference {
namespace {

// What a register holds: one value, or a loop's several.
using Values = std::vector<Value>;

struct Iteration {
  std::int64_t position = 0;
  Values slots;
};

// Runs blocks: everything about a graph but the arithmetic, which Arrays does.
class Interpreter {
 public:
  Interpreter(const Program& program, Precision precision, Host& host)
      : program_(program), graph_(program.graph), host_(host), arrays_(program, precision, host) {}

  // The first roots, each in its order; any others are evaluated for their effects.
  std::vector<Array> run(const std::vector<NodeId>& roots, const std::vector<AxisOrder>& orders) {
    Iteration outside;
    Values values = run(schedule(graph_, roots), {}, outside);
    std::vector<Array> results;
    for (std::size_t at = 0; at < orders.size(); ++at) {
      results.push_back(arrays_.in_order(roots[at], *std::exchange(values[at], {}), orders[at]));
    }
    return results;
  }

 private:
  Values run(const Block& block, std::vector<Values> registers, Iteration& iteration) {
    const auto read = [&](const Use& use) {
      return use.last ? std::exchange(registers[use.reg], {}) : registers[use.reg];
    };
    // The slots leave the iteration first, so that an update can find itself a slot's only holder.
    const std::size_t first = registers.size();
    registers.resize(first + block.steps.size());
    for (std::size_t at = 0; at < block.steps.size(); ++at) {
      const NodeId id = block.steps[at].node;
      if (const auto* carried = graph_[id].as<op::Carried>()) {
        registers[first + at] = {arrays_.conformed(id, iteration.slots.at(carried->slot))};
      }
    }
    iteration.slots.clear();

    for (std::size_t at = 0; at < block.steps.size(); ++at) {
      const Step& step = block.steps[at];
      const Node& node = graph_[step.node];
      if (node.is<op::Carried>()) continue;
      if (const auto* result = node.as<op::Result>()) {
        const Use& loop = step.operands[0];
        registers[first + at] = {arrays_.conformed(step.node, registers[loop.reg].at(result->index))};
        if (loop.last) registers[loop.reg].clear();
        continue;
      }
      std::vector<Values> operands;
      for (const Use& use : step.operands) operands.push_back(read(use));
      registers[first + at] = step.body ? loop(step, std::move(operands))
                                        : Values{compute(step, singles(std::move(operands)), iteration)};
    }

    std::vector<Values> results;
    for (const Use& use : block.results) results.push_back(read(use));
    return singles(std::move(results));
  }

  static Values singles(std::vector<Values> registers) {
    Values values;
    values.reserve(registers.size());
    for (Values& held : registers) values.push_back(std::move(held.at(0)));
    return values;
  }

  Value compute(const Step& step, Values operands, const Iteration& iteration) {
    const Node& node = graph_[step.node];
    if (node.is<op::Start>()) return nullptr;
    if (node.is<op::Position>()) return arrays_.scalar(step.node, iteration.position);
    if (const auto* input = node.as<op::Input>()) return bound(input->input);
    if (const auto* stream = node.as<op::Stream>()) {
      const std::uint64_t key = host_.stream + static_cast<std::uint64_t>(stream->seed);
      return arrays_.scalar(step.node, static_cast<std::int64_t>(key));
    }
    if (node.is<op::Effect>()) {
      perform(node, operands);
      return nullptr;
    }
    return arrays_.compute(step.node, std::move(operands), step.on_demand);
  }

  // Keeping a second pointer to the caller's data stops any update from happening in place.
  Value bound(InputId id) {
    const Input& input = program_.inputs.at(id.index());
    if (!input.data) throw InternalError("input " + input.port.name + " is read before it is bound");
    return inputs_.try_emplace(id, std::make_shared<Tensor>(*input.data, input.port.order)).first->second;
  }

  void perform(const Node& node, const Values& operands) {
    const Effect& effect = program_.effects.at(node.as<op::Effect>()->effect.index());
    if (effect.kind == Effect::Kind::Assert) {
      if (!arrays_.is_true_everywhere(node.operands[1], *operands[1])) throw Error(effect.fault);
      return;
    }
    std::vector<Array> values;
    for (std::size_t at = 1; at < operands.size(); ++at) {
      values.push_back(arrays_.in_order(node.operands[at], *operands[at], effect.values.at(at - 1).order));
    }
    host_.perform(effect, values);
  }

  Values loop(const Step& step, std::vector<Values> operands) {
    const Node& node = graph_[step.node];
    const op::Loop loop = as_loop(node).value();
    const auto slots = static_cast<std::size_t>(loop.slots);
    const auto collected = std::span(node.operands).subspan(2 * slots);
    const std::vector<Values> captures(operands.begin() + loop.slots, operands.end());
    operands.resize(slots);
    Iteration iteration{.slots = singles(std::move(operands))};

    Values stacks;
    for (std::size_t at = 0; at < collected.size(); ++at) {
      if (graph_[collected[at]].type.element == Element::Token) {
        stacks.emplace_back();
        continue;
      }
      AxisOrder order = graph_.axes_of(collected[at]).items();
      order.insert(order.begin(), loop.stacks[at]);
      stacks.push_back(arrays_.allocate(step.node, order, arrays_.dtype(collected[at])));
    }

    const auto count = [&] {
      return loop.counted ? iteration.slots[0]->array().whole_at(0)
                          : graph_.axes.size(graph_.region_axis(loop.region));
    };
    for (std::int64_t done = 0; done < count(); ++done) {
      arrays_.stop_if_interrupted();
      iteration.position = loop.reversed ? count() - 1 - done : done;
      Values results = run(*step.body, captures, iteration);
      for (std::size_t at = 0; at < collected.size(); ++at) {
        if (stacks[at] == nullptr) continue;
        arrays_.collect(*stacks[at], loop.stacks[at], iteration.position, collected[at],
                        *results[slots + at]);
      }
      results.resize(slots);
      iteration.slots = std::move(results);
    }
    std::ranges::move(stacks, std::back_inserter(iteration.slots));
    return std::move(iteration.slots);
  }

  const Program& program_;
  const Graph& graph_;
  Host& host_;
  Arrays arrays_;
  std::unordered_map<InputId, Value> inputs_;
};

class NoHost : public Host {
  void perform(const Effect&, std::span<const Array>) override {}
};

}  // namespace
}  // namespace reference

std::vector<Array> interpret(const Program& program, Host& host) {
  for (const AxisId axis : callers_axes(program))
    ensure(!program.graph.axes.varies(axis), "the sizes are fixed before a program is interpreted");
  std::vector<AxisOrder> orders;
  orders.reserve(program.outputs.size());
  for (const Output& output : program.outputs) orders.push_back(output.port.order);
  return reference::Interpreter(program, program.precision, host).run(program.roots(), orders);
}

Scalar evaluate_constant(const Program& program, NodeId node) {
  reference::NoHost host;
  const Array value = reference::Interpreter(program, Precision::F64, host).run({node}, {AxisOrder{}}).at(0);
  return reference::Tensor(value, {}).load(0);
}

}  // namespace rosetta
