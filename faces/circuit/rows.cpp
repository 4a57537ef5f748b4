#include "faces/circuit/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "faces/circuit/cell.h"
#include "faces/flow/caption.h"

namespace rosetta::circuit {
namespace {

using drawing::Text;
using flow::GroupId;
using Port = Board::Port;

constexpr double kLikelyRise = 8;  // of a curve, for each wire of the column that it leads into
constexpr double kBoxSides = 36;   // and of a box's two sides
constexpr double kEnd = 100;       // and of the names and labels on one side of a break
// A row's cost is the square of the share by which it misses the width. Each of these adds to it.
constexpr double kRowCost = 0.25;
constexpr double kLiveArrayCost = 0.08;
constexpr double kOpenCallCost = 0.15;
constexpr double kOverhangWeight = 40;
constexpr double kFreeOverhang = 0.1;  // which has no more weight than a shortfall

std::set<Port> ports_into(const Board& board, int column) {
  std::set<Port> ports;
  for (const Board::Part& part : board.parts) {
    if (part.column == column) ports.insert(part.feeds.begin(), part.feeds.end());
  }
  return ports;
}

std::vector<double> estimate_widths(const Board& board) {
  std::vector<double> widths(board.columns);
  std::vector<double> wires(board.columns);
  for (const Board::Part& part : board.parts) {
    for (const flow::ValueId input : part.gate.inputs)
      wires[part.column] += static_cast<double>(wires_of((*board.flow)[input]).size());
  }
  for (const Board::Part& part : board.parts) {
    if (part.gate.role == Gate::Role::Through) continue;
    const Cell::Widths cell = Cell(*board.flow, part.gate, true).widths();
    const double curves = part.feeds.size() > 1 || part.gate.glyphs.size() > 2
                              ? curve_width(kLikelyRise * wires[part.column])
                              : 0;
    widths[part.column] = std::max(widths[part.column], curves + cell.head + cell.tail);
  }
  for (const Board::Span span : board.groups) {
    if (span.has(span.first)) widths[span.first] += kBoxSides;
  }
  return widths;
}

double break_cost(const Board& board, int column) {
  double cost = kRowCost;
  for (const Port port : ports_into(board, column)) {
    const flow::Value& array = (*board.flow)[board.parts[port.part].gate.outputs[port.stack]];
    cost += kLiveArrayCost * (array.symbol.valid() ? 1 : 2);
  }
  for (std::size_t i = 0; i < board.groups.size(); ++i) {
    const bool is_open = board.groups[i].has(column - 1) && board.groups[i].has(column);
    if (is_open && !board.flow->groups[i].is_loop() && !board.flow->groups[i].is_definition)
      cost += kOpenCallCost;
  }
  return cost;
}

// The first column of each row, then the number of columns.
std::vector<int> choose_breaks(const Board& board, double width) {
  const std::vector<double> widths = estimate_widths(board);
  const std::vector<int> kernels = board.kernels();
  std::vector<double> costs(board.columns + 1,
                            std::numeric_limits<double>::infinity());  // of all from there on
  std::vector<int> next(board.columns + 1);
  costs.back() = 0;
  for (int first = board.columns; first-- > 0;) {
    double used = first == 0 ? 0 : kEnd;
    for (int end = first + 1; end <= board.columns; ++end) {
      used += widths[end - 1];
      const double miss = (used + (end < board.columns ? kEnd : 0)) / width - 1;
      const double overhang = std::max(miss - kFreeOverhang, 0.0);
      const double cost = costs[end] + miss * miss + kOverhangWeight * overhang * overhang;
      if (cost >= costs[first]) continue;
      costs[first] = cost;
      next[first] = end;
    }
    const bool in_a_kernel = first > 0 && kernels[first] > 0 && kernels[first] == kernels[first - 1];
    costs[first] += break_cost(board, first) + (in_a_kernel ? kOpenCallCost : 0);
  }
  std::vector<int> breaks = {0};
  while (breaks.back() < board.columns) breaks.push_back(next[breaks.back()]);
  return breaks;
}

class Breaker {
 public:
  explicit Breaker(const Board& board) : board_(board) {}

