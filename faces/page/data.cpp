#include "faces/page/data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <tuple>

#include "faces/flow/caption.h"
#include "faces/math/math.h"
#include "faces/page/listings.h"
#include "faces/walk.h"

namespace rosetta::page {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMostSymbols = 2000;
constexpr std::size_t kMostInCallout = 4;
constexpr std::size_t kMostListed = 8;  // labels of an axis, or parts of a tuple

// As one text, to the digits that the page can show: JSON has no infinities, and would spell each number out.
std::string numbers(const std::vector<double>& values) {
  std::vector<std::string> words;
  for (const double value : values) {
    if (is_absent(value)) {
      words.emplace_back("_");
      continue;
    }
    const bool is_whole = std::abs(value) < 1e9 && value == std::trunc(value);
    words.push_back(is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.5g}", value));
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string listed(std::vector<std::string> words) {
  if (words.size() > kMostListed) {
    words.resize(kMostListed);
    words.back() = "…";
  }
  return fmt::to_string(fmt::join(words, ", "));
}

std::string type_text(const record::Record& record, const record::Value& value) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    const std::string part = value.parts[i].is_tuple() ? "(…)" : type_text(record, value.parts[i]);
    parts.push_back(value.fields.empty() ? part : value.fields[i] + ": " + part);
  }
  if (value.is_tuple()) return "(" + listed(parts) + ")";
  if (value.axes.empty()) return "scalar";
  for (const AxisId axis : value.axes)
    parts.push_back(fmt::format("{}{}{}", record.axes[axis].name, record.axes.varies(axis) ? "≤" : "=",
                                record.axes.size(axis)));
  for (const AxisId axis : value.virtual_axes) parts.push_back("(" + record.axes[axis].name + ")");
  if (value.repeats_over_any) parts.emplace_back("…");
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string axis_text(const StoneData& stone, AxisId id) {
  const AxisTable& written = stone.flow.record->axes;
  const Axis& axis = written[id];
  if (!axis.size) return "no size";
  if (written.varies(id)) {
    const bool is_chosen = !is_counted(written, id) && !stone.graph.axes.varies(id);
    return fmt::format("size at most {}{}", *axis.size,
                       is_chosen ? fmt::format("; {} here", stone.graph.axes.size(id)) : "");
  }
  return fmt::format("size {}{}", *axis.size, axis.labels.empty() ? "" : ": " + listed(axis.labels));
}

// A function's parameter is only another word for what its first call was given.
std::vector<std::size_t> panels_of_arguments(const StoneData& stone, record::SymbolId parameter) {
  std::vector<std::size_t> found;
  for (const Leaf& leaf : leaves_of((*stone.flow.record)[parameter].value)) {
    NodeId node = leaf.type->node;
    if (node.valid() && stone.graph[node].is<op::Variable>()) node = stone.graph[node].operands[0];
    const auto panel = std::ranges::find_if(stone.panels, [&](const Panel& one) {
      return one.tap.node == node && AxisSet(one.tap.axes) == AxisSet(leaf.type->axes);
    });
    if (panel != stone.panels.end() && found.size() < kMostInCallout)
      found.push_back(panel - stone.panels.begin());
  }
  return found;
}

// The panels that a name's callout shows. Of weights and tuples, that is one version: the one that the
// scrubber's step starts with. Of any other name, it is each assignment.
std::vector<std::size_t> panels_of(const StoneData& stone, record::SymbolId symbol) {
  const auto value = [&](std::size_t panel) -> const flow::Value& {
    return stone.flow[stone.panels[panel].value];
  };
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < stone.panels.size(); ++i) {
    if (value(i).symbol == symbol && value(i).indices.empty()) found.push_back(i);
  }
  if (found.empty()) return panels_of_arguments(stone, symbol);
  std::ranges::stable_sort(found, {}, [&](std::size_t panel) { return value(panel).node; });

  const auto is_carried = [&](std::size_t panel) {
    NodeId node = value(panel).node;
    while (stone.graph[node].is<op::Variable>()) node = stone.graph[node].operands[0];
    return stone.graph[node].is<op::Carried>();
  };
  const auto rank = [&](std::size_t panel) {
    const bool moves = stone.sightings.snapshots[panel].size() > 1;
    return std::tuple(moves, moves && is_carried(panel), value(panel).first_leaf);
  };
  const std::size_t chosen = std::ranges::max(found, {}, rank);
  const flow::Value& current = value(chosen);
  if (!current.field.empty() || (current.trained && is_carried(chosen))) {
    std::erase_if(found, [&](std::size_t panel) { return value(panel).first_leaf != current.first_leaf; });
  } else if (!std::ranges::all_of(found, is_carried)) {
    std::erase_if(found, is_carried);
  }
  found.resize(std::min(found.size(), kMostInCallout));
  return found;
}

// "line 12", if a statement assigns this node.
std::string place_of(const record::Record& record, const flow::Value& value) {
  const auto assigns = [&](const record::Statement& statement) {
    return statement.target.valid() && record.sources.contains(statement.span.file) &&
           std::ranges::count(record::assigned(record, statement.target), value.symbol) > 0 &&
           std::ranges::any_of(leaves_of(record[statement.target].value),
                               [&](const Leaf& leaf) { return leaf.type->node == value.node; });
  };
  const auto found = std::ranges::find_if(record.statements, assigns);
  return found == record.statements.end() ? "" : fmt::format("line {}", line_number(record, found->span));
}

Json symbol_json(const StoneData& stone, record::SymbolId id) {
  const record::Record& record = *stone.flow.record;
  using enum record::Role;
  constexpr std::array kRoles = {"input", "parameter", "result", "axis", "function", "operator"};
  const record::Symbol& symbol = record[id];
  Json json = {
      {"role", kRoles.at(static_cast<std::size_t>(symbol.role))}, {"name", symbol.name}, {"doc", symbol.doc}};
  if (!symbol.spelling.empty()) json["mathml"] = math::mathml_symbol(record, id);
  if (symbol.role == Axis) json["type"] = axis_text(stone, symbol.axis);
  if (symbol.role == Input || symbol.role == Parameter || symbol.role == Result)
    json["type"] = type_text(record, symbol.value);
  for (const std::size_t panel : panels_of(stone, id)) {
    const flow::Value& value = stone.flow[stone.panels[panel].value];
    json["values"].push_back(
        {{"panel", panel}, {"label", value.field.empty() ? place_of(record, value) : value.field}});
  }
  return json;
}

// A character for each cell's colour: `P` for 0, and up to 43 either side of it. panel.js reads it.
std::string shades(const std::vector<double>& cells, double scale) {
  constexpr double kLevels = 43;
  std::string text;
  for (const double cell : cells) {
    text += is_absent(cell) ? ' '
            : std::isnan(cell)
                ? '!'
                : static_cast<char>('P' + std::lround(kLevels * std::clamp(cell / scale, -1.0, 1.0)));
  }
  return text;
}

// The least, the mean and the greatest: of the whole array if the run found them, and else of these cells.
std::string summary(const Snapshot& snapshot) {
  if (const auto& whole = snapshot.summary) return numbers({whole->least, whole->mean, whole->greatest});
  std::vector<double> cells = snapshot.cells;
  std::erase_if(cells, is_absent);
  if (cells.empty()) return "";
  const double mean = std::accumulate(cells.begin(), cells.end(), 0.0) / static_cast<double>(cells.size());
  if (std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); }))
    return numbers({mean, mean, mean});
  return numbers({std::ranges::min(cells), mean, std::ranges::max(cells)});
}

