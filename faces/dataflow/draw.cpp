#include <algorithm>

#include "faces/dataflow/dataflow.h"
#include "faces/dataflow/routes.h"
#include "faces/dataflow/rows.h"
#include "faces/drawing/insets.h"
#include "faces/flow/caption.h"

namespace rosetta::dataflow {
namespace {

using namespace drawing;

constexpr std::size_t kMostParts = 1200;
constexpr double kRowGap = 22;
constexpr double kInsetsWidth = 1200;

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

// Paints one row below what the canvas has already.
class Painter {
 public:
  Painter(Canvas& canvas, const flow::Flow& flow, const Network& row, const Options& options)
      : canvas_(canvas),
        flow_(flow),
        row_(row),
        downwards_(options.downwards),
        cards_(make_cards(flow, row, options.panels)),
        grid_(make_grid(flow, row, cards_, downwards_)),
        routes_(route(flow, grid_)) {
    Box extent = Box::none();
    for (const Box box : routes_.cells) extent.include(box);
    for (const std::optional<Box>& box : routes_.frames) extent.include(box.value_or(Box::none()));
    const double top = std::max(canvas.bounds().bottom + kRowGap, 0.0);
    shift_ = (downwards_ ? Point{top, 0} : Point{0, top}) - Point{extent.left, extent.top};
  }

  void paint() {
    for (std::size_t i = 0; i < routes_.frames.size(); ++i) {
      if (const std::optional<Box>& box = routes_.frames[i]) frame(flow::GroupId(i), *box);
    }
    for (const Routes::Line& line : routes_.lines) this->line(line);
    for (std::size_t i = 0; i < grid_.cells.size(); ++i) {
      const Grid::Cell& cell = grid_.cells[i];
      if (cell.kind == Grid::Cell::Kind::Node) cards_[cell.index].draw(canvas_, placed(routes_.cells[i]));
      if (cell.kind == Grid::Cell::Kind::Label) label(cell, routes_.cells[i]);
    }
  }

 private:
  [[nodiscard]] Point placed(Point point) const {
    point = point + shift_;
    return downwards_ ? Point{point.y, point.x} : point;
  }

  [[nodiscard]] Box placed(Box box) const {
    const Point corner = placed(Point{box.left, box.top});
    const Point opposite = placed(Point{box.right, box.bottom});
    return {corner.x, corner.y, opposite.x, opposite.y};
  }

  void frame(flow::GroupId group, Box box) {
    if (flow_[group].is_definition) return;  // one panel holds all its rows
    canvas_.ground(placed(box), flow_[group].is_call() ? Pen::Call : Pen::Loop,
                   {{}, flow_.function_name(group)});
    const Text title = flow::group_title(flow_, group);
    const Point start = placed(Point{box.left, box.top} + kTitlePlace);
    downwards_ ? canvas_.text_downwards(title, start, kTitleSize)
               : canvas_.text(title, start, kTitleSize, Anchor::Start);
  }

  void line(Routes::Line line) {
    for (Point& point : line.curve.points) point = placed(point);
    const Point base = line.curve.points.back();
    // All run the same way, so that the canvas can join those that meet.
    const Point along = base - line.curve.points.front();
    if ((downwards_ ? along.y : along.x) < 0) std::ranges::reverse(line.curve.points);
    canvas_.curve(line.curve, line.feedback ? Pen::Feedback : Pen::Edge);
    if (!line.tip) return;
    const Point tip = placed(*line.tip);
    const Point across = 0.42 * Point{base.y - tip.y, tip.x - base.x};
    canvas_.polygon({tip, base + across, base - across}, Pen::Arrow);
  }

  void label(const Grid::Cell& cell, Box box) {
    const std::vector<Text>& lines = row_.edges[cell.index].lines;
    const Size size = block_size(lines);
    const Point centre =
        placed(Point{box.centre().x, cell.line() - kLabelGap - (downwards_ ? size.width : size.height) / 2});
    write_block(canvas_, lines, {centre.x, centre.y - size.height / 2});
  }

  Canvas& canvas_;
  const flow::Flow& flow_;
  const Network& row_;
  bool downwards_;
  std::vector<Card> cards_;
  Grid grid_;
  Routes routes_;
  Point shift_;
};

}  // namespace

bool can_draw(const Chart& chart) { return count_parts(chart) <= kMostParts; }

Canvas draw(const Chart& chart, const Options& options) {
  flow::check_size("dataflow", count_parts(chart), kMostParts);
  Canvas canvas;
  std::vector<Inset> insets;
  for (const Network& part : split_into_parts(chart)) {
    const flow::GroupId group = chart.flow.definition_around(part.nodes[0].group);
    if (group.valid())
      insets.push_back({{}, flow::group_title(chart.flow, group), chart.flow.function_name(group)});
    for (const Network& row :
         options.downwards ? std::vector{part} : break_into_rows(chart.flow, part, options.panels))
      Painter(group.valid() ? insets.back().canvas : canvas, chart.flow, row, options).paint();
  }
  add_insets(canvas, insets, options.downwards ? 0 : kInsetsWidth);
  return canvas;
}

}  // namespace rosetta::dataflow
