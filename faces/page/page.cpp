#include "faces/page/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "base/error.h"
#include "faces/dataflow/dataflow.h"
#include "faces/markup.h"
#include "faces/page/data.h"
#include "faces/page/figures.h"
#include "faces/page/html.h"
#include "faces/page/lengths.h"
#include "faces/page/listings.h"

namespace rosetta::embedded {
std::string_view page_frame();
}

namespace rosetta::page {
namespace {

constexpr std::int64_t kMostNumberBytes = 2'000'000;
constexpr std::size_t kMostLayoutBytes = 1'200'000;
constexpr std::size_t kMostLatexBytes = 100'000;
constexpr int kWideLetters = 60;
constexpr int kNarrowLetters = 26;

const std::map<math::Style, std::string> kStyles = {{math::Style::Index, "index"},
                                                    {math::Style::Matrix, "matrix"},
                                                    {math::Style::Ledger, "ledger"},
                                                    {math::Style::Short, "short"}};

std::string text_views(const record::Record& record, flow::Selection selection) {
  std::string html = view("m", source_face(record));
  for (const auto& [style, name] : kStyles) {
    html += view(name + " wide", math_face(record, style, kWideLetters));
    html += view(name + " narrow", math_face(record, style, kNarrowLetters));
    const std::string latex =
        math::latex(record, {.style = style, .headlines_only = selection == flow::Selection::Headlines});
    if (latex.size() <= kMostLatexBytes) html += view(name + " latex", escape_markup(latex));
  }
  return html;
}

// A program that cannot be planned still has its other faces.
std::optional<cost::Report> add_cost(std::string& views, const record::Record& record,
                                     const StoneOptions& options) {
  if (!options.cost) return std::nullopt;
  try {
    cost::Report report = options.cost();
    views += view("cost", cost_face(record, report));
    return report;
  } catch (const Error& error) {
    views += view("cost", note(fmt::format("Not counted: {}.", error.what())));
    return std::nullopt;
  }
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
  flow::View shown(options.selection);
  shown.weights = options.weights;
  const dataflow::Chart chart = dataflow::make_chart(record, shown);
  std::string views = text_views(record, options.selection);
  const std::optional<cost::Report> report = add_cost(views, record, options);
  StoneData data = {.flow = chart.flow,
                    .graph = program.graph,  // the run rewrites the program's own
                    .name = options.name,
                    .title = record.title.empty() ? options.name : record.title,
                    .fused = options.fused};
  std::string remark;
  const auto unbound = std::ranges::find_if(program.inputs, [](const Input& input) { return !input.data; });
  if (unbound != program.inputs.end()) {
    remark =
        note(fmt::format("To see numbers, give the input {0} its data: --in {0}=FILE.", unbound->port.name));
  } else {
    if (dataflow::can_draw(chart))
      data.panels =
          choose_panels(chart, program, kMostNumberBytes / static_cast<std::int64_t>(options.stones));
    std::vector<Tap> taps;
    for (const Panel& panel : data.panels) taps.push_back(panel.tap);
    const Graph& graph = data.graph;
    data.series = find_series(record, graph, taps);
    const Lengths lengths(chart.flow, graph, taps);
    data.sightings = observe(taps);
    plot(data.series, taps, data.sightings, lengths, graph.axes);
    lengths.fit(data.panels, data.sightings);
    data.tour = make_tour(chart.flow, graph, data.panels);
  }

  views += figure_views(chart, {.view = shown,
                                .panels = data.panels,
                                .fusion = report ? &report->fusion : nullptr,
                                .title = data.title,
                                .remark = remark,
                                .bytes = kMostLayoutBytes / options.stones});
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
  fill("{{style}}", kStyles.at(style));
  fill("{{title}}", escape_markup(stones.size() == 1 ? stones[0].title : "Rosetta M"));
  return html;
}

}  // namespace rosetta::page
