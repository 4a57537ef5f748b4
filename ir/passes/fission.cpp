#include "ir/passes/fission.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "ir/edit/batch.h"
#include "ir/edit/loop.h"

namespace rosetta::passes {
namespace {

using namespace edit;

// With more rows than this, a contraction runs at full speed where it is.
constexpr std::int64_t kFewRows = 128;

// A loop may take this many bytes of new stacks, or this multiple of the stacks that it has.
constexpr double kFreeBytes = 32 << 20;
constexpr double kStackMultiple = 4;

double volume(const Graph& graph, NodeId node) {
  return static_cast<double>(graph.axes.volume(graph.axes_of(node)));
}

// One loop, and the memory that moving work out of it may take.
class Fission {
 public:
  Fission(Program& program, Loop loop)
      : program_(program), graph_(program.graph), loop_(std::move(loop)), body_(loop_.body(graph_)) {
    open_ = graph_[loop_.build(graph_)].free | RegionSet{loop_.region};
    double stacks = 0;
    for (const Loop::Stack& stack : loop_.stacks) stacks += stack_bytes(stack.value);
    for (const NodeId node : body_) {
      if (is_slice(node)) stacks += stack_bytes(node);
      has_effects_ = has_effects_ || graph_[node].is<op::Effect>();
    }
    budget_ = std::max(kFreeBytes, kStackMultiple * stacks);
  }

  Nodes hoist_products() {
    // For each node that needs no carried value, no less than the bytes that its batch would take.
    std::unordered_map<NodeId, double> costs;
    const auto cost = [&](NodeId node) {
      if (!varies(node)) return 0.0;
      const auto known = costs.find(node);
      return known != costs.end() ? known->second : HUGE_VAL;
    };
    Nodes hoisted;
    for (const NodeId node : body_) {
      if (!is_movable(node)) continue;
      double bytes = batch_bytes(node);
      for (const NodeId operand : graph_[node].operands) bytes += cost(operand);
      if (is_thin_product(node) && afford(bytes)) {
        hoisted.push_back(node);
        bytes = 0;
      }
      costs[node] = bytes;
    }
    if (hoisted.empty()) return {};

    Batcher batcher(graph_, loop_.region);
    Rewriter rewriter(graph_);
    for (const NodeId node : hoisted) {
      rewriter.replace(
          node, present_slice(graph_, batcher.along(batcher.axis(), node), batcher.axis(), loop_.region));
    }
    rewriter.copy(body_);
    loop_.update(rewriter);
    return loop_.results(graph_);
  }

  Nodes sink_sums() {
    Loop::Users users = loop_.users(graph_);
    std::vector<std::pair<std::size_t, NodeId>> sunk;  // a slot, and a term of its sum
    NodeSet factors;
    for (std::size_t at = 0; at < loop_.slots.size(); ++at) {
      Loop::Slot& slot = loop_.slots[at];
      const Nodes terms = added_terms(slot, users);
      if (terms.empty()) continue;
      slot.next = slot.carried;
      for (const NodeId term : terms) {
        if (users[term].size() == 1 && is_outer_product(term) && afford_factors(term, factors)) {
          sunk.emplace_back(at, term);
        } else {
          slot.next = graph_.map(ScalarOp::Add, {slot.next, term});
        }
      }
    }
    if (sunk.empty()) return {};

    Batcher batcher(graph_, loop_.region);
    Nodes results = results_with(factors, batcher);
    for (std::size_t at = 0; at < loop_.slots.size(); ++at) {
      const Loop::Slot& slot = loop_.slots[at];
      if (slot.next == slot.carried) results[at] = conformed(graph_, slot.first, graph_[results[at]].type);
    }
    for (const auto& [slot, term] : sunk) {
      const Node& product = graph_[term];
      graph_.span = product.span;  // so that its memory and its cost are laid at its own line
      AxisSet over = product.is<op::Contract>() ? product.as<op::Contract>()->axes : AxisSet();
      over.insert(batcher.axis());
      const NodeId sum = graph_.contract(batcher.along(batcher.axis(), product.operands[0]),
                                         batcher.along(batcher.axis(), product.operands[1]), over);
      results[slot] = is_zero(results[slot]) ? graph_.broadcast(sum, graph_.axes_of(results[slot]))
                                             : graph_.map(ScalarOp::Add, {results[slot], sum});
    }
    return results;
  }

