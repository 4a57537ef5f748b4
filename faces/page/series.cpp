#include "faces/page/series.h"

#include <algorithm>
#include <set>

#include "faces/walk.h"

namespace rosetta::page {
namespace {

constexpr std::size_t kMostTapped = 32;
constexpr std::size_t kMostPlotted = 8;
constexpr std::int64_t kLongest = 1 << 24;
constexpr std::size_t kMostPoints = 600;

using Points = std::vector<std::pair<std::int64_t, double>>;

// Adds the cells of one snapshot, which was taken at the step `taken`. It holds the iterations of the tap's
// loops, within that step's iteration of any loop around them.
void add_points(Points& points, const Tap& tap, const std::vector<double>& cells, const LossCurve& curve,
                const AxisTable& axes, std::int64_t taken) {
  const std::vector<std::int64_t> sizes = axes.shape(curve.loops);
  const std::vector<std::int64_t> strides = dense_strides(sizes);
  const std::vector<std::int64_t> cell_strides = dense_strides(tap.extents);
  std::vector<std::size_t> depths;
  for (const AxisId axis : tap.axes)
    depths.push_back(std::ranges::find(curve.loops, axis) - curve.loops.begin());

  const std::int64_t span = strides[std::ranges::max(depths)];
  std::int64_t first = taken - taken % span + span - 1;
  for (const std::size_t depth : depths) first -= taken / strides[depth] % sizes[depth] * strides[depth];
  for (std::int64_t cell = 0; cell < std::ssize(cells); ++cell) {
    std::int64_t step = first;
    for (std::size_t i = 0; i < depths.size(); ++i)
      step += cell / cell_strides[i] % tap.extents[i] * strides[depths[i]];
    if (!is_absent(cells[cell])) points.emplace_back(std::min(step, curve.steps.back()), cells[cell]);
  }
}

// Evenly spaced points, and each one that the scrubber stops at.
void thin(Points points, const std::vector<std::int64_t>& moments, Series& series) {
  std::ranges::stable_sort(points, {}, &Points::value_type::first);
  points.erase(std::ranges::unique(points, {}, &Points::value_type::first).begin(), points.end());
  const std::size_t stride = (points.size() + kMostPoints - 1) / kMostPoints;
  auto moment = moments.begin();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto later = std::upper_bound(moment, moments.end(), points[i].first);
    if (i % stride == 0 || i + 1 == points.size() || later != moment) {
      series.steps.push_back(points[i].first);
      series.values.push_back(points[i].second);
    }
    moment = later;
  }
}

}  // namespace

std::vector<Series> find_series(const record::Record& record, const Graph& graph, std::vector<Tap>& taps) {
  const LoopNest nest(graph);
  std::vector<Series> all;
  std::set<record::SymbolId> seen;
  for (const record::Statement& statement : record.statements) {
    if (statement.kind != record::Statement::Kind::Collect) continue;
    const record::SymbolId symbol = record[statement.target].symbol;
    if (!seen.insert(symbol).second) continue;
    for (const auto& [type, field] : leaves_of(record[symbol].value)) {
      const bool is_series = type->axes == statement.axes && type->node.valid() && nest.around(type->node) &&
                             graph.axes.volume(AxisSet(type->axes)) <= kLongest;
      if (!is_series || all.size() == kMostTapped) continue;
      all.push_back({.symbol = symbol, .name = record[symbol].name + field, .tap = taps.size()});
      taps.push_back({type->node, type->axes, graph.axes.shape(type->axes)});
    }
  }
  return all;
}

void plot(std::vector<Series>& all, std::span<const Tap> taps, const Sightings& sightings,
          const Lengths& lengths, const AxisTable& axes) {
  for (Series& series : all) {
    const Tap& tap = taps[series.tap];
    const auto curve = std::ranges::find_if(sightings.curves, [&](const LossCurve& one) {
      return !one.steps.empty() && AxisSet(one.loops).includes(AxisSet(tap.axes));
    });
    if (curve == sightings.curves.end()) continue;
    series.curve = curve - sightings.curves.begin();
    const std::vector<Snapshot>& snapshots = sightings.snapshots[series.tap];
    const bool is_timed = series.curve == 0 && snapshots.size() == sightings.moments.size();
    Points points;
    for (std::size_t i = is_timed || snapshots.empty() ? 0 : snapshots.size() - 1; i < snapshots.size();
         ++i) {
      add_points(points, tap, lengths.present(tap, snapshots[i].cells, sightings, i), *curve, axes,
                 is_timed ? sightings.moments[i] : curve->steps.back());
    }
    thin(std::move(points), series.curve == 0 ? sightings.moments : std::vector<std::int64_t>(), series);
  }
  std::erase_if(all, [](const Series& series) { return series.steps.empty(); });
  all.resize(std::min(all.size(), kMostPlotted));
}

}  // namespace rosetta::page
