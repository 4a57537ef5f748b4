// An OpenMP parallel region that stays open from one kernel to the next, since opening and closing one takes
// four times as long as handing its threads more work. Whoever has waited for some tens of microseconds
// closes it. All longer waits are thus libgomp's, and follow the host's OMP_WAIT_POLICY.
#pragma once

#include <atomic>
#include <cstdint>

namespace rosetta {

class ParallelRegion {
 public:
  using Body = void (*)(void* data, std::int64_t thread, std::int64_t threads);

  ParallelRegion() = default;
  ParallelRegion(const ParallelRegion&) = delete;
  ParallelRegion& operator=(const ParallelRegion&) = delete;
  ~ParallelRegion() { close(); }

  // Returns once `body` has run on this thread and on each of the others, of which libgomp may grant fewer
  // than are asked for. Every run must ask for the same number, and come from the thread that owns this.
  void run(Body body, void* data, std::int64_t threads);

 private:
  static constexpr int kCacheLine = 64;
  static constexpr std::int64_t kClosing = 1;
  static constexpr std::int64_t kRun = 2;

  static void serve(void* region);
  [[nodiscard]] bool hand_out();
  void close();

  // A line for what the owner tells the others, one for their answers, and one that is its own.
  alignas(kCacheLine) std::atomic<std::int64_t> turn_ = 0;  // kRun for each run, and kClosing
  Body body_ = nullptr;
  void* data_ = nullptr;
  alignas(kCacheLine) std::atomic<std::int64_t> finished_ = 0;  // bodies, over all those runs
  alignas(kCacheLine) std::int64_t threads_ = 0;                // 0 while it is closed
  std::int64_t runs_ = 0;
};

}  // namespace rosetta
