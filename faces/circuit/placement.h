#pragma once

#include <optional>
#include <vector>

#include "faces/circuit/board.h"
#include "faces/circuit/cell.h"

namespace rosetta::circuit {

// The heights of a board's parts, in an order that lets few wires cross.
struct Placement {
  std::vector<Cell> cells;                          // one for each part, pointing into the board
  std::vector<double> tops;                         // likewise
  std::vector<std::optional<drawing::Box>> groups;  // only their tops and bottoms count
  std::vector<std::vector<std::size_t>> columns;    // the parts of each, from the top
  drawing::Box extent = drawing::Box::none();       // of it all

  [[nodiscard]] double out_y(Board::Port port) const {
    return tops[port.part] + cells[port.part].outs()[port.stack].y;
  }
  [[nodiscard]] double in_y(Board::Port port) const {
    return tops[port.part] + cells[port.part].ins()[port.stack].y;
  }
};

// Swaps the inputs of gates that commute, where that uncrosses them.
[[nodiscard]] Placement place(Board& board, double top);

}  // namespace rosetta::circuit
