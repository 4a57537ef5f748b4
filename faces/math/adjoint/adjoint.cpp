#include "faces/math/adjoint/adjoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/error.h"
#include "faces/math/adjoint/inlining.h"
#include "faces/math/adjoint/listing.h"
#include "ir/edit/dependences.h"

namespace rosetta::math {
namespace {

using namespace adjoint;
using record::Statement;
using Derivative = Provenance::Derivative;
using Names = std::vector<std::string>;

struct Outputs {
  Names names;
  bool stated = false;
};

// What a name of the top level holds at the end; null if it holds no array or tuple.
const Provenance::Binding* last_binding(const record::Record& record, const std::string& name) {
  for (const Provenance::Binding& binding : std::views::reverse(record.provenance.bindings)) {
    if (binding.is_top_level && binding.name == name) return &binding;
  }
  return nullptr;
}

Outputs find_outputs(const record::Record& record) {
  Outputs outputs;
  for (std::vector waiting(record.program.rbegin(), record.program.rend()); !waiting.empty();) {
    const Statement& statement = record[waiting.back()];
    waiting.pop_back();
    if (statement.kind == Statement::Kind::If) {
      waiting.insert(waiting.end(), statement.otherwise.rbegin(), statement.otherwise.rend());
      waiting.insert(waiting.end(), statement.body.rbegin(), statement.body.rend());
    }
    const bool states = statement.kind == Statement::Kind::Output;
    if (!states && (outputs.stated || !statement.target.valid())) continue;
    if (!outputs.stated) outputs.names.clear();
    outputs.stated = states;
    for (const SymbolId name : record::assigned(record, states ? statement.value : statement.target)) {
      if (last_binding(record, record[name].name) != nullptr) outputs.names.push_back(record[name].name);
    }
  }
  return outputs;
}

Nodes nodes_of(const record::Value& value) {
  Nodes nodes;
  value.each_leaf([&](const record::Value& leaf) { nodes.push_back(leaf.node); });
  return nodes;
}

// The nodes on a path from the targets to the values, within one iteration of the loops that are still open.
NodeSet between(const Graph& graph, const Nodes& targets, const Nodes& values) {
  const edit::Dependences flow(graph, graph.reachable(values));
  return flow.downstream([&](NodeId node) { return std::ranges::count(targets, node) > 0; });
}

bool asks_for(const Names& names, const std::string& place) {
  return std::ranges::count(names, place) > 0 ||
         std::ranges::count(names, place.substr(0, place.find('.'))) > 0;
}

// Which derivatives are written out, and for what.
struct Request {
  std::vector<const Derivative*> written;
  // For a name that no ∇ takes, the last ∇ that passes through it, and what it then holds.
  std::map<std::string, std::pair<const Derivative*, const Provenance::Binding*>> on_the_way;
  Names missing;
};

Request choose(const Checked& checked, const Names& names) {
  const Provenance& provenance = checked.record->provenance;
  Request request{.missing = names};
  for (const Derivative& derivative : provenance.derivatives) {
    for (const Provenance::Named& place : derivative.places)
      std::erase_if(request.missing, [&](const std::string& name) { return asks_for({name}, place.name); });
  }
  // A ∇ that passes through one that is written out must be too, since the equations may have other paths.
  NodeSet results;
  for (const Derivative& derivative : provenance.derivatives) {
    const auto is_asked = [&](const Provenance::Named& place) {
      return names.empty() || asks_for(names, place.name);
    };
    bool is_written = std::ranges::any_of(derivative.places, is_asked);
    const bool is_traced = !request.missing.empty() || (!is_written && !results.empty());
    const NodeSet path =
        is_traced ? between(checked.program.graph, derivative.targets, derivative.values) : NodeSet();
    is_written = is_written || std::ranges::any_of(path, [&](NodeId node) { return results.contains(node); });
    for (const Provenance::Binding& binding : provenance.bindings) {
      if (path.empty() || derivative.is_jacobian || !binding.is_top_level ||
          !asks_for(request.missing, binding.name) ||
          std::ranges::none_of(nodes_of(binding.value), [&](NodeId leaf) { return path.contains(leaf); })) {
        continue;
      }
      request.on_the_way[binding.name] = {&derivative, &binding};
      is_written = true;
    }
    if (!is_written) continue;
    request.written.push_back(&derivative);
    std::ranges::copy(nodes_of(derivative.result), std::inserter(results, results.end()));
  }
  std::erase_if(request.missing, [&](const std::string& name) { return request.on_the_way.contains(name); });
  return request;
}

// Statements that take the gradient of the loss, if there is a scalar among the outputs that depend on the
// names. Otherwise each of those outputs takes its adjoint as an input, as a layer does from the layer above.
std::string differentiating_outputs(const Checked& checked, const Names& outputs, const Names& names) {
  const record::Record& record = *checked.record;
  Naming naming(record, {});
  std::set<std::string> reached;
  Names adjoints;
  for (const std::string& name : names) {
    const Provenance::Binding* last = last_binding(record, name);
    if (last == nullptr)
      throw Error("no-such-derivative", fmt::format("the program has no value called `{}`", name));
    // What a loop leaves is its last assignment.
    const Graph& graph = checked.program.graph;
    Nodes targets = nodes_of(last->value);
    for (const Provenance::Binding& earlier : std::views::reverse(record.provenance.bindings)) {
      const NodeId held = graph[targets.back()].operands[0];
      if (&earlier < last && earlier.name == name &&
          (graph[held].is<op::Result>() || held == nodes_of(earlier.value).back()))
        std::ranges::copy(nodes_of(earlier.value), std::back_inserter(targets));
    }
    bool is_used = false;
    for (const std::string& output : outputs) {
      if (output == name || between(graph, targets, nodes_of(last_binding(record, output)->value)).empty())
        continue;
      reached.insert(output);
      is_used = true;
    }
    if (!is_used)
      throw Error("no-such-derivative",
                  fmt::format("no ∇ takes `{}`, and no output depends on its last value", name));
    adjoints.push_back(naming.fresh_adjoint(name));
  }

  std::string inputs;
  std::string loss;
  Names terms;
  for (const std::string& output : outputs) {
    if (!reached.contains(output)) continue;
    const record::Value& value = last_binding(record, output)->value;
    for (const Provenance::Named& leaf : named_leaves({output, value})) {
      if (leaf.value.axes.empty() && (!value.is_tuple() || !value.fields.empty())) loss = leaf.name;
    }
    Names axes;
    for (const AxisId axis : value.axes) axes.push_back(record.axes[axis].name);
    const std::string given = naming.fresh_adjoint(output);
    inputs += value.is_tuple() || std::ranges::count(axes, kUnnamedAxis) > 0
                  ? fmt::format("input {} ← 0 where ({}, 1)\n", given, output)
                  : fmt::format("input {} : [{}] ← 1\n", given, fmt::join(axes, ", "));
    terms.push_back(fmt::format("(total {} × {})", given, output));
  }
  const auto listed = [](const Names& parts) {
    return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, " "));
  };
  return fmt::format("{}{} ← ∇{} ({})\n", loss.empty() ? inputs : "", listed(adjoints), listed(names),
                     loss.empty() ? fmt::to_string(fmt::join(terms, " + ")) : loss);
}

