#include "ir/passes/merge_rows.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include "ir/edit/loop.h"
#include "ir/edit/views.h"

namespace rosetta::passes {
namespace {

using namespace edit;

constexpr double kLeastSide = 16;         // of the other operand, for a product to pay for a copy of its rows
constexpr double kLeastWork = 1e6;        // multiply-adds, in all the products of a pair
constexpr double kLargestConversion = 4;  // beside the operand that has the one axis already
constexpr int kMostMerges = 8;

// Two axes, of which the first moves more slowly along the merged one.
struct Pair {
  AxisId outer;
  AxisId inner;
  friend auto operator<=>(const Pair&, const Pair&) = default;

  [[nodiscard]] bool has(AxisId axis) const { return axis == outer || axis == inner; }
  [[nodiscard]] bool is_in(const AxisSet& axes) const { return axes.contains(outer) && axes.contains(inner); }
  [[nodiscard]] bool is_parted_by(const AxisSet& axes) const {
    return axes.contains(outer) != axes.contains(inner);
  }
  [[nodiscard]] bool passes_through(const IndexMap& map) const {
    return std::ranges::all_of(map.entries, [&](const IndexMap::Entry& entry) {
      const auto is_ours = [&](const Affine::Term& term) { return has(term.axis); };
      return has(entry.source) ? plain_axis(entry.index) == entry.source
                               : std::ranges::none_of(entry.index.terms, is_ours);
    });
  }
};

double volume(const Graph& graph, const AxisSet& axes) {
  double product = 1;
  for (const AxisId axis : axes) product *= static_cast<double>(graph.axes.size(axis));
  return product;
}

// The axes that a plain product of matrices has from just this operand. An input stays as it is.
AxisSet rows_of(const Program& program, const Node& node, std::size_t side) {
  const Graph& graph = program.graph;
  const auto* contract = node.as<op::Contract>();
  if (contract == nullptr) return {};
  const AxisSet rows = graph.axes_of(node.operands[side]) - contract->axes;
  const AxisSet columns = graph.axes_of(node.operands[1 - side]) - contract->axes;
  Nodes moves;
  const bool is_input = graph[under_moves(graph, node.operands[side], moves)].is<op::Input>();
  const bool is_large = std::min(volume(graph, columns), volume(graph, contract->axes)) >= kLeastSide;
  return is_large && !is_input && (rows & columns).empty() ? rows : AxisSet();
}

// Windows and their adjoints need their own axes, and so does a size that a loop counts. The weights that a
// recurrence reuses have no rows.
AxisSet unmergeable_axes(const Graph& graph, const Nodes& nodes) {
  AxisSet axes;
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (const auto* crop = node.as<op::Crop>()) axes.insert(crop->to);
    for (const NodeId operand : node.is<op::Contract>() ? node.operands : Nodes()) {
      if (graph[operand].free != node.free) axes = axes | graph.axes_of(operand);
    }
    const IndexMap* map = node.is<op::View>()     ? &node.as<op::View>()->map
                          : node.is<op::Spread>() ? &node.as<op::Spread>()->map
                                                  : nullptr;
    if (map == nullptr) continue;
    for (const IndexMap::Entry& entry : map->entries) {
      if (entry.index.terms.size() > 1 && !is_one_to_one({{entry}}, graph.axes))
        axes = axes | axes_read({{entry}}) | AxisSet{entry.source};
    }
  }
  return axes;
}

// As the program's edge stores them, or else as they were declared.
Pair in_storage_order(const Program& program, AxisId a, AxisId b) {
  std::vector<const Port*> ports;
  for (const Output& output : program.outputs) ports.push_back(&output.port);
  for (const Input& input : program.inputs) ports.push_back(&input.port);
  for (const Port* port : ports) {
    if (!Pair{a, b}.is_in(AxisSet(port->order))) continue;
    return std::ranges::find(port->order, a) < std::ranges::find(port->order, b) ? Pair{a, b} : Pair{b, a};
  }
  return {a, b};
}

// The pairs that are worth trying, the one with the most work first.
std::vector<Pair> candidates(const Program& program, const Nodes& nodes) {
  const Graph& graph = program.graph;
  const AxisSet excluded = unmergeable_axes(graph, nodes);
  std::map<Pair, double> work;
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    for (const std::size_t side : {0, 1}) {
      const AxisSet rows = rows_of(program, node, side) - excluded;
      for (const AxisId a : rows) {
        for (const AxisId b : rows) {
          if (a < b && graph.axes.size(a) > 1 && graph.axes.size(b) > 1)
            work[{a, b}] += volume(graph, node.type.axes | node.as<op::Contract>()->axes);
        }
      }
    }
  }
  std::erase_if(work, [](const auto& entry) { return entry.second < kLeastWork; });
  std::vector<Pair> pairs(std::views::keys(work).begin(), std::views::keys(work).end());
  std::ranges::stable_sort(pairs, std::greater<>(), [&](Pair pair) { return work.at(pair); });
  for (Pair& pair : pairs) pair = in_storage_order(program, pair.outer, pair.inner);
  return pairs;
}

