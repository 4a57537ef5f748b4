// A library's arenas: a list that only grows, to as many as there have been calls at once. It takes no lock,
// so a fork cannot catch one held.
#pragma once

#include <cstddef>

namespace rosetta::library {

struct PooledArena;

// One call's hold on an arena, which is mapped anew only if it is too small.
class Lease {
 public:
  explicit Lease(std::size_t bytes);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  // Null if the system has no room.
  [[nodiscard]] std::byte* memory() const;
  [[nodiscard]] bool is_newly_mapped() const { return is_newly_mapped_; }

 private:
  PooledArena* held_;
  bool is_newly_mapped_ = false;
};

void unmap_idle_arenas();

}  // namespace rosetta::library
