#include "faces/page/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "faces/circuit/circuit.h"
#include "faces/dataflow/dataflow.h"
#include "faces/markup.h"
#include "faces/page/data.h"
#include "faces/page/lengths.h"
#include "faces/page/listings.h"

namespace rosetta::embedded {
std::string_view page_frame();
}

namespace rosetta::page {
namespace {

constexpr std::int64_t kMostNumbers = 240'000;
constexpr int kWideLetters = 60;
constexpr int kNarrowLetters = 26;
constexpr double kWideCircuit = 900;
constexpr double kNarrowCircuit = 330;

std::string view(std::string_view name, const std::string& html) {
  return fmt::format("<template data-view=\"{}\">{}</template>\n", name, html);
}

std::string note(std::string_view words) {
  return fmt::format(R"(<p class="note">{}</p>)", escape_markup(words));
}

// A figure that is too large leaves the other faces standing.
std::string figure(const std::function<drawing::Canvas()>& draw, std::string_view title) {
  try {
    return draw().svg(title, drawing::Fonts::OfThePage);
  } catch (const Error& error) {
    return note(fmt::format("Not drawn: {}.", error.what()));
  }
}

std::string name_of(math::Style style) {
  return style == math::Style::Index ? "index" : style == math::Style::Ledger ? "ledger" : "short";
}

std::string text_views(const record::Record& record) {
  std::string html = view("m", source_face(record));
  for (const math::Style style : {math::Style::Index, math::Style::Ledger, math::Style::Short}) {
    html += view(name_of(style) + " wide", math_face(record, style, kWideLetters));
    html += view(name_of(style) + " narrow", math_face(record, style, kNarrowLetters));
  }
  return html;
}

std::string figure_views(const dataflow::Chart& chart, const StoneData& data, flow::Selection selection,
                         const std::string& remark) {
  dataflow::Options options;
  for (const Panel& panel : data.panels) options.panels[panel.value] = panel.size();
  std::string html;
  for (const bool narrow : {false, true}) {
    options.downwards = narrow;
    const std::string shape = narrow ? " narrow" : " wide";
    const auto circuit = [&] {
      return circuit::draw(*chart.flow.record, selection, narrow ? kNarrowCircuit : kWideCircuit).canvas;
    };
    html +=
        view("dataflow" + shape, remark + figure([&] { return dataflow::draw(chart, options); }, data.title));
    html += view("circuit" + shape, figure(circuit, data.title));
  }
  return html;
}

// Users' text is escaped, so the attribute is never theirs.
std::set<record::SymbolId> symbols_in(std::string_view html) {
  constexpr std::string_view kAttribute = "data-symbol=\"";
  std::set<record::SymbolId> symbols;
  for (auto at = html.find(kAttribute); at != std::string_view::npos; at = html.find(kAttribute, at + 1)) {
    record::SymbolId symbol;
    std::from_chars(&html[at + kAttribute.size()], html.data() + html.size(), symbol.value);
    if (symbol.valid()) symbols.insert(symbol);
  }
  return symbols;
}

}  // namespace

Stone make_stone(const record::Record& record, const Program& program, const StoneOptions& options,
                 const Observe& observe) {
  const dataflow::Chart chart = dataflow::make_chart(record, options.selection);
  StoneData data = {.flow = chart.flow,
                    .run_axes = program.graph.axes,
                    .title = record.title.empty() ? options.name : record.title};
  std::string remark;
  const auto unbound = std::ranges::find_if(program.inputs, [](const Input& input) { return !input.data; });
  if (unbound != program.inputs.end()) {
    remark =
        note(fmt::format("To see numbers, give the input {0} its data: --in {0}=FILE.", unbound->port.name));
  } else {
    if (dataflow::can_draw(chart))
      data.panels = choose_panels(chart, program, kMostNumbers / static_cast<std::int64_t>(options.stones));
    std::vector<Tap> taps;
    for (const Panel& panel : data.panels) taps.push_back(panel.tap);
    const Graph graph = program.graph;  // the run rewrites the program's own
    const Lengths lengths(chart.flow, graph, taps);
    data.sightings = observe(taps);
    lengths.fit(data.panels, data.sightings);
    data.tour = make_tour(chart.flow, graph, data.panels);
  }

  const std::string views = text_views(record) + figure_views(chart, data, options.selection, remark);
  data.symbols = symbols_in(views);
  return {data.title,
          fmt::format(
              "<div class=\"stone-data\" hidden>\n<script type=\"application/json\">{}</script>\n{}</div>\n",
              to_json(data), views)};
}

std::string document(const std::vector<Stone>& stones, math::Style style) {
  std::string html(embedded::page_frame());
  std::string all;
  for (const Stone& stone : stones) all += stone.html;
  // The later place first, so that no search passes over users' text.
  const auto fill = [&](std::string_view place, const std::string& with) {
    html.replace(html.find(place), place.size(), with);
  };
  fill("{{stones}}", all);
  fill("{{style}}", name_of(style));
  fill("{{title}}", escape_markup(stones.size() == 1 ? stones[0].title : "Rosetta M"));
  return html;
}

}  // namespace rosetta::page
