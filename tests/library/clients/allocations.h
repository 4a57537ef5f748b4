/* Counts the allocations of the whole process. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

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
