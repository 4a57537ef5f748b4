#include "tools/mrepl/memo.h"

#include <algorithm>
#include <set>
#include <utility>

#include "ir/precision.h"
#include "ir/varying.h"
#include "runtime/memory.h"
#include "tools/mrepl/needs.h"
#include "tools/mrepl/open_sizes.h"

namespace rosetta::repl {
namespace {

constexpr int kLongestFreeChain = 8;  // of views and names
constexpr std::size_t kSpareNodes = 2048;
constexpr std::int64_t kSpareBytes = 1 << 20;
constexpr std::int64_t kBookkeepingBytes = 256;  // of each array

// Arrays are remembered under this node, so that two names for one value are one input.
NodeId beneath_names(const Graph& graph, NodeId node) {
  while (graph[node].is<op::Variable>()) node = graph[node].operands[0];
  return node;
}

bool holds(const Memo::Arrays& arrays, const Program& session, NodeId node) {
  const auto found = arrays.find(node);
  return found != arrays.end() && found->second.precision == session.precision;
}

std::int64_t array_bytes(const Memo::Arrays& arrays) {
  std::int64_t bytes = 0;
  for (const auto& [node, remembered] : arrays) bytes += remembered.array.byte_count();
  return bytes;
}

std::int64_t input_bytes(const Program& program) {
  std::int64_t bytes = 0;
  for (const Input& input : program.inputs) bytes += input.data ? input.data->byte_count() : 0;
  return bytes;
}

bool has_outgrown(std::int64_t bytes, std::int64_t kept) { return bytes > kept + kept / 4 + kSpareBytes; }

// Copies the needed nodes into a program of their own.
class Copy {
 public:
  Copy(const Program& from, const Memo::Arrays& arrays, const std::vector<Need>& needs)
      : moved(needs.size()), from_(from) {
    program.graph.axes = from.graph.axes;
    program.precision = from.precision;
    program.size_checks = from.size_checks;
    program.chosen = from.chosen;
    for (std::size_t index = 0; index < needs.size(); ++index) {
      if (needs[index] == Need::None) continue;
      const Node& node = from.graph[NodeId(index)];
      program.graph.span = node.span;
      if (needs[index] == Need::Recipe) moved[index] = recipe(node);
      if (needs[index] == Need::Value) moved[index] = value(node, arrays.at(NodeId(index)));
      if (needs[index] == Need::Over) {
        moved[index] = node.free.empty() ? program.graph.add(op::Start{}) : moved[node.operands[0].index()];
      }
    }
    round_inputs(program);
  }

  Program program;
  std::vector<NodeId> moved;  // by node of the original

 private:
  NodeId value(const Node& node, const Memo::Remembered& remembered) {
    program.inputs.push_back({.role = Input::Role::Data,
                              .port = {.order = remembered.order},
                              .dtype = remembered.array.dtype(),
                              .data = remembered.array});
    return program.graph.add(op::Input{InputId(program.inputs.size() - 1)}, {}, node.type);
  }

  NodeId recipe(const Node& node) {
    std::vector<NodeId> operands = node.operands;
    for (NodeId& operand : operands) operand = moved[operand.index()];
    if (node.is<op::Variable>()) return program.graph.variable(operands[0]);
    Operation operation = node.operation;
    std::visit([this](auto& kind) { renumber(kind); }, operation);
    return program.graph.add(std::move(operation), std::move(operands), node.type);
  }

  void renumber(op::Input& input) {
    program.inputs.push_back(from_.inputs[input.input.index()]);
    input.input = InputId(program.inputs.size() - 1);
  }

  void renumber(op::Effect& effect) {
    program.effects.push_back(from_.effects[effect.effect.index()]);
    effect.effect = EffectId(program.effects.size() - 1);
  }

  void renumber(auto& kind) {
    if constexpr (requires { kind.region; }) {
      RegionId& region = regions_[kind.region];
      if (!region.valid()) region = program.graph.new_region(from_.graph.region_axis(kind.region));
      kind.region = region;
    }
  }

