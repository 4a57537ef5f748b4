#include "ir/passes/split_loops.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/edit/loop.h"
#include "ir/edit/views.h"

namespace rosetta::passes {
namespace {

using namespace edit;
using enum ScalarOp;

constexpr std::int64_t kFarthestDivisor = 1 << 16;

// Near the root of the count. A divisor of it is worth a search, since work can leave only an uncounted loop.
std::int64_t choose_segments(std::int64_t count, int depth) {
  const std::int64_t root = std::max<std::int64_t>(std::llround(std::pow(count, 1.0 / depth)), 2);
  for (std::int64_t away = 0; away <= std::min(root / 3, kFarthestDivisor); ++away) {
    for (const std::int64_t segments : {root + away, root - away}) {
      if (count % segments == 0) return segments;
    }
  }
  return root;
}

// One loop, as an outer loop over segments and an inner one over the iterations of each.
class Split {
 public:
  Split(Graph& graph, Loop loop, int depth) : graph_(graph), loop_(std::move(loop)), moved_(graph) {
    const AxisId axis = graph.region_axis(loop_.region);
    const std::int64_t count = graph.axes.size(axis);
    length_ = (count - 1) / choose_segments(count, depth) + 1;
    const auto new_region = [&](std::int64_t size) {
      return graph.new_region(graph.axes.add({.name = graph.axes[axis].name, .size = size}));
    };
    outer_ = {.region = new_region((count - 1) / length_ + 1),
              .counted = loop_.counted || graph.axes.varies(axis)};
    inner_ = {.region = new_region(length_), .counted = outer_.counted || count % length_ != 0};
    start_ = graph.map(Multiply, {graph.add(op::Position{outer_.region}), graph.whole(length_)});
    for (Loop* part : {&outer_, &inner_}) {
      if (part->counted) add_slot(*part, {}, {.element = Element::Whole});
    }

    // The check never fails. It tells later passes the position's range.
    const NodeId position = graph.map(Add, {start_, graph.add(op::Position{inner_.region})});
    moved_.replace(graph.add(op::Position{loop_.region}), graph.add(op::CheckIndex{axis}, {position}));
    move_body();
    set_counts(loop_.counted ? loop_.slots[0].first : graph.size(graph.axes.formula({axis})));
  }

  [[nodiscard]] AxisId outer_axis() const { return graph_.region_axis(outer_.region); }
  [[nodiscard]] AxisId inner_axis() const { return graph_.region_axis(inner_.region); }
  [[nodiscard]] const Loop& inner() const { return inner_; }

  // The results of the whole loop, given the inner one's.
  Nodes results(const Nodes& of_inner) {
    const std::span<const NodeId> passed = std::span(of_inner).subspan(inner_.counted ? 1 : 0);
    const std::size_t skipped = outer_.counted ? 1 : 0;
    const std::size_t slots = loop_.slots.size();
    for (std::size_t at = 0; at < slots; ++at) outer_.slots[skipped + at].next = passed[at];
    for (const NodeId stack : passed.subspan(slots)) outer_.collect(stack, outer_axis());
    if (stops_early()) outer_.slots[0].next = segments_for(passed[0]);

    Nodes results = outer_.results(graph_);
    if (outer_.counted) results.erase(results.begin());
    for (std::size_t at = 0; at < loop_.stacks.size(); ++at)
      results[slots + at] = joined(results[slots + at], loop_.stacks[at]);
    return results;
  }

 private:
  [[nodiscard]] bool stops_early() const {
    return loop_.counted && loop_.slots[0].next != loop_.slots[0].carried;
  }

  NodeId add_slot(Loop& loop, NodeId first, const Type& type) {
    const NodeId carried =
        graph_.add(op::Carried{loop.region, static_cast<int>(loop.slots.size())}, {}, type);
    loop.slots.push_back({first, carried, carried});
    return carried;
  }

