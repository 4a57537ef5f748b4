#include "codegen/plan/lower/lower_node.h"

#include <algorithm>

#include "codegen/plan/summation.h"
#include "codegen/plan/walk.h"
#include "ir/edit/views.h"
#include "ir/index_map.h"

namespace rosetta::plan {
namespace {

using Role = NestLoop::Role;

constexpr double kShortScatter = 256;  // terms
constexpr double kTermsPerPlace = 16;
constexpr double kSmallImage = 1 << 16;  // elements

Access place(BufferId buffer, const AxisSet& axes, const Coordinates& at) {
  Access access{buffer};
  for (const AxisId axis : axes) access.index.push_back(at.at(axis));
  return access;
}

bool is_injective(const Affine& index, const AxisTable& axes) {
  Linear over_loops;
  Extents extents;
  for (const Affine::Term& term : index.terms) {
    if (axes.size(term.axis) == 1) continue;
    over_loops = over_loops + Linear(local(LoopId(extents.size()))) * term.stride;
    extents.push_back(axes.size(term.axis));
  }
  return is_injective(over_loops, extents);
}

// The most coordinates that can give one index: once all its axes but the longest are fixed, so is that one.
double most_collisions(const Affine& index, const AxisTable& axes) {
  double all = 1;
  double longest = 1;
  for (const Affine::Term& term : index.terms) {
    all *= static_cast<double>(axes.size(term.axis));
    if (term.stride != 0) longest = std::max(longest, static_cast<double>(axes.size(term.axis)));
  }
  return all / longest;
}

class NodeLowering {
 public:
  NodeLowering(LoweringContext& context, NodeId id)
      : context_(context),
        graph_(context.program.graph),
        id_(id),
        node_(graph_[id]),
        axes_(node_.type.axes) {}

  Binding run(const std::vector<Storage>& storage) {
    if (node_.is<op::View>() && node_.operands.size() == 2) return pad(node_.as<op::View>()->map);
    if (const auto* spread = node_.as<op::Spread>())
      return lower(*spread, storage[node_.operands[0].index()] == Storage::Absorbed);

    const auto* map = node_.as<op::Map>();
    const bool truth = map && info(map->op).result == ResultKind::Whole && map->op != ScalarOp::Mix;
    binding_.buffer = add_buffer(context_, id_, axes_, truth ? DType::U8 : dtype());
    if (const auto* scan = node_.as<op::Scan>()) {
      lower(*scan);
    } else if (const auto* scatter = node_.as<op::Scatter>()) {
      lower(*scatter, storage[id_.index()] == Storage::Sparse);
    } else if (const auto* extreme = node_.as<op::ScatterExtreme>()) {
      write_at(binding_.buffer, extreme->axes, extreme->op);
    } else if (const auto* update = node_.as<op::Update>()) {
      write_at(binding_.buffer, update->axes, {});
    } else if (const auto* concatenate = node_.as<op::Concatenate>()) {
      lower(*concatenate);
    } else {
      NestBuilder nest(context_);
      const Coordinates at = nest.loops(axes_);
      const bool reduces = node_.is<op::Reduce>() || node_.is<op::Contract>();
      const ExprId value = reduces ? nest.reduction(id_, at) : nest.value(id_, at);
      binding_.magnitude = nest.magnitude(value);
      nest.store(place(binding_.buffer, axes_, at), value);
      finish(std::move(nest));
    }
    return binding_;
  }

 private:
  DType dtype() const { return context_.program.dtype(node_.type.element); }
  void finish(NestBuilder nest, bool running = false) {
    context_.plan.steps.emplace_back(std::move(nest).finish(running));
  }

  void lower(const op::Scan& scan) {
    NestBuilder nest(context_);
    Coordinates at = nest.loops(axes_ - AxisSet{scan.axis});
    at.merge(nest.loops({scan.axis}, Role::Reduced));
    nest.store(place(binding_.buffer, axes_, at),
               nest.reduce(scan.op, nest.value(node_.operands[0], at), id_));
    finish(std::move(nest), true);
  }

