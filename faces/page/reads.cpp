#include "faces/page/reads.h"

#include <algorithm>
#include <optional>

namespace rosetta::page {
namespace {

constexpr std::int64_t kMostListed = 1 << 14;  // coordinates of one axis; past that, all of them count
constexpr std::size_t kMostUnited = 8;

using Coordinates = std::set<std::int64_t>;

Cells without(Cells cells, const AxisSet& axes) {
  for (const AxisId axis : axes) cells.erase(axis);
  return cells;
}

// The values that an index takes over these cells.
std::optional<Coordinates> image(const Graph& graph, const Affine& index, const Cells& cells) {
  Coordinates sums = {index.offset};
  for (const Affine::Term& term : index.terms) {
    const auto listed = cells.find(term.axis);
    const std::int64_t count =
        listed != cells.end() ? std::ssize(listed->second) : graph.axes.size(term.axis);
    if (count > kMostListed / std::max<std::int64_t>(std::ssize(sums), 1)) return {};
    Coordinates next;
    for (const std::int64_t sum : sums) {
      if (listed == cells.end()) {
        for (std::int64_t at = 0; at < count; ++at) next.insert(sum + term.stride * at);
      } else {
        for (const std::int64_t at : listed->second) next.insert(sum + term.stride * at);
      }
    }
    sums = std::move(next);
  }
  return sums;
}

Cells through_view(const Graph& graph, const IndexMap& map, const Cells& cells) {
  Cells read;
  for (const IndexMap::Entry& entry : map.entries) {
    std::optional<Coordinates> coordinates = image(graph, entry.index, cells);
    if (!coordinates) continue;
    std::erase_if(*coordinates,
                  [&](std::int64_t at) { return at < 0 || at >= graph.axes.size(entry.source); });
    read[entry.source] = std::move(*coordinates);
  }
  return read;
}

// Keeps each coordinate from which a wanted cell can be reached.
Cells through_spread(const Graph& graph, const IndexMap& map, const Cells& cells) {
  Cells read;
  for (const IndexMap::Entry& entry : map.entries) {
    const auto wanted = cells.find(entry.source);
    if (wanted == cells.end() || graph.axes.size(entry.source) > kMostListed / 16) continue;
    for (const Affine::Term& term : entry.index.terms) {
      Coordinates& kept = read[term.axis];
      for (std::int64_t at = 0; at < graph.axes.size(term.axis); ++at) {
        const std::optional<Coordinates> reached = image(graph, entry.index, {{term.axis, {at}}});
        const auto is_reached = [&](std::int64_t cell) { return !reached || reached->contains(cell); };
        if (std::ranges::any_of(wanted->second, is_reached)) kept.insert(at);
      }
    }
  }
  return read;
}

Cells through_scan(AxisId axis, Cells cells) {
  const auto wanted = cells.find(axis);
  if (wanted == cells.end() || *wanted->second.rbegin() > kMostListed) return without(cells, {axis});
  for (std::int64_t at = *wanted->second.rbegin(); at-- > 0;) wanted->second.insert(at);
  return cells;
}

Cells through_join(const Graph& graph, const op::Concatenate& join, std::size_t part, Cells cells) {
  const auto wanted = cells.extract(join.axis);
  if (!wanted) return cells;
  const auto length = [&](AxisId along) { return along.valid() ? graph.axes.size(along) : 1; };
  std::int64_t start = 0;
  for (std::size_t i = 0; i < part; ++i) start += length(join.along[i]);
  Coordinates& within = cells[join.along[part]];
  for (const std::int64_t at : wanted.mapped()) {
    if (at >= start && at < start + length(join.along[part])) within.insert(at - start);
  }
  return cells;
}

// A gather's index may be a number that was only checked.
Cells through_gather(const Graph& graph, const Node& node, const Cells& cells) {
  const std::vector<AxisId>& axes = node.as<op::Gather>()->axes;
  Cells read = without(cells, AxisSet(axes));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    NodeId index = node.operands[1 + i];
    while (graph[index].is<op::CheckIndex>() || graph[index].is<op::Variable>())
      index = graph[index].operands[0];
    const auto* constant = graph[index].as<op::Constant>();
    if (constant != nullptr && std::holds_alternative<std::int64_t>(constant->value)) {
      read[axes[i]] = {std::get<std::int64_t>(constant->value)};
    }
  }
  return read;
}

Cells read_from(const Graph& graph, const Node& node, std::size_t operand, const Cells& cells) {
  if (const auto* view = node.as<op::View>())
    return operand == 0 ? through_view(graph, view->map, cells) : Cells();
  if (const auto* spread = node.as<op::Spread>()) return through_spread(graph, spread->map, cells);
  if (const auto* scan = node.as<op::Scan>()) return through_scan(scan->axis, cells);
  if (const auto* join = node.as<op::Concatenate>()) return through_join(graph, *join, operand, cells);
  if (node.is<op::Gather>()) return operand == 0 ? through_gather(graph, node, cells) : cells;
  // The indices of an update may send any of its values along their axes.
  if (const auto* update = node.as<op::Update>())
    return operand == 0 ? cells : without(cells, AxisSet(update->axes));
  if (const auto* sum = node.as<op::Scatter>())
    return operand == 0 ? cells : without(cells, AxisSet(sum->axes));
  if (const auto* extreme = node.as<op::ScatterExtreme>()) return without(cells, AxisSet(extreme->axes));
  if (const auto* routine = node.as<op::Routine>()) return without(cells, AxisSet(routine->axes));
  const bool by_name = node.is<op::Determinant>() || node.is<op::Map>() || node.is<op::Reduce>() ||
                       node.is<op::Contract>() || node.is<op::Variable>() || node.is<op::Detach>() ||
                       node.is<op::CheckIndex>() || node.is<op::Enter>() || node.is<op::Weave>();
  return by_name ? cells : Cells();
}

void unite(std::vector<Cells>& all, const Cells& more) {
  if (std::ranges::count(all, more) > 0) return;
  all.push_back(more);
  if (all.size() <= kMostUnited) return;
  Cells hull = more;
  for (const Cells& cells : all) {
    std::erase_if(hull, [&](const auto& entry) { return !cells.contains(entry.first); });
    for (auto& [axis, coordinates] : hull) coordinates.insert(cells.at(axis).begin(), cells.at(axis).end());
  }
  all = {hull};
}

}  // namespace

std::map<NodeId, std::vector<Cells>> find_reads(const Graph& graph, NodeId result, const Cells& cells) {
  std::map<NodeId, std::vector<Cells>> reads = {{result, {cells}}};
  // Newest first. Operands are older, so they enter the map ahead of the walk.
  for (auto entry = reads.end(); entry != reads.begin();) {
    --entry;
    const Node& node = graph[entry->first];
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      for (const Cells& wanted : entry->second) {
        Cells read = read_from(graph, node, i, wanted);
        if (std::ranges::any_of(read, [](const auto& axis) { return axis.second.empty(); })) continue;
        std::erase_if(
            read, [&](const auto& axis) { return !graph.axes_of(node.operands[i]).contains(axis.first); });
        unite(reads[node.operands[i]], read);
      }
    }
  }
  return reads;
}

}  // namespace rosetta::page