Json panel_json(const StoneData& stone, const Panel& panel, const std::vector<Snapshot>& snapshots) {
  double scale = 0;  // one for all moments and slices, so that change shows
  for (const Snapshot& snapshot : snapshots) {
    for (const double cell : snapshot.cells)
      scale = std::isfinite(cell) ? std::max(scale, std::abs(cell)) : scale;
  }
  if (scale == 0) scale = 1;
  Json json = {{"blocks", {panel.blocks.rows, panel.blocks.columns}},
               {"cells", {panel.cells.rows, panel.cells.columns}},
               {"cell", {panel.cell.width, panel.cell.height}},
               {"width", panel.size().width},
               {"gap", Panel::kBlockGap},
               {"line", Panel::kCaptionLine},
               {"digits", panel.digits},
               {"exact", panel.is_exact()},
               {"sliced", panel.sliced},
               {"summarised", panel.tap.summarised},
               {"scale", scale},
               {"choices", panel.choices},
               {"axes", Json::array()}};
  for (std::size_t i = 0; i < panel.tap.axes.size(); ++i) {
    const Axis& axis = stone.graph.axes[panel.tap.axes[i]];
    Json entry = {{"id", panel.tap.axes[i].value},
                  {"name", stone.flow.record->axes[panel.tap.axes[i]].name},
                  {"size", stone.graph.axes.size(panel.tap.axes[i])},
                  {"kept", panel.tap.extents[i]}};
    if (i < panel.choices && !axis.labels.empty())
      entry["labels"] = std::vector(axis.labels.begin(), axis.labels.begin() + panel.tap.extents[i]);
    json["axes"].push_back(entry);
  }
  for (const Snapshot& snapshot : snapshots) {
    json["snapshots"].push_back(panel.is_exact() ? numbers(snapshot.cells) : shades(snapshot.cells, scale));
    if (!panel.digits) json["summaries"].push_back(summary(snapshot));
  }
  return json;
}