  const Program& from_;
  std::map<RegionId, RegionId> regions_;
};

// What any later statement could need.
std::vector<Need> lasting_needs(const Session& session, const Memo::Arrays& arrays,
                                const std::vector<NodeId>& live) {
  const Graph& graph = session.program().graph;
  Needs needs(graph, [&](NodeId node) { return holds(arrays, session.program(), node); }, graph.size());
  std::vector<NodeId> variables = live;
  std::erase_if(variables, [&](NodeId node) { return !graph[node].is<op::Variable>(); });
  needs.open_dependents(variables, session.unseen_sources());
  for (const NodeId node : live) needs.open_formula(node);
  return needs.of(live);
}

// An array on a path can be computed again. The newest are kept all the same, as far as twice the names' own
// bytes, since `∇B L` just after `W ← …` needs the W that was replaced.
void drop_arrays(Memo::Arrays& arrays, const std::vector<Need>& needs, const std::set<NodeId>& named) {
  std::int64_t room = kSpareBytes / 16;
  for (const auto& [node, remembered] : arrays)
    room += named.contains(node) ? 2 * remembered.array.byte_count() : 0;
  for (auto entry = arrays.end(); entry != arrays.begin();) {
    const Need need = needs[(--entry)->first.index()];
    if (need == Need::Value || named.contains(entry->first)) continue;
    if (need == Need::Recipe) room -= entry->second.array.byte_count() + kBookkeepingBytes;
    if (need == Need::None || room < 0) entry = arrays.erase(entry);
  }
}

}  // namespace

std::vector<Output> Memo::wanted(const Program& session, std::span<const Output> values) const {
  const Graph& graph = session.graph;
  const auto costs_nothing = [&](NodeId id) {
    for (int step = 0; step < kLongestFreeChain; ++step, id = graph[id].operands[0]) {
      const Node& node = graph[id];
      if (node.operands.empty() || holds(arrays_, session, id)) return true;
      if (!node.is<op::Variable>() && !node.is<op::View>()) return false;
    }
    return false;
  };
  const OpenSizes open(session);
  // Such as an outer product, which the statement that reduces it will never store.
  static const std::int64_t most_bytes = memory_limit() / 4;
  const auto is_too_large = [&](const Type& type) {
    return open.axes().volume(type.axes) > most_bytes / byte_width(session.dtype(type.element));
  };

  std::vector<Output> chosen;
  std::set<NodeId> seen;
  for (const Output& value : values) {
    const NodeId node = beneath_names(graph, value.node);
    if (costs_nothing(node) || is_too_large(graph[node].type) || !seen.insert(node).second) continue;
    if (!open.are_read_by({&node, 1})) chosen.push_back({value.port, node});
  }
  return chosen;
}

void Memo::remember(const Program& session, const Output& value, Array array) {
  arrays_[value.node] = {value.port.order, std::move(array), session.precision};
}

Program Memo::cut_out(const Program& session, std::span<const Output> outputs,
                      std::span<const NodeId> afresh) const {
  std::vector<NodeId> roots;
  for (const Output& output : outputs) roots.push_back(output.node);
  if (session.last_effect.valid()) roots.push_back(session.last_effect);
  if (const OpenSizes open(session); open.are_read_by(roots)) throw open.error();
  Needs needs(session.graph, [&](NodeId node) { return holds(arrays_, session, node); }, old_nodes_);
  for (const NodeId node : afresh) needs.open(node);

  Copy copy(session, arrays_, needs.of(roots));
  for (const Output& output : outputs)
    copy.program.outputs.push_back({output.port, copy.moved[output.node.index()]});
  if (session.last_effect.valid()) copy.program.last_effect = copy.moved[session.last_effect.index()];
  fix_chosen_sizes(copy.program);
  return std::move(copy.program);
}

void Memo::start_statement(Session& session) {
  const Program& program = session.program();
  old_nodes_ = program.graph.size();
  const bool compacts =
      old_nodes_ > 2 * kept_nodes_ + kSpareNodes || has_outgrown(input_bytes(program), kept_input_bytes_);
  if (!compacts && !has_outgrown(array_bytes(arrays_), kept_array_bytes_)) return;

  std::vector<NodeId> live = session.last_assignments();
  std::set<NodeId> named;
  for (const Output& value : session.values()) {
    live.push_back(value.node);
    named.insert(beneath_names(program.graph, value.node));
  }
  const std::vector<Need> needs = lasting_needs(session, arrays_, live);
  drop_arrays(arrays_, needs, named);

  if (compacts) {
    Copy copy(program, arrays_, needs);
    Arrays kept;
    for (auto& [node, remembered] : arrays_) {
      if (needs[node.index()] == Need::Recipe) kept[copy.moved[node.index()]] = std::move(remembered);
    }
    arrays_ = std::move(kept);
    session.move_to(std::move(copy.program), copy.moved);
    kept_nodes_ = old_nodes_ = session.program().graph.size();
    kept_input_bytes_ = input_bytes(session.program());
  }
  kept_array_bytes_ = array_bytes(arrays_);
}

}  // namespace rosetta::repl
