#include "codegen/plan/cpu/scales.h"

#include <algorithm>

namespace rosetta::plan {
namespace {

bool is_aligned(const ScheduledNest& nest, const Walk& weights, const Splits& splits) {
  const int elements = block_format(weights.dtype).elements;
  const Linear& element = weights.access->flat;
  const auto keeps_alignment = [&](const Linear::Term& term) {
    const std::int64_t step = term.var.kind == Var::Kind::Origin ? splits[SplitId(term.var.index)].tile : 1;
    return term.var == local(nest.schedule.lane) || term.stride * step % elements == 0;
  };
  return nest.loops[nest.schedule.lane].extent % elements == 0 && element.offset() % elements == 0 &&
         std::ranges::all_of(element.terms(), keeps_alignment);
}

}  // namespace

std::optional<std::size_t> scaled_factor(const Plan& plan, const Nest& nest, const Expr& reduce) {
  if (!reduce.is_float_sum() || !nest.sums_products(reduce)) return {};
  for (const std::size_t n : {0, 1}) {
    const Expr& factor = nest[nest[reduce.operands[0]].operands[n]];
    if (factor.kind != Expr::Kind::Load) continue;
    const DType dtype = plan[factor.access.buffer].dtype;
    if (is_quantised(dtype) && block_format(dtype).shift == BlockFormat::kNone &&
        block_format(dtype).group == 0)
      return n;
  }
  return {};
}

std::vector<std::size_t> scaled_walks(const Plan& plan, const Nest& nest, const std::vector<Walk>& walks) {
  std::vector<std::size_t> places;
  for (const Expr& reduce : nest.exprs) {
    if (reduce.kind != Expr::Kind::Reduce) continue;
    const std::optional<std::size_t> n = scaled_factor(plan, nest, reduce);
    if (!n) return {};
    const Access* weights = &nest[nest[reduce.operands[0]].operands[*n]].access;
    places.push_back(std::ranges::find(walks, weights, &Walk::access) - walks.begin());
  }
  return places;
}

int vectors_per_scale(const Nest& nest, const Walk& weights, const Schedule& schedule) {
  const LoopId lane = schedule.lane;
  if (!is_quantised(weights.dtype)) return 1;  // it is being costed as if it were packed
  if (!has(nest.reduced(), lane) || weights.strides[lane] != 1 || has(weights.computed, lane)) return 1;
  const int elements = block_format(weights.dtype).elements;
  // A weight that several cells use is better scaled before they do.
  const bool is_reused = std::ranges::any_of(loops_in(nest.all_loops() & ~weights.loops),
                                             [&](LoopId loop) { return schedule.unroll[loop] > 1; });
  const bool stops_early = nest.loops[lane].length || nest.loops[lane].end;
  return is_reused || stops_early || schedule.vectors_per_sum > 1 || schedule.tile(lane) % elements != 0
             ? 1
             : elements / schedule.width;
}

int vectors_per_scale(const Plan& plan, const ScheduledNest& nest, const Splits& splits) {
  const std::vector<Walk> walks = walks_of(plan, nest);
  int vectors = 1;  // the same for all, since all such formats have blocks of one length
  for (const std::size_t at : scaled_walks(plan, nest, walks)) {
    vectors = vectors_per_scale(nest, walks[at], nest.schedule);
    if (vectors == 1 || !is_aligned(nest, walks[at], splits)) return 1;
  }
  return vectors;
}

}  // namespace rosetta::plan
