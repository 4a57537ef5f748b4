#pragma once

#include <vector>

#include "faces/circuit/gates.h"

namespace rosetta::circuit {

// A circuit's gates in columns. An array that is live across a column has a part of its own there, so every
// stack of wires runs from one column to the next.
struct Board {
  struct Port {
    std::size_t part = 0;
    std::size_t stack = 0;  // which of its outputs
    friend auto operator<=>(const Port&, const Port&) = default;
  };
  struct Part {
    Gate gate;
    int column = 0;
    std::vector<Port> feeds;  // one for each input
  };
  // The columns of a box.
  struct Span {
    int first = 0;
    int last = -1;
    bool opens = true;  // or else it goes on from the row before
    bool closes = true;
    [[nodiscard]] bool has(int column) const { return first <= column && column <= last; }
  };

  const flow::Flow* flow = nullptr;
  std::vector<Part> parts;
  std::vector<Span> groups;  // for each of the flow's; empty for one that is not drawn
  int columns = 0;

  // For each column, the one kernel that its gates are in, or 0.
  [[nodiscard]] std::vector<int> kernels() const;

  // The innermost box that has this column, among the group and those around it.
  [[nodiscard]] flow::GroupId open_at(int column, flow::GroupId group) const {
    while (group.valid() && !groups[group.index()].has(column)) group = (*flow)[group].parent;
    return group;
  }
};

// One for each part of the circuit that shares no wire and no box with the rest. They point into `gates`.
[[nodiscard]] std::vector<Board> make_boards(const Gates& gates);

}  // namespace rosetta::circuit
