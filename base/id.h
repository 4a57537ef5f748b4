#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace rosetta {

// An index into one table. The tag keeps ids of different tables apart.
template <typename Tag>
struct Id {
  std::int32_t value = -1;

  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : value(static_cast<std::int32_t>(index)) {}

  [[nodiscard]] constexpr bool valid() const { return value >= 0; }
  [[nodiscard]] constexpr std::size_t index() const { return static_cast<std::size_t>(value); }
  friend constexpr auto operator<=>(Id, Id) = default;
};

}  // namespace rosetta

template <typename Tag>
struct std::hash<rosetta::Id<Tag>> {
  std::size_t operator()(rosetta::Id<Tag> id) const noexcept { return id.index(); }
};
