#pragma once

#include <vector>

#include "faces/circuit/board.h"

namespace rosetta::circuit {

// Breaks a board into rows of about `width`, where few arrays are live and no box is open, if it can. An
// array that a break crosses ends one row and starts the next, under its name or else a number. A row leaves
// out one that would only pass through it.
[[nodiscard]] std::vector<Board> break_into_rows(const Board& board, double width);

}  // namespace rosetta::circuit
