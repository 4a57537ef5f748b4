#include "faces/flow/model.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "faces/flow/training.h"
#include "faces/flow/weights.h"

namespace rosetta::flow {
namespace {

constexpr int kMostStepsInPlace = 8;
constexpr std::size_t kMostDefinitions = 64;  // more than any figure has room for

Flow pruned(const record::Record& record, const View& view, const Calls& defined) {
  Flow flow = build(record, view, defined);
  if (view.selection == Selection::Program) drop_training(flow);
  std::vector<GroupId> unnamed;
  for (std::size_t i = 0; i < flow.groups.size(); ++i) {
    const Group& group = flow.groups[i];
    if (group.is_call() && !group.tangled && flow.function_name(GroupId(i)).empty()) unnamed.emplace_back(i);
  }
  dissolve(flow, unnamed);
  return flow;
}

// For each group, the operations in it and in those that it holds.
std::vector<int> count_steps(const Flow& flow) {
  std::vector<int> counts(flow.groups.size());
  for (const Step& step : flow.steps) {
    const bool picks_weights = step.is(record::Kind::Index) && flow[step.results[0]].trained;
    if (step.group.valid() && step.kind != Step::Kind::Alias && !picks_weights) ++counts[step.group.index()];
  }
  for (std::size_t i = counts.size(); i-- > 0;) {
    if (flow.groups[i].parent.valid()) counts[flow.groups[i].parent.index()] += counts[i];
  }
  return counts;
}

std::optional<View::Calls> asked_for(const Flow& flow, const View& view, GroupId call) {
  const auto found = view.calls.find(flow.function_name(call));
  return found == view.calls.end() ? std::nullopt : std::optional(found->second);
}

Span definition_of(const Flow& flow, const Group& call) { return (*flow.record)[call.function].span; }

// The first call of each function that is to have a definition.
Calls choose_definitions(const Flow& flow, const View& view) {
  const std::vector<int> steps = count_steps(flow);
  std::map<Span, GroupId> first_calls;
  std::vector<bool> hidden(flow.groups.size());  // within a call whose steps are not drawn
  Calls defined;
  for (std::size_t i = 0; i < flow.groups.size() && defined.size() < kMostDefinitions; ++i) {
    const Group& group = flow.groups[i];
    hidden[i] = group.parent.valid() && hidden[group.parent.index()];
    if (hidden[i] || !group.is_call() || steps[i] == 0) continue;
    const std::optional<View::Calls> asked = asked_for(flow, view, GroupId(i));
    if (asked || flow.function_name(GroupId(i)).empty()) {
      hidden[i] = asked != View::Calls::Open && !group.is_definition;
      continue;
    }
    if (view.selection == Selection::Headlines && !group.headline) continue;  // only some of its lines show
    const auto [first, is_first] = first_calls.try_emplace(definition_of(flow, group), i);
    hidden[i] = !is_first;
    if (!is_first || group.tangled || steps[i] > kMostStepsInPlace) defined.insert(flow[first->second].call);
  }
  return defined;
}

std::vector<bool> calls_to_close(const Flow& flow, const View& view) {
  const std::vector<int> steps = count_steps(flow);
  std::set<Span> drawn;
  for (const Group& group : flow.groups) {
    if (group.is_definition) drawn.insert(definition_of(flow, group));
  }
  std::vector<bool> closed(flow.groups.size());
  for (std::size_t i = 0; i < flow.groups.size(); ++i) {
    const Group& group = flow.groups[i];
    closed[i] = group.parent.valid() && closed[group.parent.index()];
    if (closed[i] || !group.is_call() || group.is_definition || steps[i] == 0) continue;
    const std::optional<View::Calls> asked = asked_for(flow, view, GroupId(i));
    closed[i] = group.tangled ||
                (asked ? asked == View::Calls::Closed : !drawn.insert(definition_of(flow, group)).second);
  }
  return closed;
}

}  // namespace

Flow model(const record::Record& record, const View& view, std::size_t limit) {
  Flow flow = pruned(record, view, {});
  if (const Calls defined = choose_definitions(flow, view); !defined.empty())
    flow = pruned(record, view, defined);
  close_groups(flow, calls_to_close(flow, view));
  fold_slices_of_weights(flow, false);
  close_groups(flow, limit);
  return flow;
}

}  // namespace rosetta::flow
