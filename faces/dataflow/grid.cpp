#include "faces/dataflow/grid.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "faces/drawing/layout.h"

namespace rosetta::dataflow {
namespace {

using drawing::kClusterPull;
using drawing::Size;
using drawing::Sketch;
using flow::GroupId;
using Cell = Grid::Cell;

constexpr std::size_t kMostThoroughCells = 600;
constexpr double kLabelMargin = 3;
// So that a label is plainly nearer to its own line than to the one above.
constexpr double kLabelHeadroom = 4;
constexpr double kReturnRoom = 8;  // around a line that runs back, so that it can turn into a node
constexpr int kSqueeze = 32;       // on a narrow screen, a tight frame matters more than straight lines
constexpr int kSlack = kClusterPull;
constexpr int kStraight = 12 * kClusterPull;
constexpr int kStraighter = 16 * kClusterPull;

// Graphviz takes ports at even heights.
double up_to_even(double length) { return 2 * std::ceil(length / 2); }

bool names_a_result(const Network& network, const Chart::Edge& edge) {
  return network.nodes[edge.from].is_operation() && !network.nodes[edge.to].is_operation();
}

// The edges that run straight through a node. The others bend where they meet it.
struct Spine {
  std::optional<std::size_t> in;   // the one that has come furthest, so that parameters come in from the side
  std::optional<std::size_t> out;  // one that goes on the same way
};

std::vector<Spine> find_spines(const Network& network) {
  std::vector<Spine> spines(network.nodes.size());
  std::vector<int> depths;
  for (const Chart::Node& node : network.nodes) depths.push_back(node.pen == drawing::Pen::Parameter ? 0 : 1);
  for (std::size_t i = 0; i < network.edges.size(); ++i) {  // they are in the order of the program
    const Chart::Edge& edge = network.edges[i];
    if (edge.feedback || (spines[edge.to].in && depths[edge.from] + 2 <= depths[edge.to])) continue;
    spines[edge.to].in = i;
    depths[edge.to] = depths[edge.from] + 2;
  }
  for (const bool arrives_straight : {true, false}) {
    for (std::size_t i = 0; i < network.edges.size(); ++i) {
      const Chart::Edge& edge = network.edges[i];
      Spine& spine = spines[edge.from];
      const bool turns_back = spine.in && network.edges[*spine.in].backwards != edge.backwards;
      if (!spine.out && !turns_back && (spines[edge.to].in == i) == arrives_straight) spine.out = i;
    }
  }
  return spines;
}

class Gridder {
 public:
  Gridder(const flow::Flow& flow, const Network& network, bool on_its_side)
      : flow_(flow), network_(network), on_its_side_(on_its_side), spines_(find_spines(network)) {
    grid_.frames.resize(flow.groups.size());
  }

  Grid make(const std::vector<Card>& cards) {
    const std::vector<int> columns = node_columns();
    for (std::size_t i = 0; i < cards.size(); ++i) {
      const Size size = turned(cards[i].size());
      add({.kind = Cell::Kind::Node,
           .index = i,
           .column = columns[i],
           .group = network_.nodes[i].group,
           .size = size,
           .radius = cards[i].radius(),
           .port = size.height / 2});
    }
    for (const bool trunks : {true, false}) {
      for (std::size_t i = 0; i < network_.edges.size(); ++i) {
        if ((spines_[network_.edges[i].from].out == i) == trunks) add_edge(i);
      }
    }
    settle_heights();
    return std::move(grid_);
  }

 private:
  [[nodiscard]] Size turned(Size size) const { return on_its_side_ ? Size{size.height, size.width} : size; }

  // A column for each rank, and one between two ranks wherever a label needs it.
  std::vector<int> node_columns() {
    std::vector<int> places = rank_nodes(network_);
    for (int& place : places) place *= 2;
    std::set<int> used(places.begin(), places.end());
    for (const Chart::Edge& edge : network_.edges) {
      if (!edge.lines.empty())
        used.insert(places[edge.from] + (places[edge.to] > places[edge.from] ? 1 : -1));
    }
    std::map<int, int> columns;
    for (const int place : used) columns[place] = grid_.columns++;
    for (int& place : places) place = columns[place];
    return places;
  }

  std::size_t add(const Cell& cell) {
    for (GroupId group = cell.group; group.valid(); group = flow_[group].parent) {
      std::optional<Grid::Frame>& frame = grid_.frames[group.index()];
      if (!frame) frame = {cell.column, cell.column};
      *frame = {std::min(frame->first, cell.column), std::max(frame->last, cell.column)};
    }
    grid_.cells.push_back(cell);
    sketch_.nodes.push_back({cell.size.height, flow::cluster_of(cell.group), cell.column});
    return grid_.cells.size() - 1;
  }

