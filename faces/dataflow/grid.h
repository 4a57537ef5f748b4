#pragma once

#include <optional>
#include <vector>

#include "faces/dataflow/card.h"

namespace rosetta::dataflow {

// A network in columns, with its heights. An edge has a cell in each column that it passes, and its label is
// in the first, so no edge can cross a label or a node. Edges that carry one value share those cells until
// they part.
//
// A figure that runs downwards is laid out on its side.
struct Grid {
  struct Cell {
    enum class Kind { Node, Label, Line };
    Kind kind = Kind::Line;
    std::size_t index = 0;   // of the node or the edge
    std::size_t before = 0;  // the cell that an edge comes here from
    int column = 0;
    flow::GroupId group;
    drawing::Size size;
    double radius = 0;
    double port = 0;  // from its top to its line
    double top = 0;

    [[nodiscard]] double line() const { return top + port; }
  };
  // Between neighbouring columns, in the direction of the data.
  struct Link {
    std::size_t from = 0;
    std::size_t to = 0;
    bool feedback = false;
  };
  // Around a loop or a call.
  struct Frame {
    int first = 0;  // columns
    int last = 0;
    double top = 0;
    double bottom = 0;
  };

  int columns = 0;
  std::vector<Cell> cells;  // the nodes' come first, in their order
  std::vector<Link> links;
  std::vector<std::optional<Frame>> frames;  // for each group
};

// Between a label and its line.
inline constexpr double kLabelGap = 4;

// For each node, how many others stand before it on the way from left to right.
[[nodiscard]] std::vector<int> rank_nodes(const Network& network);

[[nodiscard]] Grid make_grid(const flow::Flow& flow, const Network& network, const std::vector<Card>& cards,
                             bool on_its_side);

}  // namespace rosetta::dataflow
