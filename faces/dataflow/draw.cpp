#include <algorithm>
#include <cmath>

#include "faces/dataflow/dataflow.h"
#include "faces/drawing/layout.h"
#include "faces/flow/caption.h"

namespace rosetta::dataflow {
namespace {

using namespace drawing;

constexpr std::size_t kMostParts = 1200;
constexpr double kNameSize = 16;
constexpr double kTitleSize = 14;
constexpr double kSmallSize = 11;
constexpr double kSmallLine = 12;
constexpr double kTitleLine = 18;
constexpr double kPadding = 5;
constexpr double kLabelMargin = 3;

Size block_size(const std::vector<Text>& lines) {
  Size size = {0, kSmallLine * static_cast<double>(lines.size())};
  for (const Text& line : lines) size.width = std::max(size.width, line.width(kSmallSize));
  return size;
}

// Gives the y below the last line.
double write_block(Canvas& canvas, const std::vector<Text>& lines, Point top_centre) {
  for (const Text& line : lines) {
    canvas.text(line, {top_centre.x, top_centre.y + kSmallLine / 2}, kSmallSize);
    top_centre.y += kSmallLine;
  }
  return top_centre.y;
}

// A node's title, then its details, then the panels of its values, side by side under their fields.
class Card {
 public:
  Card(const Chart& chart, const Chart::Node& node, const Options& options) : node_(node) {
    for (const flow::ValueId value : node.values) {
      const auto found = options.panels.find(value);
      if (found == options.panels.end()) continue;
      const std::string field = node.values.size() > 1 ? chart.flow[value].field : "";
      const Text caption = field.empty() ? Text() : Text(field).inked(Ink::Muted);
      const Size size = {std::max(found->second.width, caption.width(kSmallSize)),
                         found->second.height + (field.empty() ? 0 : kSmallLine)};
      row_ = {row_.width + size.width + (panels_.empty() ? 0 : kPadding), std::max(row_.height, size.height)};
      panels_.push_back({value, caption, found->second, size.width});
    }
  }

  [[nodiscard]] Size size() const {
    const Size details = block_size(node_.details);
    const double words = std::max(node_.title.width(title_size()), details.width) + 14;
    const double height = kTitleLine + details.height + row_.height + 2 * kPadding;
    return {std::max({words, row_.width + 2 * kPadding, kTitleLine + 2 * kPadding}),
            height + (panels_.empty() ? 0 : 1)};
  }

  // An operation with only a sign in it.
  [[nodiscard]] bool is_round() const {
    return node_.is_operation() && std::max(size().width, size().height) == kTitleLine + 2 * kPadding;
  }

  void draw(Canvas& canvas, Box box) const {
    const double radius = !node_.is_operation() ? 2 : panels_.empty() ? kTitleLine / 2 + kPadding : 9;
    canvas.box(box, radius, node_.pen, node_.symbol);
    const double centre = box.centre().x;
    canvas.text(node_.title, {centre, box.top + kPadding + kTitleLine / 2}, title_size());
    const double top = write_block(canvas, node_.details, {centre, box.top + kPadding + kTitleLine}) + 1;

    double left = centre - row_.width / 2;
    for (const Panel& panel : panels_) {
      const double middle = left + panel.room / 2;
      const double y =
          panel.caption.empty() ? top : write_block(canvas, {panel.caption}, {middle, top - 1}) + 1;
      canvas.panel(Box::around({middle, y + panel.size.height / 2}, panel.size), panel.value.index());
      left += panel.room + kPadding;
    }
  }

 private:
  struct Panel {
    flow::ValueId value;
    Text caption;
    Size size;
    double room = 0;
  };

  [[nodiscard]] double title_size() const { return node_.is_operation() ? kTitleSize : kNameSize; }

