#include "faces/circuit/circuit.h"

#include <algorithm>
#include <map>

#include "faces/circuit/dividers.h"
#include "faces/circuit/kernels.h"
#include "faces/circuit/rows.h"
#include "faces/drawing/insets.h"
#include "faces/flow/caption.h"

namespace rosetta::circuit {
namespace {

using drawing::Box;
using drawing::Curve;
using drawing::Pen;
using drawing::Point;
using flow::GroupId;
using Port = Board::Port;

constexpr std::size_t kMostParts = 3000;
constexpr double kInset = 14;  // from the side of a box to what is inside it
constexpr double kRowGap = 26;
constexpr double kShortestGap = 4;
constexpr double kShortestDivider = 30;
constexpr double kHeadingLine = 13;
constexpr double kBandMargin = 6;

// The widths of a column's stretches, from the left. Wires usually curve from the column before straight to
// their glyphs. They first gather at their cells' ports if they must pass the side of a box, or show which of
// two operands is which.
struct Column {
  double left = 0;
  double gathering = 0;
  double opening = 0;
  double approach = 0;
  Cell::Widths cells;
  double closing = 0;

  [[nodiscard]] double inside() const { return left + gathering + opening; }
  [[nodiscard]] double start() const { return inside() + approach; }
  [[nodiscard]] double neck() const { return start() + cells.head; }
  [[nodiscard]] double right() const { return neck() + cells.tail + closing; }
};

// The columns of one kernel.
struct Band {
  int first = 0;
  int last = 0;
  std::vector<drawing::Text> heading;
};

std::vector<Band> find_bands(const Board& board, const cost::Fusion* fusion) {
  std::vector<Band> bands;
  const std::vector<int> kernels = board.kernels();
  for (int column = 0; fusion != nullptr && column < board.columns; ++column) {
    const int kernel = kernels[column];
    if (kernel == 0) continue;
    if (column == 0 || kernels[column - 1] != kernel)
      bands.push_back({column, column, kernel_heading(*fusion, kernel)});
    bands.back().last = column;
  }
  return bands;
}

double heading_height(const std::vector<Band>& bands) {
  std::size_t lines = 0;
  for (const Band& band : bands) lines = std::max(lines, band.heading.size());
  return lines == 0 ? 0 : kHeadingLine * static_cast<double>(lines) + 2 * kBandMargin;
}

// Paints one row.
class Painter {
 public:
  Painter(const Board& board, const Placement& placement, const std::vector<Band>& bands, bool is_fused,
          Circuit& circuit)
      : board_(board),
        placement_(placement),
        bands_(bands),
        is_fused_(is_fused),
        canvas_(circuit.canvas),
        cuts_(circuit.cuts),
        columns_(board.columns) {
    make_room_for_boxes();
    for (int column = 0; column < board.columns; ++column) measure(column);
  }

  void paint() {
    for (const Band& band : bands_) paint_band(band);
    for (std::size_t i = 0; i < board_.groups.size(); ++i) {
      if (placement_.groups[i]) paint_box(GroupId(i));
    }
    for (int column = 0; column < board_.columns; ++column) {
      for (const std::size_t part : placement_.columns[column]) {
        paint_links(part);
        placement_.cells[part].draw(canvas_, {columns_[column].start(), placement_.tops[part]},
                                    columns_[column].cells);
      }
      if (column > 0) paint_cut(column);
    }
    paint_dividers();
  }

 private:
  // How far the side of a box stands in from that of the outermost box that starts, or ends, with it.
  double inset(GroupId group, int Board::Span::* side) const {
    const GroupId parent = (*board_.flow)[group].parent;
    const bool flush = parent.valid() && placement_.groups[parent.index()] &&
                       board_.groups[parent.index()].*side == board_.groups[group.index()].*side;
    return flush ? inset(parent, side) + kInset : kShortestGap;
  }

  void make_room_for_boxes() {
    for (std::size_t i = 0; i < board_.groups.size(); ++i) {
      if (!placement_.groups[i]) continue;
      double& opening = columns_[board_.groups[i].first].opening;
      double& closing = columns_[board_.groups[i].last].closing;
      opening = std::max(opening, inset(GroupId(i), &Board::Span::first) + kInset);
      closing = std::max(closing, inset(GroupId(i), &Board::Span::last) + kInset);
    }
  }

  bool is_crossed(const Board::Part& part) const {
    return !part.gate.commutes &&
           !std::ranges::is_sorted(part.feeds, {}, [&](Port feed) { return placement_.out_y(feed); });
  }

  // The height from which a part's input approaches its glyphs.
  double approach_y(Port input) const {
    const Board::Part& part = board_.parts[input.part];
    return columns_[part.column].gathering > 0 ? placement_.in_y(input)
                                               : placement_.out_y(part.feeds[input.stack]);
  }

