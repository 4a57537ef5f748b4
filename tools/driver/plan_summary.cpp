#include "tools/driver/plan_summary.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "codegen/fit.h"
#include "codegen/plan/lifetime.h"
#include "codegen/plan/lower/lower.h"
#include "codegen/plan/lower/storage.h"
#include "codegen/plan/memory/copies.h"
#include "ir/state.h"
#include "support/default_threads.h"

namespace rosetta::driver {
namespace {

using plan::BufferId;
using plan::Plan;
using Home = plan::Buffer::Home;

void add_memory(const Program& program, const Planned& planned, PlanSummary& summary) {
  summary.working = static_cast<double>(planned.arena.shared) +
                    summary.threads * static_cast<double>(planned.arena.per_thread);
  // Data take memory even if nothing reads them.
  for (const Input& input : program.inputs) {
    if (input.data) summary.inputs += static_cast<double>(input.data->byte_count());
  }
  for (const BufferId id : plan::Lifetimes(*planned.plan).used()) {
    const plan::Buffer& buffer = (*planned.plan)[id];
    if (buffer.home == Home::Scratch) continue;
    const auto bytes = static_cast<double>(buffer.bytes());
    summary.arrays.push_back({buffer.node, bytes});
    if (buffer.home == Home::Output) summary.outputs += bytes;
    const bool is_input = buffer.home == Home::Input || buffer.home == Home::State;
    if (is_input && !program.inputs[buffer.argument].data) summary.inputs += bytes;
  }
}

// Which node each write to a buffer is of. A buffer names one node, but one that works in place holds several
// in turn. The plan keeps no note of them, so its first two stages are made again, with each store
// blaming the node that it is of.
class Contents {
 public:
  explicit Contents(const Program& program) {
    std::map<NodeId, NodeId> first_values;  // a loop's slot names its next value
    for (const NodeId id : program.graph.reachable(program.roots())) {
      const Node& node = program.graph[id];
      const auto* loop = node.as<op::Loop>();
      for (int slot = 0; loop != nullptr && slot < loop->slots; ++slot)
        first_values[node.operands[loop->slots + slot]] = node.operands[slot];
    }
    Plan plan = plan::lower_to_nests(program);
    values_.resize(plan.buffers.size());
    std::set<BufferId> started;
    for (plan::Nest& nest : plan.all<plan::Nest>()) {
      plan::Store& store = nest.stores[0];
      const plan::Buffer& buffer = plan[store.access.buffer];
      const bool starts_slot = buffer.carried && started.insert(store.access.buffer).second;
      store.check = starts_slot ? first_values.at(buffer.node) : buffer.node;
    }
    plan::drop_copies(plan);
    for (const plan::Nest& nest : plan.all<plan::Nest>())
      values_[nest.stores[0].access.buffer.index()].push_back(nest.stores[0].check);
  }

  // Unlike a packed copy, or the partial results of a sum.
  [[nodiscard]] bool holds_values(BufferId buffer) const { return buffer.index() < values_.size(); }

  // For the writes in their order.
  NodeId next(const Plan& plan, BufferId buffer) {
    if (!holds_values(buffer) || values_[buffer.index()].empty()) return plan[buffer].node;
    std::deque<NodeId>& values = values_[buffer.index()];
    const NodeId value = values.front();
    if (values.size() > 1) values.pop_front();
    return value;
  }

 private:
  std::vector<std::deque<NodeId>> values_;
};

class WorkFinder {
 public:
  WorkFinder(const Program& program, const Plan& plan, PlanSummary& summary)
      : graph_(program.graph),
        plan_(plan),
        summary_(summary),
        storage_(plan::choose_storage(program)),
        contents_(program) {}

  void run() {
    for (const plan::Step& step : plan_.steps) {
      if (const auto* kernel = std::get_if<plan::Kernel>(&step)) add(*kernel);
      if (const auto* call = std::get_if<plan::Call>(&step)) {
        summary_.work.push_back({.node = plan_[call->result.buffer].node});
        summary_.stored.insert(summary_.work.back().node);
      }
    }
  }

 private:
  void add(const plan::Kernel& kernel) {
    std::vector<PlanSummary::Split>& splits = summary_.kernels.emplace_back();
    for (const plan::Split& split : kernel.splits) {
      if (split.tiles() > 1) splits.push_back({split.name, split.tile});
    }
    for (const plan::Kernel::Stage& stage : kernel.stages) {
      if (stage.nest.is_pack) {
        const BufferId packed = stage.nest.stores[0].access.buffer;
        note_storage(plan_[packed].node, packed);
        continue;
      }
      PlanSummary::Work work = {.kernel = static_cast<int>(summary_.kernels.size())};
      for (const plan::SplitId split : kernel.splits.ids()) {
        if (stage.is_cut_by(split) && kernel.splits[split].tiles() > 1)
          work.tiled.push_back(stage.nest.loops[stage.loops[split]].name);
      }
      for (const plan::Store& store : stage.nest.stores) {
        const auto behind =
            std::ranges::find(kernel.written_behind, store.access.buffer, &plan::WrittenBehind::staging);
        add(behind == kernel.written_behind.end() ? store.access.buffer : behind->destination, work);
      }
    }
  }

  void add(BufferId buffer, PlanSummary::Work work) {
    NodeId node = contents_.next(plan_, buffer);
    if (!node.valid()) return;
    const bool is_padded = graph_[node].is<op::View>() && graph_[node].operands.size() == 2;
    if (is_padded) node = graph_[node].operands[0];  // the buffer holds the source, and no window of it
    note_storage(node, buffer);

    std::set<NodeId> seen;
    for (std::vector<NodeId> waiting = {node}; !waiting.empty();) {
      work.node = waiting.back();
      waiting.pop_back();
      const bool is_own = work.node == node && !is_padded;
      if ((!is_own && !is_fused(work.node)) || !seen.insert(work.node).second) continue;
      summary_.work.push_back(work);
      std::ranges::copy(graph_[work.node].operands, std::back_inserter(waiting));
    }
  }

  // A value may be kept only as a packed copy. A smaller buffer that the planner added has its flags.
  void note_storage(NodeId node, BufferId buffer) {
    if (!node.valid() || plan_[buffer].home == Home::Scratch) return;
    if (contents_.holds_values(buffer) ||
        plan_[buffer].volume() >= static_cast<double>(graph_.axes.volume(graph_.axes_of(node))))
      summary_.stored.insert(node);
  }

  [[nodiscard]] bool is_fused(NodeId node) const {
    return storage_[node.index()] == plan::Storage::Inline ||
           storage_[node.index()] == plan::Storage::Absorbed;
  }

  const Graph& graph_;
  const Plan& plan_;
  PlanSummary& summary_;
  std::vector<plan::Storage> storage_;
  Contents contents_;
};

}  // namespace

PlanSummary summarise_plan(Program& program, const RunOptions& options) {
  static_cast<void>(take_first_state(program));  // which is no part of a call
  const Fitted fitted = lower_to_fit(program, find_target(options.cpu, options.forced), options.memory);
  PlanSummary summary{.has_checkpoints = fitted.has_checkpoints};
  if (fitted.planned.uses_threads)
    summary.threads = options.threads > 0 ? options.threads : default_threads();
  add_memory(program, fitted.planned, summary);
  WorkFinder(program, *fitted.planned.plan, summary).run();
  return summary;
}

}  // namespace rosetta::driver
