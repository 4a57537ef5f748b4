#pragma once

#include <string>

#include "faces/dataflow/card.h"

// The dataflow face: values and operations, with axes and sizes on the edges.
namespace rosetta::dataflow {

// The chart as a Graphviz source.
[[nodiscard]] std::string dot(const Chart& chart);

struct Options {
  bool downwards = false;  // for a narrow screen
  PanelSizes panels;
};

// Whether the chart is small enough to lay out.
[[nodiscard]] bool can_draw(const Chart& chart);
// Throws an Error if it is not.
[[nodiscard]] drawing::Canvas draw(const Chart& chart, const Options& options = {});

}  // namespace rosetta::dataflow
