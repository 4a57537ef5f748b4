#include "faces/dataflow/routes.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "faces/flow/caption.h"

namespace rosetta::dataflow {
namespace {

using drawing::Box;
using drawing::Curve;
using drawing::Point;
using Cell = Grid::Cell;

constexpr double kArrow = 6;
constexpr double kApproach = 7;  // level, on each side of a node
constexpr double kInset = 7;     // between the sides of nested frames
constexpr double kPortGap = 9;
constexpr double kWidestBend = 72;
constexpr double kElbowRadius = 20;
constexpr double kTitleBand = 22;
constexpr double kLevel = 1.5;  // Graphviz rounds, so heights this near are meant to be the same

// Where a link meets a cell.
struct End {
  std::size_t cell = 0;
  double y = 0;        // of the line, as it comes into the cell's column
  bool elbow = false;  // it then turns into the top or the bottom
};

struct Wire {
  End left;
  End right;
  bool leftwards = false;
  bool feedback = false;
};

struct Column {
  std::vector<std::size_t> cells;
  std::vector<std::size_t> wires;                // to the next column
  std::vector<std::pair<double, double>> turns;  // the heights that elbows take up
  double left = 0;
  double right = 0;
  double bend_start = 0;  // on the way to the next
  double bend_end = 0;

  [[nodiscard]] double middle() const { return (left + right) / 2; }
};

bool overlap(double a, double b, double top, double bottom) {
  return std::min(a, b) < bottom && std::max(a, b) > top;
}

class Router {
 public:
  Router(const flow::Flow& flow, const Grid& grid) : flow_(flow), grid_(grid), columns_(grid.columns) {
    for (std::size_t i = 0; i < grid.cells.size(); ++i) columns_[grid.cells[i].column].cells.push_back(i);
    for (const Grid::Link& link : grid.links) {
      const bool leftwards = grid.cells[link.from].column > grid.cells[link.to].column;
      const auto end = [&](std::size_t cell) { return End{cell, grid.cells[cell].line()}; };
      wires_.push_back({end(leftwards ? link.to : link.from), end(leftwards ? link.from : link.to), leftwards,
                        link.feedback});
      columns_[grid.cells[wires_.back().left.cell].column].wires.push_back(wires_.size() - 1);
    }
    routes_.frames.resize(grid.frames.size());
  }

  Routes route() {
    share_out_sides(&Wire::right, &Wire::left);
    share_out_sides(&Wire::left, &Wire::right);
    double x = 0;
    for (int column = 0; column < grid_.columns; ++column) x = space(column, x);
    for (const Cell& cell : grid_.cells) {
      routes_.cells.push_back(
          Box::around({columns_[cell.column].middle(), cell.top + cell.size.height / 2}, cell.size));
    }
    for (const Wire& wire : wires_) routes_.lines.push_back(line(wire));
    return std::move(routes_);
  }

 private:
  // Where several wires meet one side of a node, the nearest above and below turn into its top and bottom,
  // and the others spread along the side.
  void share_out_sides(End Wire::* near, End Wire::* far) {
    std::map<std::size_t, std::vector<Wire*>> sides;
    for (Wire& wire : wires_) {
      if (grid_.cells[(wire.*near).cell].kind == Cell::Kind::Node) sides[(wire.*near).cell].push_back(&wire);
    }
    for (auto& [index, wires] : sides) {
      if (wires.size() == 1 && !wires[0]->feedback) continue;
      const Cell& node = grid_.cells[index];
      std::ranges::stable_sort(wires, {}, [&](const Wire* wire) { return (wire->*far).y; });
      for (Wire* outermost : {wires.front(), wires.back()}) {
        const double y = (outermost->*far).y;
        if ((outermost->*far).elbow || !can_turn(node, outermost->*far)) continue;
        columns_[node.column].turns.emplace_back(std::minmax(y, node.line()));
        outermost->*near = {index, y, true};
        std::erase(wires, outermost);
      }
      const auto level = std::ranges::find_if(
          wires, [&](const Wire* wire) { return std::abs((wire->*far).y - node.line()) < kLevel; });
      const auto count = static_cast<double>(wires.size());
      const double middle =
          level != wires.end() ? static_cast<double>(level - wires.begin()) : (count - 1) / 2;
      const double gap =
          std::min(kPortGap, (node.size.height / 2 - 4) / std::max({middle, count - 1 - middle, 1.0}));
      for (std::size_t i = 0; i < wires.size(); ++i)
        (wires[i]->*near).y = node.line() + gap * (static_cast<double>(i) - middle);
    }
  }