  void add_edge(std::size_t index) {
    const Chart::Edge& edge = network_.edges[index];
    const int end = grid_.cells[edge.to].column;
    const int step = end > grid_.cells[edge.from].column ? 1 : -1;
    std::size_t at = edge.from;
    bool must_branch = spines_[edge.from].out != index;
    for (int column = grid_.cells[at].column + step; column != end; column += step) {
      const double room = edge.feedback ? kReturnRoom : 1;
      Cell cell = {.index = index,
                   .before = at,
                   .column = column,
                   .group = group_at(edge, column),
                   .size = {0, 2 * room},
                   .port = room};
      const std::string words = at == edge.from ? drawing::joined(edge.lines, "\n").plain() : "";
      if (!words.empty()) {
        const Size label = turned(block_size(edge.lines));
        cell.kind = Cell::Kind::Label;
        cell.port = up_to_even(kLabelHeadroom + label.height + kLabelGap);
        cell.size = {label.width + 2 * kLabelMargin, cell.port + 2};
      }
      const auto [shared, is_new] =
          trunks_.try_emplace({at, column, cell.group, edge.feedback, words}, grid_.cells.size());
      if (is_new) link(at, add(cell), edge, std::exchange(must_branch, false) ? kSlack : kStraighter);
      at = shared->second;
    }
    link(at, edge.to, edge, spines_[edge.to].in == index && !must_branch ? kStraight : kSlack);
  }

  // An edge stays in its source's frames for as long as they last, and enters its reader's as they begin.
  [[nodiscard]] GroupId group_at(const Chart::Edge& edge, int column) const {
    const GroupId common = flow_.common_group(network_.nodes[edge.from].group, network_.nodes[edge.to].group);
    for (const std::size_t node : {edge.from, edge.to}) {
      for (GroupId group = network_.nodes[node].group; group != common; group = flow_[group].parent) {
        const Grid::Frame& frame = grid_.frames[group.index()].value();
        if (frame.first <= column && column <= frame.last) return group;
      }
    }
    return common;
  }

  void link(std::size_t from, std::size_t to, const Chart::Edge& edge, int weight) {
    grid_.links.push_back({from, to, edge.feedback});
    if (grid_.cells[from].column > grid_.cells[to].column) std::swap(from, to);
    const auto port = [&](std::size_t cell) {
      return grid_.cells[cell].kind == Cell::Kind::Label ? std::optional(grid_.cells[cell].port)
                                                         : std::nullopt;
    };
    sketch_.edges.push_back({from, to, on_its_side_ ? weight / kSqueeze : weight, port(from), port(to)});
  }

  void settle_heights() {
    for (const flow::Group& group : flow_.groups)
      sketch_.clusters.push_back({flow::cluster_of(group.parent), kTitleSize});
    sketch_.hurried = grid_.cells.size() > kMostThoroughCells;
    const drawing::Layout layout = drawing::lay_out(sketch_);
    for (std::size_t i = 0; i < grid_.cells.size(); ++i) grid_.cells[i].top = layout.nodes[i].top;
    for (std::size_t i = 0; i < grid_.frames.size(); ++i) {
      std::optional<Grid::Frame>& frame = grid_.frames[i];
      if (frame)
        *frame = {frame->first, frame->last, layout.clusters[i].value().top,
                  layout.clusters[i].value().bottom};
    }
  }

  const flow::Flow& flow_;
  const Network& network_;
  bool on_its_side_;
  std::vector<Spine> spines_;
  Grid grid_;
  Sketch sketch_ = {.node_gap = 10};
  // The cell that follows another, by its column, its group, and what the edge shows.
  std::map<std::tuple<std::size_t, int, GroupId, bool, std::string>, std::size_t> trunks_;
};

}  // namespace

std::vector<int> rank_nodes(const Network& network) {
  Sketch sketch;
  sketch.nodes.resize(network.nodes.size());
  for (const Chart::Edge& edge : network.edges) {
    sketch.edges.push_back({.from = edge.backwards ? edge.to : edge.from,
                            .to = edge.backwards ? edge.from : edge.to,
                            .weight = edge.feedback                   ? 1
                                      : names_a_result(network, edge) ? 8
                                                                      : 2});
  }
  return drawing::choose_columns(sketch);
}

Grid make_grid(const flow::Flow& flow, const Network& network, const std::vector<Card>& cards,
               bool on_its_side) {
  return Gridder(flow, network, on_its_side).make(cards);
}

}  // namespace rosetta::dataflow
