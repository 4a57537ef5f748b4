#include "codegen/plan/memory/arena.h"

#include <algorithm>
#include <map>

#include "codegen/plan/lifetime.h"

namespace rosetta::plan {
namespace {

constexpr std::int64_t kBeyondAnyMemory = std::int64_t{1} << 60;

struct Allocation {
  Buffer* buffer;
  LiveRange live;
};

class Heap {
 public:
  std::int64_t allocate(std::int64_t bytes) {
    auto gap = free_.begin();
    while (gap->second - gap->first < bytes) ++gap;
    const auto [start, end] = *gap;
    free_.erase(gap);
    if (start + bytes < end) free_[start + bytes] = end;
    peak = std::max(peak, start + bytes);
    return start;
  }

  void release(std::int64_t start, std::int64_t bytes) {
    std::int64_t end = start + bytes;
    if (auto next = free_.extract(end)) end = next.mapped();
    const auto after = free_.lower_bound(start);
    if (after != free_.begin() && std::prev(after)->second == start) start = std::prev(after)->first;
    free_[start] = end;
  }

  std::int64_t peak = 0;

 private:
  std::map<std::int64_t, std::int64_t> free_ = {{0, INT64_MAX}};
};

std::int64_t aligned_bytes(const Buffer& buffer) {
  return round_up(std::min(buffer.bytes(), kBeyondAnyMemory), kCacheLine);
}

// Returns the bytes that they need in all.
std::int64_t assign_offsets(std::vector<Allocation> allocations) {
  std::ranges::stable_sort(allocations, {}, [](const Allocation& allocation) {
    return std::pair(allocation.live.first, -allocation.live.last);
  });
  Heap heap;
  std::multimap<int, const Buffer*> active;
  for (const Allocation& allocation : allocations) {
    for (; !active.empty() && active.begin()->first < allocation.live.first; active.erase(active.begin())) {
      heap.release(active.begin()->second->offset, aligned_bytes(*active.begin()->second));
    }
    allocation.buffer->offset = heap.allocate(aligned_bytes(*allocation.buffer));
    if (heap.peak >= kBeyondAnyMemory) return INT64_MAX;
    active.emplace(allocation.live.last, allocation.buffer);
  }
  return heap.peak;
}

// A row's load then overlaps the store of the row before, and in place it would have to wait for that.
bool has_rows_shorter_than_a_vector(const ScheduledNest& nest) {
  const Schedule& schedule = nest.schedule;
  return nest.rank() > 1 && schedule.lane.valid() && nest.loops[schedule.lane].extent < schedule.width;
}

// A merged nest may repeat a store along a loop that only its other stores have.
bool writes_each_element_once(const Nest& nest, const Store& store) {
  LoopMask repeats = 0;
  for (const LoopId loop : nest.loops.ids()) {
    if (nest.loops[loop].extent > 1 && store.access.flat.stride(local(loop)) == 0) repeats |= bit(loop);
  }
  return repeats == 0 || repeats == nest.reduced();
}

// A buffer that a nest reads just where it writes the store, so that the one may replace the other; or no
// valid id.
BufferId overwritable(const Plan& plan, const ScheduledNest& nest, const Store& store,
                      const std::function<bool(BufferId)>& dies_here) {
  const Buffer& written = plan[store.access.buffer];
  const std::vector<Reference> all = references(nest);
  for (const Reference& candidate : all) {
    const BufferId read = candidate.access->buffer;
    if (!dies_here(read) || plan[read].dtype != written.dtype || plan[read].bytes() != written.bytes() ||
        plan[read].panel != written.panel)
      continue;
    const bool in_step = std::ranges::all_of(all, [&](const Reference& reference) {
      const bool involved =
          reference.access->buffer == read || reference.access->buffer == store.access.buffer;
      return !involved || (reference.access->flat == store.access.flat &&
                           reference.writes == (reference.access->buffer != read));
    });
    if (in_step && writes_each_element_once(nest, store) && !store.adds && nest.schedule.slab == 0)
      return read;
  }
  return {};
}

std::int64_t place_scratch(Plan& plan, const Kernel& kernel) {
  const int stages = static_cast<int>(kernel.stages.size());
  std::map<BufferId, LiveRange> ranges;
  for (int stage = 0; stage < stages; ++stage) {
    for (const Reference& reference : references(kernel.stages[stage].variants[0])) {
      if (plan[reference.access->buffer].home != Buffer::Home::Scratch) continue;
      LiveRange& live = ranges.try_emplace(reference.access->buffer, LiveRange{stage}).first->second;
      live.last = std::max(live.last, stage);
      if (reference.writes && kernel.stages[stage].is_hoisted()) live = {-1, stages};
    }
  }
  for (const WrittenBehind& array : kernel.written_behind) ranges[array.staging] = {-1, stages};
  if (kernel.skipping) {
    for (const BufferId guard : kernel.skipping->guards) ranges[guard].last = stages;
  }

  std::vector<std::pair<BufferId, BufferId>> reuses;
  for (int stage = 0; stage < stages; ++stage) {
    const ScheduledNest& nest = kernel.stages[stage].variants[0];
    if (has_rows_shorter_than_a_vector(nest)) continue;
    for (const Store& store : nest.stores) {
      const auto result = ranges.find(store.access.buffer);
      if (result == ranges.end() || result->second.first != stage) continue;
      const BufferId reused = overwritable(plan, nest, store, [&](BufferId read) {
        return ranges.contains(read) && ranges[read].last == stage;
      });
      if (!reused.valid()) continue;
      result->second.first = ranges.extract(reused).mapped().first;
      reuses.emplace_back(reused, result->first);
    }
  }
  std::vector<Allocation> allocations;
  for (const auto& [buffer, live] : ranges) allocations.push_back({&plan[buffer], live});
  const std::int64_t bytes = assign_offsets(std::move(allocations));
  for (auto next = reuses.rbegin(); next != reuses.rend(); ++next)
    plan[next->first].offset = plan[next->second].offset;
  return bytes;
}

}  // namespace

void place_buffers(Plan& plan) {
  const Lifetimes lifetimes(plan);
  std::vector<Allocation> allocations;
  for (const BufferId buffer : lifetimes.used()) {
    if (plan[buffer].home == Buffer::Home::Shared)
      allocations.push_back({&plan[buffer], lifetimes.steps(buffer)});
  }
  ArenaSize arena{.shared = assign_offsets(std::move(allocations))};
  for (const Kernel& kernel : plan.all<Kernel>())
    arena.per_thread = std::max(arena.per_thread, place_scratch(plan, kernel));
  for (const Call& call : plan.all<Call>()) arena.per_thread = std::max(arena.per_thread, call.scratch_bytes);
  // Threads that shared a page would fetch ahead into each other's scratch.
  if (arena.per_thread < kBeyondAnyMemory) arena.per_thread = round_up(arena.per_thread, kPage);
  plan.arena = arena;
}

}  // namespace rosetta::plan
