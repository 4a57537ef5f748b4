#include "faces/circuit/circuit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "faces/circuit/placement.h"
#include "faces/flow/caption.h"

namespace rosetta::circuit {
namespace {

using drawing::Anchor;
using drawing::Box;
using drawing::Canvas;
using drawing::Curve;
using drawing::Ink;
using drawing::Pen;
using drawing::Point;
using drawing::Text;
using flow::GroupId;
using Port = Board::Port;

constexpr double kInset = 14;  // from the side of a box to what is inside it
constexpr double kRowGap = 30;
constexpr double kShortestGap = 4;
constexpr double kDividerDrop = 11;  // below the last wire of a gate's upper stack

// From the left: curves from the column before, the sides of boxes that open, the cells, and the sides of
// boxes that close.
struct Column {
  double curves = 0;
  double opening = 0;
  Cell::Widths cells;
  double closing = 0;

  [[nodiscard]] double body() const { return opening + cells.head + cells.tail + closing; }
  [[nodiscard]] double width() const { return curves + body(); }
};

// A stack on its way from one column to the next.
struct Link {
  Port from;
  Port to;
};

class Painter {
 public:
  Painter(const Board& board, const Placement& placement, Circuit& circuit)
      : board_(board), placement_(placement), canvas_(circuit.canvas), cuts_(circuit.cuts) {
    for (int column = 0; column < board.columns; ++column) columns_.push_back(measure(column));
    make_room_for_boxes();
  }

  void paint(double width) {
    double left_to_draw = 0;
    for (const Column& column : columns_) left_to_draw += column.width();
    constexpr double kOverhang = 1.15;  // a row a little too long is better than one more
    const double share = left_to_draw / std::ceil(left_to_draw / (kOverhang * width));
    double top = 0;
    for (int first = 0; first < board_.columns;) {
      int last = first;
      double used = columns_[first].width();
      const bool is_final = left_to_draw < 1.3 * share;
      while (last + 1 < board_.columns && (is_final || used + columns_[last + 1].width() / 2 < share)) {
        used += columns_[++last].width();
      }
      top = paint_row({first, last}, top) + kRowGap;
      left_to_draw -= used;
      first = last + 1;
    }
  }

 private:
  // Those into this column, in the order in which they arrive.
  std::vector<Link> links(int column) const {
    std::vector<Link> all;
    for (const std::size_t part : placement_.columns[column]) {
      const std::vector<Port>& feeds = board_.parts[part].feeds;
      for (std::size_t i = 0; i < feeds.size(); ++i) all.push_back({feeds[i], {part, i}});
    }
    return all;
  }

  const Stack& stack_from(Port port) const { return placement_.cells[port.part].outs()[port.stack].stack; }

  Column measure(int index) const {
    Column column;
    for (const std::size_t part : placement_.columns[index]) {
      const Cell::Widths own = placement_.cells[part].widths();
      column.cells = {std::max(column.cells.head, own.head), std::max(column.cells.tail, own.tail)};
    }
    for (const Link& link : links(index)) {
      const double rise = placement_.in_y(link.to) - placement_.out_y(link.from);
      column.curves = std::max(column.curves, kShortestGap + curve_width(rise));
    }
    return column;
  }

  // How far the side of a box stands in from that of the outermost box that starts, or ends, with it.
  double inset(GroupId group, int Board::Columns::* side) const {
    const GroupId parent = board_.flow[group].parent;
    const bool flush =
        parent.valid() && board_.groups[parent.index()].*side == board_.groups[group.index()].*side;
    return flush ? inset(parent, side) + kInset : 0;
  }

  void make_room_for_boxes() {
    for (std::size_t i = board_.groups.size(); i-- > 0;) {
      const Board::Columns span = board_.groups[i];
      if (!placement_.groups[i]) continue;
      const double left = inset(GroupId(i), &Board::Columns::first);
      const double right = inset(GroupId(i), &Board::Columns::last);
      columns_[span.first].opening = std::max(columns_[span.first].opening, left + kInset + kShortestGap);
      columns_[span.last].closing = std::max(columns_[span.last].closing, right + kInset + kShortestGap);
      double width = -columns_[span.first].curves - left - right;
      for (int column = span.first; column <= span.last; ++column) width += columns_[column].width();
      const double title = flow::group_title(board_.flow, GroupId(i)).width(kWordSize) + 2 * kInset;
      columns_[span.last].cells.head += std::max(0.0, title - width);
    }
  }