  void measure(int index) {
    Column& column = columns_[index];
    const std::vector<std::size_t>& parts = placement_.columns[index];
    column.left = index == 0 ? 0 : columns_[index - 1].right();
    const bool gathers = column.opening > 0 || std::ranges::any_of(parts, [&](std::size_t part) {
                           return is_crossed(board_.parts[part]);
                         });
    for (const std::size_t part : parts) {
      const Cell& cell = placement_.cells[part];
      column.cells = {std::max(column.cells.head, cell.widths().head),
                      std::max(column.cells.tail, cell.widths().tail)};
      for (std::size_t i = 0; gathers && i < cell.ins().size(); ++i) {
        const double rise = placement_.in_y({part, i}) - placement_.out_y(board_.parts[part].feeds[i]);
        column.gathering = std::max(column.gathering, kShortestGap + curve_width(rise));
      }
      for (const Cell::Entry& entry : cell.entries()) {
        const double rise =
            placement_.tops[part] + entry.y - approach_y({part, entry.wire.stack}) - entry.depth;
        column.approach = std::max(column.approach, kShortestGap + curve_width(rise));
      }
    }
    for (std::size_t i = 0; i < board_.groups.size(); ++i) {
      if (!placement_.groups[i] || board_.groups[i].last != index) continue;
      const double title = flow::group_title(*board_.flow, GroupId(i)).width(kWordSize) + 2 * kInset;
      column.cells.head += std::max(0.0, title - box_of(GroupId(i)).width());
    }
    for (const Band& band : bands_) {
      if (band.last != index) continue;
      for (const drawing::Text& line : band.heading)
        column.cells.head += std::max(0.0, line.width(kLabelSize) + 2 * kBandMargin - box_of(band).width());
    }
  }

  Box box_of(const Band& band) const {
    return {columns_[band.first].left + 1, placement_.extent.top - heading_height(bands_),
            columns_[band.last].right() - 1, placement_.extent.bottom + kBandMargin};
  }

  void paint_band(const Band& band) {
    const Box box = box_of(band);
    canvas_.ground(box, (&band - bands_.data()) % 2 == 0 ? Pen::Kernel : Pen::OddKernel);
    Point at = {box.left + kBandMargin, box.top + kBandMargin + kHeadingLine / 2};
    for (const drawing::Text& line : band.heading) {
      canvas_.text(line, at, kLabelSize, drawing::Anchor::Start);
      at.y += kHeadingLine;
    }
  }

  Box box_of(GroupId group) const {
    const Board::Span span = board_.groups[group.index()];
    Box box = *placement_.groups[group.index()];
    box.left = columns_[span.first].left + columns_[span.first].gathering + inset(group, &Board::Span::first);
    box.right = columns_[span.last].right() - inset(group, &Board::Span::last);
    return box;
  }

  void paint_box(GroupId id) {
    const flow::Group& group = (*board_.flow)[id];
    const Board::Span span = board_.groups[id.index()];
    const Box box = box_of(id);
    const auto bracket = [&](double x, double tips) {
      const double bend = std::min(box.height() / 3, 40.0);
      Curve curve = {
          {{tips, box.top}, {x, box.top + bend / 4}, {x, box.top + bend / 2}, {x, box.top + bend}}};
      curve.line_to({x, box.bottom - bend});
      curve.bend_to({x, box.bottom - bend / 2}, {x, box.bottom - bend / 4}, {tips, box.bottom});
      canvas_.curve(curve, Pen::Bracket, group.symbol);
    };
    const drawing::Tag tag = {{}, board_.flow->function_name(id)};
    if (!group.is_loop())
      canvas_.ground(box, is_fused_ ? Pen::Frame : group.is_call() ? Pen::Call : Pen::Loop, tag);
    if (group.is_loop() && span.opens) bracket(box.left, box.left + 9);
    if (group.is_loop() && span.closes) bracket(box.right, box.right - 9);
    if (span.opens || !group.is_loop()) {
      canvas_.text(flow::group_title(*board_.flow, id), {box.left + kInset, box.top + 12}, kWordSize,
                   drawing::Anchor::Start);
    }
  }

  void paint_links(std::size_t index) {
    const Board::Part& part = board_.parts[index];
    const Column& column = columns_[part.column];
    const Cell& cell = placement_.cells[index];
    for (std::size_t i = 0; i < part.feeds.size(); ++i) {
      const Point gathered = {column.left + column.gathering, approach_y({index, i})};
      cell.ins()[i].stack.draw(canvas_, {column.left, placement_.out_y(part.feeds[i])}, gathered);
      cell.ins()[i].stack.draw(canvas_, gathered, {column.inside(), gathered.y});
    }
    for (const Cell::Entry& entry : cell.entries()) {
      cell.ins()[entry.wire.stack].stack.draw_wire(
          canvas_, entry.wire.axis, {column.inside(), approach_y({index, entry.wire.stack}) + entry.depth},
          {column.start(), placement_.tops[index] + entry.y});
    }
  }