// Finds the nodes that are to have the merged axis.
class Marker {
 public:
  Marker(const Program& program, const Nodes& nodes, Pair pair)
      : graph_(program.graph), nodes_(nodes), pair_(pair) {
    for (const NodeId id : nodes) {
      if (pair.is_in(rows_of(program, graph_[id], 0)) || pair.is_in(rows_of(program, graph_[id], 1)))
        products_.insert(id);
      if (!graph_[id].is<op::Loop>()) continue;
      const Loop loop = Loop::of(graph_, id);
      for (const Loop::Slot& slot : loop.slots) {
        if (slot.carried.valid()) nexts_[slot.carried].push_back(slot.next);
      }
      loops_.emplace(id, loop);
    }
  }

  // A product that no other shares its rows with would only gain copies.
  NodeSet run() {
    spread_from_products();
    std::vector<std::size_t> parents(graph_.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](NodeId node) {
      std::size_t at = node.index();
      while (parents[at] != at) at = parents[at] = parents[parents[at]];
      return at;
    };
    for (const NodeId node : merged_) {
      for (const NodeId source : sources(node)) {
        if (pair_.is_in(graph_.axes_of(source))) parents[root(source)] = root(node);
      }
    }
    std::map<std::size_t, int> counts;
    for (const NodeId product : products_) ++counts[root(product)];
    std::erase_if(products_, [&](NodeId product) { return counts[root(product)] < 2; });
    spread_from_products();
    return std::move(merged_);
  }

 private:
  // Its operands; but a loop's values come from its body.
  [[nodiscard]] Nodes sources(NodeId id) const {
    const Node& node = graph_[id];
    if (const auto found = nexts_.find(id); found != nexts_.end()) return found->second;
    const auto* result = node.as<op::Result>();
    if (result == nullptr) return node.operands;
    const Loop& loop = loops_.at(node.operands[0]);
    const auto index = static_cast<std::size_t>(result->index);
    if (index >= loop.slots.size()) return {loop.stacks[index - loop.slots.size()].value};
    const Loop::Slot& slot = loop.slots[index];
    return {slot.carried.valid() ? slot.carried : slot.next};
  }

  [[nodiscard]] bool treats_alike(const Node& node) const {
    const auto is_parted = [&](NodeId operand) { return pair_.is_parted_by(graph_.axes_of(operand)); };
    if (pair_.is_parted_by(node.type.axes) || std::ranges::any_of(node.operands, is_parted)) return false;
    const auto avoids = [&](const std::vector<AxisId>& axes) {
      return std::ranges::none_of(axes, [&](AxisId axis) { return pair_.has(axis); });
    };
    if (const auto* view = node.as<op::View>()) return pair_.passes_through(view->map);
    if (const auto* spread = node.as<op::Spread>()) return pair_.passes_through(spread->map);
    if (const auto* scan = node.as<op::Scan>()) return avoids({scan->axis});
    if (const auto* gather = node.as<op::Gather>()) return avoids(gather->axes);
    if (const auto* scatter = node.as<op::Scatter>()) return avoids(scatter->axes);
    if (const auto* joined = node.as<op::Concatenate>())
      return avoids({joined->axis}) && avoids(joined->along);
    return node.is<op::Map>() || node.is<op::Reduce>() || node.is<op::Contract>() || node.is<op::Enter>() ||
           node.is<op::Carried>() || node.is<op::Result>();
  }