  const Chart::Node& node_;
  std::vector<Panel> panels_;
  Size row_;
};

// What a layout costs: its nodes and edges, with a long edge counted once for every few ranks that it
// crosses.
std::size_t count_parts(const Chart& chart) {
  constexpr std::size_t kRanksPerPart = 4;
  std::vector<std::size_t> ranks(chart.nodes.size());
  std::size_t parts = chart.nodes.size() + chart.edges.size();
  for (const Chart::Edge& edge : chart.edges) {  // they are in the order of the program
    if (!edge.feedback) ranks[edge.to] = std::max(ranks[edge.to], ranks[edge.from] + 1);
  }
  for (const Chart::Edge& edge : chart.edges) {  // a source stands just before its first reader
    if (ranks[edge.from] == 0 && ranks[edge.to] > 0) ranks[edge.from] = ranks[edge.to] - 1;
    const auto [first, last] = std::minmax(ranks[edge.from], ranks[edge.to]);
    parts += (last - first) / kRanksPerPart;
  }
  return parts;
}

ClusterId cluster_of(flow::GroupId group) { return group.valid() ? ClusterId(group.index()) : ClusterId(); }

Sketch sketch_of(const Chart& chart, const std::vector<Card>& cards, const Options& options) {
  Sketch sketch = {.flow = options.downwards ? Sketch::Flow::Downwards : Sketch::Flow::Rightwards,
                   .rank_gap = 16,
                   .hurried = count_parts(chart) > kMostParts / 2};
  for (std::size_t i = 0; i < chart.flow.groups.size(); ++i) {
    const Text title = flow::group_title(chart.flow, flow::GroupId(i));
    sketch.clusters.push_back(
        {cluster_of(chart.flow.groups[i].parent), {title.width(kTitleSize), kTitleSize}});
  }
  for (std::size_t i = 0; i < cards.size(); ++i) {
    sketch.nodes.push_back({cards[i].size(), cluster_of(chart.nodes[i].group), cards[i].is_round()});
  }
  for (const Chart::Edge& edge : chart.edges) {
    Size label = block_size(edge.lines);
    if (label.width > 0) label = {label.width + 2 * kLabelMargin, label.height + 2 * kLabelMargin};
    const bool names_a_result = chart.nodes[edge.from].is_operation() && !chart.nodes[edge.to].is_operation();
    const int weight = edge.feedback ? 1 : names_a_result ? 8 : 2;
    sketch.edges.push_back(
        {.from = edge.from, .to = edge.to, .label = label, .weight = weight, .backwards = edge.backwards});
  }
  return sketch;
}

void draw_edge(Canvas& canvas, const Chart::Edge& edge, const Layout::Edge& route) {
  canvas.curve(route.curve, edge.feedback ? Pen::Feedback : Pen::Edge);
  const Point base = route.curve.points.back();
  const Point along = route.tip - base;
  const Point across = 0.42 * Point{-along.y, along.x};
  canvas.polygon({route.tip, base + across, base - across}, Pen::Arrow);
  write_block(canvas, edge.lines, {route.label.x, route.label.y - block_size(edge.lines).height / 2});
}

}  // namespace

bool can_draw(const Chart& chart) { return count_parts(chart) <= kMostParts; }

Canvas draw(const Chart& chart, const Options& options) {
  flow::check_size("dataflow", count_parts(chart), kMostParts);
  std::vector<Card> cards;
  for (const Chart::Node& node : chart.nodes) cards.emplace_back(chart, node, options);
  const Layout layout = lay_out(sketch_of(chart, cards, options));

  Canvas canvas;
  for (std::size_t i = 0; i < layout.clusters.size(); ++i) {
    if (!layout.clusters[i]) continue;
    const Box box = *layout.clusters[i];
    canvas.ground(box, chart.flow.groups[i].is_loop() ? Pen::Loop : Pen::Call);
    canvas.text(flow::group_title(chart.flow, flow::GroupId(i)), {box.left + 8, box.top + 12}, kTitleSize,
                Anchor::Start);
  }
  for (std::size_t i = 0; i < chart.edges.size(); ++i) draw_edge(canvas, chart.edges[i], layout.edges[i]);
  for (std::size_t i = 0; i < cards.size(); ++i) cards[i].draw(canvas, layout.nodes[i]);
  return canvas;
}

}  // namespace rosetta::dataflow