  // Each slot, even the count, runs through both loops.
  void move_body() {
    const Nodes results = loop_.results(graph_);
    const std::size_t skipped = inner_.slots.size();
    for (std::size_t at = 0; at < loop_.slots.size(); ++at) {
      const Loop::Slot& slot = loop_.slots[at];
      const Type& type = graph_[results[at]].type;
      const NodeId carried = add_slot(inner_, add_slot(outer_, slot.first, type), type);
      if (slot.carried.valid()) moved_.replace(slot.carried, carried);
    }
    moved_.copy(loop_.body(graph_));
    for (std::size_t at = 0; at < loop_.slots.size(); ++at)
      inner_.slots[skipped + at].next = moved_(loop_.slots[at].next);
    for (const Loop::Stack& stack : loop_.stacks) inner_.collect(moved_(stack.value), inner_axis());
  }

  void set_counts(NodeId count) {
    if (outer_.counted) outer_.slots[0].first = segments_for(count);
    if (inner_.counted) inner_.slots[0].first = iterations_for(count);
    if (stops_early()) inner_.slots[0].next = iterations_for(inner_.slots[1].next);
    if (stops_early()) inner_.slots[0].first = iterations_for(outer_.slots[1].carried);
  }

  NodeId segments_for(NodeId count) { return graph_.map(CeilingDivide, {count, graph_.whole(length_)}); }
  // In the present segment.
  NodeId iterations_for(NodeId count) {
    return graph_.map(Min, {graph_.whole(length_), graph_.map(Subtract, {count, start_})});
  }

  NodeId joined(NodeId segments, const Loop::Stack& stack) {
    IndexMap map{{{stack.axis, {.terms = {{outer_axis(), length_}, {inner_axis()}}}}}};
    for (const AxisId axis : graph_.axes_of(stack.value)) map.entries.push_back({axis, {.terms = {{axis}}}});
    std::ranges::sort(map.entries, {}, &IndexMap::Entry::source);
    return spread(graph_, map, segments);
  }

  Graph& graph_;
  Loop loop_;
  Loop outer_;
  Loop inner_;
  std::int64_t length_ = 1;  // of a segment
  NodeId start_;             // the position at which the present one starts
  Rewriter moved_;
};

Nodes nested(Graph& graph, Loop loop, CheckpointLevel level, AxisId origin, Taping& taping) {
  const AxisId axis = graph.region_axis(loop.region);
  if (level.depth == 1) {
    if (level.repeats_body) taping.checkpointed.insert(axis);
    return loop.results(graph);
  }
  Split split(graph, std::move(loop), level.depth--);
  taping.checkpointed.insert(split.outer_axis());
  taping.origins[split.outer_axis()] = taping.origins[split.inner_axis()] = origin;
  return split.results(nested(graph, split.inner(), level, origin, taping));
}

// Of the loops that some derivative's scalar is made from.
RegionSet regions_behind_derivatives(const Program& program) {
  const Graph& graph = program.graph;
  Nodes derivatives = graph.reachable(program.roots());
  std::erase_if(derivatives, [&](NodeId node) { return !graph[node].is<op::Gradient>(); });
  RegionSet regions;
  for (const NodeId node : graph.reachable(derivatives)) {
    if (const auto* loop = graph[node].as<op::Loop>()) regions.insert(loop->region);
  }
  return regions;
}

}  // namespace

void split_loops(Program& program, Taping& taping) {
  if (taping.wanted.empty()) return;
  Graph& graph = program.graph;
  const RegionSet regions = regions_behind_derivatives(program);
  rewrite_loops(program, [&](Loop loop) {
    const AxisId axis = graph.region_axis(loop.region);
    const auto level = taping.wanted.find(axis);
    if (level == taping.wanted.end() || !regions.contains(loop.region)) return Nodes();
    return nested(graph, std::move(loop), checkpoint_level(level->second), axis, taping);
  });
}

}  // namespace rosetta::passes
