#include "codegen/plan/cpu/scheduler.h"

#include "codegen/plan/form.h"

namespace rosetta::plan {

const Scheduled& Scheduler::operator()(const Nest& nest) {
  const auto [known, is_new] = known_.try_emplace(CostForm(plan_, nest).key());
  if (is_new) known->second = choose_schedule(Profile(plan_, nest, target), target);
  return known->second;
}

}  // namespace rosetta::plan