  // All the terms may meet in one element. So a long sum of floats is kept in double precision, unless it is
  // only fairly long and converting the whole destination would cost more than the sum does.
  void lower(const op::Scatter& scatter, bool is_sparse) {
    const auto count = [&](const AxisSet& axes) { return static_cast<double>(graph_.axes.volume(axes)); };
    const AxisSet indexed(scatter.axes);
    const double terms = count(graph_.axes_of(node_.operands[1]) - (axes_ - indexed));
    const double most = std::clamp(kTermsPerPlace * count(indexed), kShortScatter, kDeepestSum);
    if (dtype() != DType::F32 || terms <= most)
      return write_at(binding_.buffer, scatter.axes, ScalarOp::Add, is_sparse);
    const BufferId sums = add_buffer(context_, id_, axes_, DType::F64);
    write_at(sums, scatter.axes, ScalarOp::Add);
    copy_sums(sums, axes_.items(), std::vector<IndexRange>(axes_.size()));
  }

  // Rounds sums in double precision into the node's buffer, which has their shape: these axes, from the start
  // of their ranges on.
  void copy_sums(BufferId sums, const std::vector<AxisId>& axes, const std::vector<IndexRange>& ranges) {
    NestBuilder nest(context_);
    std::vector<Linear> at;
    for (std::size_t n = 0; n < axes.size(); ++n) {
      at.push_back(nest.loop(axes[n], context_.plan[sums].extents[n],
                             context_.size(axes[n]) - Linear(ranges[n].least)));
    }
    nest.store({binding_.buffer, at}, nest.load({sums, at}));
    finish(std::move(nest));
  }

  // A Scatter or an Update: the base, then the values at their indices.
  void write_at(BufferId buffer, const std::vector<AxisId>& indexed, std::optional<ScalarOp> adds_by,
                bool is_sparse = false) {
    const auto at_indices = [&](const auto& write) {
      NestBuilder nest(context_);
      const AxisSet kept = axes_ - AxisSet(indexed);
      Coordinates at = nest.loops(kept);
      at.merge(nest.loops(graph_.axes_of(node_.operands[1]) - kept, Role::Overlapping));
      Coordinates to = at;
      for (std::size_t n = 0; n < indexed.size(); ++n)
        to[indexed[n]] = nest.index_at(node_.operands[n + 2], at);
      write(nest, at, to);
      finish(std::move(nest));
    };
    if (is_sparse) {
      at_indices([&](NestBuilder& nest, const Coordinates&, const Coordinates& to) {
        nest.store(place(buffer, axes_, to), nest.value(node_.operands[0], to));
      });
    } else {
      copy_into(context_, buffer, axes_, node_.operands[0]);
    }
    at_indices([&](NestBuilder& nest, const Coordinates& at, const Coordinates& to) {
      const ExprId value = nest.value(node_.operands[1], at);
      if (adds_by) return nest.add_to(place(buffer, axes_, to), value, id_, *adds_by);
      nest.store(place(buffer, axes_, to), value);
    });
  }

  void lower(const op::Concatenate& concatenate) {
    std::int64_t start = 0;
    for (std::size_t part = 0; part < node_.operands.size(); ++part) {
      const AxisId along = concatenate.along[part];
      NestBuilder nest(context_);
      const Coordinates at = nest.loops(graph_.axes_of(node_.operands[part]));
      Coordinates to = at;
      to[concatenate.axis] = (along.valid() ? at.at(along) : Linear()) + Linear(start);
      nest.store(place(binding_.buffer, axes_, to), nest.value(node_.operands[part], at));
      finish(std::move(nest));
      start += along.valid() ? graph_.axes.size(along) : 1;
    }
  }

  // Makes the node's buffer with a dimension for each entry, over the given range of its source axis.
  void add_ranged_buffer(const std::vector<IndexRange>& ranges, DType type) {
    Buffer buffer{.dtype = type, .node = id_};
    for (const IndexRange& range : ranges) buffer.extents.push_back(range.greatest - range.least + 1);
    binding_.buffer = context_.plan.add(std::move(buffer));
  }

  [[nodiscard]] bool varies(const IndexMap::Entry& entry) const {
    const auto has_length = [&](AxisId axis) { return graph_.axes.varies(axis); };
    return has_length(entry.source) ||
           std::ranges::any_of(entry.index.terms, has_length, &Affine::Term::axis);
  }

