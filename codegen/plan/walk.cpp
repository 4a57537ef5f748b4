#include "codegen/plan/walk.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace rosetta::plan {
namespace {

Walk follow(const Plan& plan, const Nest& nest, const Reference& reference,
            const std::vector<LoopMask>& of_exprs) {
  const Access& access = *reference.access;
  const Buffer& buffer = plan[access.buffer];
  Walk walk{.access = &access,
            .loops = dependence(access, of_exprs),
            .dtype = buffer.dtype,
            .element_bytes = byte_width(buffer.dtype),
            .writes = reference.writes,
            .adds = reference.adds};
  walk.feeds = !walk.writes && (walk.loops & nest.reduced()) != 0;
  const Linear element = address(buffer, access);
  for (const LoopId loop : nest.loops.ids()) walk.strides.push_back(element.stride(local(loop)));
  for (const ExprId value : inputs_of(access)) walk.computed |= of_exprs[value.index()];
  walk.is_computed = element.has(Var::Kind::Value);
  if (access.panel_loop.valid()) {
    walk.panel_stride = std::exchange(walk.strides[access.panel_loop], 1) * buffer.panel;
    walk.panel = buffer.panel;
  }
  return walk;
}

}  // namespace

LoopId Walk::transposed_loop(const Schedule& schedule) const {
  if (adds || !has(loops, schedule.lane) || has(computed, schedule.lane) || strides[schedule.lane] < 2)
    return {};
  for (const LoopId loop : strides.ids()) {
    const int unroll = schedule.unroll[loop];
    if (strides[loop] == 1 && !has(computed, loop) && unroll > 1 && unroll <= schedule.width) return loop;
  }
  return {};
}

std::vector<Walk> walks_of(const Plan& plan, const Nest& nest) {
  const std::vector<LoopMask> masks = dependence(nest);
  std::vector<Walk> walks;
  for (const Reference& reference : references(nest)) walks.push_back(follow(plan, nest, reference, masks));
  return walks;
}

Walk walk_of(const Plan& plan, const Nest& nest, const Store& store) {
  return follow(plan, nest, {&store.access, true, store.adds}, dependence(nest));
}

bool reuses_operands(const Nest& nest, const std::vector<Walk>& walks, double times) {
  const LoopMask kept = nest.all_loops() & ~nest.reduced();
  int reused = 0;
  for (const Walk& walk : walks) {
    if (!walk.feeds) continue;
    if ((walk.loops & kept) == kept) return false;
    if (nest.volume(kept & ~walk.loops) >= times) ++reused;
  }
  return reused >= 2;
}

Runs runs_of(const Walk& walk, const Extents& extents) {
  Runs runs{.regular = !walk.is_computed};
  std::array<std::pair<std::int64_t, std::int64_t>, 64> steps;  // each a stride and its count
  std::size_t known = 0;
  for (const LoopId loop : extents.ids()) {
    const std::int64_t within =
        loop == walk.access->panel_loop ? std::min(extents[loop], walk.panel) : extents[loop];
    if (within < extents[loop]) steps[known++] = {walk.panel_stride, divide_up(extents[loop], within)};
    if (within > 1 && walk.strides[loop] != 0) steps[known++] = {std::abs(walk.strides[loop]), within};
    runs.regular = runs.regular && walk.strides[loop] >= 0;
  }
  std::sort(steps.begin(), steps.begin() + known);
  for (const auto& [stride, count] : std::span(steps).first(known)) {
    if (runs.count == 1 && stride <= runs.length + kCacheLine / walk.element_bytes) {
      runs.length += stride * (count - 1);
      continue;
    }
    if (runs.count == 1) runs.stride = stride;
    runs.regular = runs.regular && stride == runs.stride * runs.count;
    runs.count *= count;
  }
  return runs;
}

std::pair<std::int64_t, std::int64_t> range_of(const Linear& index, const Extents& extents) {
  std::pair range(index.offset(), index.offset());
  for (const auto& [var, stride] : index.terms()) {
    if (var.kind == Var::Kind::Local)
      (stride < 0 ? range.first : range.second) += stride * (extents[var.loop()] - 1);
  }
  return range;
}

bool is_injective(const Linear& index, const Extents& extents) {
  std::vector<Linear::Term> terms = index.only(Var::Kind::Local).terms();
  std::ranges::sort(terms, {}, [](const Linear::Term& term) { return std::abs(term.stride); });
  std::int64_t reach = 0;
  for (const auto& [var, stride] : terms) {
    if (std::abs(stride) <= reach) return false;
    reach += std::abs(stride) * (extents[var.loop()] - 1);
  }
  return true;
}

double volume(LoopMask loops, const Extents& extents) {
  double product = 1;
  for (const LoopId loop : loops_in(loops)) product *= static_cast<double>(extents[loop]);
  return product;
}

double footprint(const Walk& walk, const Extents& extents) {
  double box = volume(walk.computed, extents);
  for (const Linear& index : walk.access->index) {
    const auto [least, greatest] = range_of(index, extents);
    box *= static_cast<double>(greatest - least + 1);
  }
  return std::min(box, volume(walk.loops, extents));
}

}  // namespace rosetta::plan