  Nodes sink_products() {
    Nodes stays = loop_.outputs();
    stays.resize(loop_.slots.size());
    std::ranges::copy_if(body_, std::back_inserter(stays), [&](NodeId node) { return !is_movable(node); });
    stays = body_of(graph_, stays, loop_.region);
    const auto leaves = [&](NodeId node) { return varies(node) && !std::ranges::binary_search(stays, node); };

    // The products that only stacks need, and what lies between them and those stacks.
    NodeSet moved;
    NodeSet needed;
    double bytes = 0;
    for (const NodeId node : body_) {
      const Nodes& operands = graph_[node].operands;
      const auto is_moved = [&](NodeId operand) { return moved.contains(operand); };
      if (!leaves(node) || !(is_thin_product(node) || std::ranges::any_of(operands, is_moved))) continue;
      moved.insert(node);
      bytes += batch_bytes(node);
      for (const NodeId operand : operands) {
        if (!is_moved(operand)) bytes += need(operand, needed);
      }
    }
    if (moved.empty() || !afford(bytes)) return {};

    const std::vector<Loop::Stack> stacks = loop_.stacks;
    Batcher batcher(graph_, loop_.region);
    Nodes results = results_with(needed, batcher);
    for (std::size_t at = 0; at < stacks.size(); ++at) {
      if (!moved.contains(stacks[at].value)) continue;
      results[loop_.slots.size() + at] = batcher.along(stacks[at].axis, stacks[at].value);
    }
    return results;
  }

 private:
  [[nodiscard]] bool varies(NodeId node) const { return graph_[node].free.contains(loop_.region); }
  [[nodiscard]] bool is_slice(NodeId node) const { return sliced_axis(graph_, node, loop_.region).valid(); }

  [[nodiscard]] bool is_zero(NodeId node) const {
    while (graph_[node].is<op::View>() && graph_[node].operands.size() == 1) node = graph_[node].operands[0];
    return graph_[node].operation == Operation(op::Constant{0.0});
  }

  // Inner loops stay whole, and a fault must not overtake what earlier iterations print.
  [[nodiscard]] bool is_movable(NodeId id) const {
    const Node& node = graph_[id];
    if (!open_.includes(node.free)) return false;
    if (node.is<op::CheckIndex>()) return !has_effects_;
    return !node.is<op::Carried>() && !node.is<op::Loop>() && !node.is<op::Result>() &&
           !node.is<op::Effect>();
  }

  // Each iteration spends its time on reading a matrix that is the same in all of them.
  [[nodiscard]] bool is_thin_product(NodeId id) const {
    const Node& node = graph_[id];
    if (!node.is<op::Contract>() || varies(node.operands[0]) == varies(node.operands[1])) return false;
    const NodeId matrix = node.operands[varies(node.operands[0]) ? 1 : 0];
    const NodeId rows = node.operands[varies(node.operands[0]) ? 0 : 1];
    return graph_.axes.volume(graph_.axes_of(rows) - graph_.axes_of(matrix)) <= kFewRows &&
           volume(graph_, matrix) > volume(graph_, rows);
  }

  // Storing its factors moves less memory than adding it to a sum.
  [[nodiscard]] bool is_outer_product(NodeId id) const {
    const Node& node = graph_[id];
    return (node.is<op::Contract>() || is_map(node, ScalarOp::Multiply)) &&
           node.type.element == Element::Real &&
           std::ranges::all_of(node.operands, [&](NodeId factor) { return varies(factor); }) &&
           volume(graph_, node.operands[0]) + volume(graph_, node.operands[1]) < 2 * volume(graph_, id);
  }

