#include "codegen/plan/summation.h"

#include <algorithm>
#include <ranges>

#include "codegen/plan/walk.h"

namespace rosetta::plan {
namespace {

constexpr double kLongestProduct = 1 << 18;  // terms; a longer one gives up some speed for accuracy
constexpr double kReuseInAProduct = 4;       // uses of each factor
constexpr double kSlack = 1.5;               // a sum that is at most this many blocks long is left whole

struct Limits {
  std::vector<std::int64_t> blocks;  // the terms of a block, the blocks of a larger block, and so on
  std::int64_t pieces = 0;
};

Limits limits_of(Summation summation) {
  switch (summation) {
    // This keeps a sum of equal terms, the worst case, within 3e-7.
    case Summation::Blocked: return {{32}, 32};
    case Summation::LongBlocks: return {{4096}, 256};
    case Summation::Cascaded: return {{16, 8, 8}, 12};
    case Summation::InDouble: return {{}, 1};
  }
  return {};
}

bool sums_floats(const Nest& nest) { return std::ranges::any_of(nest.exprs, &Expr::is_float_sum); }

}  // namespace

void choose_summations(Plan& plan) {
  for (Nest& nest : plan.all<Nest>()) {
    if (nest.summation == Summation::Blocked && sums_floats(nest) &&
        nest.volume(nest.reduced()) <= kLongestProduct &&
        reuses_operands(nest, walks_of(plan, nest), kReuseInAProduct))
      nest.summation = Summation::LongBlocks;
  }
}

std::int64_t most_pieces(Summation summation) { return limits_of(summation).pieces; }

void block_sums(ScheduledNest& nest) {
  if (!sums_floats(nest)) return;
  const Schedule& schedule = nest.schedule;
  const auto turns = [&](LoopId loop) {
    const std::int64_t extent = nest.loops[loop].extent;
    if (!has(nest.reduced(), loop)) return std::int64_t{1};
    return divide_up(schedule.slab == 0 ? extent : std::min(extent, schedule.slab), schedule.tile(loop));
  };
  std::int64_t outside = 1;  // the turns of the loops around the present one
  for (const LoopId loop : schedule.order) outside *= turns(loop);

  const std::vector<std::int64_t> limits = limits_of(nest.summation).blocks;
  // The additions to the outermost open block, in each turn of the present loop.
  auto additions = static_cast<std::int64_t>(nest.volume(schedule.chained(nest.reduced(), nest.extents())));
  additions *= schedule.vectors_per_sum;
  for (const LoopId loop : std::views::reverse(schedule.order)) {
    if (turns(loop) == 1) continue;
    outside /= turns(loop);
    std::int64_t strip = 1;
    while (nest.totals.size() < limits.size()) {
      const std::int64_t limit = limits[nest.totals.size()];
      const std::int64_t along = additions * divide_up(turns(loop), strip);
      if (along <= limit || static_cast<double>(along * outside) <= kSlack * static_cast<double>(limit))
        break;
      strip *= std::max<std::int64_t>(1, limit / additions);
      nest.strips[loop].push_back({.turns = strip, .total = nest.totals.size()});
      nest.totals.push_back(nest.totals.size() + 1 == limits.size() ? ValueType::F64 : ValueType::F32);
      additions = 1;
    }
    additions *= divide_up(turns(loop), strip);
  }
}

}  // namespace rosetta::plan
