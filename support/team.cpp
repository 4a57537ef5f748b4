#include "support/team.h"

#include <alloca.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "support/openmp.h"

namespace rosetta {
namespace {

constexpr std::int64_t kMostPortions = 32;  // of one thread's range
constexpr std::int64_t kMostRanges = 4;     // that a thread takes from; each look costs a cache miss

// The claims on one range: those from its front in the low half, and those from its back in the high half.
struct Tally {
  static constexpr std::int64_t kFromBack = std::int64_t{1} << 32;

  std::atomic<std::int64_t> claims;
  std::byte rest_of_cache_line[56];
};

struct Launch {
  Frame* frame;
  KernelFunction kernel;
  std::int64_t tasks;
  std::int64_t portions;  // of each thread's range
  Tally* tallies;         // null if each thread just does its own range
};

// One of so many nearly equal parts.
TaskRange part_of(TaskRange whole, std::int64_t parts, std::int64_t number) {
  const std::int64_t count = whole.end - whole.first;
  const auto start_of = [&](std::int64_t part) {
    return whole.first + part * (count / parts) + std::min(part, count % parts);
  };
  return {start_of(number), start_of(number + 1)};
}

}  // namespace

// One thread's progress through a kernel.
struct Worker {
  const Launch* launch;
  std::int64_t thread;
  std::int64_t threads;
  std::int64_t ranges_done;
};

namespace {

void do_share(void* shared, std::int64_t thread, std::int64_t threads) {
  const Launch& launch = *static_cast<const Launch*>(shared);
  Frame* frame = launch.frame;
  __builtin_prefetch(frame);  // so that this miss and the claim's overlap
  Worker worker = {&launch, thread, threads, 0};
  const TaskRange own = launch.tallies ? rosetta_claim(&worker) : part_of({0, launch.tasks}, threads, thread);
  if (own.first == own.end) return;
  launch.kernel(frame, own.first, own.end, frame->scratch + thread * frame->scratch_bytes,
                launch.tallies ? &worker : nullptr);
}

}  // namespace

void start_team(std::int64_t threads) {
  if (threads > 1) GOMP_parallel([](void*) {}, nullptr, threads, 0);
}

void rosetta_launch(Frame* frame, KernelFunction kernel, std::int64_t tasks, std::int64_t portions) {
  const std::int64_t threads = frame->state->threads;
  if (threads == 1 || tasks == 1) return kernel(frame, 0, tasks, frame->scratch, nullptr);
  Launch launch = {frame, kernel, tasks, std::min(portions / threads, kMostPortions), nullptr};
  if (launch.portions > 1) {
    // With one to spare, so that the first shares no line with what the threads read.
    launch.tallies = static_cast<Tally*>(alloca((threads + 1) * sizeof(Tally))) + 1;
    std::uninitialized_value_construct_n(launch.tallies, threads);
  }
  // Always the whole team, since libgomp ends the threads that a smaller one leaves out.
  frame->state->region.run(do_share, &launch, threads);
}

TaskRange rosetta_claim(Worker* worker) {
  const Launch& launch = *worker->launch;
  for (; worker->ranges_done < std::min(worker->threads, kMostRanges); ++worker->ranges_done) {
    const bool is_own = worker->ranges_done == 0;
    const std::int64_t owner = (worker->thread + worker->ranges_done) % worker->threads;
    const TaskRange range = part_of({0, launch.tasks}, worker->threads, owner);
    const std::int64_t portions = std::min(range.end - range.first, launch.portions);
    const std::int64_t claims =
        launch.tallies[owner].claims.fetch_add(is_own ? 1 : Tally::kFromBack, std::memory_order_relaxed);
    const std::int64_t front = claims % Tally::kFromBack;
    const std::int64_t back = claims / Tally::kFromBack;
    if (front + back < portions) return part_of(range, portions, is_own ? front : portions - 1 - back);
  }
  return {};
}

void rosetta_fault(Frame* frame, std::int64_t node, double value) {
  const std::atomic_ref lock(frame->fault_lock);
  while (lock.exchange(1, std::memory_order_acquire) != 0) continue;
  if (node < frame->state->fault) {
    frame->state->fault = node;
    frame->state->fault_value = value;
  }
  lock.store(0, std::memory_order_release);
}

}  // namespace rosetta