  // Gives the row's bottom.
  double paint_row(Board::Columns row, double top) {
    Box extent = Box::none();
    for (int column = std::max(row.first - 1, 0); column <= row.last; ++column) {
      for (const std::size_t part : placement_.columns[column]) {
        extent.include(
            Box{0, placement_.tops[part], 0, placement_.tops[part] + placement_.cells[part].height()});
      }
    }
    for (std::size_t i = 0; i < board_.groups.size(); ++i) {
      if (is_in_row(i, row)) extent.include(*placement_.groups[i]);
    }
    down_ = top - extent.top;
    const double bottom = extent.bottom + down_;

    const double start = row.first == 0 ? 0 : resumption(row.first).head + resumption(row.first).tail;
    std::map<int, double> lefts = {{row.first, start}};
    for (int column = row.first; column <= row.last; ++column)
      lefts[column + 1] = lefts[column] + columns_[column].width();
    for (std::size_t i = 0; i < board_.groups.size(); ++i) {
      if (is_in_row(i, row)) paint_box(GroupId(i), row, lefts);
    }
    if (row.first > 0) resume(row.first);
    for (int column = row.first; column <= row.last; ++column) {
      const double x = lefts[column] + columns_[column].curves;
      if (column > 0) paint_links(column, lefts[column], x);
      if (column > 0) cuts_.push_back({x, top, bottom, arrays_into(column)});
      paint_cells(column, x);
    }
    if (row.last + 1 < board_.columns) break_off(row.last + 1, lefts[row.last + 1]);
    return bottom;
  }

  bool is_in_row(std::size_t group, Board::Columns row) const {
    return placement_.groups[group] && board_.groups[group].first <= row.last &&
           row.first <= board_.groups[group].last;
  }

  flow::Leaves arrays_into(int column) const {
    flow::Leaves arrays;
    for (const Link& link : links(column))
      arrays.push_back(board_.parts[link.to.part].gate.inputs[link.to.stack]);
    return arrays;
  }

  // How many stacks leave each port for this column.
  std::map<Port, int> copies(int column) const {
    std::map<Port, int> counts;
    for (const Link& link : links(column)) ++counts[link.from];
    return counts;
  }

  static Text resumed_name(const Stack& stack) {
    return stack.name().empty() ? Text("…").inked(Ink::Muted) : stack.name();
  }

  // A row after the first starts by naming again all that is live.
  Cell::Widths resumption(int column) const {
    Cell::Widths widths = {0, kInset};
    for (const auto& [port, count] : copies(column)) {
      const Stack& stack = stack_from(port);
      widths = {std::max(widths.head, beside_width(resumed_name(stack))),
                std::max(widths.tail, stack.label_width(stack.wires()))};
    }
    return widths;
  }

  void resume(int column) {
    const Cell::Widths widths = resumption(column);
    for (const auto& [port, count] : copies(column)) {
      const Stack& stack = stack_from(port);
      const Point start = {widths.head, placement_.out_y(port) + down_};
      stack.draw_beside(canvas_, resumed_name(stack), start, Anchor::End);
      stack.draw(canvas_, start, start + Point{widths.tail, 0});
      stack.draw_labels(canvas_, stack.wires(), start);
    }
  }

  void break_off(int column, double x) {
    for (const auto& [port, count] : copies(column)) {
      stack_from(port).draw_beside(canvas_, Text("…").inked(Ink::Muted), {x, placement_.out_y(port) + down_},
                                   Anchor::Start);
    }
  }

  void paint_box(GroupId group, Board::Columns row, const std::map<int, double>& lefts) {
    const Board::Columns span = board_.groups[group.index()];
    const bool opens = row.has(span.first);
    const bool closes = row.has(span.last);
    Box box = *placement_.groups[group.index()];
    box.top += down_;
    box.bottom += down_;
    box.left = opens ? lefts.at(span.first) + columns_[span.first].curves +
                           inset(group, &Board::Columns::first) + kShortestGap
                     : 0;
    box.right = closes ? lefts.at(span.last + 1) - inset(group, &Board::Columns::last) - kShortestGap
                       : lefts.at(row.last + 1);

    if (!board_.flow[group].is_loop()) canvas_.ground(box, Pen::Call);
    const auto bracket = [&](double x, double tips) {
      const double bend = std::min(box.height() / 3, 40.0);
      Curve curve = {
          {{tips, box.top}, {x, box.top + bend / 4}, {x, box.top + bend / 2}, {x, box.top + bend}}};
      curve.line_to({x, box.bottom - bend});
      curve.points.insert(curve.points.end(),
                          {{x, box.bottom - bend / 2}, {x, box.bottom - bend / 4}, {tips, box.bottom}});
      canvas_.curve(curve, Pen::Bracket, board_.flow[group].symbol);
    };
    if (board_.flow[group].is_loop() && opens) bracket(box.left, box.left + 9);
    if (board_.flow[group].is_loop() && closes) bracket(box.right, box.right - 9);
    if (opens)
      canvas_.text(flow::group_title(board_.flow, group), {box.left + kInset, box.top + 12}, kWordSize,
                   Anchor::Start);
  }

