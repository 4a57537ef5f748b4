#include "support/region.h"

#include "support/float_mode.h"
#include "support/openmp.h"

namespace rosetta {
namespace {

constexpr int kPatience = 1500;  // pauses

template <typename Condition>
bool holds_soon(Condition holds) {
  for (int pauses = 0; pauses < kPatience; ++pauses) {
    if (holds()) return true;
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    asm volatile("isb");
#endif
  }
  return false;
}

}  // namespace

void ParallelRegion::serve(void* region) {
  ParallelRegion& self = *static_cast<ParallelRegion*>(region);
  const DefaultFloatMode mode;
  const std::int64_t thread = omp_get_thread_num();
  const std::int64_t threads = omp_get_num_threads();
  for (std::int64_t done = kRun;; done += kRun) {
    self.body_(self.data_, thread, threads);
    self.finished_.fetch_add(1, std::memory_order_release);
    std::int64_t turn = done;
    const bool has_moved = holds_soon([&] { return (turn = self.turn_.load()) != done; });
    // Either this or hand_out() succeeds, so a run reaches all threads or none.
    if (!has_moved && self.turn_.compare_exchange_strong(turn, done + kClosing)) return;
    if (turn == done + kClosing) return;
  }
}

bool ParallelRegion::hand_out() {
  std::int64_t last = runs_ * kRun;
  return threads_ > 0 && turn_.compare_exchange_strong(last, last + kRun);
}

void ParallelRegion::run(Body body, void* data, std::int64_t threads) {
  body_ = body;
  data_ = data;
  if (!hand_out()) {
    close();
    runs_ = 0;
    turn_.store(kRun, std::memory_order_relaxed);
    finished_.store(0, std::memory_order_relaxed);
    GOMP_parallel_start(serve, this, threads);
    threads_ = omp_get_num_threads();
  }
  const std::int64_t due = ++runs_ * (threads_ - 1);
  body(data, 0, threads_);
  if (!holds_soon([&] { return finished_.load(std::memory_order_acquire) == due; })) close();
}

void ParallelRegion::close() {
  if (threads_ == 0) return;
  threads_ = 0;
  turn_.fetch_or(kClosing);
  GOMP_parallel_end();
}

}  // namespace rosetta
