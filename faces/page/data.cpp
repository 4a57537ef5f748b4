#include "faces/page/data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "faces/flow/caption.h"
#include "faces/math/math.h"
#include "faces/page/lengths.h"
#include "faces/walk.h"

namespace rosetta::page {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMostSymbols = 2000;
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
    const bool is_chosen = !is_counted(written, id) && !stone.run_axes.varies(id);
    return fmt::format("size at most {}{}", *axis.size,
                       is_chosen ? fmt::format("; {} here", stone.run_axes.size(id)) : "");
  }
  return fmt::format("size {}{}", *axis.size, axis.labels.empty() ? "" : ": " + listed(axis.labels));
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
  return json;
}

Json panel_json(const Panel& panel, const std::vector<Snapshot>& snapshots) {
  Json json = {{"id", panel.value.value},
               {"blocks", {panel.blocks.rows, panel.blocks.columns}},
               {"cells", {panel.cells.rows, panel.cells.columns}},
               {"cell", {panel.cell.width, panel.cell.height}},
               {"width", panel.size().width},
               {"gap", Panel::kBlockGap},
               {"line", Panel::kCaptionLine},
               {"digits", panel.digits},
               {"sliced", panel.sliced},
               {"snapshots", Json::array()}};
  for (const Snapshot& snapshot : snapshots) {
    json["snapshots"].push_back(numbers(snapshot.cells));
    const auto& all = snapshot.summary;
    if (panel.tap.summarised)
      json["summaries"].push_back(all ? numbers({all->least, all->mean, all->greatest}) : "");
  }
  return json;
}

Json curve_json(const StoneData& stone, const LossCurve& curve) {
  const record::Record& record = *stone.flow.record;
  Json loops = Json::array();
  for (const AxisId axis : curve.loops) {
    loops.push_back({{"name", record.axes[axis].name},
                     {"size", stone.run_axes.size(axis)},
                     {"symbol", flow::axis_symbol(record, axis).value}});
  }
  return {{"loops", loops}, {"steps", curve.steps}, {"losses", numbers(curve.losses)}};
}

Json tour_json(const Tour& tour) {
  Json stops = Json::array();
  for (const Tour::Stop& stop : tour.stops) stops.push_back({{"name", stop.name}, {"lit", stop.lit}});
  return {{"result", tour.result}, {"stops", stops}};
}

}  // namespace

std::string to_json(const StoneData& stone) {
  constexpr std::size_t kMostCurves = 6;
  const record::Record& record = *stone.flow.record;
  Json json = {{"title", stone.title},      {"blurb", record.blurb},   {"moments", stone.sightings.moments},
               {"symbols", Json::object()}, {"panels", Json::array()}, {"curves", Json::array()}};
  for (const record::SymbolId symbol : stone.symbols) {
    if (json["symbols"].size() < kMostSymbols)
      json["symbols"][std::to_string(symbol.value)] = symbol_json(stone, symbol);
  }
  for (std::size_t i = 0; i < stone.panels.size(); ++i) {
    json["panels"].push_back(panel_json(stone.panels[i], stone.sightings.snapshots.at(i)));
  }
  for (const LossCurve& curve : stone.sightings.curves) {
    if (json["curves"].size() < kMostCurves) json["curves"].push_back(curve_json(stone, curve));
  }
  if (stone.tour && (stone.tour->slides || stone.sightings.curves.empty()))
    json["tour"] = tour_json(*stone.tour);

  std::string safe;
  for (const char byte : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    byte == '<' ? safe += "\\u003c" : safe += byte;
  }
  return safe;
}

}  // namespace rosetta::page
