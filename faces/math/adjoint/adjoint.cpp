#include "faces/math/adjoint/adjoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "faces/math/adjoint/forward.h"
#include "faces/math/adjoint/listing.h"
#include "faces/math/adjoint/sweep.h"
#include "faces/math/context.h"

namespace rosetta::math {
namespace {

using namespace adjoint;
using record::Statement;

struct Outputs {
  std::vector<std::string> names;
  bool stated = false;
};

Outputs find_outputs(const record::Record& record, const Forward& forward) {
  Outputs outputs;
  for (const record::StatementId id : record.program) {
    const Statement& statement = record[id];
    const bool states = statement.kind == Statement::Kind::Output;
    if (!states && (outputs.stated || !statement.target.valid())) continue;
    if (!outputs.stated) outputs.names.clear();
    outputs.stated = states;
    for (const SymbolId name : record::assigned(record, states ? statement.value : statement.target)) {
      outputs.names.push_back(record[name].name);
    }
  }
  std::erase_if(outputs.names, [&](const std::string& name) { return forward.held(name) == nullptr; });
  return outputs;
}

// The loss, if there is a scalar among the outputs that depend on the targets. Otherwise each of those
// outputs takes its adjoint as an input, as a layer does from the layer above.
std::vector<Sweep::Seed> seeds(Draft& draft, const std::vector<Variable*>& results) {
  Algebra make(draft);
  const auto loss = std::find_if(results.rbegin(), results.rend(),
                                 [](const Variable* result) { return result->type.axes.empty(); });
  if (loss != results.rend()) return {{*loss, make.number(1)}};
  std::vector<Sweep::Seed> found;
  for (Variable* result : results) {
    Variable* given = draft.variable({}, result->type);
    given->primal = result;
    given->role = Variable::Role::Adjoint;
    make.assign(given, make.number(1))->step->kind = Step::Kind::Input;
    found.push_back({result, draft.name(given)});
  }
  return found;
}

std::vector<Derivative> differentiate_outputs(Draft& draft, const Forward& forward, const Outputs& outputs,
                                              const std::vector<std::string>& names) {
  std::vector<Variable*> targets;
  std::vector<Variable*> results;
  for (const std::string& name : names) {
    const Tree<Variable*>* held = forward.held(name);
    if (held == nullptr)
      throw Error("no-such-derivative", fmt::format("the program has no value called `{}`", name));
    std::vector<Variable*> leaves;
    held->each([&](Variable* leaf) { leaves.push_back(leaf); });
    const auto reached = downstream(leaves);
    bool used = false;
    for (const std::string& output : outputs.names) {
      forward.held(output)->each([&](Variable* result) {
        if (output == name || !reached.contains(result)) return;
        used = true;
        if (std::ranges::find(results, result) == results.end()) results.push_back(result);
      });
    }
    if (!used) {
      throw Error("no-such-derivative",
                  fmt::format("no ∇ takes `{}`, and no output depends on its last value", name));
    }
    targets.insert(targets.end(), leaves.begin(), leaves.end());
  }
  Sweep sweep(draft, targets, seeds(draft, results));
  std::vector<Derivative> found;
  for (const std::string& name : names) {
    found.push_back({name, forward.held(name)->map([&](Variable* leaf) { return sweep.adjoint(leaf); })});
  }
  return found;
}

// Whether the source's only use for δW is `δW ← ∇W …`, alone or in a tuple, at this very ∇.
bool names_it_already(const record::Record& record, const Derivative& derivative, const std::string& name) {
  int assignments = 0;
  bool same = false;
  for (const Statement& statement : record.statements) {
    if (!statement.target.valid()) continue;
    const std::vector<SymbolId> targets = record::assigned(record, statement.target);
    for (std::size_t at = 0; at < targets.size(); ++at) {
      if (record[targets[at]].name != name) continue;
      ++assignments;
      if (statement.kind != Statement::Kind::Assign || derivative.unit == nullptr) continue;
      const record::Expr& value = record[statement.value];
      if (value.kind != Kind::Gradient || value.span != derivative.unit->span) continue;
      const std::vector<SymbolId> of = record::assigned(record, value.operands[0]);
      same = of.size() == targets.size() && record[of[at]].name == derivative.name;
    }
  }
  return same && assignments == 1;
}

std::string write_out(const record::Record& record, const std::vector<std::string>& names, bool name_all) {
  Draft draft(record, name_all);
  const Forward forward(draft);
  const Outputs outputs = find_outputs(record, forward);

  std::vector<Derivative> wanted;
  std::set<std::string> missing(names.begin(), names.end());
  for (const Derivative& derivative : forward.derivatives) {
    const std::string root = derivative.name.substr(0, derivative.name.find('.'));
    const auto asks = [&](const std::string& name) { return name == derivative.name || name == root; };
    if (!names.empty() && std::ranges::none_of(names, asks)) continue;
    wanted.push_back(derivative);
    std::erase_if(missing, asks);
  }
  for (const auto& [name, derivative] : forward.on_the_way) {
    if (missing.erase(name) > 0) wanted.push_back(derivative);
  }
  if (!missing.empty()) {
    std::vector<std::string> rest;
    std::ranges::copy_if(names, std::back_inserter(rest),
                         [&](const std::string& name) { return missing.erase(name) > 0; });
    std::ranges::move(differentiate_outputs(draft, forward, outputs, rest), std::back_inserter(wanted));
  }

  Naming naming(draft);
  for (const Derivative& derivative : wanted) {
    naming.need(derivative.unit);
    derivative.adjoints.each([&](Variable* leaf) { naming.need(leaf); });
  }
  for (Unit* unit : forward.idle) naming.need(unit);
  // Whether a variable is the adjoint just as the source would have it.
  const auto is_one_name = [&](const Derivative& derivative) {
    return derivative.adjoints.parts.empty() &&
           draft.newly_named(derivative.adjoints.leaf->type.axes).empty();
  };
  for (const Derivative& derivative : forward.derivatives) {
    const std::string name = "δ" + derivative.name;
    if (is_one_name(derivative) && draft.source_names.contains(name) &&
        names_it_already(record, derivative, name))
      naming.call(derivative.adjoints.leaf, name);
  }

  // Of several ∇s that take one name, the last gives the output, and so has the first choice of names.
  std::vector<std::string> added;
  std::string gathered;
  std::set<std::string> seen;
  for (auto derivative = wanted.rbegin(); derivative != wanted.rend(); ++derivative) {
    if (!seen.insert(derivative->name).second) continue;
    std::string stem = "δ" + derivative->name;
    std::ranges::replace(stem, '.', '_');
    const std::string output =
        is_one_name(*derivative) ? naming.name(derivative->adjoints.leaf) : naming.fresh(stem);
    if (!is_one_name(*derivative)) {
      const auto leaves = derivative->adjoints.map([&](Variable* leaf) { return draft.name(leaf); });
      gathered += fmt::format("{} ← {}\n", output, MText(draft, naming).for_source(leaves));
    }
    if (!outputs.stated || std::ranges::find(outputs.names, output) == outputs.names.end())
      added.insert(added.begin(), output);
  }
  if (!outputs.stated && !added.empty() && !outputs.names.empty() &&
      std::ranges::find(added, outputs.names.back()) == added.end()) {
    added.insert(added.begin(), outputs.names.back());
  }
  return Listing(draft, naming).write() + gathered +
         (added.empty() ? "" : fmt::format("output {}\n", fmt::join(added, ", ")));
}

}  // namespace

// Unnamed vectors read best as they are, so they are given names only if some step cannot be said otherwise.
std::string with_adjoints(const record::Record& record, const std::vector<std::string>& names) {
  try {
    return write_out(record, names, false);
  } catch (const NeedsNames&) {
    return write_out(record, names, true);
  }
}

std::vector<std::string> added_names(const record::Record& original, const record::Record& differentiated) {
  std::vector<std::string> added;
  std::ranges::set_difference(top_level_names(differentiated), top_level_names(original),
                              std::back_inserter(added));
  return added;
}

}  // namespace rosetta::math
