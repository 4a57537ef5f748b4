#include "codegen/plan/memory.h"

#include <algorithm>
#include <map>

#include "codegen/plan/lifetime.h"

namespace rosetta::plan {
namespace {

constexpr std::int64_t kBeyondAnyMemory = std::int64_t{1} << 60;

struct Tenant {
  Buffer* buffer;
  Interval stay;
};

class Heap {
 public:
  std::int64_t take(std::int64_t bytes) {
    auto gap = gaps_.begin();
    while (gap->second - gap->first < bytes) ++gap;
    const auto [start, end] = *gap;
    gaps_.erase(gap);
    if (start + bytes < end) gaps_[start + bytes] = end;
    peak = std::max(peak, start + bytes);
    return start;
  }

  void give_back(std::int64_t start, std::int64_t bytes) {
    std::int64_t end = start + bytes;
    if (auto next = gaps_.extract(end)) end = next.mapped();
    const auto after = gaps_.lower_bound(start);
    if (after != gaps_.begin() && std::prev(after)->second == start) start = std::prev(after)->first;
    gaps_[start] = end;
  }

  std::int64_t peak = 0;

 private:
  std::map<std::int64_t, std::int64_t> gaps_ = {{0, INT64_MAX}};
};

std::int64_t room_for(const Buffer& buffer) {
  return round_up(std::min(buffer.bytes(), kBeyondAnyMemory), kCacheLine);
}

// Returns the bytes that they need in all.
std::int64_t house(std::vector<Tenant> tenants) {
  std::ranges::stable_sort(
      tenants, {}, [](const Tenant& tenant) { return std::pair(tenant.stay.first, -tenant.stay.last); });
  Heap heap;
  std::multimap<int, const Buffer*> leaving;
  for (const Tenant& tenant : tenants) {
    for (; !leaving.empty() && leaving.begin()->first < tenant.stay.first; leaving.erase(leaving.begin())) {
      heap.give_back(leaving.begin()->second->place, room_for(*leaving.begin()->second));
    }
    tenant.buffer->place = heap.take(room_for(*tenant.buffer));
    if (heap.peak >= kBeyondAnyMemory) return INT64_MAX;
    leaving.emplace(tenant.stay.last, tenant.buffer);
  }
  return heap.peak;
}

// A row's load then overlaps the store of the row before, and in place it would have to wait for that.
bool has_rows_shorter_than_a_vector(const Nest& nest) {
  const Schedule& schedule = nest.schedule;
  return nest.rank() > 1 && schedule.lane >= 0 && nest.loops[schedule.lane].extent < schedule.width;
}

// A buffer that a nest reads just where it writes the store, so that the one may replace the other; or no
// valid id.
BufferId overwritable(const Plan& plan, const Nest& nest, const Store& store,
                      const std::function<bool(BufferId)>& is_spent) {
  const Buffer& written = plan[store.access.buffer];
  const std::vector<Touch> all = touches(nest);
  for (const Touch& candidate : all) {
    const BufferId read = candidate.access->buffer;
    if (!is_spent(read) || plan[read].dtype != written.dtype || plan[read].bytes() != written.bytes() ||
        plan[read].panel != written.panel)
      continue;
    const bool in_step = std::ranges::all_of(all, [&](const Touch& touch) {
      const bool involved = touch.access->buffer == read || touch.access->buffer == store.access.buffer;
      return !involved ||
             (touch.access->index == store.access.index && touch.writes == (touch.access->buffer != read));
    });
    if (in_step && !store.adds && nest.schedule.slab == 0) return read;
  }
  return {};
}

std::int64_t place_scratch(Plan& plan, const Kernel& kernel) {
  const int stages = static_cast<int>(kernel.stages.size());
  std::map<BufferId, Interval> stays;
  for (int stage = 0; stage < stages; ++stage) {
    for (const Touch& touch : touches(kernel.stages[stage].variants[0])) {
      if (plan[touch.access->buffer].home != Buffer::Home::Scratch) continue;
      Interval& stay = stays.try_emplace(touch.access->buffer, Interval{stage}).first->second;
      stay.last = std::max(stay.last, stage);
      if (touch.writes && kernel.stages[stage].lasts) stay = {-1, stages};
    }
  }
  for (const WrittenBehind& array : kernel.written_behind) stays[array.staging] = {-1, stages};
  if (kernel.skipping) {
    for (const BufferId witness : kernel.skipping->witnesses) stays[witness].last = stages;
  }

  std::vector<std::pair<BufferId, BufferId>> successions;
  for (int stage = 0; stage < stages; ++stage) {
    const Nest& nest = kernel.stages[stage].variants[0];
    if (has_rows_shorter_than_a_vector(nest)) continue;
    for (const Store& store : nest.stores) {
      const auto heir = stays.find(store.access.buffer);
      if (heir == stays.end() || heir->second.first != stage) continue;
      const BufferId spent = overwritable(plan, nest, store, [&](BufferId read) {
        return stays.contains(read) && stays[read].last == stage;
      });
      if (!spent.valid()) continue;
      heir->second.first = stays.extract(spent).mapped().first;
      successions.emplace_back(spent, heir->first);
    }
  }
  std::vector<Tenant> tenants;
  for (const auto& [buffer, stay] : stays) tenants.push_back({&plan[buffer], stay});
  const std::int64_t bytes = house(std::move(tenants));
  for (auto next = successions.rbegin(); next != successions.rend(); ++next)
    plan[next->first].place = plan[next->second].place;
  return bytes;
}

}  // namespace

void place_buffers(Plan& plan) {
  const Lifetimes lifetimes(plan);
  std::vector<Tenant> tenants;
  for (std::size_t n = 0; n < plan.buffers.size(); ++n) {
    const Interval times = lifetimes.whole(BufferId(n));
    if (plan.buffers[n].home == Buffer::Home::Shared && !times.empty()) {
      tenants.push_back({&plan.buffers[n], {times.first / 2, times.last / 2}});
    }
  }
  plan.shared_bytes = house(std::move(tenants));
  for (const Step& step : plan.steps) {
    const auto* kernel = std::get_if<Kernel>(&step);
    if (kernel) plan.scratch_bytes = std::max(plan.scratch_bytes, place_scratch(plan, *kernel));
  }
  // Threads that shared a page would fetch ahead into each other's scratch.
  if (plan.scratch_bytes < kBeyondAnyMemory) plan.scratch_bytes = round_up(plan.scratch_bytes, kPage);
}

}  // namespace rosetta::plan
