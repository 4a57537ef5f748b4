#include "faces/dataflow/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "faces/dataflow/grid.h"
#include "faces/drawing/layout.h"

namespace rosetta::dataflow {
namespace {

using drawing::Ink;
using drawing::Text;

constexpr double kWidestUnbroken = 1700;
constexpr double kWidestRow = 1250;
constexpr double kRankGap = 28;
constexpr double kSlackCost = 6;  // of an empty row, in broken edges

// Roughly, for each rank: its widest node, and its widest label.
std::vector<double> rank_widths(const flow::Flow& flow, const Network& chart, const std::vector<int>& ranks,
                                const PanelSizes& panels) {
  std::vector<double> nodes(std::ranges::max(ranks) + 1);
  std::vector<double> labels(nodes.size());
  for (std::size_t i = 0; i < ranks.size(); ++i)
    nodes[ranks[i]] = std::max(nodes[ranks[i]], Card(flow, chart.nodes[i], panels).size().width);
  for (const Chart::Edge& edge : chart.edges)
    labels[ranks[edge.from]] = std::max(labels[ranks[edge.from]], block_size(edge.lines).width);
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) nodes[rank] += labels[rank] + kRankGap;
  return nodes;
}

// Whether no edge leads to each node.
std::vector<bool> find_sources(const Network& chart) {
  std::vector<bool> sources(chart.nodes.size(), true);
  for (const Chart::Edge& edge : chart.edges) sources[edge.to] = false;
  return sources;
}

// Parts of one box that no edge joins follow each other instead of sharing every row.
void set_parts_end_to_end(const Network& chart, std::vector<int>& ranks) {
  std::vector<std::pair<std::size_t, std::size_t>> links;
  for (const Chart::Edge& edge : chart.edges) links.emplace_back(edge.from, edge.to);
  int free_rank = 0;
  for (const drawing::Component& part : drawing::connected_components(ranks.size(), links)) {
    const std::size_t first = std::ranges::min(part, {}, [&](std::size_t node) { return ranks[node]; });
    const int shift = free_rank - ranks[first];
    for (const std::size_t node : part) free_rank = std::max(free_rank, (ranks[node] += shift) + 1);
  }
}

// So that no row ends with a source or an operation that only a later row reads.
void move_up_to_readers(const Network& chart, std::vector<int>& ranks) {
  const std::vector<bool> sources = find_sources(chart);
  std::vector<std::vector<std::size_t>> readers(ranks.size());
  for (const Chart::Edge& edge : chart.edges) readers[edge.from].push_back(edge.to);
  std::vector<std::size_t> last_first(ranks.size());
  std::iota(last_first.begin(), last_first.end(), 0);
  std::ranges::sort(last_first, std::greater(), [&](std::size_t node) { return ranks[node]; });
  for (const std::size_t node : last_first) {
    if (readers[node].empty() || (!sources[node] && !chart.nodes[node].is_operation())) continue;
    const std::size_t first =
        std::ranges::min(readers[node], {}, [&](std::size_t reader) { return ranks[reader]; });
    ranks[node] = std::max(ranks[node], ranks[first] - (sources[node] ? 0 : 1));
  }
}

// For each rank, the cost of starting a row there. A name breaks best, and an operation from its name worst.
std::vector<double> break_costs(const flow::Flow& flow, const Network& chart, const std::vector<int>& ranks) {
  std::vector<double> costs(std::ranges::max(ranks) + 1);
  for (const Chart::Edge& edge : chart.edges) {
    const bool named = !chart.nodes[edge.from].is_operation();
    const auto [first, last] = std::minmax(ranks[edge.from], ranks[edge.to]);
    const flow::GroupId group = flow.common_group(chart.nodes[edge.from].group, chart.nodes[edge.to].group);
    const bool in_a_call = group.valid() && !flow[group].is_loop() && !flow[group].is_definition;
    const double cost = named ? 0.5 : chart.nodes[edge.to].is_operation() || edge.feedback ? 1 : 3;
    for (int rank = first + 1; rank <= last; ++rank) costs[rank] += in_a_call ? 2 * cost : cost;
  }
  return costs;
}

// The row of each rank.
std::vector<std::size_t> choose_rows(const std::vector<double>& widths, const std::vector<double>& costs) {
  // For the ranks from each one on: their least cost, and where their first row ends.
  std::vector<double> least(widths.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<std::size_t> ends(widths.size());
  least.back() = 0;
  for (std::size_t first = widths.size(); first-- > 0;) {
    double width = 0;
    for (std::size_t last = first; last < widths.size(); ++last) {
      width += widths[last];
      if (last > first && width > kWidestRow) break;
      const double slack = 1 - width / kWidestRow;
      const double cost = costs[first] + 1 + kSlackCost * slack * slack + least[last + 1];
      if (cost < least[first]) std::tie(least[first], ends[first]) = std::pair(cost, last + 1);
    }
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; rows.size() < widths.size(); ++row) rows.resize(ends[rows.size()], row);
  return rows;
}

class Breaker {
 public:
  Breaker(const flow::Flow& flow, const Network& chart, std::vector<std::size_t> row_of)
      : flow_(flow),
        chart_(chart),
        row_of_(std::move(row_of)),
        rows_(std::ranges::max(row_of_) + 1),
        sources_(find_sources(chart)) {
    for (std::size_t i = 0; i < chart.nodes.size(); ++i) {
      ++titles_[chart.nodes[i].title.plain()];
      places_.push_back(add(row_of_[i], chart.nodes[i]));
    }
  }

  std::vector<Network> rows() {
    for (Chart::Edge edge : chart_.edges) {
      const std::size_t row = row_of_[edge.to];
      const bool broken = row_of_[edge.from] != row;
      if (broken && edge.feedback) edge.backwards = false;
      edge.from = broken ? continuation(edge) : places_[edge.from];
      edge.to = places_[edge.to];
      rows_[row].edges.push_back(std::move(edge));
    }
    return std::move(rows_);
  }

 private:
  std::size_t add(std::size_t row, Chart::Node node) {
    rows_[row].nodes.push_back(std::move(node));
    return rows_[row].nodes.size() - 1;
  }

  // What stands for the edge's source in its reader's row.
  std::size_t continuation(const Chart::Edge& edge) {
    const std::size_t row = row_of_[edge.to];
    const flow::GroupId reader = chart_.nodes[edge.to].group;
    const auto [entry, is_new] = continuations_.try_emplace({edge.from, row, edge.backwards});
    if (is_new) {
      Chart::Node node = chart_.nodes[edge.from];
      node.values.clear();
      if (!sources_[edge.from])
        node = {.title = stub_title(edge), .pen = drawing::Pen::Result, .is_stub = true};
      node.group = reader;
      entry->second = add(row, std::move(node));
    }
    flow::GroupId& group = rows_[row].nodes[entry->second].group;
    group = flow_.common_group(group, reader);
    return entry->second;
  }

  Text stub_title(const Chart::Edge& edge) {
    const Chart::Node& source = chart_.nodes[edge.from];
    if (!source.is_operation() && titles_[source.title.plain()] == 1)
      return edge.backwards ? source.title + Text(" …") : Text("… ") + source.title;
    const auto [entry, is_new] = numbers_.try_emplace(edge.from, numbers_.size() + 1);
    const Text number = Text(fmt::format("({})", entry->second)).inked(Ink::Muted);
    if (is_new) {
      const std::size_t row = row_of_[edge.from];
      const std::size_t stub =
          add(row, {.title = number, .pen = drawing::Pen::Result, .group = source.group, .is_stub = true});
      rows_[row].edges.push_back({.from = places_[edge.from], .to = stub, .backwards = edge.backwards});
    }
    return source.is_operation() ? number : number + Text(" ") + source.title;
  }

  const flow::Flow& flow_;
  const Network& chart_;
  std::vector<std::size_t> row_of_;  // for each node
  std::vector<std::size_t> places_;  // and its index there
  std::vector<Network> rows_;
  std::vector<bool> sources_;
  std::map<std::string, int> titles_;
  std::map<std::size_t, std::size_t> numbers_;
  std::map<std::tuple<std::size_t, std::size_t, bool>, std::size_t> continuations_;  // by source, row and way
};

}  // namespace

std::vector<Network> split_into_parts(const Chart& chart) {
  std::vector<std::pair<std::size_t, std::size_t>> links;
  for (const Chart::Edge& edge : chart.edges) links.emplace_back(edge.from, edge.to);
  std::map<flow::GroupId, std::size_t> members;
  for (std::size_t i = 0; i < chart.nodes.size(); ++i) {
    for (flow::GroupId group = chart.nodes[i].group; group.valid(); group = chart.flow[group].parent)
      links.emplace_back(i, members.try_emplace(group, i).first->second);
  }
  std::vector<Network> parts;
  std::vector<std::pair<std::size_t, std::size_t>> places(
      chart.nodes.size());  // each node's part, and its index there
  for (const drawing::Component& component : drawing::connected_components(chart.nodes.size(), links)) {
    Network& part = parts.emplace_back();
    for (const std::size_t node : component) {
      places[node] = {parts.size() - 1, part.nodes.size()};
      part.nodes.push_back(chart.nodes[node]);
    }
  }
  for (const Chart::Edge& edge : chart.edges) {
    Chart::Edge& moved = parts[places[edge.to].first].edges.emplace_back(edge);
    moved.from = places[edge.from].second;
    moved.to = places[edge.to].second;
  }
  return parts;
}

std::vector<Network> break_into_rows(const flow::Flow& flow, const Network& chart, const PanelSizes& panels) {
  if (chart.nodes.empty()) return {};
  std::vector<int> ranks = rank_nodes(chart);
  const std::vector<double> widths = rank_widths(flow, chart, ranks, panels);
  if (std::reduce(widths.begin(), widths.end()) <= kWidestUnbroken) return {chart};
  set_parts_end_to_end(chart, ranks);
  move_up_to_readers(chart, ranks);
  const std::vector<std::size_t> rows =
      choose_rows(rank_widths(flow, chart, ranks, panels), break_costs(flow, chart, ranks));
  std::vector<std::size_t> row_of;
  for (const int rank : ranks) row_of.push_back(rows[rank]);
  return Breaker(flow, chart, std::move(row_of)).rows();
}

}  // namespace rosetta::dataflow
