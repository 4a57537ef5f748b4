#pragma once

#include <optional>
#include <vector>

#include "faces/circuit/placement.h"

namespace rosetta::circuit {

// The stretch, within one column, of a dashed line between two stacks.
struct Divider {
  int column = 0;
  double y = 0;
  bool from_left = false;           // or else it starts where the column's tails do
  bool to_right = false;            // or else it stops there
  std::optional<std::size_t> next;  // the stretch that it runs on into
};

// Each line stays level for as long as there is room.
[[nodiscard]] std::vector<Divider> find_dividers(const Board& board, const Placement& placement);

}  // namespace rosetta::circuit
