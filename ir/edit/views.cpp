#include "ir/edit/views.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "ir/index_map.h"

namespace rosetta::edit {
namespace {

// Adds factor × other to the index. False if that overflows.
bool add_scaled(Affine& index, std::int64_t factor, const Affine& other) {
  const auto add = [&](std::int64_t& sum, std::int64_t term) {
    return !__builtin_mul_overflow(factor, term, &term) && !__builtin_add_overflow(sum, term, &sum);
  };
  for (const Affine::Term& term : other.terms) {
    auto same = std::ranges::find(index.terms, term.axis, &Affine::Term::axis);
    if (same == index.terms.end()) same = index.terms.insert(same, {term.axis, 0});
    if (!add(same->stride, term.stride)) return false;
  }
  std::erase_if(index.terms, [](const Affine::Term& term) { return term.stride == 0; });
  return add(index.offset, other.offset);
}

bool mentions_each_axis_once(const IndexMap& map) {
  std::size_t terms = 0;
  for (const IndexMap::Entry& entry : map.entries) terms += entry.index.terms.size();
  return terms == axes_read(map).size();
}

// Whether the index counts through its source axis in a mixed radix.
bool enumerates(const IndexMap::Entry& entry, const AxisTable& axes) {
  std::vector<Affine::Term> digits = entry.index.terms;
  std::erase_if(digits, [&](const Affine::Term& term) { return axes.size(term.axis) == 1; });
  std::ranges::sort(digits, {}, &Affine::Term::stride);
  std::int64_t count = 1;
  for (const Affine::Term& digit : digits) {
    if (digit.stride != count) return false;
    if (axes.varies(digit.axis)) {
      return entry.index.offset == 0 && &digit == &digits.back() && axes.varies(entry.source) &&
             axes.sizes.is_multiple(axes[entry.source].formula, axes[digit.axis].formula, count);
    }
    count *= axes.size(digit.axis);
  }
  return entry.index.offset == 0 && count == axes.size(entry.source) && !axes.varies(entry.source);
}

constexpr int kMaxIndexDepth = 4;

std::optional<Affine> as_affine(const Graph& graph, NodeId index, int depth = 0) {
  const Node& node = graph[index];
  if (node.type.element != Element::Whole || depth > kMaxIndexDepth) return std::nullopt;
  if (const auto* constant = node.as<op::Constant>()) {
    return Affine{.offset = std::get<std::int64_t>(constant->value)};
  }
  if (const auto* coordinate = node.as<op::Coordinate>()) return Affine{.terms = {{coordinate->axis}}};
  const bool multiplies = is_map(node, ScalarOp::Multiply);
  const bool subtracts = is_map(node, ScalarOp::Subtract);
  if (!multiplies && !subtracts && !is_map(node, ScalarOp::Add)) return std::nullopt;

  std::optional<Affine> a = as_affine(graph, node.operands[0], depth + 1);
  std::optional<Affine> b = as_affine(graph, node.operands[1], depth + 1);
  if (!a || !b) return std::nullopt;
  if (!multiplies) return add_scaled(*a, subtracts ? -1 : 1, *b) ? a : std::nullopt;
  if (!a->terms.empty()) std::swap(a, b);
  Affine product;
  return a->terms.empty() && add_scaled(product, a->offset, *b) ? std::optional(product) : std::nullopt;
}

}  // namespace

AxisId plain_axis(const Affine& index) {
  const bool plain = index.offset == 0 && index.terms.size() == 1 && index.terms[0].stride == 1;
  return plain ? index.terms[0].axis : AxisId();
}

AxisSet axes_read(const IndexMap& map) {
  AxisSet axes;
  for (const IndexMap::Entry& entry : map.entries) {
    for (const Affine::Term& term : entry.index.terms) axes.insert(term.axis);
  }
  return axes;
}

bool is_one_to_one(const IndexMap& map, const AxisTable& axes) {
  return mentions_each_axis_once(map) &&
         std::ranges::all_of(map.entries, [&](const auto& entry) { return enumerates(entry, axes); });
}

bool only_moves(const Graph& graph, const Node& node) {
  if (const auto* spread = node.as<op::Spread>()) {
    return is_one_to_one(spread->map, graph.axes) &&
           axes_read(spread->map) == graph.axes_of(node.operands[0]);
  }
  return node.is<op::Gather>() || node.is<op::Detach>() || node.is<op::Enter>() ||
         (node.is<op::View>() && node.operands.size() == 1);
}

NodeId under_moves(const Graph& graph, NodeId node, Nodes& moves) {
  constexpr std::size_t kMostMoves = 64;  // bounds the work for each node
  for (; only_moves(graph, graph[node]) && moves.size() < kMostMoves; node = graph[node].operands[0])
    moves.push_back(node);
  return node;
}

NodeId moved(Graph& graph, NodeId x, const Nodes& moves) {
  for (const NodeId move : std::views::reverse(moves)) {
    Nodes operands = graph[move].operands;
    operands[0] = graph.broadcast(x, graph.axes_of(operands[0]));
    x = graph.with_operands(move, std::move(operands));
  }
  return x;
}

NodeId reversed(Graph& graph, NodeId x, AxisId axis) {
  if (!graph.axes.varies(axis))
    return graph.view(x, {{axis, {{{axis, -1}}, graph.axes.size(axis) - 1}}}, graph.axes_of(x));
  const NodeId last = graph.map(ScalarOp::Subtract, {graph.size_of({axis}), graph.whole(1)});
  return graph.add(op::Gather{{axis}},
                   {x, graph.map(ScalarOp::Subtract, {last, graph.add(op::Coordinate{axis})})});
}

NodeId unrepeated(Graph& graph, NodeId x) {
  const Node& node = graph[x];
  const auto* view = node.as<op::View>();
  if (view == nullptr) return x;
  const auto passes_through = [](const auto& entry) { return plain_axis(entry.index) == entry.source; };
  if (std::ranges::all_of(view->map.entries, passes_through)) return node.operands[0];
  const AxisSet read = axes_read(view->map);
  return read == node.type.axes ? x : graph.add(*view, node.operands, {read});
}

NodeId inside_mask(Graph& graph, const IndexMap& map) {
  IndexMap edges;
  AxisSet sources;
  for (const IndexMap::Entry& entry : map.entries) {
    if (!reads_outside(entry, graph.axes)) continue;
    edges.entries.push_back(entry);
    sources.insert(entry.source);
  }
  const NodeId ones = graph.broadcast(graph.whole(1), sources);
  return graph.view(ones, edges.entries, axes_read(edges), graph.whole(0));
}

std::optional<IndexMap> composed(const IndexMap& outer, const IndexMap& inner, const AxisTable& axes) {
  for (const IndexMap::Entry& edge : outer.entries) {
    const auto keeps_edge = [&](const IndexMap::Entry& entry) {
      return plain_axis(entry.index) == edge.source && axes.is_as_long(entry.source, edge.source);
    };
    if (reads_outside(edge, axes) && std::ranges::none_of(inner.entries, keeps_edge)) return std::nullopt;
  }

  IndexMap map;
  for (const IndexMap::Entry& entry : inner.entries) {
    Affine index{.offset = entry.index.offset};
    for (const Affine::Term& term : entry.index.terms) {
      const auto through = std::ranges::find(outer.entries, term.axis, &IndexMap::Entry::source);
      if (!add_scaled(index, term.stride, through->index)) return std::nullopt;
    }
    map.entries.push_back({entry.source, std::move(index)});
  }
  return map;
}

NodeId spread(Graph& graph, const IndexMap& map, NodeId x) {
  const auto is_shift = [](const IndexMap::Entry& entry) {
    return entry.index.terms.size() == 1 && std::abs(entry.index.terms[0].stride) == 1;
  };
  if (!mentions_each_axis_once(map) || axes_read(map) != graph.axes_of(x) ||
      !std::ranges::all_of(map.entries, is_shift)) {
    return graph.add(op::Spread{map}, {x});
  }
  std::vector<IndexMap::Entry> inverse;
  AxisSet sources;
  for (const auto& [source, index] : map.entries) {
    const auto [axis, sign] = index.terms[0];
    inverse.push_back({axis, {.terms = {{source, sign}}, .offset = -sign * index.offset}});
    sources.insert(source);
  }
  const NodeId zero = graph[x].type.element == Element::Whole ? graph.whole(0) : graph.real(0);
  return graph.view(x, std::move(inverse), std::move(sources), zero);
}

NodeId gather(Graph& graph, NodeId source, const AxisOrder& axes, std::span<const NodeId> indices) {
  const AxisSet indexed(axes);
  std::vector<IndexMap::Entry> viewed;
  AxisSet view_axes = graph.axes_of(source) - indexed;
  AxisOrder gathered;
  Nodes operands = {source};
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const auto* check = graph[indices[at]].as<op::CheckIndex>();
    const NodeId index = check != nullptr ? graph[indices[at]].operands[0] : indices[at];
    const std::optional<Affine> affine = as_affine(graph, index);
    // A later Gather would mistake the view's axis for the one that it indexes.
    const bool clashes = axes.size() > 1 && !(graph.axes_of(index) & indexed).empty();
    const bool is_unchecked = check == nullptr || graph[index].is<op::Coordinate>();
    if (affine && is_unchecked && !clashes && !reads_outside({axes[at], *affine}, graph.axes)) {
      viewed.push_back({axes[at], *affine});
      view_axes = view_axes | graph.axes_of(index);
    } else {
      gathered.push_back(axes[at]);
      operands.push_back(indices[at]);
    }
  }
  if (!viewed.empty()) operands[0] = graph.view(source, std::move(viewed), view_axes | AxisSet(gathered));
  return gathered.empty() ? operands[0] : graph.add(op::Gather{std::move(gathered)}, std::move(operands));
}

}  // namespace rosetta::edit