  // The terms that an iteration adds to the slot, if it does nothing else with it.
  [[nodiscard]] Nodes added_terms(const Loop::Slot& slot, const Loop::Users& users) const {
    Nodes terms;
    NodeId sum = slot.carried;
    for (const NodeId step : running_sum(graph_, slot, users)) {
      if (!is_map(graph_[step], ScalarOp::Add)) return {};
      const Nodes& sides = graph_[step].operands;
      terms.push_back(sides[sides[0] == std::exchange(sum, step) ? 1 : 0]);
    }
    return terms;
  }

  [[nodiscard]] double stack_bytes(NodeId id) const {
    const Node& node = graph_[id];
    const auto* input = is_slice(id) ? graph_[node.operands[0]].as<op::Input>() : nullptr;
    const DType dtype =
        input != nullptr ? program_.inputs[input->input.index()].dtype : program_.dtype(node.type.element);
    const std::int64_t iterations = graph_.axes.size(graph_.region_axis(loop_.region));
    return volume(graph_, id) * static_cast<double>(iterations) * static_cast<double>(byte_width(dtype));
  }

  [[nodiscard]] double batch_bytes(NodeId node) const {
    return graph_[node].is<op::View>() || is_slice(node) ? 0 : stack_bytes(node);
  }

  // Notes what must be collected for the node's batch to be had after the loop, and gives the further bytes.
  double need(NodeId node, NodeSet& collected) const {
    while (graph_[node].is<op::View>() &&
           (graph_[node].operands.size() == 1 || !varies(graph_[node].operands[1]))) {
      node = graph_[node].operands[0];
    }
    return varies(node) && collected.insert(node).second ? batch_bytes(node) : 0;
  }

  bool afford(double bytes) {
    if (bytes > budget_) return false;
    budget_ -= bytes;
    return true;
  }

  bool afford_factors(NodeId product, NodeSet& collected) {
    NodeSet factors;
    for (const NodeId factor : graph_[product].operands) need(factor, factors);
    double bytes = 0;
    for (const NodeId factor : factors) bytes += collected.contains(factor) ? 0 : batch_bytes(factor);
    if (!afford(bytes)) return false;
    collected.merge(factors);
    return true;
  }

  // The loop's results, once it also collects these values for the batcher.
  Nodes results_with(const NodeSet& values, Batcher& batcher) {
    const std::size_t count = loop_.slots.size() + loop_.stacks.size();
    const IdSet<NodeId> sorted(Nodes(values.begin(), values.end()));
    for (const NodeId value : sorted) loop_.collect(value, batcher.axis());
    Nodes results = loop_.results(graph_);
    for (std::size_t at = 0; at < sorted.size(); ++at)
      batcher.assume(sorted.items()[at], results[count + at]);
    results.resize(count);
    return results;
  }

  const Program& program_;
  Graph& graph_;
  Loop loop_;
  Nodes body_;
  RegionSet open_;  // the loop's region, and those around it
  bool has_effects_ = false;
  double budget_ = 0;  // in bytes
};

// What left a counted loop would be done for iterations that do not run.
void move_out_of_loops(Program& program, Nodes (Fission::*move)()) {
  rewrite_loops(program, [&](Loop loop) {
    return loop.counted ? Nodes() : (Fission(program, std::move(loop)).*move)();
  });
}

}  // namespace

void hoist_products(Program& program) { move_out_of_loops(program, &Fission::hoist_products); }

void sink_sums(Program& program) { move_out_of_loops(program, &Fission::sink_sums); }

void sink_products(Program& program) { move_out_of_loops(program, &Fission::sink_products); }

}  // namespace rosetta::passes
