#pragma once

#include <cstddef>

namespace rosetta {

// The working memory of compiled code. It is not cleared, and does not unmap itself.
struct Arena {
  std::byte* memory = nullptr;  // null if the system had no room
  std::size_t bytes = 0;
  void* mapping = nullptr;
  std::size_t mapped_bytes = 0;

  [[nodiscard]] static Arena map(std::size_t bytes);
  void unmap();
};

}  // namespace rosetta
