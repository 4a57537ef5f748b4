#include "codegen/pages.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/error.h"
#include "runtime/memory.h"
#include "support/arena.h"

namespace rosetta {
namespace {

std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

std::shared_ptr<std::byte> map_arena(std::size_t bytes) {
  Arena arena = Arena::map(bytes);
  if (!arena.memory) {
    throw Error("out-of-memory", fmt::format("the system refused the {} of memory that the program needs",
                                             format_bytes(static_cast<double>(bytes))));
  }
  return {arena.memory, [arena](std::byte*) mutable { arena.unmap(); }};
}

std::shared_ptr<std::byte> map_guarded(std::size_t bytes, GuardPages side) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t inside = round_up(bytes, page);
  const std::shared_ptr<std::byte> pages = map_arena(inside + 2 * page);
  std::byte* first = pages.get() + page;
  ensure(mprotect(pages.get(), page, PROT_NONE) == 0 && mprotect(first + inside, page, PROT_NONE) == 0,
         "guard pages can be protected");
  std::memset(first, 0xFF, inside);
  return {pages, side == GuardPages::Before ? first : first + inside - bytes};
}

}  // namespace rosetta
