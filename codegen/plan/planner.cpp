#include "codegen/plan/planner.h"

#include <algorithm>
#include <utility>

#include "codegen/plan/lifetime.h"
#include "codegen/plan/lower/lower.h"
#include "codegen/plan/passes.h"
#include "codegen/plan/prepare.h"

namespace rosetta {

namespace {

Planned finished(plan::Plan plan, const std::string& name) {
  plan.name = name;
  Planned planned{.arena = *plan.arena, .entry = "rosetta_entry" + name};
  for (const plan::BufferId buffer : plan::Lifetimes(plan).used()) {
    if (!plan[buffer].external()) planned.stored.push_back({plan[buffer].node, plan[buffer].bytes()});
  }
  std::ranges::stable_sort(planned.stored, std::greater<>(), &Planned::StoredArray::bytes);
  std::vector<NodeId> checks;
  for (const plan::Kernel& kernel : plan.all<plan::Kernel>()) {
    ++planned.kernels;
    planned.uses_threads |= kernel.parallel;
    std::ranges::copy(kernel.checks(), std::back_inserter(checks));
  }
  for (const plan::Call& call : plan.all<plan::Call>()) {
    planned.uses_threads = true;
    if (call.check.valid()) checks.push_back(call.check);
  }
  planned.checks = IdSet<NodeId>(std::move(checks)).items();
  planned.plan = std::make_shared<const plan::Plan>(std::move(plan));
  return planned;
}

// Gives the array its slot, and plans the rest of its preparation unless an earlier plan has the same.
std::size_t add_prepared(plan::Plan& plan, const plan::Preparation& preparation, const Target& target,
                         PreparedArrays& known) {
  plan::Plan& own = *preparation.plan;
  for (std::size_t n = 0; n < own.buffers.size(); ++n)
    own.buffers[n].argument = plan[preparation.origins[n]].argument;
  const std::uint64_t key = std::hash<std::string>()(
      recipe_of(own, [&](const plan::Buffer& input) { return known.names.at(input.argument); }));
  const auto number = static_cast<std::size_t>(
      std::ranges::find(known.arrays, key, &PreparedArrays::Array::key) - known.arrays.begin());
  const std::size_t slot = plan[preparation.array].argument = own.buffers[0].argument =
      known.first_slot + number;
  if (number < known.arrays.size()) return number;

  const std::span<const plan::Pass> passes = plan::all_passes();
  plan::run_passes(own, {std::ranges::find(passes, "prepare", &plan::Pass::name) + 1, passes.end()}, target);
  known.names[slot] = std::to_string(key);
  known.arrays.push_back({slot, plan[preparation.array].bytes(), key,
                          finished(std::move(own), ".prepare" + std::to_string(number))});
  return number;
}

}  // namespace

Planned make_plan(const Program& program, const Target& target, const PlanOptions& options) {
  plan::Plan plan = plan::lower_to_nests(program, options.prepared != nullptr);
  plan::run_passes(plan, plan::all_passes(), target);
  std::vector<std::size_t> prepared;
  for (const plan::Preparation& preparation : std::exchange(plan.preparations, {}))
    prepared.push_back(add_prepared(plan, preparation, target, *options.prepared));
  Planned planned = finished(std::move(plan), options.name);
  planned.prepared = std::move(prepared);
  return planned;
}

}  // namespace rosetta
