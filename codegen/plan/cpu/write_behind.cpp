#include "codegen/plan/cpu/write_behind.h"

#include <algorithm>
#include <map>

namespace rosetta::plan {
namespace {

// How many loads and stores of the kernel name each buffer.
std::map<BufferId, int> count_references(const Kernel& kernel) {
  std::map<BufferId, int> counts;
  for (const Kernel::Stage& stage : kernel.stages) {
    for (const Reference& reference : references(stage.variants[0])) ++counts[reference.access->buffer];
  }
  return counts;
}

double bytes_touched(const Plan& plan, const Kernel& kernel) {
  std::map<BufferId, double> most;
  for (const Kernel::Stage& stage : kernel.stages) {
    const Nest& nest = stage.variants[0];

    for (const Walk& walk : walks_of(plan, nest)) {
      const double elements =
          std::min(kernel.tiles_of(stage) * nest.volume(walk.loops), plan[walk.access->buffer].volume());
      double& bytes = most[walk.access->buffer];
      bytes = std::max(bytes, elements * static_cast<double>(walk.element_bytes));
    }
  }
  double total = 0;
  for (const auto& [buffer, bytes] : most) total += plan[buffer].home == Buffer::Home::Scratch ? 0 : bytes;
  return total;
}

// The elements of a store's tile, or 0 unless they are one run with no gap.
std::int64_t solid_length(const Walk& store, const Extents& tile) {
  const Runs runs = runs_of(store, tile);
  const bool solid = runs.regular && runs.count == 1 && !store.adds && store.panel == 0 &&
                     static_cast<double>(runs.length) == volume(store.loops, tile);
  return solid ? runs.length : 0;
}

void divert(Plan& plan, Kernel& kernel, std::size_t stage, std::size_t store,
            std::vector<std::int64_t> lengths) {
  std::vector<ScheduledNest>& variants = kernel.stages[stage].variants;
  const Access whole = variants[0].stores[store].access;
  const DType dtype = plan[whole.buffer].dtype;
  const std::int64_t room = round_up(lengths[0] * byte_width(dtype) + kPage, kCacheLine) / byte_width(dtype);
  const BufferId staging = plan.add(
      {.home = Buffer::Home::Scratch, .dtype = dtype, .extents = {2, room}, .node = plan[whole.buffer].node});
  const Linear staged(Var{Var::Kind::Staged, static_cast<int>(kernel.written_behind.size())});
  for (Nest& nest : variants) {
    Access& access = nest.stores[store].access;
    access = {.buffer = staging, .flat = access.flat.only(Var::Kind::Local) + staged};
  }
  kernel.written_behind.push_back({.staging = staging,
                                   .destination = whole.buffer,
                                   .start = whole.flat - whole.flat.only(Var::Kind::Local),
                                   .stage = stage,
                                   .lengths = std::move(lengths)});
}

}  // namespace

bool suits_writing_behind(const Buffer& buffer, const Walk& store, const Extents& tile, double kernel_bytes,
                          const Target& target) {
  const auto cache = static_cast<double>(target.l3_bytes);
  const double bytes = buffer.volume() * static_cast<double>(store.element_bytes);
  // The program will read its own arrays again, so those must be further beyond the cache's reach.
  if (kernel_bytes < cache || bytes < (buffer.external() ? cache / 4 : cache) || store.element_bytes == 1)
    return false;
  const std::int64_t staged = solid_length(store, tile) * store.element_bytes;
  return staged >= target.l1_bytes / 12 && staged <= target.l2_bytes / 4;
}

void write_behind(Plan& plan, Kernel& kernel, const Target& target) {
  if (kernel.splits.empty() || kernel.skipping) return;
  const std::map<BufferId, int> counts = count_references(kernel);
  const double kernel_bytes = bytes_touched(plan, kernel);
  for (std::size_t stage = 0; stage < kernel.stages.size(); ++stage) {
    const std::vector<ScheduledNest>& variants = kernel.stages[stage].variants;
    if (kernel.stages[stage].is_hoisted() || variants[0].condition.valid() || variants[0].varying() != 0)
      continue;
    for (std::size_t store = 0; store < variants[0].stores.size(); ++store) {
      const auto walk_in = [&](const Nest& nest) { return walk_of(plan, nest, nest.stores[store]); };
      const BufferId buffer = variants[0].stores[store].access.buffer;
      if (plan[buffer].home == Buffer::Home::Scratch || counts.at(buffer) > 1 ||
          !suits_writing_behind(plan[buffer], walk_in(variants[0]), variants[0].extents(), kernel_bytes,
                                target))
        continue;
      std::vector<std::int64_t> lengths;
      for (const Nest& nest : variants) lengths.push_back(solid_length(walk_in(nest), nest.extents()));
      if (std::ranges::count(lengths, 0) == 0) divert(plan, kernel, stage, store, std::move(lengths));
    }
  }
}

}  // namespace rosetta::plan
