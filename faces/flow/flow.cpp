#include "faces/flow/flow.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"

namespace rosetta::flow {
namespace {

std::size_t parts_drawn(const Flow& flow) {
  std::set<ValueId> names;
  std::size_t operations = 0;
  for (const Step& step : flow.steps) {
    if (step.kind != Step::Kind::Alias && step.kind != Step::Kind::Carry) ++operations;
    for (const Leaves& leaves : {step.inputs(), step.results}) {
      for (const ValueId value : leaves) names.insert(flow[value].first_leaf);
    }
  }
  return operations + names.size();
}

// For each group, the outermost chosen one that it is within.
std::vector<GroupId> closing_groups(const Flow& flow, const std::vector<bool>& chosen) {
  std::vector<GroupId> closing(flow.groups.size());
  for (std::size_t i = 0; i < closing.size(); ++i) {
    if (flow.groups[i].parent.valid()) closing[i] = closing[flow.groups[i].parent.index()];
    if (!closing[i].valid() && chosen[i]) closing[i] = GroupId(i);
  }
  return closing;
}

// Adds to `closed` what `step`, which is inside it, takes from outside and gives to it.
void absorb(const Flow& flow, const Links& links, const Step& step, Step& closed) {
  const auto inside = [&](const Step* other) {
    return other != nullptr && flow.within(other->group, closed.closed);
  };
  for (const ValueId input : step.inputs()) {
    const bool own = inside(links.maker(input)) ||
                     (links.maker(input) == nullptr && flow.within(flow[input].group, closed.closed));
    if (own) continue;
    // The arrays of one tuple are one operand.
    const auto tuple = std::ranges::find_if(closed.operands, [&](const Leaves& operand) {
      return operand[0] == input ||
             (flow[input].first_leaf.valid() && flow[operand[0]].first_leaf == flow[input].first_leaf);
    });
    Leaves& operand = tuple == closed.operands.end() ? closed.operands.emplace_back() : *tuple;
    if (std::ranges::count(operand, input) == 0) operand.push_back(input);
  }
  for (const ValueId result : step.results) {
    if (flow[result].shown || (flow[result].is_loss && links.readers(result).empty()) ||
        !flow.within(flow[result].group, closed.closed) ||
        !std::ranges::all_of(links.readers(result), inside)) {
      closed.results.push_back(result);
    }
  }
}

// A call's arguments come first, each as often as it is given.
void order_operands(const Leaves& arguments, std::vector<Leaves>& operands) {
  std::vector<Leaves> ordered;
  for (const ValueId argument : arguments) {
    const auto given =
        std::ranges::find(operands, argument, [](const Leaves& operand) { return operand[0]; });
    if (given != operands.end()) ordered.push_back(*given);
  }
  for (const Leaves& operand : operands) {
    if (std::ranges::count(arguments, operand[0]) == 0) ordered.push_back(operand);
  }
  operands = std::move(ordered);
}

}  // namespace

Leaves Step::inputs() const {
  Leaves all;
  for (const Leaves& operand : operands) all.insert(all.end(), operand.begin(), operand.end());
  return all;
}

bool Flow::within(GroupId inner, GroupId outer) const {
  while (inner > outer) inner = (*this)[inner].parent;
  return inner == outer;
}

GroupId Flow::common_group(GroupId a, GroupId b) const {
  while (!within(b, a)) a = (*this)[a].parent;
  return a;
}

GroupId Flow::definition_around(GroupId group) const {
  while (group.valid() && !(*this)[group].is_definition) group = (*this)[group].parent;
  return group;
}

std::string Flow::function_name(GroupId group) const {
  const record::SymbolId symbol =
      (*this)[group].is_call() ? (*record)[(*this)[group].function].symbol : record::SymbolId();
  return symbol.valid() ? (*record)[symbol].name : "";
}

Links::Links(const Flow& flow) : makers_(flow.values.size()), readers_(flow.values.size()) {
  for (const Step& step : flow.steps) {
    for (const ValueId result : step.results) makers_[result.index()] = &step;
    for (const ValueId input : step.inputs()) readers_[input.index()].push_back(&step);
  }
}

bool is_setting(const Flow& flow, const Links& links, ValueId value) {
  return flow[value].symbol.valid() && flow[value].axes.empty() && !flow[value].trained &&
         !flow[value].is_state && links.maker(value) == nullptr;
}

void dissolve(Flow& flow, const std::vector<GroupId>& groups) {
  const std::set<GroupId> gone(groups.begin(), groups.end());
  const auto move_out = [&](GroupId& group) {
    while (gone.contains(group)) group = flow[group].parent;
  };
  for (Group& group : flow.groups) move_out(group.parent);
  for (Step& step : flow.steps) move_out(step.group);
  for (Value& value : flow.values) move_out(value.group);
}

void close_groups(Flow& flow, const std::vector<bool>& chosen) {
  const std::vector<GroupId> closing = closing_groups(flow, chosen);
  const auto closing_of = [&](GroupId group) { return group.valid() ? closing[group.index()] : GroupId(); };
  const Links links(flow);
  std::vector<Step> steps;
  for (const Step& step : flow.steps) {
    const GroupId group = closing_of(step.group);
    if (!group.valid()) {
      steps.push_back(step);
      continue;
    }
    if (flow[group].is_definition) continue;
    if (steps.empty() || steps.back().closed != group) {
      steps.push_back({.kind = Step::Kind::Closed,
                       .symbol = flow[group].symbol,
                       .group = flow[group].parent,
                       .closed = group});
    }
    steps.back().headline |= step.headline;
    absorb(flow, links, step, steps.back());
  }
  for (Step& step : steps) {
    if (closing_of(step.closed).valid()) order_operands(flow[step.closed].arguments, step.operands);
  }
  for (Value& value : flow.values) {
    if (!closing_of(value.group).valid()) continue;
    value.shown &= !flow[closing_of(value.group)].is_definition;
    value.group = flow[closing_of(value.group)].parent;
    value.next = {};
  }
  flow.steps = std::move(steps);
}

void close_groups(Flow& flow, std::size_t limit) {
  constexpr int kDeepestDrawn = 8;
  if (flow.groups.empty()) return;
  std::vector<bool> chosen;
  std::vector<int> depths;
  for (const Group& group : flow.groups) {
    depths.push_back(group.parent.valid() ? depths[group.parent.index()] + 1 : 0);
    chosen.push_back(depths.back() > kDeepestDrawn);
  }
  close_groups(flow, chosen);

  for (int depth = std::min(std::ranges::max(depths), kDeepestDrawn); depth >= 0; --depth) {
    if (parts_drawn(flow) <= limit) return;
    for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = depths[i] == depth;
    close_groups(flow, chosen);
  }
}

void check_size(std::string_view figure, std::size_t parts, std::size_t limit) {
  if (parts <= limit) return;
  throw Error("figure-too-large",
              fmt::format("the {} would have {} parts, and the limit is {}; pick statements with --only",
                          figure, parts, limit));
}

}  // namespace rosetta::flow
