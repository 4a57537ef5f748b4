#pragma once

#include <vector>

#include "faces/dataflow/chart.h"
#include "ir/program.h"
#include "ir/tap.h"

namespace rosetta::page {

// Where the dataflow shows one array's numbers: a grid of blocks, each a grid of cells, in storage order.
struct Panel {
  struct Grid {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
  };
  flow::ValueId value;
  Tap tap;
  Grid blocks;
  Grid cells;
  drawing::Size cell;
  bool digits = false;  // or else only a heat map, with its range written beneath
  bool sliced = false;

  static constexpr double kBlockGap = 3;
  static constexpr double kCaptionLine = 11;

  [[nodiscard]] std::int64_t count() const {
    return blocks.rows * blocks.columns * cells.rows * cells.columns;
  }
  [[nodiscard]] drawing::Size size() const;
};

// Lays out the cells that its tap gives, of an array that has `volume` elements.
void arrange(Panel& panel, std::int64_t volume, bool is_named);

// Panels for the chart's values, whose snapshots hold about `budget` numbers in all.
[[nodiscard]] std::vector<Panel> choose_panels(const dataflow::Chart& chart, const Program& program,
                                               std::int64_t budget);

}  // namespace rosetta::page