  [[nodiscard]] bool follows(NodeId id) const {
    double merged = 0;
    double apart = 0;
    for (const NodeId source : sources(id)) {
      double& largest = merged_.contains(source) ? merged : apart;
      if (pair_.is_in(graph_.axes_of(source)))
        largest = std::max(largest, volume(graph_, graph_.axes_of(source)));
    }
    return merged > 0 && apart <= kLargestConversion * merged && treats_alike(graph_[id]);
  }

  // Each round but the last gets past the start of a loop's body.
  void spread_from_products() {
    merged_ = products_;
    for (bool again = true; again;) {
      again = false;
      for (const NodeId id : nodes_) {
        if (!merged_.contains(id) && follows(id)) again = merged_.insert(id).second;
      }
    }
  }

  const Graph& graph_;
  const Nodes& nodes_;
  Pair pair_;
  NodeSet products_;
  std::unordered_map<NodeId, Loop> loops_;
  std::unordered_map<NodeId, Nodes> nexts_;  // of each Carried
  NodeSet merged_;
};

// Gives each marked node the merged axis, and converts where they meet the others.
class Merger {
 public:
  Merger(Graph& graph, Pair pair, NodeSet merged)
      : graph_(graph), pair_(pair), merged_(std::move(merged)), rewriter_(graph) {
    AxisTable& axes = graph.axes;
    row_ = axes.add({.name = axes[pair.outer].name + "×" + axes[pair.inner].name});
    if (axes.varies({pair.outer, pair.inner})) {
      axes.set_size(row_, axes.formula({pair.outer, pair.inner}));
    } else {
      axes[row_].size = axes.volume({pair.outer, pair.inner});
    }
  }

  void run(Program& program, const Nodes& nodes) {
    rewriter_.run(nodes, [&](NodeId node, Nodes operands) { return rebuilt(node, std::move(operands)); });
    rewriter_.move_roots(program);
    for (Output& output : program.outputs) output.node = apart(output.node);
  }

 private:
  [[nodiscard]] AxisSet with_row(const AxisSet& axes) const {
    return pair_.is_in(axes) ? (axes - AxisSet{pair_.outer, pair_.inner}) | AxisSet{row_} : axes;
  }

  // The map with `entry` in place of those of the two axes.
  [[nodiscard]] IndexMap with_entry(IndexMap map, IndexMap::Entry entry) const {
    std::erase_if(map.entries, [&](const IndexMap::Entry& old) { return pair_.has(old.source); });
    map.entries.push_back(std::move(entry));
    return map;
  }
  [[nodiscard]] IndexMap::Entry plain_row() const { return {row_, {.terms = {{row_}}}}; }
  [[nodiscard]] IndexMap::Entry row_by_place() const {
    return {row_, {.terms = {{pair_.outer, graph_.axes.size(pair_.inner)}, {pair_.inner}}}};
  }
  [[nodiscard]] bool has_constant_stride() const { return !graph_.axes.varies(pair_.inner); }

  NodeId apart(NodeId x) {
    if (!graph_.axes_of(x).contains(row_)) return x;
    if (has_constant_stride()) {
      return graph_.view(x, {row_by_place()},
                         (graph_.axes_of(x) - AxisSet{row_}) | AxisSet{pair_.outer, pair_.inner});
    }
    const NodeId start = graph_.map(ScalarOp::Multiply,
                                    {graph_.add(op::Coordinate{pair_.outer}), graph_.size_of({pair_.inner})});
    return graph_.add(op::Gather{{row_}},
                      {x, graph_.map(ScalarOp::Add, {start, graph_.add(op::Coordinate{pair_.inner})})});
  }

