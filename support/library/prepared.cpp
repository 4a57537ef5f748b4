#include "support/library/prepared.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>

namespace rosetta::library {
namespace {

// An array's header is 0, this, or the process that is filling it. A forked child need not wait for its
// parent.
constexpr std::int64_t kFilled = -1;

constinit bool is_sharing_weights = false;
constinit std::byte* mapped_weights = nullptr;  // the shared ones, if they are pages of a file

void advise(std::byte* start, std::int64_t bytes, int advice) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  const auto to_first_page = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(start) % page);
  if (bytes > to_first_page) madvise(start + to_first_page, (bytes - to_first_page) / page * page, advice);
}

// Whether this thread has filled it.
bool fill(const Preparation& preparation, void* const* slots, void* arena, CallState* state) {
  auto* array = static_cast<std::byte*>(slots[preparation.slot]);
  const std::atomic_ref header(*reinterpret_cast<std::int64_t*>(array - Preparation::kHeader));
  for (std::int64_t seen = header.load(std::memory_order_acquire); seen != kFilled;
       seen = header.load(std::memory_order_acquire)) {
    if (seen == getpid() || !header.compare_exchange_strong(seen, getpid())) {
      sched_yield();
      continue;
    }
    advise(array, preparation.bytes, MADV_HUGEPAGE);
    preparation.entry(slots, arena, state);
    header.store(kFilled, std::memory_order_release);
    return true;
  }
  return false;
}

}  // namespace

void share(const void* weights, bool is_mapped, Room room) {
  if (weights && *rosetta_program.weights_file != '\0') {
    auto* bytes = const_cast<std::byte*>(static_cast<const std::byte*>(weights));
    for (const Weights& array : rosetta_program.weights)
      rosetta_program.slots[array.slot] = bytes + array.offset;
    is_sharing_weights = true;
    mapped_weights = is_mapped ? bytes : nullptr;
  }
  for (const Preparation& preparation : room ? rosetta_program.preparations : Table<Preparation>{}) {
    if (void* given = room(preparation.key, Preparation::kHeader + preparation.bytes))
      rosetta_program.slots[preparation.slot] = static_cast<std::byte*>(given) + Preparation::kHeader;
  }
}

bool has_weights() { return is_sharing_weights || *rosetta_program.weights_file == '\0'; }

void prepare(const Version& version, void* const* slots, void* arena, CallState* state) {
  std::byte* pages = is_sharing_weights ? mapped_weights : rosetta_program.own_weights;
  for (const std::int64_t number : version.preparations) {
    // Those that calls still read come back from the file. Waiting for the last array would double the peak.
    if (fill(rosetta_program.preparations[number], slots, arena, state) && pages)
      advise(pages, rosetta_program.weights_bytes, MADV_DONTNEED);
  }
}

}  // namespace rosetta::library