  Board row(int first, int end) {
    const int shift = first == 0 ? 0 : first - 1;  // later rows start with a column of sources
    Board row = {.flow = board_.flow, .columns = end - shift + (end < board_.columns ? 1 : 0)};
    for (const Board::Span span : board_.groups) {
      const bool shows = span.first < end && span.last >= first;
      row.groups.push_back(!shows ? Board::Span()
                                  : Board::Span{std::max(span.first - shift, 0),
                                                std::min(span.last, end) - shift, span.first >= first,
                                                span.last < end});
    }
    const std::set<Port> used = ports_used(first, end);
    std::map<Port, Port> moved;
    for (const Port port : ports_into(board_, first)) {
      if (!used.contains(port)) continue;
      moved[port] = {row.parts.size(), 0};
      row.parts.push_back({terminal(Gate::Role::Source, port, first, true)});
    }
    for (std::size_t i = 0; i < board_.parts.size(); ++i) {
      const Board::Part& part = board_.parts[i];
      if (part.column < first || part.column >= end || has_ended(part, first)) continue;
      if (part.gate.role == Gate::Role::Through && !used.contains({i, 0}) && column_made({i, 0}) < first)
        continue;
      for (std::size_t stack = 0; stack < part.gate.outputs.size(); ++stack)
        moved[{i, stack}] = {row.parts.size(), stack};
      row.parts.push_back({part.gate, part.column - shift, part.feeds});
    }
    const std::set<Port> used_later = ports_used(end, board_.columns);
    for (const Port port : ports_into(board_, end)) {
      if (moved.contains(port))
        row.parts.push_back(
            {terminal(Gate::Role::End, port, end, used_later.contains(port)), end - shift, {port}});
    }
    for (Board::Part& part : row.parts) {
      for (Port& feed : part.feeds) feed = moved.at(feed);
    }
    return row;
  }

 private:
  // The stretches of wire that lead to a gate or an end in these columns.
  [[nodiscard]] std::set<Port> ports_used(int first, int end) const {
    std::set<Port> used;
    for (const Board::Part& part : board_.parts) {
      if (part.column < first || part.column >= end || part.gate.role == Gate::Role::Through ||
          has_ended(part, first))
        continue;
      for (Port port : part.feeds) {
        while (used.insert(port).second && board_.parts[port.part].gate.role == Gate::Role::Through)
          port = board_.parts[port.part].feeds[0];
      }
    }
    return used;
  }

  [[nodiscard]] int column_made(Port port) const {
    while (board_.parts[port.part].gate.role == Gate::Role::Through) port = board_.parts[port.part].feeds[0];
    return board_.parts[port.part].column;
  }

  // An array that is only carried on ends with the last row that uses it.
  [[nodiscard]] bool has_ended(const Board::Part& part, int first) const {
    return part.gate.is_carried && !part.gate.name.empty() && column_made(part.feeds[0]) < first;
  }

  Gate terminal(Gate::Role role, Port port, int column, bool goes_on) {
    const Gate& before = board_.parts[port.part].gate;
    const flow::ValueId value = before.outputs[port.stack];
    Gate gate = {.role = role, .name = flow::value_name(*board_.flow, value)};
    (role == Gate::Role::Source ? gate.outputs : gate.inputs) = {value};
    gate.group = board_.open_at(column, before.group);
    if (!goes_on) return gate;
    if (gate.name.empty()) {
      gate.name = Text(fmt::format("({})", numbers_.try_emplace(value, numbers_.size() + 1).first->second))
                      .inked(drawing::Ink::Muted);
    }
    const Text more = Text("…").inked(drawing::Ink::Muted);
    gate.name = role == Gate::Role::Source ? more + Text(" ") + gate.name : gate.name + Text(" ") + more;
    return gate;
  }

  const Board& board_;
  std::map<flow::ValueId, std::size_t> numbers_;
};

}  // namespace

std::vector<Board> break_into_rows(const Board& board, double width) {
  const std::vector<int> breaks = choose_breaks(board, width);
  Breaker breaker(board);
  std::vector<Board> rows;
  for (std::size_t i = 0; i + 1 < breaks.size(); ++i) rows.push_back(breaker.row(breaks[i], breaks[i + 1]));
  return rows;
}

}  // namespace rosetta::circuit