  NodeId together(NodeId x) {
    const Node& node = graph_[x];
    if (!pair_.is_in(node.type.axes)) return x;
    if (const auto* view = node.as<op::View>();
        view != nullptr && std::ranges::none_of(axes_read(view->map), [&](AxisId a) { return pair_.has(a); }))
      return graph_.add(*view, node.operands, {with_row(node.type.axes)});
    if (!has_constant_stride()) {
      const NodeId row = graph_.add(op::Coordinate{row_});
      const NodeId stride = graph_.size_of({pair_.inner});
      return graph_.add(
          op::Gather{{pair_.outer, pair_.inner}},
          {x, graph_.map(ScalarOp::FloorDivide, {row, stride}), graph_.map(ScalarOp::Modulo, {stride, row})});
    }
    if (const auto* spread = node.as<op::Spread>();
        spread != nullptr && pair_.passes_through(spread->map) && pair_.is_in(axes_read(spread->map)))
      return graph_.add(op::Spread{with_entry(spread->map, row_by_place())}, node.operands);
    IndexMap same;
    for (const AxisId axis : node.type.axes) same.entries.push_back({axis, {.terms = {{axis}}}});
    return graph_.add(op::Spread{with_entry(same, row_by_place())}, {x});
  }

  // A slot has the form of its Carried, and what is collected keeps its own.
  NodeId rebuilt_loop(NodeId id) {
    Loop loop = Loop::of(graph_, id);
    for (Loop::Slot& slot : loop.slots) {
      const bool merges = merged_.contains(slot.carried.valid() ? slot.carried : slot.next);
      for (NodeId* value : {&slot.first, &slot.next})
        *value = merges ? together(rewriter_(*value)) : apart(rewriter_(*value));
    }
    for (Loop::Stack& stack : loop.stacks) stack.value = rewriter_(stack.value);
    return loop.build(graph_);
  }

  NodeId rebuilt(NodeId id, Nodes operands) {
    const Node& node = graph_[id];
    if (node.is<op::Loop>()) return rebuilt_loop(id);
    const bool merges = merged_.contains(id);
    for (NodeId& operand : operands) operand = merges ? together(operand) : apart(operand);
    if (!merges) return graph_.with_operands(id, std::move(operands));

    Operation operation = node.operation;
    if (auto* reduce = std::get_if<op::Reduce>(&operation)) reduce->axes = with_row(reduce->axes);
    if (auto* contract = std::get_if<op::Contract>(&operation)) contract->axes = with_row(contract->axes);
    if (auto* view = std::get_if<op::View>(&operation)) view->map = with_entry(view->map, plain_row());
    if (auto* spread = std::get_if<op::Spread>(&operation); spread != nullptr && pair_.is_in(node.type.axes))
      spread->map = with_entry(spread->map, plain_row());
    return graph_.add(std::move(operation), std::move(operands),
                      {with_row(node.type.axes), node.type.element});
  }

  Graph& graph_;
  Pair pair_;
  AxisId row_;  // the newest axis, so its entry is a map's last
  NodeSet merged_;
  Rewriter rewriter_;
};

bool merge_best_pair(Program& program) {
  const Nodes nodes = program.graph.reachable(program.roots());
  std::vector<Pair> pairs = candidates(program, nodes);
  pairs.resize(std::min<std::size_t>(pairs.size(), kMostMerges));
  for (const Pair pair : pairs) {
    NodeSet merged = Marker(program, nodes, pair).run();
    if (merged.empty()) continue;
    Merger(program.graph, pair, std::move(merged)).run(program, nodes);
    return true;
  }
  return false;
}

}  // namespace

void merge_rows(Program& program) {
  for (int merges = 0; merges < kMostMerges && merge_best_pair(program);) ++merges;
}

}  // namespace rosetta::passes