  // Just past the last coordinate that is wanted in this call: of the source, or by a view's window.
  [[nodiscard]] Linear end_of(const IndexMap::Entry& entry) const {
    if (node_.is<op::Spread>()) return context_.size(entry.source);
    Linear end(entry.index.offset + 1);
    for (const auto& [axis, stride] : entry.index.terms)
      end = end + (context_.size(axis) - Linear(1)) * std::max<std::int64_t>(stride, 0);
    return end;
  }

  // Fills a box of a buffer that has these ranges. `value` is a scalar node, or no valid id for 0.
  void fill(const IndexMap& map, const std::vector<IndexRange>& ranges, const std::vector<IndexRange>& box,
            NodeId value) {
    NestBuilder nest(context_);
    Access within{binding_.buffer};
    for (std::size_t n = 0; n < box.size(); ++n) {
      if (box[n].greatest < box[n].least) return;
      const Linear count = end_of(map.entries[n]) - Linear(box[n].least);
      within.index.push_back(nest.loop(map.entries[n].source, box[n].greatest - box[n].least + 1, count) +
                             Linear(box[n].least - ranges[n].least));
    }
    nest.store(std::move(within), value.valid() ? nest.value(value, {}) : nest.zero());
    finish(std::move(nest));
  }

  // Filling all of a small image is quicker than finding its margins, since it is then in cache for the copy.
  void fill_margins(const IndexMap& map, const std::vector<IndexRange>& ranges, NodeId value) {
    const auto last = [&](std::size_t n) { return graph_.axes.size(map.entries[n].source) - 1; };
    double image = 1;
    for (std::size_t n = 0; n < ranges.size(); ++n) {
      if (ranges[n].least < 0 || ranges[n].greatest > last(n)) image *= static_cast<double>(last(n) + 1);
    }
    const auto has_moving_margin = [&](const IndexMap::Entry& entry) {
      return varies(entry) && reads_outside(entry, graph_.axes);
    };
    if (image <= kSmallImage || std::ranges::any_of(map.entries, has_moving_margin))
      return fill(map, ranges, ranges, value);
    for (std::size_t n = 0; n < ranges.size(); ++n) {
      std::vector<IndexRange> margin = ranges;
      margin[n].greatest = std::min<std::int64_t>(ranges[n].greatest, -1);
      fill(map, ranges, margin, value);
      margin[n] = {std::max(ranges[n].least, last(n) + 1), ranges[n].greatest};
      fill(map, ranges, margin, value);
    }
  }

  // A view with a fill reads a copy of its source that has a margin, so that no window needs a test.
  Binding pad(const IndexMap& map) {
    std::vector<IndexRange> ranges;
    for (const IndexMap::Entry& entry : map.entries) {
      IndexRange& read = ranges.emplace_back(range(entry.index, graph_.axes));
      if (varies(entry))
        read = {std::min<std::int64_t>(read.least, 0),
                std::max(read.greatest, graph_.axes.size(entry.source) - 1)};
      binding_.through.push_back({entry.index.terms, entry.index.offset - ranges.back().least});
    }
    add_ranged_buffer(ranges, dtype());
    fill_margins(map, ranges, node_.operands[1]);

    NestBuilder nest(context_);
    Coordinates at;
    Access inside{binding_.buffer};
    for (std::size_t n = 0; n < map.entries.size(); ++n) {
      const AxisId source = map.entries[n].source;
      const std::int64_t first = std::max<std::int64_t>(ranges[n].least, 0);
      const std::int64_t last = std::min(ranges[n].greatest, graph_.axes.size(source) - 1);
      if (last < first) return binding_;
      at[source] = nest.loop(source, last - first + 1, context_.size(source)) + Linear(first);
      inside.index.push_back(at[source] - Linear(ranges[n].least));
    }
    nest.store(std::move(inside), nest.value(node_.operands[0], at));
    finish(std::move(nest));
    return binding_;
  }

