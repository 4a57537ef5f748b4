#include "tools/driver/process.h"

#include <malloc.h>
#include <pthread.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <future>
#include <iostream>
#include <new>

#include "base/render.h"
#include "runtime/memory.h"

namespace rosetta::driver {

int with_large_stack(const std::function<int()>& work) {
  constexpr std::size_t kStackBytes = std::size_t{256} << 20;  // address space: only what is used is mapped

  // Threads that compile would queue for one heap. Without padding, theirs grow by a system call for each
  // page.
  mallopt(M_ARENA_MAX, 4);
  mallopt(M_TOP_PAD, 16 << 20);

  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  std::packaged_task<int()> task([&] {
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    return work();
  });
  std::future<int> result = task.get_future();
  const auto start = [](void* argument) -> void* {
    (*static_cast<decltype(task)*>(argument))();
    return nullptr;
  };

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, start, &task) == 0;
  pthread_attr_destroy(&attributes);
  if (started) pthread_join(thread, nullptr);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  if (!started) throw std::bad_alloc();
  return result.get();
}

void report(std::span<const Diagnostic> diagnostics, const Sources& sources) {
  std::cerr << render(diagnostics, sources, wants_colour(stderr));
}

int reporting_faults(const Sources& sources, const std::function<int()>& work) {
  try {
    return work();
  } catch (const Error& error) {
    report({&error.diagnostic, 1}, sources);
    return kProgramFault;
  } catch (const std::bad_alloc&) {
    const Diagnostic diagnostic{.name = "out-of-memory",
                                .message = "the program needs more than the " +
                                           format_bytes(static_cast<double>(memory_limit())) +
                                           " of memory that there is"};
    report({&diagnostic, 1}, sources);
    return kProgramFault;
  } catch (const std::exception& bug) {
    std::cerr << "internal compiler error: " << bug.what()
              << "\nThis is a bug in Rosetta M, not in your program. Please report it, with the program.\n";
    return kCompilerBug;
  }
}

}  // namespace rosetta::driver