  // The height of the dashed line between two stacks on one side of a column, if nothing stands between them.
  std::optional<double> divider(Port upper, Port lower, bool outputs) const {
    const Cell& cell = placement_.cells[upper.part];
    if (upper.part == lower.part) {
      if (lower.stack != upper.stack + 1) return {};
      const Cell::Port& port = (outputs ? cell.outs() : cell.ins())[upper.stack];
      return placement_.tops[upper.part] + port.y + port.stack.height() + (outputs ? 1 : 2) * kDividerDrop +
             down_;
    }
    const std::vector<std::size_t>& column = placement_.columns[board_.parts[upper.part].column];
    const auto next = std::ranges::find(column, upper.part) + 1;
    const bool same_box = board_.parts[upper.part].gate.group == board_.parts[lower.part].gate.group;
    if (next == column.end() || *next != lower.part || !same_box) return {};
    return (placement_.tops[upper.part] + cell.height() + placement_.tops[lower.part]) / 2 + down_;
  }

  void paint_links(int column, double left, double right) {
    const std::vector<Link> all = links(column);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Link& link = all[i];
      stack_from(link.from).draw(canvas_, {left, placement_.out_y(link.from) + down_},
                                 {right, placement_.in_y(link.to) + down_});
      if (i == 0) continue;
      const auto from = divider(all[i - 1].from, link.from, true);
      const auto to = divider(all[i - 1].to, link.to, false);
      if (from && to) canvas_.curve(Curve{{{left, *from}}}.s_curve_to({right, *to}), Pen::Divider);
    }
    for (const auto& [port, count] : copies(column)) {
      if (count > 1) stack_from(port).draw_dots(canvas_, {left, placement_.out_y(port) + down_});
    }
  }

  void paint_cells(int index, double left) {
    const Column& column = columns_[index];
    const double neck = left + column.opening + column.cells.head;
    const double right = left + column.body();
    std::optional<Port> above;
    for (const std::size_t part : placement_.columns[index]) {
      const Cell& cell = placement_.cells[part];
      const double top = placement_.tops[part] + down_;
      for (const Cell::Port& port : cell.ins()) {
        port.stack.draw(canvas_, {left, top + port.y}, {left + column.opening, top + port.y});
      }
      cell.draw(canvas_, {left + column.opening, top}, column.cells);
      for (std::size_t i = 0; i < cell.outs().size(); ++i) {
        const Cell::Port& port = cell.outs()[i];
        port.stack.draw(canvas_, {right - column.closing, top + port.y}, {right, top + port.y});
        if (const auto y = i > 0 ? divider({part, i - 1}, {part, i}, true) : std::nullopt)
          dash(neck, right, *y);
      }
      if (const auto y = above ? divider(*above, {part, 0}, false) : std::nullopt) {
        const Cell& upper = placement_.cells[above->part];
        dash(upper.ins().empty() || cell.ins().empty() ? neck : left,
             upper.outs().empty() || cell.outs().empty() ? neck : right, *y);
      }
      above = Port{part, 0};
    }
  }

  void dash(double left, double right, double y) {
    if (left < right) canvas_.curve(Curve{{{left, y}}}.line_to({right, y}), Pen::Divider);
  }

  const Board& board_;
  const Placement& placement_;
  Canvas& canvas_;
  std::vector<Cut>& cuts_;
  std::vector<Column> columns_;
  double down_ = 0;  // from the placement's heights to those of the row being painted
};

}  // namespace

Circuit draw(const record::Record& record, flow::Scope scope, double width) {
  Board board = make_board(make_gates(record, scope));
  Circuit circuit;
  const Placement placement = place(board);
  Painter(board, placement, circuit).paint(width);
  circuit.flow = std::move(board.flow);
  return circuit;
}

}  // namespace rosetta::circuit
