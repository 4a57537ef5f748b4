#include "codegen/plan/cpu/prefetch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codegen/plan/cpu/cost.h"

namespace rosetta::plan {
namespace {

constexpr std::int64_t kCacheWay = 64 << 10;  // bytes, in a typical second-level cache
constexpr double kShortProduct = 256;         // terms
constexpr double kSteadyFrequency = 0.5;
constexpr double kLeastShare = 0.08;           // of the kernel's time; a shorter stage is left alone
constexpr std::int64_t kStreamLead = 2 << 10;  // bytes past the register tile

std::int64_t bytes_in(const Buffer& buffer, std::int64_t elements) {
  const std::int64_t block = is_quantised(buffer.dtype) ? block_format(buffer.dtype).elements : 1;
  return bytes_for(buffer.dtype, round_up(elements, block));
}

Prefetch region_of(const Buffer& buffer, const Walk& walk, const Runs& runs, std::int64_t step) {
  const Linear& element = walk.access->flat;
  Prefetch region{.buffer = walk.access->buffer,
                  .start = element - element.only(Var::Kind::Local) + Linear(step),
                  .run = divide_up(bytes_in(buffer, runs.length), kCacheLine) + (runs.count > 1 ? 1 : 0),
                  .stride = bytes_in(buffer, runs.stride)};
  region.end = region.run * runs.count;
  return region;
}

// A product with a vector takes several rows of its matrix at once, which the processor cannot follow if they
// are short. So it asks for the matrix in order, a little ahead of itself.
std::optional<Prefetch> stream_of(const Plan& plan, const ScheduledNest& nest, const Target& target) {
  if (!has(nest.reduced(), nest.schedule.lane) || nest.condition.valid()) return {};
  const std::vector<Walk> walks = walks_of(plan, nest);
  for (const Walk& walk : walks) {
    const Buffer& buffer = plan[walk.access->buffer];
    const Runs runs = runs_of(walk, nest.extents());
    const auto is_vector = [&](const Walk& other) { return other.feeds && (walk.loops & ~other.loops) != 0; };
    const auto is_one_tile = [&](LoopId loop) { return nest.turns(loop) == 1; };
    const bool is_read_once = walk.feeds && (walk.loops & nest.varying()) == 0 &&
                              std::ranges::all_of(loops_in(nest.all_loops() & ~walk.loops), is_one_tile);
    const bool is_far = buffer.home == Buffer::Home::Input && buffer.bytes() > target.l2_bytes;
    if (is_read_once && is_far && runs.regular && runs.count == 1 && walk.strides[nest.schedule.lane] == 1 &&
        std::ranges::any_of(walks, is_vector)) {
      Prefetch region = region_of(buffer, walk, runs, 0);
      std::int64_t tile = 0;  // elements in the rows of a register tile
      for (const LoopId loop : loops_in(~nest.reduced() & walk.loops))
        tile += walk.strides[loop] * nest.schedule.tile(loop);
      region.lead = bytes_in(buffer, tile) + kStreamLead;
      return region;
    }
  }
  return {};
}

// Whether a stage makes one pass on every tile.
bool is_steady(const Kernel& kernel, const Kernel::Stage& stage) {
  const ScheduledNest& nest = stage.variants[0];
  return stage.is_cut_by(fastest_split(kernel.splits)) && nest.frequency >= kSteadyFrequency &&
         nest.schedule.slab == 0;
}

std::vector<Prefetch> next_tiles(const Plan& plan, const Kernel& kernel, const Target& target) {
  const SplitId split = fastest_split(kernel.splits);
  std::vector<Prefetch> regions;
  for (const Kernel::Stage& stage : kernel.stages) {
    if (!is_steady(kernel, stage)) continue;
    for (const Walk& walk : walks_of(plan, stage.variants[0])) {
      const Buffer& buffer = plan[walk.access->buffer];
      const Linear& element = walk.access->flat;
      const std::int64_t step = element.stride(origin_of(split)) * kernel.splits[split].tile;
      const Runs runs = runs_of(walk, stage.variants[0].extents());
      if (buffer.home == Buffer::Home::Scratch || step == 0 || !can_prefetch(buffer, walk, runs, target))
        continue;
      Prefetch region = region_of(buffer, walk, runs, step);
      const bool known = std::ranges::any_of(regions, [&](const Prefetch& other) {
        return other.buffer == region.buffer && other.start == region.start;
      });
      if (!known) regions.push_back(std::move(region));
    }
  }
  return regions;
}

// A short product stores so often that it would wait for the lines, if they are far away and nothing else has
// asked for them.
bool waits_for_results(const Plan& plan, const ScheduledNest& nest, const std::vector<Prefetch>& regions,
                       const Target& target) {
  const Schedule& schedule = nest.schedule;
  if (!schedule.compute_bound || !schedule.lane.valid() || nest.volume(nest.reduced()) > kShortProduct)
    return false;

  return std::ranges::all_of(nest.stores, [&](const Store& store) {
    const Walk walk = walk_of(plan, nest, store);
    return !walk.is_computed && (walk.loops & nest.reduced()) == 0 && walk.strides[schedule.lane] == 1 &&
           plan[store.access.buffer].bytes() > target.l2_bytes &&
           std::ranges::count(regions, store.access.buffer, &Prefetch::buffer) == 0;
  });
}

void share_out_transfers(const Plan& plan, Kernel& kernel, const Target& target) {
  // A kernel that skips takes its tiles out of order.
  if (kernel.splits.empty() || kernel.skipping) return;
  const auto normalise = [&] {
    double total = 0;
    for (const Kernel::Stage& stage : kernel.stages) total += stage.share;
    for (Kernel::Stage& stage : kernel.stages) stage.share = total == 0 ? 0 : stage.share / total;
  };
  for (Kernel::Stage& stage : kernel.stages) {
    const ScheduledNest& nest = stage.variants[0];
    if (is_steady(kernel, stage))
      stage.share = Profile(plan, nest, target).cycles(nest.schedule, nest.extents());
  }
  normalise();
  for (Kernel::Stage& stage : kernel.stages) {
    if (stage.share < kLeastShare) stage.share = 0;
  }
  normalise();
}

// The regions are taken one after another, so that a stage seldom has more than two.
void deal_out(const std::vector<Prefetch>& regions, Kernel& kernel) {
  std::int64_t lines = 0;
  for (const Prefetch& region : regions) lines += region.end;
  double elapsed = 0;
  const auto due = [&] { return std::llround(static_cast<double>(lines) * elapsed); };
  for (Kernel::Stage& stage : kernel.stages) {
    std::int64_t first = due();
    elapsed += stage.share;
    std::int64_t end = due();
    for (const Prefetch& region : regions) {
      Prefetch part = region;
      part.first = std::max<std::int64_t>(first, 0);
      part.end = std::min(end, region.end);
      if (part.first < part.end) stage.variants[0].transfers.prefetches.push_back(std::move(part));
      first -= region.end;
      end -= region.end;
    }
  }
}

}  // namespace

SplitId fastest_split(const Splits& splits) {
  SplitId last_cut;
  SplitId last_in_runs;
  for (const SplitId split : splits.ids()) {
    if (splits[split].tiles() > 1) last_cut = split;
    if (splits[split].run > 1) last_in_runs = split;
  }
  return last_in_runs.valid() ? last_in_runs : last_cut;
}

bool can_prefetch(const Buffer& buffer, const Walk& walk, const Runs& runs, const Target& target) {
  const bool far =
      buffer.volume() * static_cast<double>(walk.element_bytes) > static_cast<double>(target.l2_bytes);
  const double bytes =
      static_cast<double>(runs.count) * static_cast<double>(runs.length * walk.element_bytes + kCacheLine);
  // Runs that are a large power of two apart all compete for the same few sets.
  const double crowding = static_cast<double>(runs.count) *
                          static_cast<double>(std::gcd(runs.stride * walk.element_bytes, kCacheWay));
  const auto cache = static_cast<double>(target.l2_bytes);
  return far && runs.regular && bytes <= cache / 4 && (runs.count == 1 || crowding <= cache / 2);
}

void add_prefetches(const Plan& plan, Kernel& kernel, const Target& target) {
  share_out_transfers(plan, kernel, target);
  const auto longest = std::ranges::max_element(kernel.stages, {}, &Kernel::Stage::share);
  std::vector<Prefetch> regions;
  if (longest->share > 0) regions = next_tiles(plan, kernel, target);
  // One light nest streams steadily, which the processor follows better unaided.
  if (const ScheduledNest& nest = longest->variants[0]; longest->share == 1 && !nest.schedule.compute_bound) {
    std::erase_if(regions, [&](const Prefetch& region) {
      const auto reads_it = [&](const Kernel::Stage& stage) {
        return reads(stage.variants[0], region.buffer);
      };
      if (std::any_of(kernel.stages.begin(), longest, reads_it)) return false;
      return reads(nest, region.buffer) || writes(nest, region.buffer);
    });
  }
  for (Kernel::Stage& stage : kernel.stages) {
    for (ScheduledNest& nest : stage.variants) {
      const std::optional<Prefetch> stream = stream_of(plan, nest, target);
      if (!stream) continue;
      nest.transfers.prefetches.push_back(*stream);
      std::erase_if(regions, [&](const Prefetch& region) { return region.buffer == stream->buffer; });
    }
  }
  deal_out(regions, kernel);
  for (Kernel::Stage& stage : kernel.stages) {
    for (ScheduledNest& nest : stage.variants)
      nest.prefetches_results = waits_for_results(plan, nest, regions, target);
  }
}

}  // namespace rosetta::plan
