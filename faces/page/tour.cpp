#include "faces/page/tour.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "faces/flow/caption.h"
#include "faces/page/reads.h"

namespace rosetta::page {
namespace {

std::vector<std::int64_t> coordinates_of(const Tap& tap, std::int64_t cell) {
  std::vector<std::int64_t> coordinates(tap.axes.size());
  for (std::size_t i = coordinates.size(); i-- > 0; cell /= tap.extents[i])
    coordinates[i] = cell % tap.extents[i];
  return coordinates;
}

std::string mask(const Panel& panel, const std::vector<Cells>& read) {
  std::string lit;
  for (std::int64_t cell = 0; cell < panel.count(); ++cell) {
    const std::vector<std::int64_t> coordinates = coordinates_of(panel.tap, cell);
    const auto holds = [&](const Cells& cells) {
      for (std::size_t i = 0; i < coordinates.size(); ++i) {
        const auto listed = cells.find(panel.tap.axes[i]);
        if (listed != cells.end() && !listed->second.contains(coordinates[i])) return false;
      }
      return true;
    };
    lit += std::ranges::any_of(read, holds) ? '1' : '0';
  }
  return lit;
}

Tour::Stop make_stop(const flow::Flow& flow, const Graph& graph, const std::vector<Panel>& panels,
                     const Panel& result, std::int64_t cell) {
  const std::vector<std::int64_t> coordinates = coordinates_of(result.tap, cell);
  Cells cells;
  std::vector<std::string> indices;
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    const Axis& axis = graph.axes[result.tap.axes[i]];
    cells[result.tap.axes[i]] = {coordinates[i]};
    const std::string place =
        axis.labels.empty() ? std::to_string(coordinates[i]) : axis.labels[coordinates[i]];
    indices.push_back(axis.name == kUnnamedAxis ? place : axis.name + "=" + place);
  }
  Tour::Stop stop = {.name = flow::value_name(flow, result.value).plain()};
  if (!indices.empty()) stop.name += fmt::format("[{}]", fmt::join(indices, ", "));

  const auto reads = find_reads(graph, result.tap.node, cells);
  for (const Panel& panel : panels) {
    const auto read = reads.find(panel.tap.node);
    stop.lit.push_back(read == reads.end() ? "" : mask(panel, read->second));
  }
  return stop;
}

}  // namespace

std::optional<Tour> make_tour(const flow::Flow& flow, const Graph& graph, const std::vector<Panel>& panels) {
  if (panels.empty()) return {};
  const auto result = std::ranges::max_element(panels, {}, [&](const Panel& panel) {
    const flow::Value& value = flow[panel.value];
    return std::tuple(value.headline && !value.axes.empty(), value.shown, panel.value);
  });
  Tour tour = {.result = static_cast<std::size_t>(result - panels.begin())};
  tour.slides = shows_window(flow) && headline_arrays(*flow.record).contains(flow[result->value].symbol) &&
                !result->sliced;
  for (std::int64_t cell = 0; cell < std::min(result->count(), kMostSnapshots); ++cell) {
    tour.stops.push_back(make_stop(flow, graph, panels, *result, cell));
  }
  return tour;
}

}  // namespace rosetta::page
