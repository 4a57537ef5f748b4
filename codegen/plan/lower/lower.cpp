#include "codegen/plan/lower/lower.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "codegen/plan/lower/lower_node.h"
#include "codegen/plan/lower/lower_routine.h"
#include "codegen/plan/lower/order.h"
#include "codegen/plan/lower/storage.h"

namespace rosetta::plan {
namespace {

class Lowering {
 public:
  Lowering(const Program& program, bool prepares)
      : program_(program),
        prepares_(prepares),
        graph_(program.graph),
        storage_(choose_storage(program)),
        context_{program, plan_} {}

  Plan run() {
    std::vector<NodeId> last_state;
    std::vector<BufferId> state;
    for (const Output& output : program_.outputs) {
      if (output.role != Output::Role::LastState) continue;
      last_state.push_back(output.node);
      state.push_back(state_[output.state] = input_buffer(output.node, output.state));
    }
    if (!state.empty()) lower_block(guards_of_state(), {});
    lower_block(program_.roots(), IdSet<NodeId>(last_state));
    for (std::size_t n = 0; n < program_.outputs.size(); ++n) {
      const Output& output = program_.outputs[n];
      if (output.role != Output::Role::Result) continue;
      const BufferId buffer = dense_copy(output.node, output.port);
      plan_[buffer].home = Buffer::Home::Output;
      plan_[buffer].argument = program_.inputs.size() + n;
    }
    advance_slots(last_state, state);
    return std::move(plan_);
  }

 private:
  DType dtype(NodeId node) const { return program_.dtype(graph_[node].type.element); }

  BufferId dense_buffer(NodeId node, const Port& port, DType dtype) {
    const BufferId id = add_dense_buffer(context_, node, port.order, dtype);
    plan_[id].name = port.name;
    return id;
  }

  BufferId input_buffer(NodeId node, InputId input) {
    if (const auto known = state_.find(input); known != state_.end()) return known->second;
    const Input& declared = program_.inputs[input.index()];
    const BufferId id = dense_buffer(node, declared.port, declared.dtype);
    plan_[id].home = declared.role == Input::Role::State ? Buffer::Home::State : Buffer::Home::Input;
    plan_[id].argument = input.index();
    plan_[id].is_constant = prepares_ && declared.role == Input::Role::Data;
    return id;
  }

  // They come first, so that no update has to wait for them in a copy.
  std::vector<NodeId> guards_of_state() const {
    std::vector<NodeId> guards = graph_.reachable(program_.roots());
    std::erase_if(guards, [&](NodeId id) {
      const auto* effect = graph_[id].as<op::Effect>();
      return !effect || !graph_[id].free.empty() || !program_.effects[effect->effect.index()].guards_state;
    });
    return guards;
  }

  BufferId dense_copy(NodeId node, const Port& port) {
    const BufferId buffer = dense_buffer(node, port, dtype(node));
    copy_into(context_, buffer, graph_.axes_of(node), node);
    return buffer;
  }

  // Lowers what the roots need that depends on no loop but the open ones, and returns those nodes.
  std::vector<NodeId> lower_block(const std::vector<NodeId>& roots, const IdSet<NodeId>& late) {
    const RegionSet open(context_.regions);
    std::vector<NodeId> order =
        computing_order(program_, roots, late, [&](NodeId id) { return done_.contains(id); });
    std::erase_if(order, [&](NodeId id) { return !open.includes(graph_[id].free); });
    for (const NodeId id : order) {
      lower(id);
      done_.insert(id);
    }
    return order;
  }

  void lower(NodeId id) {
    const Node& node = graph_[id];
    if (const auto* loop = node.as<op::Loop>()) return lower_loop(id, *loop);
    if (const auto* effect = node.as<op::Effect>()) return lower_effect(id, effect->effect);
    if (const auto* crop = node.as<op::Crop>()) set_size(*crop, node.operands[1]);
    if (node.type.element == Element::Token || storage_[id.index()] == Storage::Inline ||
        storage_[id.index()] == Storage::Absorbed)
      return;

    Binding binding;
    if (const auto* input = node.as<op::Input>()) {
      binding.buffer = input_buffer(id, input->input);
    } else if (const auto* carried = node.as<op::Carried>()) {
      binding.buffer = slots_.at(carried->region)[carried->slot];
    } else if (const auto* result = node.as<op::Result>()) {
      binding.buffer = results_.at(node.operands[0])[result->index];
    } else if (node.is<op::Routine>()) {
      binding = lower_routine(context_, id);
    } else {
      binding = lower_node(context_, id, storage_);
    }
    context_.bindings[id] = std::move(binding);
  }

  void set_size(const op::Crop& crop, NodeId length) {
    if (!graph_.axes.varies(crop.to) || !sizes_set_.emplace(crop.to, length).second) return;
    const BufferId buffer = add_buffer(context_, length, {}, DType::I64);
    NestBuilder nest(context_);
    nest.store({buffer}, nest.nearest_size(length, crop.from));
    plan_.steps.emplace_back(std::move(nest).finish());
    plan_.steps.emplace_back(SetSize{graph_.axes[crop.to].formula, buffer});
  }

