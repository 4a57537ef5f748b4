#include "support/library/arena_pool.h"

#include <atomic>
#include <cstdlib>
#include <new>

#include "support/arena.h"

namespace rosetta::library {

struct PooledArena {
  PooledArena* next = nullptr;
  std::atomic<bool> busy = false;
  Arena arena;

  bool claim() { return !busy.exchange(true, std::memory_order_acquire); }
  void give_back() { busy.store(false, std::memory_order_release); }
};

namespace {

constinit PooledArena first;
constinit std::atomic<PooledArena*> pool = &first;

PooledArena* claim_any() {
  for (PooledArena* known = pool; known; known = known->next) {
    if (known->claim()) return known;
  }
  void* room = std::malloc(sizeof(PooledArena));
  if (!room) return nullptr;
  auto* fresh = new (room) PooledArena{.next = pool, .busy = true};
  while (!pool.compare_exchange_weak(fresh->next, fresh)) continue;
  return fresh;
}

// At exit, other threads may still be in a call, so the list itself stays.
[[gnu::destructor]] void on_unloading() { unmap_idle_arenas(); }

}  // namespace

Lease::Lease(std::size_t bytes) : held_(claim_any()) {
  if (!held_ || (held_->arena.memory && held_->arena.bytes >= bytes)) return;
  held_->arena.unmap();
  held_->arena = Arena::map(bytes);
  is_newly_mapped_ = true;
}

Lease::~Lease() {
  if (held_) held_->give_back();
}

std::byte* Lease::memory() const { return held_ ? held_->arena.memory : nullptr; }

void unmap_idle_arenas() {
  for (PooledArena* known = pool; known; known = known->next) {
    if (!known->claim()) continue;
    known->arena.unmap();
    known->give_back();
  }
}

}  // namespace rosetta::library
