#include "codegen/threads.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "codegen/openmp.h"

namespace rosetta {
namespace {

std::atomic<bool> may_pin = false;

// A container may see every core and be paid for only a few. The file reads "max …" if there is no quota.
std::optional<int> cores_in_quota() {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) return std::nullopt;
  return static_cast<int>((quota + period - 1) / period);
}

void pin_to_own_core(void* cores) {
  cpu_set_t own;
  CPU_ZERO(&own);
  CPU_SET(static_cast<const int*>(cores)[omp_get_thread_num()], &own);
  sched_setaffinity(0, sizeof own, &own);
}

}  // namespace

int default_threads() {
  const int threads = omp_get_max_threads();
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return threads;
  return std::min(threads, cores_in_quota().value_or(threads));
}

void pin_threads_when_running() { may_pin = true; }

Pinning::Pinning(int threads) {
  const bool placed_by_user = std::getenv("OMP_PROC_BIND") != nullptr || omp_get_proc_bind() != 0;
  if (!may_pin || placed_by_user || threads == 1) return;
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) != 0 || CPU_COUNT(&usable) != threads) return;

  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &usable)) cores.push_back(core);
  }
  std::ranges::rotate(cores, std::ranges::find(cores, sched_getcpu()));
  usable_ = usable;
  GOMP_parallel(pin_to_own_core, cores.data(), threads, 0);
}

Pinning::~Pinning() {
  if (usable_) sched_setaffinity(0, sizeof *usable_, &*usable_);
}

}  // namespace rosetta