// Whether the source's only use for δW is `δW ← ∇W …`, alone or in a tuple, at this very ∇.
bool names_it_already(const Outline& outline, const record::Record& record, const Naming& naming,
                      const Derivative& derivative, std::size_t place) {
  const std::string name = "δ" + derivative.places[place].name;
  return naming.assignments(name) == 1 &&
         std::ranges::any_of(outline.steps(), [&](const Outline::Step& step) {
           const Statement& statement = *step.statement;
           if (statement.kind != Statement::Kind::Assign || step.spliced.empty() ||
               record[statement.value].span != derivative.span)
             return false;
           const std::vector<SymbolId> targets = record::assigned(record, statement.target);
           return targets.size() == derivative.places.size() && record[targets[place]].name == name;
         });
}

std::string write_out(const Checked& checked, const Request& request, const Names& names,
                      const Outputs& outputs, bool name_all) {
  const record::Record& record = *checked.record;
  Program program = checked.program;
  Nodes finite;
  for (const Derivative* derivative : request.written) {
    for (const Nodes& part : {derivative->values, nodes_of(derivative->result)})
      finite.insert(finite.end(), part.begin(), part.end());
  }

  // A name on the way becomes a further target, unless it lives only within a loop that the ∇ goes through.
  std::map<NodeId, NodeId> replaced;
  std::multimap<const Derivative*, NodeId> extra;
  for (const auto& [derivative, binding] : std::views::values(request.on_the_way)) {
    Graph& graph = program.graph;
    const NodeId gradient = graph[nodes_of(derivative->result)[0]].operands[0];
    for (const NodeId leaf : nodes_of(binding->value)) {
      if (!graph[gradient].is<op::Gradient>() || !graph[gradient].free.includes(graph[leaf].free)) continue;
      Nodes operands = graph[replaced.contains(gradient) ? replaced[gradient] : gradient].operands;
      operands.push_back(leaf);
      replaced[gradient] = graph.with_operands(gradient, operands);
      extra.emplace(derivative, graph.result(replaced[gradient], static_cast<int>(operands.size()) - 2));
    }
  }
  // Each of those that were replaced again goes the same way.
  for (const auto& [derivative, result] : extra) {
    const NodeId gradient = program.graph[nodes_of(derivative->result)[0]].operands[0];
    replaced[program.graph[result].operands[0]] = replaced.at(gradient);
  }

  const Derivation derivation(std::move(program), record, finite, replaced, name_all);
  const Outline outline(derivation, request.written, extra);
  Script script(derivation);
  Equations equations(derivation, outline, script);

  // Of several ∇s that take one name, the last gives the output, and so has the first choice of names.
  std::vector<std::pair<const Provenance::Named*, std::string>> wanted;
  std::set<std::string> seen;
  for (const Derivative* derivative : std::views::reverse(request.written)) {
    for (std::size_t at = derivative->places.size(); at-- > 0;) {
      const Provenance::Named& place = derivative->places[at];
      const bool is_one_name = !place.value.is_tuple() && derivation.newly_named(place.value.axes).empty();
      const bool is_own = is_one_name && names_it_already(outline, record, script.naming, *derivative, at);
      const bool is_shown = (names.empty() || asks_for(names, place.name)) && seen.insert(place.name).second;
      if (!is_own && !is_shown) continue;
      const std::string name = is_own ? "δ" + place.name : script.naming.fresh_adjoint(place.name);
      if (is_one_name) equations.reserve(derivation(place.value.node), name);
      if (is_shown) wanted.emplace(wanted.begin(), &place, name);
    }
  }
  write_listing(derivation, outline, script, equations);

  // The source's counterpart of a padded axis may have ended by now.
  const auto is_output = [&](const Piece* piece) {
    return piece != nullptr &&
           std::ranges::none_of(piece->type.axes, [&](AxisId axis) { return derivation.is_padded(axis); });
  };
  Names added;
  for (const auto& [place, name] : wanted) {
    if (!std::ranges::all_of(nodes_of(place->value),
                             [&](NodeId leaf) { return is_output(equations.find(derivation(leaf))); }))
      continue;
    const std::string text = MText(derivation, script).gathered(place->value, [&](const record::Value& leaf) {
      return script.without_names(*equations.find(derivation(leaf.node)));
    });
    if (text != name) script.add(name + " ← " + text);
    added.push_back(name);
  }
  for (const auto& [name, found] : request.on_the_way) {
    for (const Provenance::Named& leaf : named_leaves(*found.second)) {
      if (equations.adjoints().contains(leaf.name)) added.push_back(equations.adjoints().at(leaf.name).text);
    }
  }
  if (!outputs.stated && !added.empty() && !outputs.names.empty() &&
      std::ranges::count(added, outputs.names.back()) == 0)
    added.insert(added.begin(), outputs.names.back());
  if (outputs.stated)
    std::erase_if(added,
                  [&](const std::string& name) { return std::ranges::count(outputs.names, name) > 0; });
  if (!added.empty()) script.add(fmt::format("output {}", fmt::join(added, ", ")));
  return script.text();
}