  // Each element goes where the view read it. What the view read from its fill lands in a margin.
  Binding lower(const op::Spread& spread, bool absorbs) {
    const NodeId x = node_.operands[0];
    std::vector<IndexRange> ranges;
    AxisSet mentioned;
    AxisSet separate;
    std::vector<AxisId> sources;
    double terms = 1;  // the most that meet in one element
    for (const IndexMap::Entry& entry : spread.map.entries) {
      const IndexRange read = range(entry.index, graph_.axes);
      ranges.push_back({std::min<std::int64_t>(read.least, 0),
                        std::max(read.greatest, graph_.axes.size(entry.source) - 1)});
      binding_.through.push_back({{{entry.source}}, -ranges.back().least});
      const bool injective = is_injective(entry.index, graph_.axes);
      sources.push_back(entry.source);
      if (!injective) terms *= most_collisions(entry.index, graph_.axes);
      for (const Affine::Term& term : entry.index.terms) {
        mentioned.insert(term.axis);
        if (injective || graph_.axes.size(term.axis) == 1) separate.insert(term.axis);
      }
    }
    // Each term may be a long sum itself, which takes up half of the depth.
    const bool widens = dtype() == DType::F32 && terms > kDeepestSum / 2;
    add_ranged_buffer(ranges, widens ? DType::F64 : dtype());
    const bool overlaps = separate != mentioned;
    const bool may_leave_gaps =
        std::ranges::any_of(spread.map.entries, [&](const auto& entry) { return varies(entry); }) &&
        !edit::is_one_to_one(spread.map, graph_.axes);
    if (overlaps || may_leave_gaps ||
        static_cast<double>(graph_.axes.volume(mentioned)) < context_.plan[binding_.buffer].volume()) {
      fill(spread.map, ranges, ranges, {});
    }

    NestBuilder nest(context_);
    const AxisSet summed = graph_.axes_of(x) - mentioned;
    Coordinates at = nest.loops(separate);
    at.merge(nest.loops(mentioned - separate, Role::Overlapping));
    at.merge(nest.loops(summed, Role::Reduced));
    ExprId value = absorbs ? nest.reduction(x, at) : nest.value(x, at);
    if (!absorbs && !summed.empty()) value = nest.reduce(ScalarOp::Add, value, id_);
    Access to{binding_.buffer};
    for (std::size_t n = 0; n < ranges.size(); ++n) {
      to.index.push_back(evaluate(spread.map.entries[n].index, at) - Linear(ranges[n].least));
    }
    if (overlaps) {
      nest.add_to(std::move(to), value, id_);
    } else {
      nest.store(std::move(to), value);
    }
    finish(std::move(nest));
    if (widens) {
      const BufferId sums = binding_.buffer;
      add_ranged_buffer(ranges, dtype());
      copy_sums(sums, sources, ranges);
    }
    return binding_;
  }

  LoweringContext& context_;
  const Graph& graph_;
  NodeId id_;
  const Node& node_;
  const AxisSet& axes_;
  Binding binding_;
};

}  // namespace

BufferId add_buffer(LoweringContext& context, NodeId node, const AxisSet& axes, DType dtype) {
  const AxisTable& table = context.program.graph.axes;
  Buffer buffer{.dtype = dtype, .extents = table.shape(axes.items()), .node = node};
  for (const AxisId axis : axes) buffer.sizes.push_back(table.varies(axis) ? table[axis].formula : SizeId());
  if (!table.varies(axes)) buffer.sizes.clear();
  return context.plan.add(std::move(buffer));
}

BufferId add_dense_buffer(LoweringContext& context, NodeId node, const AxisOrder& order, DType dtype) {
  const AxisSet axes(order);
  const BufferId id = add_buffer(context, node, axes, dtype);
  Buffer& buffer = context.plan[id];
  buffer.dense = buffer.keeps_order = true;
  std::ranges::transform(order, buffer.order.begin(), [&](AxisId axis) {
    return static_cast<int>(std::ranges::find(axes, axis) - axes.begin());
  });
  return id;
}

void copy_into(LoweringContext& context, BufferId buffer, const AxisSet& axes, NodeId node,
               const Coordinates& pinned) {
  AxisSet walked = axes;
  for (const auto& [axis, index] : pinned) walked.erase(axis);
  NestBuilder nest(context);
  Coordinates at = nest.loops(walked);
  at.insert(pinned.begin(), pinned.end());
  nest.store(place(buffer, axes, at), nest.value(node, at));
  context.plan.steps.emplace_back(std::move(nest).finish());
}

Binding lower_node(LoweringContext& context, NodeId node, const std::vector<Storage>& storage) {
  return NodeLowering(context, node).run(storage);
}

}  // namespace rosetta::plan
