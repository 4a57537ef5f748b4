#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "faces/dataflow/dataflow.h"
#include "faces/flow/caption.h"
#include "faces/markup.h"

namespace rosetta::dataflow {
namespace {

using drawing::Pen;
using drawing::Text;

// For an HTML-like label, in which Graphviz also reads escapes such as \N.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : escape_markup(text))
    safe += byte == '\\' ? std::string(2, byte) : std::string(1, byte);
  return safe;
}

std::string line(const Text& text) {
  std::string html;
  for (const drawing::Run& run : text.runs) {
    std::string words = escaped(run.text);
    if (words.empty()) continue;
    if (run.cut == drawing::Cut::Italic) words = fmt::format("<i>{}</i>", words);
    if (run.level == drawing::Level::Subscript) words = fmt::format("<sub>{}</sub>", words);
    if (run.level == drawing::Level::Superscript) words = fmt::format("<sup>{}</sup>", words);
    html += words;
  }
  return html;
}

std::string lines(const std::vector<Text>& texts) {
  std::string html;
  for (const Text& text : texts) html += (html.empty() ? "" : "<br/>") + line(text);
  return html;
}

std::string colours(Pen pen) {
  return fmt::format(R"(fillcolor="{}", color="{}")", paint(pen).fill, paint(pen).stroke);
}

// What stands directly in a group.
struct Members {
  std::vector<std::size_t> nodes;
  std::set<flow::GroupId> groups;
};

std::string cluster(const Chart& chart, std::map<flow::GroupId, Members>& members, flow::GroupId group,
                    const std::string& indent) {
  std::string dot;
  for (const std::size_t index : members[group].nodes) {
    const Chart::Node& node = chart.nodes[index];
    std::string label = line(node.title);
    if (!node.details.empty())
      label += fmt::format(R"(<br/><font point-size="10">{}</font>)", lines(node.details));
    dot += fmt::format("{}n{} [label=<{}>, style=\"{}\", {}];\n", indent, index, label,
                       node.is_operation() ? "filled,rounded" : "filled", colours(node.pen));
  }
  for (const flow::GroupId inner : members[group].groups) {
    dot +=
        fmt::format("{0}subgraph cluster{1} {{\n{0}  graph [label=<{2}>, style=\"filled,rounded\", {3}];\n",
                    indent, inner.value, line(flow::group_title(chart.flow, inner)),
                    colours(chart.flow[inner].is_call() ? Pen::Call : Pen::Loop));
    dot += cluster(chart, members, inner, indent + "  ") + indent + "}\n";
  }
  return dot;
}

std::string arrow(const Chart::Edge& edge) {
  std::vector<std::string> attributes;
  if (!edge.lines.empty()) attributes.push_back(fmt::format("label=<{}>", lines(edge.lines)));
  if (edge.backwards) attributes.emplace_back("dir=back");
  if (edge.feedback) attributes.emplace_back("style=dashed");
  return fmt::format("  n{} -> n{}{};\n", edge.backwards ? edge.to : edge.from,
                     edge.backwards ? edge.from : edge.to,
                     attributes.empty() ? "" : fmt::format(" [{}]", fmt::join(attributes, ", ")));
}

}  // namespace

std::string dot(const Chart& chart) {
  std::map<flow::GroupId, Members> members;
  for (std::size_t i = 0; i < chart.nodes.size(); ++i) {
    members[chart.nodes[i].group].nodes.push_back(i);
    for (flow::GroupId group = chart.nodes[i].group; group.valid(); group = chart.flow[group].parent) {
      members[chart.flow[group].parent].groups.insert(group);
    }
  }
  std::string text = fmt::format(
      "digraph {{\n"
      "  graph [rankdir=LR, newrank=true, labeljust=l, ranksep=0.3, nodesep=0.2, fontname=Times, "
      "fontsize=12];\n"
      "  node [shape=box, height=0.35, width=0.4, fontname=Times];\n"
      "  edge [arrowsize=0.6, color=\"{}\", fontname=Times, fontsize=10];\n",
      paint(Pen::Edge).stroke);
  text += cluster(chart, members, {}, "  ");
  for (const Chart::Edge& edge : chart.edges) text += arrow(edge);
  return text + "}\n";
}

}  // namespace rosetta::dataflow