  // Brings the arrays that a column reads out of the one before, and notes the cut between the two.
  void paint_cut(int column) {
    std::map<Port, int> readers;
    for (const std::size_t part : placement_.columns[column]) {
      for (const Port feed : board_.parts[part].feeds) ++readers[feed];
    }
    Cut cut = {.x = columns_[column].left, .top = placement_.extent.top, .bottom = placement_.extent.bottom};
    for (const std::size_t part : placement_.columns[column - 1]) {
      const std::vector<Cell::Port>& outs = placement_.cells[part].outs();
      for (std::size_t i = 0; i < outs.size(); ++i) {
        const int copies = readers[{part, i}];
        if (copies == 0) continue;
        const Point end = {cut.x, placement_.out_y({part, i})};
        if (const double closing = columns_[column - 1].closing; closing > 0)
          outs[i].stack.draw(canvas_, end - Point{closing, 0}, end);
        if (copies > 1) outs[i].stack.draw_dots(canvas_, end);
        cut.arrays.push_back(board_.parts[part].gate.outputs[i]);
      }
    }
    cuts_.push_back(std::move(cut));
  }

  void paint_dividers() {
    const std::vector<Divider> dividers = find_dividers(board_, placement_);
    std::vector<bool> painted(dividers.size());
    for (std::size_t first = 0; first < dividers.size(); ++first) {
      if (painted[first]) continue;
      const Column& home = columns_[dividers[first].column];
      Curve line = {{{dividers[first].from_left ? home.start() : home.neck(), dividers[first].y}}};
      for (std::optional<std::size_t> at = first; at; at = dividers[*at].next) {
        const Divider& divider = dividers[*at];
        const Column& column = columns_[divider.column];
        if (*at != first)
          line.s_curve_to(
              {column.gathering > 0 ? column.left + column.gathering : column.start(), divider.y});
        line.line_to({divider.to_right ? column.right() : column.neck(), divider.y});
        painted[*at] = true;
      }
      if (line.points.back().x - line.points.front().x >= kShortestDivider) canvas_.curve(line, Pen::Divider);
    }
  }

  const Board& board_;
  const Placement& placement_;
  const std::vector<Band>& bands_;
  bool is_fused_;
  drawing::Canvas& canvas_;
  std::vector<Cut>& cuts_;
  std::vector<Column> columns_;
};

// Beneath what the circuit has already.
void paint_rows(const Board& board, double width, const cost::Fusion* fusion, Circuit& circuit) {
  for (Board& row : break_into_rows(board, width)) {
    const std::vector<Band> bands = find_bands(row, fusion);
    const double top = circuit.cuts.empty() ? 0 : circuit.cuts.back().bottom + kRowGap;
    const Placement placement =
        place(row, std::max(top, circuit.canvas.bounds().bottom + kRowGap / 2) + heading_height(bands));
    Painter(row, placement, bands, fusion != nullptr, circuit).paint();
  }
}

}  // namespace

Circuit draw(const record::Record& record, const flow::View& view, double width, const cost::Fusion* fusion) {
  Gates gates = make_gates(record, view, fusion);
  const std::vector<Board> boards = make_boards(gates);
  std::size_t parts = 0;
  for (const Board& board : boards) parts += board.parts.size();
  flow::check_size("circuit", parts, kMostParts);

  Circuit circuit;
  std::map<GroupId, Circuit> definitions;
  for (const Board& board : boards) {
    const GroupId definition = gates.flow.definition_around(board.parts[0].gate.group);
    paint_rows(board, width, fusion, definition.valid() ? definitions[definition] : circuit);
  }
  std::vector<drawing::Inset> insets;
  for (auto& [group, definition] : definitions)
    insets.push_back({std::move(definition.canvas), flow::group_title(gates.flow, group),
                      gates.flow.function_name(group)});
  const std::vector<Point> moves = drawing::add_insets(circuit.canvas, insets, width);
  for (auto move = moves.begin(); const auto& [group, definition] : definitions) {
    for (const Cut& cut : definition.cuts)
      circuit.cuts.push_back({cut.x + move->x, cut.top + move->y, cut.bottom + move->y, cut.arrays});
    ++move;
  }
  if (fusion != nullptr && !boards.empty()) draw_legend(circuit.canvas, width);
  circuit.flow = std::move(gates.flow);
  return circuit;
}

}  // namespace rosetta::circuit