  // Whether the node's column is clear between it and the height at which a wire comes in. The line that the
  // wire branches from is no obstacle.
  [[nodiscard]] bool can_turn(const Cell& node, const End& from) const {
    constexpr double kClearance = 5;
    if (std::abs(from.y - node.line()) < node.size.height / 2 + kArrow + 4) return false;
    const auto crosses = [&](double top, double bottom) { return overlap(from.y, node.line(), top, bottom); };
    const auto is_near = [&](double y) { return std::abs(y - from.y) < kClearance; };
    const auto blocks = [&](std::size_t index) {
      const Cell& other = grid_.cells[index];
      const bool is_trunk =
          other.kind == Cell::Kind::Line && other.before == from.cell && is_near(other.line());
      return &other != &node && !is_trunk &&
             crosses(other.top - kClearance, other.top + other.size.height + kClearance);
    };
    const auto is_in_the_way = [&](const std::optional<Grid::Frame>& frame) {
      if (!frame || node.column < frame->first || node.column > frame->last) return false;
      return is_near(frame->top) || is_near(frame->bottom) ||
             (frame->first == node.column && crosses(frame->top, frame->top + kTitleBand));
    };
    const Column& column = columns_[node.column];
    return std::ranges::none_of(column.cells, blocks) && std::ranges::none_of(grid_.frames, is_in_the_way) &&
           std::ranges::none_of(column.turns,
                                [&](const auto& turn) { return crosses(turn.first, turn.second); });
  }

  // Sets out a column from `x` on: the sides of the frames that it opens, its cells, the sides of those that
  // it closes, and the bends to the next. Gives where that ends.
  double space(int index, double x) {
    Column& column = columns_[index];
    const double start = x;
    for (std::size_t group = 0; group < grid_.frames.size(); ++group) {
      const std::optional<Grid::Frame>& frame = grid_.frames[group];
      if (!frame || frame->first != index) continue;
      const flow::GroupId parent = flow_.groups[group].parent;
      const double left = std::max(start, parent.valid() ? box(parent.index()).left : start) + kInset;
      routes_.frames[group] = {left, frame->top, left, frame->bottom};
      box(group).right = title_end(group);
      x = std::max(x, left);
    }

    double width = 0;
    for (const std::size_t cell : column.cells) {
      const bool is_node = grid_.cells[cell].kind == Cell::Kind::Node;
      width = std::max(width, grid_.cells[cell].size.width + (is_node ? 2 * kApproach : 0));
    }
    const auto clear_elbow = [&](const End& end) {
      x = std::max(x, past_titles(index, end.y, grid_.cells[end.cell].line()) - width / 2);
    };
    for (const std::size_t wire : column.wires) clear_elbow(wires_[wire].left);
    for (const std::size_t wire : index > 0 ? columns_[index - 1].wires : std::vector<std::size_t>())
      clear_elbow(wires_[wire].right);
    column.left = x;
    x = column.right = x + width;

    for (std::size_t group = grid_.frames.size(); group-- > 0;) {
      const std::optional<Grid::Frame>& frame = grid_.frames[group];
      if (!frame || frame->last != index) continue;
      const double right = box(group).right = std::max(box(group).right, column.right);
      const flow::GroupId parent = flow_.groups[group].parent;
      if (parent.valid()) box(parent.index()).right = std::max(box(parent.index()).right, right + kInset);
      x = std::max(x, right + kInset);
    }

    double bend = 0;
    for (const std::size_t wire : column.wires) {
      const double rise = std::abs(wires_[wire].left.y - wires_[wire].right.y);
      if (rise >= kLevel) bend = std::max(bend, std::min(8 + 4 * std::sqrt(rise), kWidestBend));
      x = std::max(x, past_titles(index, wires_[wire].left.y, wires_[wire].right.y));
    }
    column.bend_start = x;
    return column.bend_end = x + bend;
  }

