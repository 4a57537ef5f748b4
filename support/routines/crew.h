// The threads and the memory that one slice has. How work is cut into tasks may depend on the number of
// threads only where that changes no element's arithmetic.
#pragma once

#include <cstddef>

#include "support/routines/memory.h"
#include "support/routines/vector.h"
#include "support/team.h"

namespace rosetta::ROSETTA_LEVEL {

using namespace routines;

// Hands out aligned arrays. What a copy hands out is free again once the copy is gone.
struct Memory {
  std::byte* next;

  template <class T>
  T* take(Index count) {
    T* taken = reinterpret_cast<T*>(next);
    next += parts_in(count * Index{sizeof(T)}, kWidestVector) * kWidestVector;
    return taken;
  }
};

struct Crew {
  Frame* frame;
  Index threads;   // all of the call's, or 1
  Memory scratch;  // of this thread, between the tasks that it runs

  [[nodiscard]] bool interrupted() const {
    return __atomic_load_n(frame->state->interrupted, __ATOMIC_RELAXED);
  }

  [[nodiscard]] Crew alone(Memory own) const { return {frame, 1, own}; }

  // Calls `work(task, scratch)` for each task. Some are left out once the call is interrupted.
  template <class Work>
  void run(Index tasks, const Work& work) const {
    run(tasks, &work,
        [](const void* erased, Index task, Memory own) { (*static_cast<const Work*>(erased))(task, own); });
  }

  // Calls `work(first, count, scratch)` for each piece of a range.
  template <class Work>
  void run_pieces(Index count, Index piece, const Work& work) const {
    run(parts_in(count, piece),
        [&](Index task, Memory own) { work(task * piece, lesser(piece, count - task * piece), own); });
  }

 private:
  using Perform = void (*)(const void* work, Index task, Memory scratch);

  // A kernel is given only a frame, so the rest lies behind a copy of it.
  struct Job {
    Frame frame;
    const Crew* crew;
    const void* work;
    Perform perform;
  };

  static void kernel(Frame* frame, Index first, Index end, void* scratch, Worker* worker) {
    const Job& job = *reinterpret_cast<Job*>(frame);
    for (TaskRange range = {first, end}; range.first < range.end; range = rosetta_claim(worker)) {
      for (Index task = range.first; task < range.end && !job.crew->interrupted(); ++task) {
        job.perform(job.work, task, {static_cast<std::byte*>(scratch)});
      }
      if (worker == nullptr) return;
    }
  }

  [[gnu::noinline]] void run(Index tasks, const void* work, Perform perform) const {
    // Field by field, since another thread may hold the frame's lock.
    Job job = {{.state = frame->state, .scratch = frame->scratch, .scratch_bytes = frame->scratch_bytes},
               this,
               work,
               perform};
    if (threads == 1 || tasks <= 1) return kernel(&job.frame, 0, tasks, scratch.next, nullptr);
    rosetta_launch(&job.frame, kernel, tasks, tasks * threads);
  }
};

}  // namespace rosetta::ROSETTA_LEVEL
