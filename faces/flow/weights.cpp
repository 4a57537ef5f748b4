#include "faces/flow/weights.h"

#include <algorithm>
#include <span>

#include "faces/cost/parameters.h"
#include "faces/walk.h"

namespace rosetta::flow {
namespace {

using record::Kind;

bool is_slice(const Flow& flow, const Step& step) {
  return (step.is(Kind::Index) || step.is(Kind::Rename) || step.is(Kind::Transpose)) &&
         step.results.size() == step.operands[0].size() &&
         std::ranges::all_of(std::span(step.operands).subspan(1),
                             [&](const Leaves& index) { return flow[index[0]].is_literal(); });
}

bool takes_an_array(const record::Record& record) {
  return std::ranges::any_of(record.statements, [&](const record::Statement& statement) {
    return statement.kind == record::Statement::Kind::Input && !record[statement.target].value.axes.empty();
  });
}

}  // namespace

// Unless some input brings the data, what NumPy's files hold may be that.
bool loads_weights(const record::Record& record, const record::Expr& load) {
  if (cost::holds_weights(load.text, true)) return true;
  return !load.value.whole && cost::holds_weights(load.text, !record.provenance.derivatives.empty()) &&
         takes_an_array(record);
}

void name_weights(Flow& flow, const std::vector<std::string>& names) {
  cost::check_weights(*flow.record, names);
  const auto is_named = [&](ValueId id) {
    const Value& value = flow[id];
    return value.symbol.valid() && cost::is_among(names, (*flow.record)[value.symbol].name + value.field);
  };
  for (std::size_t i = 0; i < flow.values.size(); ++i) flow.values[i].trained |= is_named(ValueId(i));
  std::erase_if(flow.steps, [&](const Step& step) {
    return step.kind == Step::Kind::Primitive && !step.results.empty() &&
           std::ranges::all_of(step.results, is_named);
  });
}

void hand_on_weights(Flow& flow) {
  for (const Step& step : flow.steps) {
    for (const ValueId input : step.inputs()) {
      if (const ValueId original = flow[input].stands_for; original.valid())
        flow[input].trained |= flow[original].trained;
    }
    if (step.kind != Step::Kind::Alias && step.kind != Step::Kind::Conform && !is_slice(flow, step)) continue;
    for (std::size_t i = 0; i < step.results.size(); ++i)
      flow[step.results[i]].trained |= flow[step.operands[0].at(i)].trained;
  }
}

void fold_slices_of_weights(Flow& flow, bool even_if_carried) {
  std::vector<bool> made(flow.values.size());
  std::vector<Step> steps;
  for (Step& step : flow.steps) {
    const auto is_weights = [&](ValueId value) { return flow[value].trained && !made[value.index()]; };
    const auto is_shown = [&](ValueId value) { return flow[value].shown; };
    const bool selects = is_slice(flow, step) || step.kind == Step::Kind::Alias;
    if (!selects || !std::ranges::all_of(step.operands[0], is_weights) ||
        std::ranges::any_of(step.results, is_shown)) {
      for (const ValueId result : step.results)
        made[result.index()] = step.kind != Step::Kind::Carry || !even_if_carried;
      steps.push_back(std::move(step));
      continue;
    }
    for (std::size_t i = 0; i < step.results.size(); ++i) {
      const Value& whole = flow[step.operands[0][i]];
      Value& slice = flow[step.results[i]];
      if (slice.symbol.valid()) continue;
      slice.symbol = whole.symbol;
      slice.field = whole.field;
      const auto first = std::ranges::find(step.operands[0], whole.first_leaf,
                                           [&](ValueId leaf) { return flow[leaf].first_leaf; });
      slice.first_leaf = step.results[first - step.operands[0].begin()];
      slice.indices = whole.indices;
      for (const Leaves& index : std::span(step.operands).subspan(1))
        slice.indices.push_back(flow[index[0]].literal);
    }
  }
  flow.steps = std::move(steps);
}

}  // namespace rosetta::flow