Json curve_json(const StoneData& stone, std::size_t index) {
  const record::Record& record = *stone.flow.record;
  const LossCurve& curve = stone.sightings.curves[index];
  Json loops = Json::array();
  for (const AxisId axis : curve.loops) {
    loops.push_back({{"name", record.axes[axis].name},
                     {"size", stone.graph.axes.size(axis)},
                     {"symbol", flow::axis_symbol(record, axis).value}});
  }
  Json lines = Json::array();
  lines.push_back({{"name", "loss"}, {"steps", curve.steps}, {"values", numbers(curve.losses)}});
  for (const Series& series : stone.series) {
    if (series.curve != index) continue;
    lines.push_back({{"name", series.name},
                     {"symbol", series.symbol.value},
                     {"steps", series.steps},
                     {"values", numbers(series.values)}});
  }
  return {{"loops", loops}, {"series", lines}};
}

Json tour_json(const Tour& tour, const Sightings& sightings) {
  const std::vector<double>& cells = sightings.snapshots[tour.result][0].cells;
  Json stops = Json::array();
  for (const Tour::Stop& stop : tour.stops)
    stops.push_back({{"name", stop.name}, {"value", numbers({cells[stops.size()]})}, {"lit", stop.lit}});
  return stops;
}

}  // namespace

std::string to_json(const StoneData& stone) {
  constexpr std::size_t kMostCurves = 6;
  const record::Record& record = *stone.flow.record;
  Json json = {{"name", stone.name},
               {"title", stone.title},
               {"fused", stone.fused},
               {"blurb", record.blurb},
               {"moments", stone.sightings.moments},
               {"symbols", Json::object()},
               {"panels", Json::array()},
               {"curves", Json::array()}};
  for (const record::SymbolId symbol : stone.symbols) {
    if (json["symbols"].size() < kMostSymbols)
      json["symbols"][std::to_string(symbol.value)] = symbol_json(stone, symbol);
  }
  for (std::size_t i = 0; i < stone.panels.size(); ++i)
    json["panels"].push_back(panel_json(stone, stone.panels[i], stone.sightings.snapshots.at(i)));
  for (std::size_t i = 0; i < std::min(stone.sightings.curves.size(), kMostCurves); ++i)
    json["curves"].push_back(curve_json(stone, i));
  if (stone.tour && (stone.tour->slides || stone.sightings.curves.empty()))
    json["tour"] = tour_json(*stone.tour, stone.sightings);

  std::string safe;
  for (const char byte : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    byte == '<' ? safe += "\\u003c" : safe += byte;
  }
  return safe;
}

}  // namespace rosetta::page
