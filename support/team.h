// How threads share a kernel's tasks. Each owns a range of neighbours, which share operands, and takes it a
// portion at a time from the front. It then takes portions from the back of the next few threads' ranges, so
// a core that is slower, or busy with another program, holds nobody up. Who does a task never changes its
// result.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/call.h"

namespace rosetta {

// Generated code reaches the fields of these by offsetof.

// What the entry shares with its kernels, on its stack. The position of each open loop follows it.
struct Frame {
  void* const* arrays;
  std::byte* arena;
  CallState* state;
  std::byte* scratch;          // of the first thread
  std::int64_t scratch_bytes;  // of each
  std::int64_t fault_lock;
  const std::int64_t* parameters;  // of the kernel that is running, if it shares its code
};

struct TaskRange {
  std::int64_t first;
  std::int64_t end;
};

// `worker` is for rosetta_claim. With none, a kernel does just the tasks that it is given.
struct Worker;
using KernelFunction = void (*)(Frame* frame, std::int64_t first_task, std::int64_t end_task, void* scratch,
                                Worker* worker);

// Has libgomp make this thread's team now, and not at the first kernel that is large enough to need it.
void start_team(std::int64_t threads);

// What generated code calls.
extern "C" {

// Runs a kernel on all the call's threads. For `portions`, see plan::Kernel.
void rosetta_launch(Frame* frame, KernelFunction kernel, std::int64_t tasks, std::int64_t portions);

// This thread's next tasks, which are none once all are taken.
TaskRange rosetta_claim(Worker* worker);

// Of several faults it keeps that of the oldest node, since others may follow from it.
void rosetta_fault(Frame* frame, std::int64_t node, double value);
}

}  // namespace rosetta
