#include "faces/circuit/placement.h"

#include <algorithm>
#include <cmath>

#include "faces/drawing/layout.h"

namespace rosetta::circuit {
namespace {

using drawing::ClusterId;
using drawing::Sketch;

constexpr std::size_t kMostParts = 2500;
constexpr double kStackGap = 18;

ClusterId cluster_of(flow::GroupId group) { return group.valid() ? ClusterId(group.index()) : ClusterId(); }

bool may_swap(const Gate& gate) { return gate.commutes && gate.inputs.size() == 2; }

std::vector<Cell> make_cells(const Board& board) {
  std::vector<bool> read_on(board.parts.size());  // by more than an end, which has labels of its own
  std::vector<bool> ends(board.parts.size());
  for (const Board::Part& part : board.parts) {
    for (const Board::Port feed : part.feeds)
      (part.gate.role == Gate::Role::End ? ends : read_on)[feed.part] = true;
  }
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < board.parts.size(); ++i) {
    const Gate& gate = board.parts[i].gate;
    cells.emplace_back(board.flow, gate, read_on[i] || !ends[i] || gate.outputs.size() > 1);
  }
  return cells;
}

// With `loose`, the two inputs of a gate that commutes meet it at one point, so either may be on top.
Placement lay_out(const Board& board, bool loose) {
  Placement placement = {.cells = make_cells(board)};
  Sketch sketch = {.flow = Sketch::Flow::Columns, .node_gap = kStackGap};
  for (const flow::Group& group : board.flow.groups) {
    sketch.clusters.push_back({cluster_of(group.parent), {2, kWordSize}});
  }
  for (std::size_t i = 0; i < board.parts.size(); ++i) {
    const Board::Part& part = board.parts[i];
    const Cell& cell = placement.cells[i];
    sketch.nodes.push_back(
        {.size = {20, cell.height()}, .cluster = cluster_of(part.gate.group), .column = part.column});
    for (std::size_t input = 0; input < part.feeds.size(); ++input) {
      const Board::Port feed = part.feeds[input];
      const bool passes =
          part.gate.role == Gate::Role::Through && board.parts[feed.part].gate.role == Gate::Role::Through;
      sketch.edges.push_back(
          {.from = feed.part,
           .to = i,
           .weight = (passes ? 4 : 2) * static_cast<int>(cell.ins()[input].stack.wires().size()),
           .from_port = placement.cells[feed.part].outs()[feed.stack].y,
           .to_port = cell.ins()[loose && may_swap(part.gate) ? 0 : input].y});
    }
  }

  const drawing::Layout layout = drawing::lay_out(sketch);
  placement.groups = layout.clusters;
  placement.columns.resize(board.columns);
  for (std::size_t i = 0; i < board.parts.size(); ++i) {
    placement.tops.push_back(std::round(layout.nodes[i].top));
    placement.columns[board.parts[i].column].push_back(i);
  }
  for (std::vector<std::size_t>& column : placement.columns) {
    std::ranges::sort(column, {}, [&](std::size_t part) { return placement.tops[part]; });
  }
  return placement;
}

void uncross(Board& board, const Placement& placement) {
  for (Board::Part& part : board.parts) {
    if (!may_swap(part.gate) || placement.out_y(part.feeds[0]) <= placement.out_y(part.feeds[1])) continue;
    std::swap(part.feeds[0], part.feeds[1]);
    std::swap(part.gate.inputs[0], part.gate.inputs[1]);
    for (Glyph& glyph : part.gate.glyphs) {
      for (Wire& wire : glyph.ins) wire.stack = 1 - wire.stack;
    }
  }
}

// How often two stacks cross between columns.
int crossings(const Board& board, const Placement& placement) {
  int count = 0;
  for (const std::vector<std::size_t>& column : placement.columns) {
    std::vector<double> starts;
    for (const std::size_t part : column) {
      for (const Board::Port feed : board.parts[part].feeds) {
        const double start = placement.out_y(feed);
        count += static_cast<int>(std::ranges::count_if(starts, [&](double above) { return above > start; }));
        starts.push_back(start);
      }
    }
  }
  return count;
}

}  // namespace

Placement place(Board& board) {
  flow::check_size("circuit", board.parts.size(), kMostParts);
  Placement as_written = lay_out(board, false);
  const int to_beat = crossings(board, as_written);
  if (to_beat == 0) return as_written;

  Board swapped = board;
  uncross(swapped, lay_out(swapped, true));
  Placement other = lay_out(swapped, false);
  if (crossings(swapped, other) >= to_beat) return as_written;
  board.parts = std::move(swapped.parts);  // the gates, which the cells point to, do not move
  return other;
}

}  // namespace rosetta::circuit
