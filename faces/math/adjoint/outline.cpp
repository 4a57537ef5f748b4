#include "faces/math/adjoint/outline.h"

#include <algorithm>
#include <utility>

#include "faces/math/adjoint/control.h"
#include "faces/math/adjoint/routines.h"
#include "faces/walk.h"

namespace rosetta::math::adjoint {
namespace {

using record::Statement;
using Expansion = Outline::Step::Expansion;

// A node's weight is roughly the functions in its text. It gets a name if it would be repeated, or if it is
// too long for a line, or for a part of one that only recalls the forward pass.
constexpr int kWorthAName = 3;
constexpr int kLongAside = 6;
constexpr int kTooLong = 16;

int own_weight(const Node& node) {
  if (node.is<op::Contract>() || node.is<op::Reduce>() || node.is<op::Scan>()) return 2;
  if (node.is<op::Update>() || node.is<op::Routine>() || node.is<op::Determinant>() ||
      node.is<op::Scatter>() || node.is<op::ScatterExtreme>())
    return kWorthAName;
  const bool is_free = node.operands.empty() || node.is<op::Variable>() || node.is<op::CheckIndex>() ||
                       node.is<op::Enter>() || edit::is_map(node, ScalarOp::ToReal);
  return is_free ? 0 : 1;
}

}  // namespace

edit::Loop::Stack collected(const Graph& graph, NodeId result) {
  const edit::Loop loop = edit::Loop::of(graph, graph[result].operands[0]);
  return loop.stacks.at(graph[result].as<op::Result>()->index - loop.slots.size());
}

bool is_count(const Graph& graph, NodeId result) {
  return graph[result].as<op::Result>()->index == 0 &&
         graph[graph[result].operands[0]].as<op::Loop>()->counted;
}

bool Outline::Step::is_spliced(const Event& event) const {
  return std::ranges::any_of(spliced,
                             [&](const auto* derivative) { return encloses(derivative->span, event.span); });
}

bool Outline::Step::are_events_spliced() const {
  return std::ranges::all_of(events, [&](const Event* event) { return is_spliced(*event); });
}

Outline::Outline(const Derivation& derivation, const std::vector<const Provenance::Derivative*>& written,
                 const std::multimap<const Provenance::Derivative*, NodeId>& extra)
    : derivation_(derivation), graph_(derivation.graph()) {
  add_steps(derivation.record.program, {}, {});
  assign_to_steps(written);
  for (const auto& [derivative, node] : extra) extra_.emplace(time_of(derivative->latest), derivation(node));
  while (std::exchange(has_changed_, false)) {
    uses_.clear();
    counted_.clear();
    for (Time time = 0; time < steps_.size(); ++time) count(time);
    choose_definitions();
    reuse_definitions();
  }
}

void Outline::add_steps(const std::vector<record::StatementId>& body, const RegionSet& open,
                        const RegionSet& blocks) {
  for (const record::StatementId id : body) {
    const Statement& statement = derivation_.record[id];
    const auto add = [&](Step::Kind kind, const RegionSet& around, NodeId latest) {
      if (latest.valid()) ends_.emplace_back(latest, steps_.size());
      steps_.push_back({kind, &statement, around, blocks, latest});
    };
    const auto add_block = [&](Step::Kind kind, RegionId region,
                               const std::vector<record::StatementId>& block) {
      add(kind, open, derivation_.position(region));
      add_steps(block, open | RegionSet{region}, blocks | RegionSet{region});
    };
    if (statement.kind == Statement::Kind::If) {
      add_block(Step::Kind::If, statement.region, statement.body);
      add_block(Step::Kind::Else, statement.otherwise_region, statement.otherwise);
      add(Step::Kind::EndIf, open, statement.latest);
    } else if (statement.kind == Statement::Kind::Loop) {
      const RegionSet inside = open | RegionSet{statement.region};
      add(Step::Kind::Open, inside, {});
      add_steps(statement.body, inside, blocks);
      if (statement.value.valid())
        add(Step::Kind::Until, inside, NodeId(derivation_.loop(statement.region).index() - 1));
      add(Step::Kind::Close, inside, statement.latest);
    } else {
      add(Step::Kind::Statement, open, statement.latest);
    }
  }
}

Outline::Time Outline::time_of(NodeId original) const {
  const auto end = std::ranges::lower_bound(ends_, original, {}, &std::pair<NodeId, Time>::first);
  return end == ends_.end() ? steps_.size() - 1 : end->second;
}

void Outline::assign_to_steps(const std::vector<const Provenance::Derivative*>& written) {
  std::map<RegionId, Time> openings;
  for (Time time = 0; time < steps_.size(); ++time) {
    const Step& step = steps_[time];
    if (step.kind == Step::Kind::Open) openings[step.statement->region] = time;
    for (NodeId node = step.statement->latest;
         step.kind == Step::Kind::Close && node.valid() && time_of(node) == time; --node.value) {
      if (graph_[node].is<op::Loop>()) source_loops_[recurrence(derivation_(node))] = time;
    }
  }
  for (const Provenance::Binding& binding : derivation_.record.provenance.bindings) {
    if (!binding.is_top_level) continue;
    const Time time = binding.carried_by.valid() ? openings.at(binding.carried_by) : time_of(binding.latest);
    steps_[time].bindings.push_back(&binding);
    binding.value.each_leaf(
        [&](const record::Value& leaf) { held_since_.emplace(derivation_(leaf.node), time); });
  }
  for (const Event& event : derivation_.record.provenance.events)
    steps_[time_of(event.latest)].events.push_back(&event);

  for (const Provenance::Derivative* derivative : written) {
    const Time time = time_of(derivative->latest);
    Step& step = steps_[time];
    std::erase_if(step.spliced, [&](const auto* inner) { return encloses(derivative->span, inner->span); });
    derivative->is_in_call ? expand(time, Expansion::Needed) : step.spliced.push_back(derivative);
  }
  for (Time time = 0; time < steps_.size(); ++time) {
    Step& step = steps_[time];
    // A statement's own printing needs no repeating, unless something must come before it.
    const bool prints = step.statement->kind == Statement::Kind::Show;
    if (prints) step.events.pop_back();
    const bool is_any_spliced =
        std::ranges::any_of(step.events, [&](const Event* event) { return step.is_spliced(*event); });
    if (is_any_spliced && (prints || !step.are_events_spliced())) expand(time, Expansion::Needed);
  }
}

void Outline::expand(Time time, Expansion expansion) {
  Step& step = steps_[time];
  const Statement::Kind kind = step.statement->kind;
  if (!step.works_out_value() || !step.statement->value.valid() || kind == Statement::Kind::Save ||
      kind == Statement::Kind::Output)
    return;
  bool is_data = true;  // a text or a function has no node to be written from
  derivation_.record[step.statement->value].value.each_leaf(
      [&](const record::Value& leaf) { is_data = is_data && leaf.node.valid(); });
  if (!is_data) return;
  if (!step.events.empty() || kind == Statement::Kind::Show || !step.spliced.empty()) {
    if (expansion == Expansion::ForNames && !step.spliced.empty()) return;
    expansion = Expansion::Needed;
  }
  if (step.expansion >= expansion) return;
  step.expansion = expansion;
  step.spliced.clear();
  has_changed_ = true;
}

std::vector<const record::Expr*> Outline::indices(Time time) const {
  const record::Record& record = derivation_.record;
  const record::ExprId target = steps_[time].statement->target;
  std::vector<const record::Expr*> found;
  if (!target.valid() || record[target].kind != record::Kind::Index) return found;
  for (const record::ExprId index : std::span(record[target].operands).subspan(1)) {
    if (!record[index].operands.empty() || record[index].kind == record::Kind::Normal ||
        record[index].kind == record::Kind::Uniform)
      found.push_back(&record[index]);
  }
  return found;
}

Nodes Outline::roots(Time time) const {
  const Step& step = steps_[time];
  Nodes roots;
  const auto add = [&](const record::Value& leaf) { roots.push_back(derivation_(leaf.node)); };
  for (const Provenance::Derivative* derivative : step.spliced) derivative->result.each_leaf(add);
  for (auto [at, end] = extra_.equal_range(time); at != end; ++at) roots.push_back(at->second);
  if (step.expansion != Expansion::None && step.statement->kind != Statement::Kind::Show) {
    derivation_.record[step.statement->value].value.each_leaf(add);
    for (const record::Expr* index : indices(time)) add(index->value);
  }
  if (!step.repeats_events()) return roots;
  bool has_effects = step.statement->kind == Statement::Kind::Show && step.expansion != Expansion::None;
  for (const Event* event : step.events) {
    has_effects = has_effects || event->kind == Event::Kind::Effect;
  }
  // The last token, which the others come before.
  for (NodeId node = step.latest; has_effects; --node.value) {
    has_effects = graph_[node].type.element != Element::Token;
    if (!has_effects) roots.push_back(derivation_(node));
  }
  return roots;
}

Nodes Outline::parts(NodeId id, Time time) const {
  const Node& node = graph_[id];
  Nodes parts;
  if (const Event* event = derivation_.event(id); event != nullptr || node.is<op::Effect>()) {
    if (!node.is<op::Effect>()) return {};
    parts = {node.operands[0]};
    for (const Provenance::Named& name : event != nullptr ? event->values : std::vector<Provenance::Named>())
      name.value.each_leaf([&](const record::Value& leaf) { parts.push_back(derivation_(leaf.node)); });
  } else if (node.is<op::Result>()) {
    if (collector(id, time) < steps_.size()) return {};
    const Loop& loop = loop_of(id);
    parts = controls(loop.parts);
    for (const auto& [index, results] : loop.slots) {
      if (loop.parts.counted && index == 0) continue;
      const edit::Loop::Slot& slot = loop.parts.slots[index];
      parts.push_back(slot.next);
      if (uses(slot.carried) > 0 || is_block(graph_, loop.parts) ||
          graph_[slot.first].type.element == Element::Token)
        parts.push_back(slot.first);
    }
    for (const NodeId stack : loop.stacks) parts.push_back(collected(graph_, stack).value);
  } else if (const Provenance::Call* call = derivation_.call(id)) {
    for (const NodeId argument : call->arguments) parts.push_back(derivation_(argument));
  } else {
    parts = IdSet<NodeId>(operands_shown(node)).items();
    // δu means little to a reader who is not shown u.
    const Derivation::Adjoint* adjoint = derivation_.adjoint(id);
    if (adjoint != nullptr && adjoint->labels.top_level.name.empty() && !derivation_.origin(id).valid() &&
        adjoint->primal < id && steps_[time].open.includes(graph_[adjoint->primal].free)) {
      parts.push_back(adjoint->primal);
    }
  }
  return parts;
}

bool Outline::is_held(NodeId node, Time time) const {
  if (graph_[node].type.element == Element::Token)
    return graph_[node].operands.empty() || time_of(derivation_.origin(node)) < time;
  const auto [first, last] = held_since_.equal_range(node);
  return std::any_of(first, last, [&](const auto& held) { return is_visible(held.second, node, time); });
}

bool Outline::is_visible(Time since, NodeId node, Time time) const {
  return since < time && steps_[time].open.includes(graph_[node].free | steps_[since].blocks);
}

Nodes Outline::controls(const edit::Loop& loop) const {
  if (is_block(graph_, loop)) return {condition_of(graph_, loop)};
  if (!loop.counted || is_counted(graph_.axes, graph_.region_axis(loop.region))) return {};
  const NodeId stop = stop_of(graph_, loop);
  return stop.valid() ? Nodes{loop.slots[0].first, stop} : Nodes{loop.slots[0].first};
}

// It is the later of the two, and reads the earlier only to start its own slots, which nothing else does.
const Outline::Loop* Outline::opposite(const Loop& block, const std::set<NodeId>& wanted) const {
  NodeSet results;
  for (const auto& [index, nodes] : block.slots) results.insert(nodes.begin(), nodes.end());
  const NodeId oldest = std::ranges::min(results);
  for (const NodeId node : std::ranges::subrange(wanted.upper_bound(oldest), wanted.end())) {
    const auto other =
        graph_[node].is<op::Result>() ? loops_.find(recurrence(graph_[node].operands[0])) : loops_.end();
    if (other == loops_.end() || !are_opposite(graph_, block.parts, other->second.parts) ||
        !graph_[oldest].free.includes(graph_[node].free)) {
      continue;
    }
    Nodes read;
    for (const auto& [index, nodes] : other->second.slots) {
      const edit::Loop::Slot& slot = other->second.parts.slots[index];
      read.push_back(slot.next);
      if (!results.contains(slot.first) || uses(slot.first) > 1) read.push_back(slot.first);
    }
    const Nodes behind = graph_.reachable(read, [&](NodeId one) { return one >= oldest; });
    const bool is_apart = std::ranges::none_of(behind, [&](NodeId one) { return results.contains(one); });
    return is_apart ? &other->second : nullptr;
  }
  return nullptr;
}

Outline::Recurrence Outline::recurrence(NodeId loop) const {
  const op::Loop& kind = *graph_[loop].as<op::Loop>();
  const auto operands = graph_[loop].operands.begin();
  return {kind.region, Nodes(operands, operands + 2 * kind.slots)};
}

Outline::Time Outline::collector(NodeId result, Time time) const {
  const NodeId loop = graph_[result].operands[0];
  const auto source = source_loops_.find(recurrence(loop));
  const op::Loop& kind = *graph_[loop].as<op::Loop>();
  const int index = graph_[result].as<op::Result>()->index;
  const bool collects = source != source_loops_.end() && is_visible(source->second, loop, time) &&
                        (index >= kind.slots || (kind.counted && index == 0));
  return collects ? source->second : steps_.size();
}

void Outline::count(Time time) {
  Nodes waiting = roots(time);
  for (const NodeId tape : steps_[time].tapes) {
    if (!is_count(graph_, tape)) waiting.push_back(collected(graph_, tape).value);
  }
  while (!waiting.empty()) {
    const NodeId node = waiting.back();
    waiting.pop_back();
    if (is_held(node, time) || uses_[node]++ > 0) continue;
    note_loop(node, time, waiting);
    const bool is_loop = graph_[node].is<op::Result>() && collector(node, time) == steps_.size();
    if (is_loop && !counted_.insert(&loop_of(node)).second) continue;
    std::ranges::copy(parts(node, time), std::back_inserter(waiting));
    const Event* event = derivation_.event(node);
    if (event != nullptr && event->kind == Event::Kind::Draw &&
        !steps_[time_of(event->latest)].repeats_events())
      expand(time_of(event->latest), Expansion::Needed);
  }
}

// A loop that is found to need more is counted again.
void Outline::note_loop(NodeId node, Time time, Nodes& waiting) {
  const auto add = [&](Nodes& nodes) {
    if (std::ranges::count(nodes, node) > 0) return;
    nodes.push_back(node);
    has_changed_ = true;
  };
  if (const auto* carried = graph_[node].as<op::Carried>()) {
    for (auto loop = loops_.lower_bound({carried->region, {}});
         loop != loops_.end() && loop->first.first == carried->region; ++loop) {
      const auto& slots = loop->second.parts.slots;
      if (carried->slot >= std::ssize(slots) || slots[carried->slot].carried != node) continue;
      has_changed_ = loop->second.slots.try_emplace(carried->slot).second || has_changed_;
      waiting.push_back(slots[carried->slot].first);
    }
  }
  const auto* result = graph_[node].as<op::Result>();
  if (result == nullptr) return;
  if (const Time end = collector(node, time); end < steps_.size()) return add(steps_[end].tapes);
  Loop& loop = loops_[recurrence(graph_[node].operands[0])];
  loop.parts = edit::Loop::of(graph_, graph_[node].operands[0]);
  add(result->index < std::ssize(loop.parts.slots) ? loop.slots[result->index] : loop.stacks);
}

void Outline::choose_definitions() {
  defined_.clear();
  owners_.clear();
  NodeSet primals;
  NodeSet assigned;  // to an adjoint's name
  NodeSet aside;     // of the forward pass, and read by a derivative
  for (const auto& [id, count] : uses_) {
    for (const NodeId operand : derivation_.origin(id).valid() ? Nodes() : graph_[id].operands) {
      if (derivation_.origin(operand).valid()) aside.insert(operand);
    }
    const Derivation::Adjoint* adjoint = derivation_.adjoint(id);
    if (adjoint == nullptr) continue;
    if (adjoint->labels.top_level.name.empty()) primals.insert(adjoint->primal);
    const NodeId value = graph_[id].operands[0];
    assigned.insert(value);
    const Derivation::Adjoint* inner = derivation_.adjoint(value);
    const bool is_again =
        inner != nullptr && inner->primal == adjoint->primal && !derivation_.origin(value).valid();
    const auto* result = graph_[value].as<op::Result>();
    const Derivation::Adjoint* slot =
        result != nullptr
            ? derivation_.adjoint(graph_[graph_[value].operands[0]].as<op::Loop>()->region, result->index)
            : nullptr;
    if (is_again || (result != nullptr && uses(value) == 1 && (slot == nullptr || slot->is_sum)))
      owners_.try_emplace(value, id);
  }
  std::unordered_map<NodeId, int> weights;
  for (const auto& [id, count] : uses_) {
    const Node& node = graph_[id];
    const Provenance::Call* call = derivation_.call(id);
    int weight = own_weight(node);
    for (const NodeId part : call != nullptr ? call->arguments : node.operands)
      weight += weights[call != nullptr ? derivation_(part) : part];
    // What a statement is about to name needs no other name first.
    const Derivation::Labels& labels = derivation_.labels(id);
    const bool is_named =
        primals.contains(id) || (!labels.local.name.empty() && (labels.top_level.name.empty() || count > 1));
    const bool is_statement = node.is<op::Result>() || node.is<op::Effect>() || is_eigen(node) ||
                              derivation_.event(id) != nullptr || derivation_.adjoint(id) != nullptr;
    const bool is_shared = weight > 1 && count > 1;
    const bool is_long = !assigned.contains(id) && weight >= (aside.contains(id) ? kLongAside : kTooLong);
    if (!is_statement && !(is_named && weight > 0) && !is_shared && !is_long) {
      const bool reads_as_a_name = !labels.top_level.name.empty() ||
                                   (node.is<op::Gather>() && graph_[node.operands[0]].is<op::Result>());
      weights[id] = reads_as_a_name ? 0 : weight;
      continue;
    }
    defined_.insert(id);
    const NodeId origin = derivation_.origin(id);
    if (origin.valid() && derivation_.adjoint(id) == nullptr) expand(time_of(origin), Expansion::ForNames);
  }
}

// A statement that spells out a value which has been given a name uses that name, unless it would then have
// to inline a call of the program's own.
void Outline::reuse_definitions() {
  const record::Record& record = derivation_.record;
  for (Time time = 0; time < steps_.size(); ++time) {
    const Step& step = steps_[time];
    if (step.kind != Step::Kind::Statement || !step.events.empty() || step.expansion != Expansion::None)
      continue;
    bool repeats = false;
    bool calls = false;
    each_expr(record, step.statement->value, [&](const record::Expr& expr) {
      calls = calls || (expr.kind == record::Kind::Call && !record[expr.function].prelude);
      repeats = repeats || (expr.kind == record::Kind::Map && expr.value.node.valid() &&
                            defined_.contains(derivation_(expr.value.node)));
    });
    if (repeats && !calls) expand(time, Expansion::ForNames);
  }
}

}  // namespace rosetta::math::adjoint
