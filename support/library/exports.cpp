// The functions that codegen/library/header.h.in describes. The linker gives each the library's own name in
// place of `rosetta`.
#include <alloca.h>

#include <algorithm>
#include <atomic>

#include "support/default_threads.h"
#include "support/float_mode.h"
#include "support/library/arena_pool.h"
#include "support/library/message.h"
#include "support/library/prepared.h"
#include "support/library/process.h"
#include "support/library/sizes.h"
#include "support/team.h"

namespace rosetta::library {
namespace {

constexpr std::int64_t kTrue = 1;
constexpr std::int32_t kNever = 0;

constinit std::atomic<std::uint64_t> stream = 0;

// Puts the caller's arrays among the entry's, where the data and defaults already are.
Status bind(void* const* arrays, const std::int64_t* sizes, void** slots) {
  const Table<Argument>& arguments = rosetta_program.arguments;
  const auto start = [&](std::int64_t n) { return reinterpret_cast<std::uintptr_t>(arrays[n]); };
  const auto end = [&](std::int64_t n) { return start(n) + bytes_of(arguments[n], sizes); };
  for (std::int64_t n = 0; n < arguments.size; ++n) {
    const Argument& argument = arguments[n];
    if (!arrays[n] && argument.may_be_null) continue;
    if (!arrays[n]) return fail(kMisused, "the argument %s is null, and has no default", argument.name);
    slots[argument.slot] = arrays[n];
    if (argument.given >= 0) slots[argument.given] = const_cast<std::int64_t*>(&kTrue);
    if (n < rosetta_program.inputs) continue;
    for (std::int64_t other = 0; other < n; ++other) {
      if (!arrays[other] || start(other) >= end(n) || end(other) <= start(n)) continue;
      return fail(kMisused, "the %s %s overlaps the argument %s",
                  n < rosetta_program.inputs + rosetta_program.state ? "state" : "output", argument.name,
                  arguments[other].name);
    }
  }
  return kDone;
}

std::int64_t team_size() {
  if (is_forked_child()) return 1;
  return rosetta_program.fixed_threads > 0 ? rosetta_program.fixed_threads : default_threads();
}

// Enough for any call, so that only the first maps memory.
std::int64_t arena_bytes(std::int64_t threads) {
  std::int64_t most = rosetta_program.start ? rosetta_program.start->arena.total(threads) : 0;
  for (const Preparation& preparation : rosetta_program.preparations)
    most = std::max(most, preparation.arena.total(threads));
  for (const Version& version : rosetta_program.versions)
    most = std::max(most, version.arena.total(threads) + Staging::bytes(version));
  return most;
}

// With null `arrays`, the program's arguments are not among the slots.
Status run(const Version& version, void** slots, std::int64_t* sizes, void* const* arrays,
           std::uint64_t seed) {
  CallState state = {.threads = team_size(), .stream = seed, .interrupted = &kNever, .sizes = sizes};
  const Lease lease(arena_bytes(state.threads));
  if (!lease.memory()) return fail(kNoMemory, "%s", "the system refused the memory that the program needs");
  // The first call may be too small for threads, and a later one must not allocate them.
  if (lease.is_newly_mapped() && rosetta_program.versions.size > 1) start_team(state.threads);
  const DefaultFloatMode mode;
  prepare(version, slots, lease.memory(), &state);
  const Staging staging(version, sizes);
  if (arrays) staging.enter(slots, lease.memory() + version.arena.total(state.threads));
  version.entry(slots, lease.memory(), &state);
  if (state.fault != CallState::kNoFault)
    return fail(kFault, std::ranges::find(version.checks, state.fault, &Check::node)->format,
                state.fault_value);
  if (arrays) staging.leave(slots, arrays);
  return kDone;
}

Status check_readiness() {
  if (!processor_is_fit()) {
    return fail(kUnfit,
                "this processor lacks instructions of %s, which the library was compiled for; compile it "
                "here, or with an older --cpu",
                rosetta_program.cpu);
  }
  if (has_weights()) return kDone;
  return fail(
      kMisused,
      "the library's weights are in the file %s; map it, and pass it to the function that ends in _share",
      rosetta_program.weights_file);
}

}  // namespace

extern "C" {

int rosetta_call_seeded(void* const* arguments, std::uint64_t seed) {
  Status status = check_readiness();
  if (status != kDone) return status;
  auto* sizes = static_cast<std::int64_t*>(alloca(count_sizes() * sizeof(std::int64_t)));
  auto* slots = static_cast<void**>(alloca(rosetta_program.slot_count * sizeof(void*)));
  std::copy_n(rosetta_program.slots, rosetta_program.slot_count, slots);
  void* const* arrays = arguments + rosetta_program.callers_sizes.size;
  const Version* version = nullptr;
  status = take_sizes(arguments, sizes, version);
  if (status == kDone) status = bind(arrays, sizes, slots);
  if (status == kDone) status = run(*version, slots, sizes, arrays, seed);
  if (status == kDone) tell_sizes(arguments, sizes);
  return status;
}

int rosetta_sizes(void* const* arguments) {
  auto* sizes = static_cast<std::int64_t*>(alloca(count_sizes() * sizeof(std::int64_t)));
  const Version* version = nullptr;
  Status status = complete_sizes(arguments, sizes);
  if (status == kDone) status = take_sizes(arguments, sizes, version);
  if (status == kDone) tell_sizes(arguments, sizes);
  return status;
}

int rosetta_start_call(void* const* state) {
  const Version* start = rosetta_program.start;
  if (const Status status = check_readiness(); status != kDone || !start) return status;
  auto* sizes = static_cast<std::int64_t*>(alloca(count_sizes() * sizeof(std::int64_t)));
  auto* slots = static_cast<void**>(alloca(rosetta_program.slot_count * sizeof(void*)));
  std::copy_n(start->most, start->rules.size, sizes);
  std::copy_n(rosetta_program.slots, rosetta_program.slot_count, slots);
  for (std::int64_t n = 0; n < rosetta_program.state; ++n) {
    if (!state[n])
      return fail(kMisused, "the state %s is null",
                  rosetta_program.arguments[rosetta_program.inputs + n].name);
    slots[rosetta_program.first_output + n] = state[n];
  }
  return run(*start, slots, sizes, nullptr, 0);
}

int rosetta_call(void* const* arrays) {
  // 2⁶⁴ over the golden ratio, so that no call repeats the draws of a nearby seed.
  constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15;
  return rosetta_call_seeded(arrays, stream.fetch_add(kStep, std::memory_order_relaxed));
}

const char* rosetta_manifest() { return rosetta_program.manifest; }

const char* rosetta_weights() { return rosetta_program.weights_file; }

void rosetta_share(const void* weights, int is_mapped, Room room) { share(weights, is_mapped != 0, room); }

const char* rosetta_error() { return own_message(); }

void rosetta_seed(std::uint64_t seed) { stream = seed; }

void rosetta_release() { unmap_idle_arenas(); }
}

}  // namespace rosetta::library
