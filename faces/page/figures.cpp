#include "faces/page/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "faces/circuit/circuit.h"
#include "faces/dataflow/dataflow.h"
#include "faces/page/html.h"

namespace rosetta::page {
namespace {

using Calls = std::map<std::string, flow::View::Calls>;
using enum flow::View::Calls;

constexpr double kWideCircuit = 1200;
constexpr double kNarrowCircuit = 330;
constexpr std::size_t kMostLayouts = 16;           // that are tried, of one figure
constexpr std::size_t kMostNarrowBytes = 200'000;  // a larger figure is panned, on a phone too

struct Layout {
  std::string html;
  Calls calls;                                // how each function that it calls is drawn
  std::map<std::string, std::size_t> panels;  // by the id of the value
};
using Draw = std::function<Layout(const flow::View& view, bool is_narrow)>;

Calls calls_in(const flow::Flow& flow) {
  Calls calls;
  const auto note = [&](flow::GroupId group, flow::View::Calls how) {
    const std::string name = flow.function_name(group);
    if (!name.empty() && !flow[group].is_definition && (how == Closed || !calls.contains(name)))
      calls[name] = how;
  };
  for (const flow::Step& step : flow.steps) {
    if (step.closed.valid()) note(step.closed, Closed);
    for (flow::GroupId group = step.group; group.valid(); group = flow[group].parent) note(group, Open);
  }
  return calls;
}

// A figure that is too large leaves the other faces standing.
Layout attempt(const Draw& draw, const flow::View& view, bool is_narrow) {
  try {
    return draw(view, is_narrow);
  } catch (const Error& error) {
    return {.html = note(fmt::format("Not drawn: {}.", error.what()))};
  }
}

std::string view_of(const std::string& name, const Layout& layout) {
  nlohmann::json json = {{"panels", layout.panels}, {"open", nlohmann::json::object()}};
  for (const auto& [function, how] : layout.calls) json["open"][function] = how == Open;
  return view(name, layout.html, json.dump());
}

// The choices that are one click away from a layout.
std::vector<Calls> neighbours(const Calls& chosen, const Layout& layout) {
  std::vector<Calls> all;
  for (const auto& [function, how] : layout.calls) {
    Calls& next = all.emplace_back(chosen);
    if (next.erase(function) == 0) next[function] = how == Open ? Closed : Open;
  }
  return all;
}

std::string layouts(const std::string& name, const Draw& draw, flow::View view, std::size_t bytes) {
  const Layout first = attempt(draw, view, false);
  std::string html = view_of(name + " wide", first);
  if (first.html.size() <= kMostNarrowBytes) html += view_of(name + " narrow", attempt(draw, view, true));

  const std::vector<Calls> nearest = neighbours({}, first);
  std::deque<Calls> waiting(nearest.begin(), nearest.end());
  std::set<Calls> tried = {{}};
  std::set<Calls> drawn = {first.calls};
  for (; !waiting.empty() && tried.size() < kMostLayouts && bytes > 0; waiting.pop_front()) {
    view.calls = waiting.front();
    if (!tried.insert(view.calls).second) continue;
    const Layout layout = attempt(draw, view, false);
    if (layout.calls.empty() || !drawn.insert(layout.calls).second) continue;
    html += view_of(name + " wide", layout);
    bytes -= std::min(bytes, layout.html.size());
    std::ranges::copy(neighbours(view.calls, layout), std::back_inserter(waiting));
  }
  return html;
}

}  // namespace

std::string figure_views(const dataflow::Chart& chart, const FigureOptions& options) {
  const record::Record& record = *chart.flow.record;
  std::map<ArrayKey, std::size_t> panels;
  for (std::size_t i = 0; i < options.panels.size(); ++i)
    panels[key_of(chart.flow[options.panels[i].value])] = i;

  const Draw dataflow = [&](const flow::View& view, bool is_narrow) {
    const dataflow::Chart own = dataflow::make_chart(record, view);
    Layout layout = {.calls = calls_in(own.flow)};
    dataflow::Options drawing = {.downwards = is_narrow};
    for (const flow::ValueId value : values_with_room(own)) {
      const auto panel = panels.find(key_of(own.flow[value]));
      if (panel == panels.end()) continue;
      drawing.panels[value] = options.panels[panel->second].size();
      layout.panels[std::to_string(value.value)] = panel->second;
    }
    layout.html = options.remark + dataflow::draw(own, drawing).svg(options.title, drawing::Fonts::OfThePage);
    return layout;
  };
  const auto circuit = [&](const cost::Fusion* fusion) -> Draw {
    return [&, fusion](const flow::View& view, bool is_narrow) {
      const circuit::Circuit drawn =
          circuit::draw(record, view, is_narrow ? kNarrowCircuit : kWideCircuit, fusion);
      return Layout{drawn.canvas.svg(options.title, drawing::Fonts::OfThePage), calls_in(drawn.flow)};
    };
  };
  const std::size_t bytes = options.bytes / 3;
  return layouts("dataflow", dataflow, options.view, bytes) +
         layouts("circuit", circuit(nullptr), options.view, bytes) +
         (options.fusion != nullptr ? layouts("fusion", circuit(options.fusion), options.view, bytes) : "");
}

}  // namespace rosetta::page
