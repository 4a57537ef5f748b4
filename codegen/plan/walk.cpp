#include "codegen/plan/walk.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rosetta::plan {

int Walk::companion(const Schedule& schedule) const {
  if (adds || !has(loops, schedule.lane) || has(computed, schedule.lane) || strides[schedule.lane] < 2)
    return -1;
  for (int loop = 0; loop < static_cast<int>(strides.size()); ++loop) {
    const int unroll = schedule.unroll[loop];
    if (strides[loop] == 1 && !has(computed, loop) && unroll > 1 && unroll <= schedule.width) return loop;
  }
  return -1;
}

Walk walk_of(const Plan& plan, const Nest& nest, const Access& access,
             const std::vector<LoopMask>& of_exprs) {
  const Buffer& buffer = plan[access.buffer];
  Walk walk{
      .access = &access, .loops = dependence(access, of_exprs), .element_bytes = byte_width(buffer.dtype)};
  const Linear element = address(buffer, access.index);
  for (int loop = 0; loop < nest.rank(); ++loop) walk.strides.push_back(element.stride(local(loop)));
  for (const ExprId value : inputs_of(access)) walk.computed |= of_exprs[value.index()];
  if (access.panel_loop >= 0) {
    walk.strides[access.panel_loop] = 1;
    walk.panel = buffer.panel;
  }
  return walk;
}

double span_of(const Linear& index, std::span<const std::int64_t> extents) {
  double span = 1;
  for (const auto& [var, stride] : index.terms()) {
    if (var.kind == Var::Kind::Local)
      span += std::abs(static_cast<double>(stride * (extents[var.index] - 1)));
  }
  return span;
}

bool is_injective(const Linear& index, std::span<const std::int64_t> extents) {
  std::vector<Linear::Term> terms = index.only(Var::Kind::Local).terms();
  std::ranges::sort(terms, {}, [](const Linear::Term& term) { return std::abs(term.stride); });
  std::int64_t reach = 0;
  for (const auto& [var, stride] : terms) {
    if (std::abs(stride) <= reach) return false;
    reach += std::abs(stride) * (extents[var.index] - 1);
  }
  return true;
}

double volume(LoopMask loops, std::span<const std::int64_t> extents) {
  double product = 1;
  for (loops &= ~kAfterReduction; loops != 0; loops &= loops - 1) {
    product *= static_cast<double>(extents[std::countr_zero(loops)]);
  }
  return product;
}

double footprint(const Walk& walk, std::span<const std::int64_t> extents) {
  double box = volume(walk.computed, extents);
  for (const Linear& index : walk.access->index) box *= span_of(index, extents);
  return std::min(box, volume(walk.loops, extents));
}

}  // namespace rosetta::plan
