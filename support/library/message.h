// Each thread's last failure.
#pragma once

#include <cstddef>
#include <cstdio>

#include "support/library/program.h"

namespace rosetta::library {

inline constexpr std::size_t kMessageBytes = 2048;

// The only function that touches thread-local storage, whose first use may clobber vector registers.
[[gnu::noinline]] inline char* own_message() {
  static thread_local char message[kMessageBytes];
  return message;
}

template <typename... Details>
Status fail(Status status, const char* format, Details... details) {
  std::snprintf(own_message(), kMessageBytes, format, details...);
  return status;
}

}  // namespace rosetta::library
