#include "codegen/plan/cpu/variants.h"

#include "codegen/plan/cpu/scales.h"
#include "codegen/plan/summation.h"

namespace rosetta::plan {
namespace {

ScheduledNest scheduled(const Plan& plan, const Nest& whole, const Extents& extents, Scheduler& scheduler) {
  const Target& target = scheduler.target;
  ScheduledNest nest{whole};
  for (const LoopId loop : extents.ids()) nest.loops[loop].extent = extents[loop];
  flatten(plan, nest);
  nest.schedule = scheduler(nest).schedule;
  // A loop of one tile is no loop, and opening it first lets more be hoisted.
  const auto is_one_tile = [&](LoopId loop) { return nest.turns(loop) == 1 && !nest.loops[loop].length; };
  for (const LoopId loop : nest.schedule.order) {
    if (is_one_tile(loop)) nest.outer.push_back(loop);
  }
  for (const LoopId loop : nest.schedule.order) {
    if (!is_one_tile(loop)) (has(nest.reduced(), loop) ? nest.inner : nest.outer).push_back(loop);
  }
  nest.strips.resize(nest.rank());
  block_sums(nest);
  // The adders are busy with the terms themselves, while the multipliers of most AVX2 processors stand idle.
  nest.adds_by_multiplying = nest.schedule.compute_bound && target.has_fma && !target.has_avx512;
  return nest;
}

}  // namespace

void schedule_variants(const Plan& plan, Kernel& kernel, Scheduler& scheduler) {
  for (Kernel::Stage& stage : kernel.stages) {
    for (std::size_t variant = 0; variant < std::size_t{1} << kernel.tails_of(stage).size(); ++variant) {
      ScheduledNest& nest = stage.variants.emplace_back(
          scheduled(plan, stage.nest, kernel.extents_of(stage, variant), scheduler));
      // A register tile has no room for the other stages' constants, which LLVM hoists out of the tasks'
      // loop.
      nest.frees_registers = nest.schedule.compute_bound && kernel.stages.size() > 1;
      if (scheduler.target.has_fma) nest.vectors_per_scale = vectors_per_scale(plan, nest, kernel.splits);
    }
  }
}

}  // namespace rosetta::plan
