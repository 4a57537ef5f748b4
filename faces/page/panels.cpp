#include "faces/page/panels.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "faces/walk.h"

namespace rosetta::page {
namespace {

constexpr std::int64_t kLongestSide = 32;
constexpr std::int64_t kFairSide = 16;  // a map this large gives up slices before it shrinks further
constexpr std::int64_t kShortestSide = 2;
constexpr std::int64_t kMostSlices = 16;  // along one axis
constexpr std::size_t kMostChoices = 5;   // axes that the reader is offered
constexpr std::size_t kMostLeaves = 4;    // of one tuple
constexpr std::size_t kMostUndrawn = 100;
constexpr std::size_t kMostNodesForAll = 40;  // in a larger chart, only names show their numbers
constexpr std::int64_t kMostNamedDigits = 16;
constexpr std::int64_t kMostUnnamedDigits = 9;
constexpr std::int64_t kMostDigitRows = 8;
constexpr std::int64_t kBytesPerNumber = 8;
// Summing a whole array in every iteration must not cost much more than the run itself.
constexpr double kMostSummarised = 1 << 30;

// The long axes of an array but for the two that its map lies along. Those are the last two, unless the
// earlier is short beside both its neighbours, as `head` is in [token, head, d].
AxisOrder sliced_axes(const AxisTable& table, AxisOrder axes) {
  std::erase_if(axes, [&](AxisId axis) { return table.size(axis) == 1; });
  if (axes.size() <= 2) return {};
  const std::vector<std::int64_t> sizes = table.shape({axes.end() - 3, axes.end()});
  const bool is_short = 2 * sizes[1] <= std::min(sizes[0], sizes[2]);
  axes.erase(axes.end() - (is_short ? 3 : 2));
  axes.pop_back();
  return axes;
}

// Shares the page's room out between the arrays, their sides and their slices.
class Chooser {
 public:
  Chooser(const dataflow::Chart& chart, const Program& program)
      : flow_(chart.flow),
        graph_(program.graph),
        nest_(graph_),
        may_tour_(shows_window(flow_) ||
                  std::ranges::count(program.effects, Effect::Kind::Trace, &Effect::kind) == 0) {
    for (const flow::ValueId value : values_with_room(chart)) want(value, kLongestSide);
    const std::size_t most = arrays_.size() + kMostUndrawn;
    std::map<flow::ValueId, std::size_t> leaves;
    for (flow::ValueId id(0); id.index() < flow_.values.size() && arrays_.size() < most; ++id.value) {
      // A tuple that is not drawn is mostly an optimiser's state, which is worth little room.
      if (flow_[id].symbol.valid() && ++leaves[flow_[id].first_leaf] <= kMostLeaves)
        want(id, flow_[id].field.empty() ? kLongestSide : kFairSide - 4);
    }
    offer_slices();
  }

  std::vector<Panel> choose(std::int64_t budget) {
    lay_out();
    while (std::accumulate(arrays_.begin(), arrays_.end(), std::int64_t{0},
                           [](std::int64_t sum, const Array& array) { return sum + array.bytes; }) > budget) {
      Array& costliest = *std::ranges::max_element(arrays_, {}, [](const Array& array) {
        return array.side > kShortestSide ? array.bytes / array.worth : -1;
      });
      if (costliest.side <= kShortestSide) break;
      shrink(costliest);
    }
    std::vector<Panel> panels;
    panels.reserve(arrays_.size());
    for (Array& array : arrays_) panels.push_back(std::move(array.panel));
    return panels;
  }

 private:
  struct Array {
    flow::ValueId value;
    std::int64_t side = 0;
    std::int64_t worth = 1;  // its share of the room
    double iterations = 1;
    Panel panel;
    std::int64_t bytes = 0;
  };

  void want(flow::ValueId id, std::int64_t side) {
    const flow::Value& value = flow_[id];
    const auto loops = value.node.valid() ? nest_.around(value.node) : std::nullopt;
    if (!loops || !AxisSet(value.axes).includes(graph_.axes_of(value.node)) ||
        !wanted_.insert(key_of(value)).second)
      return;
    double iterations = 1;
    for (const RegionId loop : *loops)
      iterations *= static_cast<double>(graph_.axes.size(graph_.region_axis(loop)));
    const std::int64_t worth = headlines_.contains(value.symbol) ? 12 : value.field.empty() ? 3 : 1;
    arrays_.push_back({.value = id, .side = side, .worth = worth, .iterations = iterations});
  }

  // Along the axes that most arrays are sliced along.
  void offer_slices() {
    lay_out();
    std::map<AxisId, std::int64_t> uses;
    for (const Array& array : arrays_) {
      for (const AxisId axis : choices_of(array)) uses[axis] += array.worth;
    }
    while (!uses.empty() && slices_.size() < kMostChoices) {
      const auto best = std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; });
      const std::int64_t size = graph_.axes.size(best->first);
      slices_[best->first] = size <= kMostSlices ? size : kMostSlices / 2;
      uses.erase(best);
    }
  }

  static AxisOrder choices_of(const Array& array) {
    const AxisOrder& axes = array.panel.tap.axes;
    return {axes.begin(), axes.begin() + static_cast<std::ptrdiff_t>(array.panel.choices)};
  }

  [[nodiscard]] std::int64_t slices(AxisId axis) const {
    return slices_.contains(axis) ? slices_.at(axis) : 1;
  }

