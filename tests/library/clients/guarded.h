/* Arrays that cannot be overrun unnoticed. */
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

/* Zeros that end where a page with no access starts, or else start where one ends. */
static inline void* guarded(size_t bytes, int at_end) {
  const size_t page = (size_t)getpagesize();
  const size_t inside = (bytes + page - 1) / page * page;
  char* all = mmap(NULL, inside + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(all != MAP_FAILED && mprotect(all + page, inside, PROT_READ | PROT_WRITE) == 0);
  return all + page + (at_end ? inside - bytes : 0);
}