  void lower_assertion(NodeId id, const Effect& assertion) {
    NestBuilder nest(context_);
    nest.store({add_buffer(context_, graph_[id].operands[1], {}, DType::I64)}, nest.assertion(id));
    plan_.steps.emplace_back(std::move(nest).finish());
    if (!assertion.guards_state || state_.empty()) return;
    Perform barrier;
    for (const auto& [input, buffer] : state_) barrier.values.push_back(buffer);
    plan_.steps.emplace_back(std::move(barrier));
  }

  void lower_effect(NodeId id, EffectId effect) {
    const Node& node = graph_[id];
    if (program_.effects[effect.index()].kind == Effect::Kind::Assert)
      return lower_assertion(id, program_.effects[effect.index()]);
    Perform perform{effect};
    for (std::size_t n = 1; n < node.operands.size(); ++n) {
      perform.values.push_back(dense_copy(node.operands[n], program_.effects[effect.index()].values[n - 1]));
    }
    plan_.steps.emplace_back(std::move(perform));
  }

  // A slot is real if anything that passes through it is.
  DType slot_dtype(const op::Loop& loop, int slot, NodeId first, NodeId next) const {
    bool real = graph_[first].type.element == Element::Real || graph_[next].type.element == Element::Real;
    for (const NodeId carried : graph_.carried(loop.region)) {
      real = real || (graph_[carried].as<op::Carried>()->slot == slot &&
                      graph_[carried].type.element == Element::Real);
    }
    return program_.dtype(real ? Element::Real : Element::Whole);
  }

  void lower_loop(NodeId id, const op::Loop& loop) {
    const std::vector<NodeId>& operands = graph_[id].operands;
    const std::vector<NodeId> body(operands.begin() + loop.slots, operands.end());
    std::vector<BufferId> results(body.size());
    for (int slot = 0; slot < loop.slots; ++slot) {
      const NodeId first = operands[slot];
      if (graph_[first].type.element == Element::Token) continue;
      results[slot] =
          add_buffer(context_, body[slot], graph_.axes_of(first), slot_dtype(loop, slot, first, body[slot]));
      plan_[results[slot]].carried = true;
      copy_into(context_, results[slot], graph_.axes_of(first), first);
    }

    const AxisId axis = graph_.region_axis(loop.region);
    const BufferId counter = loop.counted ? results[0] : BufferId();
    plan_.steps.emplace_back(LoopBegin{graph_.axes[axis].name, graph_.axes.size(axis), loop.reversed,
                                       context_.length(axis), counter});
    const std::set<std::pair<AxisId, NodeId>> sizes_outside = sizes_set_;
    context_.regions.push_back(loop.region);
    slots_[loop.region] = results;
    const std::vector<NodeId> inside =
        lower_block(body, IdSet<NodeId>({body.begin(), body.begin() + loop.slots}));
    for (std::size_t n = loop.slots; n < body.size(); ++n) {
      const AxisId stack = loop.stacks[n - loop.slots];
      const AxisSet axes = graph_.axes_of(body[n]) | AxisSet{stack};
      results[n] = add_buffer(context_, body[n], axes, dtype(body[n]));
      copy_into(context_, results[n], axes, body[n], {{stack, context_.position(loop.region)}});
    }
    advance_slots({body.data(), static_cast<std::size_t>(loop.slots)}, results);
    plan_.steps.emplace_back(LoopEnd{counter});
    sizes_set_ = sizes_outside;

    context_.regions.pop_back();
    for (const NodeId node : inside) {
      done_.erase(node);
      context_.bindings.erase(node);
    }
    results_[id] = std::move(results);
  }

  // One slot's next value may read another slot, so all are worked out before any is replaced.
  void advance_slots(std::span<const NodeId> next, const std::vector<BufferId>& slots) {
    std::vector<BufferId> staged(next.size());
    for (std::size_t slot = 0; slot < next.size(); ++slot) {
      if (!slots[slot].valid()) continue;
      staged[slot] = add_buffer(context_, next[slot], graph_.axes_of(next[slot]), plan_[slots[slot]].dtype);
      copy_into(context_, staged[slot], graph_.axes_of(next[slot]), next[slot]);
    }
    for (std::size_t slot = 0; slot < next.size(); ++slot) {
      if (!slots[slot].valid()) continue;
      LoweringContext from_staged{program_, plan_, {{next[slot], {staged[slot]}}}, context_.regions};
      copy_into(from_staged, slots[slot], graph_.axes_of(next[slot]), next[slot]);
    }
  }

  const Program& program_;
  bool prepares_;
  const Graph& graph_;
  std::vector<Storage> storage_;
  Plan plan_;
  LoweringContext context_;
  std::unordered_set<NodeId> done_;
  std::map<RegionId, std::vector<BufferId>> slots_;
  std::map<NodeId, std::vector<BufferId>> results_;
  std::map<InputId, BufferId> state_;
  std::set<std::pair<AxisId, NodeId>> sizes_set_;  // each cropped axis, with its length
};

}  // namespace

Plan lower_to_nests(const Program& program, bool prepares) { return Lowering(program, prepares).run(); }

}  // namespace rosetta::plan
