#include "codegen/plan/prefetch.h"

#include <algorithm>
#include <numeric>

#include "codegen/plan/cost.h"

namespace rosetta::plan {
namespace {

constexpr std::int64_t kCacheWay = 64 << 10;  // bytes, in a typical second-level cache
constexpr double kLeastShare = 0.08;          // of the kernel's time; a shorter stage is left alone

std::vector<Prefetch> next_tiles(const Plan& plan, const Kernel& kernel, const std::vector<Profile>& profiles,
                                 const Target& target) {
  const int split = fastest_split(kernel.splits);
  std::vector<Prefetch> regions;
  for (const Profile& profile : profiles) {
    for (const Walk& walk : profile.walks) {
      const Buffer& buffer = plan[walk.access->buffer];
      const Linear& element = walk.access->index[0];
      const std::int64_t step = element.stride({Var::Kind::Origin, split}) * kernel.splits[split].tile;
      const Runs runs = runs_of(walk, profile.nest->extents());
      if (buffer.home == Buffer::Home::Scratch || step == 0 || !can_prefetch(buffer, walk, runs, target))
        continue;
      Prefetch region{
          .buffer = walk.access->buffer,
          .start = element - element.only(Var::Kind::Local) + Linear(step),
          .run = divide_up(runs.length * walk.element_bytes, kCacheLine) + (runs.count > 1 ? 1 : 0),
          .stride = runs.stride * walk.element_bytes};
      region.end = region.run * runs.count;
      const bool known = std::ranges::any_of(regions, [&](const Prefetch& other) {
        return other.buffer == region.buffer && other.start == region.start;
      });
      if (!known) regions.push_back(std::move(region));
    }
  }
  return regions;
}

}  // namespace

int fastest_split(const std::vector<Split>& splits) {
  for (const bool in_runs : {true, false}) {
    for (int at = static_cast<int>(splits.size()) - 1; at >= 0; --at) {
      if (in_runs ? splits[at].run > 1 : splits[at].tiles() > 1) return at;
    }
  }
  return -1;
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
  // A kernel that skips takes its tiles out of order.
  if (kernel.splits.empty() || kernel.skipping) return;
  std::vector<Profile> profiles;
  std::vector<double> lengths;
  for (const Kernel::Stage& stage : kernel.stages) {
    const Nest& nest = stage.variants[0];
    if (!has(stage.splits, fastest_split(kernel.splits)) || nest.is_remedy || nest.schedule.slab != 0) {
      lengths.push_back(0);
      continue;
    }
    lengths.push_back(profiles.emplace_back(plan, nest, target).cycles(nest.schedule, nest.extents()));
  }
  const double least = kLeastShare * std::accumulate(lengths.begin(), lengths.end(), 0.0);
  std::ranges::replace_if(lengths, [&](double length) { return length < least; }, 0);
  const double total = std::accumulate(lengths.begin(), lengths.end(), 0.0);
  if (total == 0) return;
  // One light nest streams steadily, which the processor follows better unaided.
  const auto longest = std::ranges::max_element(lengths);
  if (*longest == total && !kernel.stages[longest - lengths.begin()].variants[0].schedule.compute_bound) return;

  // The regions are taken one after another, so that a stage seldom has more than two.
  const std::vector<Prefetch> regions = next_tiles(plan, kernel, profiles, target);
  std::int64_t lines = 0;
  for (const Prefetch& region : regions) lines += region.end;
  double elapsed = 0;
  const auto due = [&] { return static_cast<std::int64_t>(static_cast<double>(lines) * elapsed / total); };
  for (std::size_t stage = 0; stage < lengths.size(); ++stage) {
    std::int64_t first = due();
    elapsed += lengths[stage];
    std::int64_t end = due();
    for (const Prefetch& region : regions) {
      Prefetch share = region;
      share.first = std::max<std::int64_t>(first, 0);
      share.end = std::min(end, region.end);
      if (share.first < share.end) kernel.stages[stage].variants[0].prefetches.push_back(std::move(share));
      first -= region.end;
      end -= region.end;
    }
  }
}

}  // namespace rosetta::plan
