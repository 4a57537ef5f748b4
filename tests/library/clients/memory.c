/* Only the first call allocates, and a refusal of memory is a return code. */
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"
#include "dense.h"

static atomic_int allocations;
static int refuse_pages;

static void* counted(void* memory) {
  ++allocations;
  return memory;
}

/* These take the place of libc's own, in every library of the process. */
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void* malloc(size_t bytes) { return counted(__libc_malloc(bytes)); }
void* calloc(size_t count, size_t bytes) { return counted(__libc_calloc(count, bytes)); }
void* realloc(void* old, size_t bytes) { return counted(__libc_realloc(old, bytes)); }
void* memalign(size_t alignment, size_t bytes) { return counted(__libc_memalign(alignment, bytes)); }
void* aligned_alloc(size_t alignment, size_t bytes) { return memalign(alignment, bytes); }
void* mmap(void* at, size_t bytes, int protection, int flags, int file, off_t offset) {
  if (refuse_pages) return MAP_FAILED;
  return counted((void*)syscall(SYS_mmap, at, bytes, protection, flags, file, offset));
}

int main(void) {
  const Dense dense = make_dense(3);
  refuse_pages = 1;
  CHECK(m_dense(dense.w, dense.x, dense.y) == 3 && strstr(m_dense_error(), "memory"));
  refuse_pages = 0;

  allocations = 0;
  CHECK(m_dense(dense.w, dense.x, dense.y) == 0 && allocations > 0);
  allocations = 0;
  for (int round = 0; round < 5; ++round) CHECK(m_dense(dense.w, dense.x, dense.y) == 0);
  CHECK(allocations == 0);

  m_dense_release();
  CHECK(m_dense(dense.w, dense.x, dense.y) == 0 && allocations == 1);
  check_dense(dense);
  return 0;
}