  Box& box(std::size_t group) { return routes_.frames[group].value(); }

  double title_end(std::size_t group) {
    return box(group).left + 2 * kTitlePlace.x +
           flow::group_title(flow_, flow::GroupId(group)).width(kTitleSize);
  }

  // The x from which a line may go between these heights, in this column, and cross no frame's title.
  double past_titles(int column, double from, double to) {
    double x = 0;
    for (std::size_t group = 0; group < grid_.frames.size(); ++group) {
      const std::optional<Grid::Frame>& frame = grid_.frames[group];
      if (frame && frame->first <= column && column <= frame->last &&
          overlap(from, to, frame->top, frame->top + kTitleBand)) {
        x = std::max(x, title_end(group));
      }
    }
    return x;
  }

  [[nodiscard]] Routes::Line line(const Wire& wire) const {
    const Column& column = columns_[grid_.cells[wire.left.cell].column];
    const End& source = wire.leftwards ? wire.right : wire.left;
    const End& target = wire.leftwards ? wire.left : wire.right;
    const double start = wire.leftwards ? column.bend_end : column.bend_start;
    const bool leaves_a_node = grid_.cells[source.cell].kind == Cell::Kind::Node;
    Routes::Line line = {.curve = leaves_a_node ? into(source, start) : Curve{{{start, source.y}}},
                         .feedback = wire.feedback};
    std::vector<Point>& points = line.curve.points;
    std::ranges::reverse(points);
    const Curve rest = into(target, wire.leftwards ? column.bend_start : column.bend_end);
    line.curve.s_curve_to(rest.points[0]);
    points.insert(points.end(), rest.points.begin() + 1, rest.points.end());
    if (grid_.cells[target.cell].kind != Cell::Kind::Node) return line;

    line.tip = points.back();
    const Point along = points.back() - points[points.size() - 4];
    points.back() = points[points.size() - 2] = points.back() - kArrow / std::hypot(along.x, along.y) * along;
    return line;
  }

  // From `x` to a node's outline, or through another cell to the next bends. Its last piece is straight.
  [[nodiscard]] Curve into(const End& end, double x) const {
    const Cell& cell = grid_.cells[end.cell];
    const double middle = columns_[cell.column].middle();
    const double way = x < middle ? 1 : -1;
    Curve curve = {{{x, end.y}}};
    if (cell.kind != Cell::Kind::Node)
      return curve.line_to(
          {way > 0 ? columns_[cell.column].bend_start : columns_[cell.column - 1].bend_end, end.y});
    if (!end.elbow) {
      const double round =
          std::max(0.0, std::abs(end.y - cell.line()) - (cell.size.height / 2 - cell.radius));
      const double recess = cell.radius - std::sqrt(cell.radius * cell.radius - round * round);
      return curve.line_to({middle - way * (cell.size.width / 2 - recess), end.y});
    }
    constexpr double kHandle = 0.45;  // of a Bézier that is nearly a quarter circle
    const double down = end.y < cell.top ? 1 : -1;
    const double edge = cell.line() - down * cell.size.height / 2;
    const double radius = std::min({kElbowRadius, std::abs(edge - end.y) - kArrow - 1, std::abs(middle - x)});
    curve.line_to({middle - way * radius, end.y});
    curve.bend_to({middle - way * radius * kHandle, end.y}, {middle, end.y + down * radius * kHandle},
                  {middle, end.y + down * radius});
    return curve.line_to({middle, edge});
  }

  const flow::Flow& flow_;
  const Grid& grid_;
  std::vector<Column> columns_;
  std::vector<Wire> wires_;
  Routes routes_;
};

}  // namespace

Routes route(const flow::Flow& flow, const Grid& grid) { return Router(flow, grid).route(); }

}  // namespace rosetta::dataflow