  // The last axis that it is sliced along, such as `head` after `batch`, keeps its slices longest. An array
  // of little worth is nearly gone before it takes a choice away from all the others.
  void shrink(Array& array) {
    const AxisOrder choices = choices_of(array);
    const auto fewest = [&](AxisId axis) -> std::int64_t {
      if (array.side <= (array.worth > 1 ? kFairSide / 2 : kFairSide / 4)) return 1;
      if (axis != choices.back()) return 2;
      const std::int64_t size = graph_.axes.size(axis);
      return size > kMostSlices || (size > kMostSlices / 2 && array.side <= kFairSide) ? 4 : kMostSlices;
    };
    const auto spare =
        std::ranges::find_if(choices, [&](AxisId axis) { return slices(axis) > fewest(axis); });
    if (spare != choices.end()) {
      slices_[*spare] = std::max(slices(*spare) / 2, fewest(*spare));
      return lay_out();
    }
    array.side -= 2;
    lay_out(array);
  }

  void lay_out() {
    for (Array& array : arrays_) lay_out(array);
  }

  // All of a small array. Of any other, the corner of each slice.
  void lay_out(Array& array) const {
    const flow::Value& value = flow_[array.value];
    const std::vector<std::int64_t> sizes = graph_.axes.shape(value.axes);
    const std::int64_t volume = graph_.axes.volume(AxisSet(value.axes));
    const bool is_small = volume <= array.side * array.side / 4 &&
                          std::ranges::count_if(sizes, [](std::int64_t size) { return size > 1; }) <= 4 &&
                          std::ranges::all_of(sizes, [&](std::int64_t size) { return size <= array.side; });
    const AxisOrder choices = is_small ? AxisOrder() : sliced_axes(graph_.axes, value.axes);

    Panel& panel =
        array.panel = {.value = array.value, .tap = {value.node, choices}, .choices = choices.size()};
    for (const AxisId axis : choices) panel.tap.extents.push_back(slices(axis));
    const std::int64_t all_slices = std::accumulate(panel.tap.extents.begin(), panel.tap.extents.end(),
                                                    std::int64_t{1}, std::multiplies());
    for (const AxisId axis : value.axes) {
      if (std::ranges::count(choices, axis) > 0) continue;
      panel.tap.axes.push_back(axis);
      panel.tap.extents.push_back(std::min(graph_.axes.size(axis), array.side));
    }
    arrange(panel, volume, value.symbol.valid());
    // The padding of an axis that a loop counts would spoil a summary.
    const bool is_padded =
        std::ranges::any_of(value.axes, [&](AxisId axis) { return is_counted(flow_.record->axes, axis); });
    panel.tap.summarised =
        panel.sliced && !is_padded && static_cast<double>(volume) * array.iterations <= kMostSummarised;

    // A tour marks each cell of the first slice at each of its stops.
    const auto snapshots = static_cast<std::int64_t>(std::min<double>(array.iterations, kMostSnapshots));
    array.bytes = panel.count() * (all_slices * snapshots * (panel.is_exact() ? kBytesPerNumber : 1) +
                                   (may_tour_ ? kMostSnapshots : 0));
  }

  const flow::Flow& flow_;
  const Graph& graph_;
  LoopNest nest_;
  bool may_tour_;
  std::set<record::SymbolId> headlines_ = headline_arrays(*flow_.record);
  std::set<ArrayKey> wanted_;
  std::vector<Array> arrays_;
  std::map<AxisId, std::int64_t> slices_;  // how many are kept, along each axis that is offered
};

}  // namespace

std::set<record::SymbolId> headline_arrays(const record::Record& record) {
  std::set<record::SymbolId> names;
  for (const record::Statement& statement : record.statements) {
    if (!statement.headline || !statement.target.valid()) continue;
    for (const record::SymbolId name : record::assigned(record, statement.target)) {
      if (!record[name].value.axes.empty()) names.insert(name);
    }
  }
  return names;
}

bool shows_window(const flow::Flow& flow) {
  const auto is_window = [](const flow::Step& step) {
    return step.headline && step.is(record::Kind::Window);
  };
  return std::ranges::any_of(flow.steps, is_window) && !headline_arrays(*flow.record).empty();
}

flow::Leaves values_with_room(const dataflow::Chart& chart) {
  flow::Leaves values;
  for (const dataflow::Chart::Node& node : chart.nodes) {
    if (node.is_operation() && (chart.nodes.size() > kMostNodesForAll || node.values.size() > 1)) continue;
    std::copy_n(node.values.begin(), std::min(node.values.size(), kMostLeaves), std::back_inserter(values));
  }
  return values;
}

void arrange(Panel& panel, std::int64_t volume, bool is_named) {
  std::vector<std::int64_t> shown(panel.tap.extents.begin() + static_cast<std::ptrdiff_t>(panel.choices),
                                  panel.tap.extents.end());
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
  constexpr double kCaptionWidth = 88;
  const auto length = [](std::int64_t count, std::int64_t each, double side) {
    return static_cast<double>(count * each) * side + static_cast<double>(count - 1) * kBlockGap;
  };
  const double width = length(blocks.columns, cells.columns, cell.width);
  const double height = length(blocks.rows, cells.rows, cell.height);
  if (digits) return {width, height};
  return {std::max(width, kCaptionWidth), height + 2 + (sliced ? 3 : 1) * kCaptionLine};
}

std::vector<Panel> choose_panels(const dataflow::Chart& chart, const Program& program, std::int64_t budget) {
  return Chooser(chart, program).choose(budget);
}

}  // namespace rosetta::page
