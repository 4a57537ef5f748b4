#pragma once

#include <optional>
#include <vector>

#include "faces/dataflow/grid.h"

namespace rosetta::dataflow {

// Where everything in a grid goes. A line is level through each column, and changes height only between
// two, or to turn into the top or bottom of its own node.
struct Routes {
  struct Line {
    drawing::Curve curve;  // stops where the arrowhead starts
    std::optional<drawing::Point> tip;
    bool feedback = false;
  };
  std::vector<drawing::Box> cells;
  std::vector<std::optional<drawing::Box>> frames;
  std::vector<Line> lines;
};

// From a frame's corner to the start of its title's middle line.
inline constexpr drawing::Point kTitlePlace = {8, 12};

[[nodiscard]] Routes route(const flow::Flow& flow, const Grid& grid);

}  // namespace rosetta::dataflow
