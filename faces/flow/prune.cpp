#include "faces/flow/prune.h"

#include <algorithm>
#include <set>

#include "faces/flow/caption.h"
#include "faces/walk.h"

namespace rosetta::flow {
namespace {

template <typename Predicate>
bool any_of(const Leaves& leaves, Predicate holds) {
  return std::ranges::any_of(leaves, [&](ValueId value) { return holds(value.index()); });
}

// State is a source in a flow, so no step reads what it starts from.
std::set<record::SymbolId> names_that_start_state(const record::Record& record) {
  std::set<record::SymbolId> names;
  for (const record::Statement& statement : record.statements) {
    if (statement.kind != record::Statement::Kind::State) continue;
    each_expr(record, statement.value, [&](const record::Expr& expr) { names.insert(expr.symbol); });
  }
  return names;
}

}  // namespace

void keep_needed(Flow& flow, std::vector<bool> needed, const std::vector<bool>& given) {
  std::vector<bool> kept(flow.steps.size());
  const auto wanted = [&](std::size_t value) { return needed[value] && !given[value]; };
  const auto need = [&](ValueId value, bool& grew) {
    if (value.valid() && !needed[value.index()]) grew = needed[value.index()] = true;
  };
  // A carried value needs its next one, which is made later, so one sweep may not be enough.
  for (bool again = true; again;) {
    again = false;
    for (std::size_t i = flow.steps.size(); i-- > 0;) {
      const Step& step = flow.steps[i];
      if (kept[i] || (step.kind != Step::Kind::Test && !any_of(step.results, wanted))) continue;
      kept[i] = true;
      for (const ValueId input : step.inputs()) needed[input.index()] = true;
      if (step.kind == Step::Kind::Carry) need(flow[step.results[0]].next, again);
    }
  }
  std::vector<Step> steps;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) steps.push_back(std::move(flow.steps[i]));
  }
  flow.steps = std::move(steps);
}

void keep_headlines(Flow& flow) {
  std::erase_if(flow.steps, [](const Step& step) { return !step.headline; });
  const Links links(flow);
  for (std::size_t i = 0; i < flow.values.size(); ++i) {
    Value& value = flow.values[i];
    value.shown = value.group.valid() ? value.shown && flow[value.group].is_definition : value.headline;
    const Step* maker = links.maker(ValueId(i));
    if (maker == nullptr || maker->kind != Step::Kind::Carry) value.next = {};
  }
}

std::vector<bool> find_first_values(Flow& flow) {
  const Links links(flow);
  const std::size_t count = flow.values.size();
  // What each value's own statement reads.
  struct Reads {
    bool arrays = false;   // another statement's, or a loop's
    bool scalars = false;  // named ones, such as a size or a scale
    bool generator = false;
    bool data = false;  // arrays other than the first values of parameters
  };
  const auto is_parameter = [&](ValueId value) {
    return (*flow.record)[flow[value].symbol].role == record::Role::Parameter;
  };
  const auto starts_a_loop = [&](ValueId value) {
    return std::ranges::all_of(links.readers(value),
                               [](const Step* reader) { return reader->kind == Step::Kind::Carry; });
  };
  const std::set<record::SymbolId> start_state = names_that_start_state(*flow.record);
  std::vector<Reads> reads(count);
  std::vector<bool> given(count);
  for (const Step& step : flow.steps) {
    Reads all = {.arrays = step.kind == Step::Kind::Carry || !step.keyword.empty(),
                 .generator = step.operands.empty()};
    for (const ValueId input : step.inputs()) {
      const Reads inner = flow[input].symbol.valid() ? Reads{} : reads[input.index()];
      const bool is_fixed = (links.maker(input) == nullptr && !flow[input].is_state) || given[input.index()];
      all.arrays |= inner.arrays || (flow[input].symbol.valid() && !(is_fixed && flow[input].axes.empty()));
      all.data |= inner.data || (flow[input].symbol.valid() &&
                                 !(is_fixed && (is_parameter(input) || step.kind == Step::Kind::Alias)));
      all.scalars |= inner.scalars || flow[input].symbol.valid();
      all.generator |= inner.generator;
    }
    for (const ValueId result : step.results) {
      reads[result.index()] = all;
      Value& value = flow[result];
      const bool is_read = !links.readers(result).empty() || start_state.contains(value.symbol);
      if (!value.symbol.valid() || value.group.valid() || !is_read) continue;
      // Parameters gathered into a tuple are first values too, and so is their optimiser's state.
      const bool starts_training =
          !all.data && all.arrays &&
          (step.kind == Step::Kind::Alias ? is_parameter(result) : starts_a_loop(result));
      given[result.index()] = starts_training || (!all.arrays && (all.generator || !all.scalars));
      value.trained |= given[result.index()] && is_parameter(result) && value.is_target;
    }
  }
  return given;
}

void drop_initialisers(Flow& flow, const std::vector<bool>& first_values) {
  std::vector<bool> needed;
  for (const Value& value : flow.values) needed.push_back(value.symbol.valid() || value.shown);
  keep_needed(flow, needed, first_values);
}

void fold_settings(Flow& flow) {
  const Links links(flow);
  const auto is_fixed = [&](ValueId value) {
    return flow[value].is_literal() || is_setting(flow, links, value);
  };
  for (const Step& step : flow.steps) {
    if (!step.is(record::Kind::Map) || step.results.size() > 1 ||
        !std::ranges::all_of(step.inputs(), is_fixed))
      continue;
    std::vector<Text> operands;
    for (const ValueId input : step.inputs()) operands.push_back(value_name(flow, input));
    const Text text = map_text(*step.expr, operands);
    Value& result = flow[step.results[0]];
    if (!result.symbol.valid() && !result.shown && text.width(1) <= kWidestLiteral) result.literal = text;
  }
  std::erase_if(flow.steps, [&](const Step& step) {
    return step.is(record::Kind::Map) && flow[step.results[0]].is_literal();
  });
}

}  // namespace rosetta::flow
