#include "codegen/pages.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/error.h"
#include "codegen/call.h"
#include "runtime/memory.h"

namespace rosetta {
namespace {

std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

std::shared_ptr<std::byte> map(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw Error("out-of-memory", fmt::format("the system refused the {} of memory that the program needs",
                                             format_bytes(static_cast<double>(bytes))));
  }
  return {static_cast<std::byte*>(start), [bytes](std::byte* pages) { munmap(pages, bytes); }};
}

}  // namespace

std::shared_ptr<std::byte> map_arena(std::size_t bytes) {
  if (bytes < kHugePagesFrom) return map(std::max<std::size_t>(bytes, 1));
  const std::size_t length = round_up(bytes, kHugePage) + kHugePage;
  const std::shared_ptr<std::byte> pages = map(length);
  madvise(pages.get(), length, MADV_HUGEPAGE);
  const auto address = reinterpret_cast<std::uintptr_t>(pages.get());
  return {pages, pages.get() + (round_up(address, kHugePage) - address)};
}

std::shared_ptr<std::byte> map_guarded(std::size_t bytes, GuardPages side) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t inside = round_up(bytes, page);
  const std::shared_ptr<std::byte> pages = map(inside + 2 * page);
  std::byte* first = pages.get() + page;
  ensure(mprotect(pages.get(), page, PROT_NONE) == 0 && mprotect(first + inside, page, PROT_NONE) == 0,
         "guard pages can be protected");
  std::memset(first, 0xFF, inside);
  return {pages, side == GuardPages::Before ? first : first + inside - bytes};
}

}  // namespace rosetta
