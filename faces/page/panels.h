#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "faces/dataflow/chart.h"
#include "ir/program.h"
#include "ir/tap.h"

namespace rosetta::page {

// One array's numbers, as the dataflow and the callouts show them: a grid of blocks, each a grid of cells.
struct Panel {
  struct Grid {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
  };
  flow::ValueId value;
  Tap tap;
  std::size_t choices = 0;  // the tap's first axes, along which the reader picks one slice
  Grid blocks;
  Grid cells;
  drawing::Size cell;
  bool digits = false;  // or else only a heat map, with its range written beneath
  bool sliced = false;

  static constexpr double kBlockGap = 3;
  static constexpr double kCaptionLine = 11;

  // Of the cells in one slice.
  [[nodiscard]] std::int64_t count() const {
    return blocks.rows * blocks.columns * cells.rows * cells.columns;
  }
  // Whether the page keeps its numbers, or else only a byte for each cell's colour.
  [[nodiscard]] bool is_exact() const { return !sliced && count() <= 64; }
  [[nodiscard]] drawing::Size size() const;
};

// Values have the same key if they have the same numbers and name, though in different layouts or calls.
using ArrayKey = std::tuple<NodeId, AxisOrder, record::SymbolId, std::string>;
[[nodiscard]] inline ArrayKey key_of(const flow::Value& value) {
  return {value.node, value.axes, value.symbol, value.field};
}

// The names that headlines assign, but for scalars and tuples.
[[nodiscard]] std::set<record::SymbolId> headline_arrays(const record::Record& record);
// Whether a headline reads through a window, which the page then slides, even while the program trains.
[[nodiscard]] bool shows_window(const flow::Flow& flow);

// Those whose numbers the chart shows.
[[nodiscard]] flow::Leaves values_with_room(const dataflow::Chart& chart);

// Lays out the cells that its tap gives, of an array that has `volume` elements.
void arrange(Panel& panel, std::int64_t volume, bool is_named);

// Panels for the chart's values, and for the names that it leaves out. Their snapshots take about `budget`
// bytes of the page. All that can be sliced along an axis have the same slices of it.
[[nodiscard]] std::vector<Panel> choose_panels(const dataflow::Chart& chart, const Program& program,
                                               std::int64_t budget);

}  // namespace rosetta::page
