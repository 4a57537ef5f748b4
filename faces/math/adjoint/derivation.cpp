#include "faces/math/adjoint/derivation.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/unicode.h"
#include "faces/math/adjoint/control.h"
#include "faces/math/adjoint/outcomes.h"
#include "faces/math/adjoint/products.h"
#include "faces/math/adjoint/routines.h"
#include "faces/math/adjoint/textbook.h"
#include "faces/walk.h"
#include "ir/derive/differentiate.h"
#include "ir/edit/stabiliser.h"
#include "ir/passes/replay.h"

namespace rosetta::math::adjoint {

using namespace edit;

namespace {

// The inputs whose defaults are tiny and positive. They are there to keep something from 0.
Nodes epsilons(const record::Record& record) {
  constexpr double kLargest = 1e-3;
  Nodes found;
  for (const record::StatementId id : record.program) {
    const record::Statement& input = record[id];
    if (input.kind != record::Statement::Kind::Input || !input.value.valid()) continue;
    const std::vector<Scalar>& numbers = record[input.value].numbers;
    const double* number = numbers.size() == 1 ? std::get_if<double>(numbers.data()) : nullptr;
    const record::Value& held = record[input.target].value;
    if (number != nullptr && *number > 0 && *number <= kLargest && held.axes.empty())
      found.push_back(held.node);
  }
  return found;
}

// A loop's own slice of an array from outside it, which is as easily read again as kept.
bool is_slice_of_outer(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (!node.is<op::Gather>() || node.operands.size() != 2) return false;
  const auto* position = graph[node.operands[1]].as<op::Position>();
  return position != nullptr && !graph[node.operands[0]].free.contains(position->region);
}

}  // namespace

std::vector<Provenance::Named> named_leaves(const Provenance::Named& whole) {
  std::vector<Provenance::Named> leaves;
  for (const Leaf& leaf : leaves_of(whole.value, whole.name)) leaves.push_back({leaf.field, *leaf.type});
  return leaves;
}

Derivation::Derivation(Program checked, const record::Record& source, const Nodes& finite,
                       const std::map<NodeId, NodeId>& replaced, bool name_all)
    : record(source), program_(std::move(checked)), originals_(program_.graph.size()) {
  Graph& graph = program_.graph;
  // The equations serve every size, whichever the data chose.
  graph.axes.sizes = record.axes.sizes;
  graph.axes.follow_sizes();
  find_regions();
  name_axes(name_all);
  name_counted_axes(name_all);
  program_.outputs.clear();
  program_.last_effect = {};
  const NodeId nothing = graph.add(op::Start{});
  for (NodeId node(0); node.index() < originals_; ++node.value)
    watch(graph[node].is<op::Gradient>() || graph[node].is<op::Replay>() ? nothing : node);

  for (const Provenance::Binding& binding : record.provenance.bindings) {
    for (const Provenance::Named& leaf : named_leaves(binding)) {
      Labels& labels = variables_[serial_of(graph, leaf.value.node)];
      (binding.is_top_level ? labels.top_level : labels.local) = leaf;
    }
  }
  for (const record::StatementId id : record.program) {
    if (record[id].kind == record::Statement::Kind::Input ||
        record[id].kind == record::Statement::Kind::State)
      record[record[id].target].value.each_leaf(
          [&](const record::Value& leaf) { inputs_.insert(leaf.node); });
  }

  // A gradient from a replay is a variable already.
  for (const Provenance::Derivative& derivative : record.provenance.derivatives) {
    auto target = derivative.targets.begin();
    derivative.result.each_leaf([&](const record::Value& leaf) {
      if (derivative.is_jacobian) return;
      if (graph[leaf.node].is<op::Variable>()) {
        annotations_.kept.insert(serial_of(graph, leaf.node));
        annotations_.primals[serial_of(graph, leaf.node)] = *target;
      }
      ++target;
    });
  }

  abstract_draws(replaced);
  simplify_routines(program_);
  passes::expand_replays(program_);
  erase_variables();
  differentiate();
  remove_padding(program_, record, exact_);
  tidy_counted_loops(program_);
  spell_out(finite);
}

void Derivation::find_regions() {
  const Graph& graph = program_.graph;
  for (NodeId id(0); id.index() < originals_; ++id.value) {
    const Node& node = graph[id];
    if (const auto* position = node.as<op::Position>()) positions_[position->region] = id;
    if (const auto* loop = node.as<op::Loop>()) loops_.try_emplace(loop->region, id);
    if (node.operation != Operation(op::Result{0}) || !graph[node.operands[0]].is<op::Loop>()) continue;
    const Loop loop = Loop::of(graph, node.operands[0]);
    if (stop_of(graph, loop).valid()) counts_.try_emplace(loop.region, id);
  }
}

// A counted axis can stay as it is if it lasts to the end of the program. Any other gets a name of its own,
// and so does the axis that its loop runs over.
void Derivation::name_counted_axes(bool name_all) {
  Graph& graph = program_.graph;
  std::map<std::string, const record::Statement*> last_loops;
  each_statement(record, record.program, [&](const record::Statement& statement) {
    if (counts_.contains(statement.region)) last_loops[record.axes[statement.axis].name] = &statement;
  });
  IdSet<SizeId> lasting;
  RegionSet exact_loops;
  for (const record::StatementId id : record.program) {
    const record::Statement& loop = record[id];
    if (name_all || !counts_.contains(loop.region) || last_loops[record.axes[loop.axis].name] != &loop)
      continue;
    lasting.insert(record.axes[loop.axis].formula);
    exact_loops.insert(loop.region);
  }

  std::set<std::string> taken;
  for (const record::Symbol& symbol : record.symbols) taken.insert(symbol.name);
  std::map<std::pair<std::string, std::int64_t>, std::string> names;
  const auto rename = [&](AxisId axis) {
    std::string& name = graph.axes[axis].name;
    const std::string root = without_primes(name);
    std::string& padded = names[{root, graph.axes.size(axis)}];
    for (int number = 0; padded.empty(); ++number) {
      if (taken.insert(unicode::subscripted(root, number)).second)
        padded = unicode::subscripted(root, number);
    }
    name.replace(0, root.size(), padded);
    bounds_.insert(padded);
  };
  for (const record::LedgerEntry& entry : record.ledger) {
    if (!is_counted(record.axes, entry.axis)) continue;
    const SizeId size = record.axes[entry.axis].formula;
    if (!entry.own && lasting.includes(IdSet<SizeId>(record.axes.sizes.counts(size)))) {
      exact_[without_primes(graph.axes[entry.axis].name)] = size;
    } else {
      rename(entry.axis);
    }
  }
  for (const auto& [region, node] : loops_) {
    const AxisId axis = graph.region_axis(region);
    if (counts_.contains(region) && !exact_loops.contains(region)) rename(axis);
    if (graph.axes[axis].name == "if" && record.entry(axis) == nullptr && !counts_.contains(region))
      graph.axes[axis].name = kBlockAxis;
  }
}

NodeId Derivation::count(AxisId axis) const {
  for (const record::Statement& loop : record.statements) {
    if (counts_.contains(loop.region) && record.axes[loop.axis].formula == record.axes[axis].formula)
      return (*this)(counts_.at(loop.region));
  }
  return {};
}

// A later unnamed axis of the same length is a Jacobian's primed copy.
void Derivation::name_axes(bool name_all) {
  AxisTable& axes = program_.graph.axes;
  std::set<std::string> taken;
  for (const record::Symbol& symbol : record.symbols) taken.insert(symbol.name);
  // Once `k` is declared, a function that is defined later could not give its own `k` another size.
  std::set<std::string> numbered;
  for (AxisId id(0); id.index() < axes.count(); ++id.value) {
    if (axes[id].name != record.axes[id].name) numbered.insert(axes[id].name);
  }
  std::map<std::int64_t, std::string> names;
  for (AxisId id(0); id.index() < axes.count(); ++id.value) {
    std::string& name = axes[id].name = record.axes[id].name;
    if (numbered.contains(name) && record.entry(id) != nullptr && record.entry(id)->own) name += "₀";
    if (!name_all || name != kUnnamedAxis) continue;
    std::string& last = names[axes.size(id)];
    last = last.empty() ? "n" : last + "′";
    for (int number = 1; !taken.insert(last).second; ++number) last = unicode::subscripted("n", number);
    name = last;
  }
}

AxisOrder Derivation::newly_named(AxisOrder order) const {
  std::erase_if(order, [&](AxisId axis) {
    return !is_padded(axis) &&
           (axis.index() >= record.axes.count() || record.axes[axis].name != kUnnamedAxis ||
            graph().axes[axis].name == kUnnamedAxis);
  });
  return order;
}

// Gives an id that operator() takes, like an original's.
NodeId Derivation::watch(NodeId node) {
  program_.outputs.push_back({.node = node});
  return NodeId(program_.outputs.size() - 1);
}

// A draw cannot be repeated, since its numbers depend on its place among the others.
void Derivation::abstract_draws(const std::map<NodeId, NodeId>& replaced) {
  Graph& graph = program_.graph;
  RegionSet top_level;
  each_statement(record, record.program, [&](const record::Statement& statement) {
    for (const RegionId region : {statement.region, statement.otherwise_region}) {
      if (region.valid()) top_level.insert(region);
    }
  });
  const Nodes nodes = graph.reachable(program_.roots());
  Rewriter rewriter(graph);
  for (const Event& event : record.provenance.events) {
    if (event.kind != Event::Kind::Draw) continue;
    const NodeId drawn = event.values[0].value.node;
    Draw& draw = draws_[&event];
    for (const RegionId region : event.regions)
      draw.axes.push_back(graph.axes.twin(graph.region_axis(region)));
    const Type all{graph.axes_of(drawn) | AxisSet(draw.axes), graph[drawn].type.element};
    NodeId read = graph.variable(conformed(graph, graph.whole(0), all));
    annotations_.kept.insert(serial_of(graph, read));
    draw.all = watch(read);
    for (const bool is_outer : {true, false}) {
      op::Gather gather;
      Nodes operands = {read};
      for (std::size_t at = 0; at < draw.axes.size(); ++at) {
        if (top_level.contains(event.regions[at]) != is_outer) continue;
        gather.axes.push_back(draw.axes[at]);
        operands.push_back(graph.add(op::Position{event.regions[at]}));
      }
      if (operands.size() > 1) read = graph.add(gather, operands);
      if (!is_outer) continue;
      draw.here = watch(read);
      annotations_.named.insert(read);
    }
    rewriter.replace(drawn, read);
  }
  rewriter.run(nodes, [&](NodeId node, const Nodes&) {
    if (replaced.contains(node)) node = replaced.at(node);
    return graph.with_operands(node, rewriter(graph[node].operands));
  });
  rewriter.move_roots(program_);
}

// A name goes to the node that its variable holds, so that formulas are seen whole. The variable stays if
// that node could not stand for it: a number, which -D or a caller may change, or what has a name already.
void Derivation::erase_variables() {
  Graph& graph = program_.graph;
  NodeSet targets;
  for (const NodeId id : graph.reachable(program_.roots())) {
    if (graph[id].is<op::Gradient>())
      targets.insert(graph[id].operands.begin() + 1, graph[id].operands.end());
  }
  for (const NodeId input : inputs_) annotations_.kept.insert(serial_of(graph, (*this)(input)));
  Constants constants(program_);
  NodeSet at_top_level;
  rewrite(program_, [&](NodeId node, Nodes operands) {
    if (!graph[node].is<op::Variable>()) return graph.with_operands(node, std::move(operands));
    const std::int64_t serial = serial_of(graph, node);
    const NodeId held = operands[0];
    const auto labels = variables_.find(serial);
    const bool is_top_level = labels != variables_.end() && !labels->second.top_level.name.empty();
    const bool is_taken = is_top_level && !at_top_level.insert(held).second && !may_be_step(graph, held);
    if (is_top_level && (is_taken || constants.of(held))) annotations_.kept.insert(serial);
    const bool stays = targets.contains(node) || annotations_.kept.contains(serial);
    const NodeId made = stays ? graph.with_operands(node, {held}) : held;
    if (is_top_level) at_top_level.insert(made);
    if (labels != variables_.end() && (stays || !(constants.of(held) || graph[held].is<op::Position>() ||
                                                  (!is_top_level && is_slice_of_outer(graph, held)))))
      annotations_.named.insert(made);
    return made;
  });
  // A normalisation's adjoint reads its result, which a loop should keep and not work out again.
  for (const Provenance::Call& call : record.provenance.calls) {
    if (call.name == "layernorm" || call.name == "rmsnorm")
      annotations_.named.insert((*this)(call.value.node));
  }
}

void Derivation::differentiate() {
  Graph& graph = program_.graph;
  derive::differentiate(program_, &annotations_);
  const auto adjoint_of = [&](NodeId primal, bool is_sum) {
    return Adjoint{primal.index() < originals_ ? primal : watch(primal), variables_[serial_of(graph, primal)],
                   is_sum};
  };
  for (const auto& [serial, primal] : annotations_.primals) adjoints_[serial] = adjoint_of(primal, false);
  for (const auto& [place, slot] : annotations_.slots) slots_[place] = adjoint_of(slot.primal, slot.is_sum);

  // With the targets gone, the copies that each derivative made of the forward pass are one again.
  Constants constants(program_);
  Stabiliser stabiliser(graph, constants);
  rewrite(program_, [&](NodeId node, Nodes operands) {
    if (graph[node].is<op::Variable>() && !annotations_.kept.contains(serial_of(graph, node)))
      return operands[0];
    if (graph[node].is<op::Custom>()) return operands[0];
    return stabiliser(graph.with_operands(node, std::move(operands)));
  });
}

void Derivation::spell_out(const Nodes& finite) {
  const auto images = [&](const auto& originals) {
    Nodes found;
    for (const NodeId original : originals) found.push_back((*this)(original));
    return found;
  };
  write_as_textbook(program_, record,
                    Outcomes(program_, images(finite), images(inputs_), images(epsilons(record))));

  index_nodes();
  NodeSet wanted;
  for (const Provenance::Derivative& derivative : record.provenance.derivatives)
    derivative.result.each_leaf([&](const record::Value& leaf) { wanted.insert((*this)(leaf.node)); });
  tidy_products(
      program_, [&](NodeId node) { return origin(node).valid(); },
      [&](NodeId node) {
        const Adjoint* known = adjoint(node);
        return known != nullptr && !wanted.contains(node) && known->labels.any().name.empty() &&
               labels((*this)(known->primal)).any().name.empty() &&
               adjoint((*this)(known->primal)) == nullptr;
      });

  index_nodes();
  const auto settle = [&](Adjoint& known) {
    known.primal = (*this)(known.primal);
    const Labels& held = labels(known.primal);
    if (known.labels.top_level.name.empty() &&
        (!held.top_level.name.empty() || known.labels.local.name.empty()))
      known.labels = held;
  };
  for (auto& entry : adjoints_) settle(entry.second);
  for (auto& entry : slots_) settle(entry.second);
  for (auto& [event, draw] : draws_) {
    events_[draw.all = (*this)(draw.all)] = event;
    events_[draw.here = (*this)(draw.here)] = event;
  }
  for (const Event& event : record.provenance.events) {
    if (event.kind == Event::Kind::Load || event.kind == Event::Kind::Effect)
      events_[(*this)(event.latest)] = &event;
  }
  // The outermost call comes last. One that gives back its argument, or a number, says nothing of that.
  Constants constants(program_);
  for (const Provenance::Call& made : record.provenance.calls) {
    const NodeId result = (*this)(made.value.node);
    if (!constants.of(result) && std::ranges::max(images(made.arguments)) < result) calls_[result] = &made;
  }
}

void Derivation::index_nodes() {
  origins_.clear();
  labels_.clear();
  for (NodeId node(0); node.index() < originals_; ++node.value) origins_.try_emplace((*this)(node), node);
  Constants constants(program_);
  for (const Provenance::Binding& binding : record.provenance.bindings) {
    for (const Provenance::Named& leaf : named_leaves(binding)) {
      const NodeId node = (*this)(leaf.value.node);
      if (constants.of(node) || graph()[node].is<op::Position>()) continue;
      Provenance::Named& label = binding.is_top_level ? labels_[node].top_level : labels_[node].local;
      if (label.name.empty()) label = leaf;
    }
  }
}

const Derivation::Adjoint* Derivation::adjoint(NodeId node) const {
  const auto found = adjoints_.find(serial_of(graph(), node));
  return found == adjoints_.end() ? nullptr : &found->second;
}

const Derivation::Adjoint* Derivation::adjoint(RegionId region, int slot) const {
  const auto found = slots_.find({region, slot});
  return found == slots_.end() ? nullptr : &found->second;
}

}  // namespace rosetta::math::adjoint
