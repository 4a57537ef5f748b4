#include "faces/circuit/placement.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "faces/drawing/layout.h"

namespace rosetta::circuit {
namespace {

using drawing::kClusterPull;
using drawing::Sketch;

constexpr double kStackGap = 18;
constexpr std::size_t kMostThoroughParts = 400;

// A definition's panel holds all its rows, so it is no box of any one.
drawing::ClusterId box_of(const flow::Flow& flow, flow::GroupId group) {
  return group.valid() && flow[group].is_definition ? drawing::ClusterId() : flow::cluster_of(group);
}

bool may_swap(const Gate& gate) {
  return (gate.commutes || !gate.swapped_function.empty()) && gate.inputs.size() == 2;
}

std::vector<Cell> make_cells(const Board& board) {
  std::vector<bool> read_on(board.parts.size());  // by more than an end, which has labels of its own
  std::vector<bool> ends(board.parts.size());
  for (const Board::Part& part : board.parts) {
    if (part.gate.role == Gate::Role::Through) continue;
    for (Board::Port feed : part.feeds) {
      while (board.parts[feed.part].gate.role == Gate::Role::Through) feed = board.parts[feed.part].feeds[0];
      (part.gate.role == Gate::Role::End ? ends : read_on)[feed.part] = true;
    }
  }
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < board.parts.size(); ++i) {
    const Gate& gate = board.parts[i].gate;
    cells.emplace_back(*board.flow, gate,
                       read_on[i] || !ends[i] || gate.role == Gate::Role::Source || gate.outputs.size() > 1);
  }
  return cells;
}

// How hard each input tries to run straight. The one with most wires that are level with their glyphs does,
// and the others take up the slack.
std::vector<int> stiffness(const Cell& cell) {
  std::vector<int> level(cell.ins().size());
  for (const Cell::Entry& entry : cell.entries()) {
    level[entry.wire.stack] += entry.y == cell.ins()[entry.wire.stack].y + entry.depth ? 1 : 0;
  }
  std::vector<int> weights(level.size(), kClusterPull);
  const auto best = std::ranges::max_element(level);
  if (best != level.end() && *best > 0) weights[best - level.begin()] *= level.size() == 1 ? 12 : 6;
  return weights;
}

// With `loose`, the two inputs of a gate that commutes meet it at one point, so either may be on top.
Placement lay_out(const Board& board, double top, bool loose) {
  Placement placement = {.cells = make_cells(board)};
  Sketch sketch = {.node_gap = kStackGap, .hurried = board.parts.size() > kMostThoroughParts};
  for (const flow::Group& group : board.flow->groups) {
    sketch.clusters.push_back({box_of(*board.flow, group.parent), kWordSize});
  }
  std::map<Board::Port, int> readers;
  for (const Board::Part& part : board.parts) {
    for (const Board::Port feed : part.feeds) ++readers[feed];
  }
  for (std::size_t i = 0; i < board.parts.size(); ++i) {
    const Board::Part& part = board.parts[i];
    const Cell& cell = placement.cells[i];
    sketch.nodes.push_back(
        {.height = cell.height(), .cluster = box_of(*board.flow, part.gate.group), .column = part.column});
    const std::vector<int> weights = stiffness(cell);
    for (std::size_t input = 0; input < part.feeds.size(); ++input) {
      const Board::Port feed = part.feeds[input];
      sketch.edges.push_back(
          {.from = feed.part,
           .to = i,
           .weight = readers[feed] > 1 ? kClusterPull : weights[input],  // copies curve apart anyway
           .from_port = placement.cells[feed.part].outs()[feed.stack].y,
           .to_port = cell.ins()[loose && may_swap(part.gate) ? 0 : input].y});
    }
  }

  const drawing::Layout layout = drawing::lay_out(sketch);
  placement.groups = layout.clusters;
  for (const drawing::Box& box : layout.nodes) placement.extent.include(box);
  for (const std::optional<drawing::Box>& box : layout.clusters)
    placement.extent.include(box.value_or(drawing::Box::none()));
  const double down = std::round(top - placement.extent.top);
  const auto lower = [&](drawing::Box& box) {
    box = {box.left, box.top + down, box.right, box.bottom + down};
  };
  lower(placement.extent);
  for (std::optional<drawing::Box>& box : placement.groups) {
    if (box) lower(*box);
  }
  placement.columns.resize(board.columns);
  for (std::size_t i = 0; i < board.parts.size(); ++i) {
    placement.tops.push_back(std::round(layout.nodes[i].top) + down);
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
    if (!part.gate.commutes) std::swap(part.gate.function, part.gate.swapped_function);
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

Placement place(Board& board, double top) {
  Placement as_written = lay_out(board, top, false);
  const int to_beat = crossings(board, as_written);
  if (to_beat == 0) return as_written;

  Board swapped = board;
  uncross(swapped, lay_out(swapped, top, true));
  Placement other = lay_out(swapped, top, false);
  if (crossings(swapped, other) >= to_beat) return as_written;
  board.parts = std::move(swapped.parts);  // the gates, which the cells point to, do not move
  return other;
}

}  // namespace rosetta::circuit