std::string with_adjoints(const Checked& checked, const Names& names, const Outputs& outputs,
                          const Check& check) {
  const Request request = choose(checked, names);
  if (!request.missing.empty()) {
    const std::string& source = checked.record->sources.at(checked.record->file);
    const Checked longer = check(source + (source.ends_with('\n') ? "" : "\n") +
                                 differentiating_outputs(checked, outputs.names, request.missing));
    if (!longer.ok()) {
      throw Error("no-such-derivative",
                  fmt::format("no ∇ takes `{}`, and no output depends on its last value",
                              fmt::join(request.missing, "` or `")));
    }
    return with_adjoints(longer, names, outputs, check);
  }
  for (const Derivative* derivative : request.written) {
    const std::optional<Checked> inlined = with_call_inlined(checked, *derivative, check);
    if (inlined && choose(*inlined, names).missing.empty())
      return with_adjoints(*inlined, names, outputs, check);
  }
  // Unnamed vectors read best as they are, so they are given names only if some step cannot be said
  // otherwise.
  try {
    return write_out(checked, request, names, outputs, false);
  } catch (const NeedsNames&) {
    return write_out(checked, request, names, outputs, true);
  }
}

}  // namespace

std::string with_adjoints(const Checked& checked, const Names& names, const Check& check) {
  return with_adjoints(checked, names, find_outputs(*checked.record), check);
}

}  // namespace rosetta::math
