#include "faces/page/panels.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "faces/walk.h"

namespace rosetta::page {
namespace {

constexpr std::int64_t kLongestSide = 32;
constexpr std::int64_t kShortestSide = 2;
constexpr std::size_t kMostLeaves = 4;        // of one tuple
constexpr std::size_t kMostNodesForAll = 40;  // in a larger chart, only names show their numbers
constexpr std::int64_t kMostNamedDigits = 16;
constexpr std::int64_t kMostUnnamedDigits = 9;
constexpr std::int64_t kMostDigitRows = 8;
constexpr std::int64_t kNumbersPerTour = 8;  // take as many bytes as a cell's marks at every stop
// Summing a whole array in every iteration must not cost much more than the run itself.
constexpr double kMostSummarised = 1 << 30;

// All of a small array. Of any other, the corner of its last two long axes.
std::vector<std::int64_t> choose_extents(std::vector<std::int64_t> sizes, std::int64_t volume,
                                         std::int64_t side) {
  const auto long_axes = std::ranges::count_if(sizes, [](std::int64_t size) { return size > 1; });
  if (volume <= side * side / 4 && long_axes <= 4 && (sizes.empty() || std::ranges::max(sizes) <= side))
    return sizes;
  int kept = 0;
  for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
    *size = *size > 1 && ++kept <= 2 ? std::min(*size, side) : 1;
  }
  return sizes;
}

double iterations(const Graph& graph, const LoopNest& nest, NodeId node) {
  const RegionSet loops = nest.around(node).value();
  double count = 1;
  for (const RegionId loop : loops) count *= static_cast<double>(graph.axes.size(graph.region_axis(loop)));
  return count;
}

Panel make_panel(const flow::Flow& flow, flow::ValueId id, const Graph& graph, const LoopNest& nest,
                 std::int64_t side) {
  const flow::Value& value = flow[id];
  const std::int64_t volume = graph.axes.volume(AxisSet(value.axes));
  Panel panel = {.value = id,
                 .tap = {value.node, value.axes, choose_extents(graph.axes.shape(value.axes), volume, side)}};

  arrange(panel, volume, value.symbol.valid());
  // The padding of an axis that a loop counts would spoil a summary.
  const bool is_padded =
      std::ranges::any_of(value.axes, [&](AxisId axis) { return is_counted(flow.record->axes, axis); });
  panel.tap.summarised = panel.sliced && !is_padded &&
                         static_cast<double>(volume) * iterations(graph, nest, value.node) <= kMostSummarised;
  return panel;
}

std::vector<flow::ValueId> values_to_show(const dataflow::Chart& chart, const Graph& graph,
                                          const LoopNest& nest) {
  std::vector<flow::ValueId> values;
  for (const dataflow::Chart::Node& node : chart.nodes) {
    if (node.is_operation() && (chart.nodes.size() > kMostNodesForAll || node.values.size() > 1)) continue;
    for (std::size_t leaf = 0; leaf < std::min(node.values.size(), kMostLeaves); ++leaf) {
      const flow::Value& value = chart.flow[node.values[leaf]];
      if (!value.node.valid() || !nest.around(value.node)) continue;
      if (AxisSet(value.axes).includes(graph.axes_of(value.node))) values.push_back(node.values[leaf]);
    }
  }
  return values;
}

}  // namespace

void arrange(Panel& panel, std::int64_t volume, bool is_named) {
  std::vector<std::int64_t> shown = panel.tap.extents;
  std::erase(shown, 1);
  if (shown.size() == 1 && shown[0] <= kMostDigitRows) shown.push_back(1);  // a short vector stands upright
  shown.insert(shown.begin(), 4 - shown.size(), 1);
  panel.blocks = {shown[0], shown[1]};
  panel.cells = {shown[2], shown[3]};
  panel.sliced = panel.count() < volume;

  const std::int64_t across = panel.blocks.columns * panel.cells.columns;
  const std::int64_t down = panel.blocks.rows * panel.cells.rows;
  panel.digits = !panel.sliced && across <= 4 && volume <= (is_named ? kMostNamedDigits : kMostUnnamedDigits);
  const double square = std::clamp(std::floor(96.0 / static_cast<double>(std::max(across, down))), 3.0, 13.0);
  // Cells are square, unless that would make a long thin array too thin to see.
  const auto side_for = [&](std::int64_t count) {
    return std::clamp(std::floor(26.0 / static_cast<double>(count)), square, 13.0);
  };
  panel.cell = panel.digits ? drawing::Size{volume == 1 ? 52.0 : 40.0, 15}
                            : drawing::Size{side_for(across), side_for(down)};
}

drawing::Size Panel::size() const {
  constexpr double kCaptionWidth = 84;
  const auto length = [](std::int64_t count, std::int64_t each, double side) {
    return static_cast<double>(count * each) * side + static_cast<double>(count - 1) * kBlockGap;
  };
  const double width = length(blocks.columns, cells.columns, cell.width);
  const double height = length(blocks.rows, cells.rows, cell.height);
  if (digits) return {width, height};
  return {std::max(width, kCaptionWidth), height + 2 + (sliced ? 3 : 1) * kCaptionLine};
}

std::vector<Panel> choose_panels(const dataflow::Chart& chart, const Program& program, std::int64_t budget) {
  const LoopNest nest(program.graph);
  std::vector<Panel> panels;
  std::vector<std::int64_t> sides;
  std::priority_queue<std::pair<std::int64_t, std::size_t>> costliest;
  std::int64_t numbers = 0;
  const auto choose = [&](std::size_t index, flow::ValueId value) {
    panels[index] = make_panel(chart.flow, value, program.graph, nest, sides[index]);
    const double snapshots =
        std::min<double>(iterations(program.graph, nest, chart.flow[value].node), kMostSnapshots);
    const std::int64_t cost =
        panels[index].count() * (static_cast<std::int64_t>(snapshots) + kNumbersPerTour);
    numbers += cost;
    if (sides[index] > kShortestSide) costliest.emplace(cost, index);
  };
  for (const flow::ValueId value : values_to_show(chart, program.graph, nest)) {
    panels.emplace_back();
    sides.push_back(kLongestSide);
    choose(panels.size() - 1, value);
  }
  while (numbers > budget && !costliest.empty()) {
    const auto [cost, index] = costliest.top();
    costliest.pop();
    numbers -= cost;
    sides[index] -= 2;
    choose(index, panels[index].value);
  }
  return panels;
}

}  // namespace rosetta::page
