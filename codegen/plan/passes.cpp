#include "codegen/plan/passes.h"

#include <type_traits>

#include "base/error.h"
#include "codegen/plan/cpu/bursts.h"
#include "codegen/plan/cpu/layout.h"
#include "codegen/plan/cpu/packs.h"
#include "codegen/plan/cpu/prefetch.h"
#include "codegen/plan/cpu/variants.h"
#include "codegen/plan/cpu/write_behind.h"
#include "codegen/plan/fuse/dead_tiles.h"
#include "codegen/plan/fuse/fuse.h"
#include "codegen/plan/fuse/merge.h"
#include "codegen/plan/fuse/skipping.h"
#include "codegen/plan/memory/arena.h"
#include "codegen/plan/memory/copies.h"
#include "codegen/plan/memory/natural_order.h"
#include "codegen/plan/prepare.h"
#include "codegen/plan/share.h"
#include "codegen/plan/summation.h"
#include "codegen/plan/verify/verify.h"
#include "codegen/plan/winograd/winograd.h"
namespace rosetta::plan {
namespace {

template <void (*kChange)(Plan&)>
void for_any_target(Plan& plan, const Target&) {
  kChange(plan);
}

// Passes on the target, or a scheduler, only to a change that takes it.
template <auto kChange>
void on_each_kernel(Plan& plan, const Target& target) {
  Scheduler scheduler(plan, target);
  for (Kernel& kernel : plan.all<Kernel>()) {
    if constexpr (std::is_invocable_v<decltype(kChange), Plan&, Kernel&>) {
      kChange(plan, kernel);
    } else if constexpr (std::is_invocable_v<decltype(kChange), Plan&, Kernel&, Scheduler&>) {
      kChange(plan, kernel, scheduler);
    } else {
      kChange(plan, kernel, target);
    }
  }
}

constexpr Pass kPasses[] = {
    {"drop-copies", for_any_target<drop_copies>},
    {"natural-orders", for_any_target<choose_natural_orders>},
    {"winograd", use_winograd},  // before layouts, since its own buffers keep their order
    {"mark-constants", for_any_target<mark_constants>},
    {"layouts", choose_layouts},
    {"packs", add_packs},
    {"prepare", for_any_target<extract_preparations>},  // what it takes out goes through the rest
    {"summations", for_any_target<choose_summations>},  // before any sum is cut into pieces
    {"fuse", fuse_into_kernels},
    {"skip-dead-tiles", on_each_kernel<skip_dead_tiles>},
    {"merge-nests", on_each_kernel<merge_nests>},
    {"skip-hidden-columns", on_each_kernel<skip_hidden_columns>},
    {"schedule", on_each_kernel<schedule_variants>},
    {"write-behind", on_each_kernel<write_behind>},
    {"prefetch", on_each_kernel<add_prefetches>},  // after it, since a staged tile needs no fetching
    {"bursts", on_each_kernel<choose_bursts>},
    {"place-buffers", for_any_target<place_buffers>},
    {"share-code", for_any_target<share_code>},
};

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

void run_passes(Plan& plan, std::span<const Pass> passes, const Target& target) {
  std::string_view blamed = "lower";
  try {
    verify(plan);
    for (const Pass& pass : passes) {
      blamed = pass.name;
      pass.run(plan, target);
      verify(plan);
    }
  } catch (const InternalError& error) {
    throw InternalError("in the pass " + std::string(blamed) + ": " + error.what());
  }
}

}  // namespace rosetta::plan
