#include "ir/derive/share.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace rosetta::derive {
namespace {

// The parts along one axis, by their start and their own axis.
using Parts = std::map<std::pair<std::int64_t, AxisId>, Adjoint>;

class Total {
 public:
  Total(Algebra& algebra, const AxisSet& axes) : algebra_(algebra), graph_(algebra.graph()), axes_(axes) {}

  void add(Adjoint g, const Share::Everywhere&) { dense_ = dense_ ? algebra_.plus(*dense_, g) : g; }
  void add(Adjoint g, const Share::Indexed& place) { indexed_.emplace_back(g, place); }
  void add(Adjoint g, const Share::Part& part) {
    const auto [same, is_new] = parts_[part.axis].try_emplace({part.start, part.along}, g);
    if (!is_new) same->second = algebra_.plus(same->second, g);
  }

  Adjoint finish() {
    for (const auto& [axis, parts] : parts_) {
      if (fill_axis(axis, parts)) {
        add(concatenated(axis, parts), Share::Everywhere());
      } else {
        for (const auto& [place, g] : parts) add_alone(g, {axis, place.first, place.second});
      }
    }
    if (indexed_.empty()) return dense_.value_or(Adjoint{graph_.real(0)});

    NodeId sum = algebra_.value(dense_.value_or(Adjoint{graph_.real(0)}), axes_);
    for (const auto& [g, place] : indexed_) {
      Nodes operands = {sum, algebra_.value(g, place.axes_read(graph_, axes_))};
      operands.insert(operands.end(), place.indices.begin(), place.indices.end());
      sum = graph_.add(op::Scatter{place.axes}, std::move(operands));
    }
    return {sum};
  }

 private:
  [[nodiscard]] AxisSet part_axes(AxisId axis, AxisId along) const {
    AxisSet axes = axes_ - AxisSet{axis};
    if (along.valid()) axes.insert(along);
    return axes;
  }

  [[nodiscard]] bool fill_axis(AxisId axis, const Parts& parts) const {
    std::int64_t end = 0;
    for (const auto& [place, g] : parts) {
      if (place.first != end) return false;
      end += place.second.valid() ? graph_.axes.size(place.second) : 1;
    }
    return parts.size() > 1 && end == graph_.axes.size(axis);
  }

  Adjoint concatenated(AxisId axis, const Parts& parts) {
    op::Concatenate concatenate{.axis = axis};
    Nodes values;
    for (const auto& [place, g] : parts) {
      concatenate.along.push_back(place.second);
      values.push_back(algebra_.value(g, part_axes(axis, place.second)));
    }
    return {graph_.add(std::move(concatenate), std::move(values))};
  }

  void add_alone(Adjoint g, const Share::Part& part) {
    if (!part.along.valid()) return add(g, Share::Indexed{{part.axis}, {graph_.whole(part.start)}});
    const NodeId values = graph_.broadcast(g.node, {part.along});
    const AxisSet axes = (graph_.axes_of(values) - AxisSet{part.along}) | AxisSet{part.axis};
    const Affine index{.terms = {{part.axis}}, .offset = -part.start};
    add({graph_.view(values, {{part.along, index}}, axes, graph_.real(0)), g.scale}, Share::Everywhere());
  }

  Algebra& algebra_;
  Graph& graph_;
  const AxisSet& axes_;
  std::optional<Adjoint> dense_;
  std::map<AxisId, Parts> parts_;
  std::vector<std::pair<Adjoint, Share::Indexed>> indexed_;
};

}  // namespace

AxisSet Share::Indexed::axes_read(const Graph& graph, const AxisSet& source) const {
  AxisSet read = source - AxisSet(axes);
  for (const NodeId index : indices) read = read | graph.axes_of(index);
  return read;
}

Adjoint total(Algebra& algebra, const AxisSet& axes, const Shares& shares) {
  Total sum(algebra, axes);
  for (auto share = shares.begin(); share != shares.end(); ++share) {
    Adjoint g = share->adjoint;
    // The two sides of a square send the same share.
    if (share + 1 != shares.end() && share[1] == *share) g = algebra.scaled((++share)->adjoint, 2);
    std::visit([&](const auto& place) { sum.add(g, place); }, share->place);
  }
  return sum.finish();
}

}  // namespace rosetta::derive
