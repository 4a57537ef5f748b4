#include "support/arena.h"

#include <sys/mman.h>

#include <cstdint>

namespace rosetta {
namespace {

// An arena that outgrows the first-level TLB starts on a huge page, which also spreads it evenly over L2.
constexpr std::size_t kHugePage = 2 << 20;
constexpr std::size_t kHugePagesFrom = 256 << 10;

}  // namespace

Arena Arena::map(std::size_t bytes) {
  const std::size_t page = bytes < kHugePagesFrom ? 1 : kHugePage;
  const std::size_t length = (bytes + page - 1) / page * page + page;
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return {};
  if (page == kHugePage) madvise(mapping, length, MADV_HUGEPAGE);
  const std::size_t to_next_page = -reinterpret_cast<std::uintptr_t>(mapping) % page;
  return {static_cast<std::byte*>(mapping) + to_next_page, bytes, mapping, length};
}

void Arena::unmap() {
  if (mapping) munmap(mapping, mapped_bytes);
  *this = {};
}

}  // namespace rosetta
