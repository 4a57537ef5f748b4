#include "ir/passes/simplify.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/edit/views.h"
#include "ir/index_map.h"
#include "ir/passes/range.h"
#include "ir/passes/simplify_map.h"
#include "ir/scalar_eval.h"

namespace rosetta::passes {
namespace {

using namespace edit;
using enum ScalarOp;

// A rule's result may lack axes along which it repeats, and may be whole where the node is real. Repeats thus
// move outwards, until they meet a node that needs them.
class Simplifier {
 public:
  explicit Simplifier(Program& program)
      : program_(program),
        graph_(program.graph),
        constants_(program),
        ranges_(program),
        uses_(count_uses(program)) {}

  NodeId simplified(NodeId node, Nodes operands) {
    id_ = node;
    operands_ = std::move(operands);
    const Node& old = graph_[node];
    const NodeId simple = std::visit([this](const auto& kind) { return rule(kind); }, old.operation);
    return repeated(old.type.element == Element::Real ? real(simple) : simple, old.type.axes);
  }

 private:
  NodeId rule(const auto&) { return unchanged(); }
  NodeId rule(const op::Detach&) { return operands_[0]; }

  NodeId rule(const op::Live& live) {
    return map(Less, {graph_.add(op::Coordinate{live.axis}), operands_[0]});
  }

  NodeId rule(const op::Size& size) {
    const std::optional<double> fixed = constants_.of(id_);
    return fixed ? graph_.whole(graph_.axes.sizes.most(size.formula)) : graph_.size(size.formula);
  }

  NodeId rule(const op::Map& kind) { return map(kind.op, operands_); }

  NodeId rule(const op::Reduce& kind) {
    if (kind.op == Multiply) return unchanged();
    const NodeId x = unrepeated(graph_, operands_[0]);
    const AxisSet over = kind.axes & graph_.axes_of(x);
    const NodeId reduced =
        is_only_user(0) ? merged_reduction(kind.op, x, over) : graph_.reduce(kind.op, x, over);
    if (kind.op != Add) return reduced;
    const AxisSet repeats = kind.axes - over;
    return map(Multiply, {graph_.axes.varies(repeats) ? graph_.size(graph_.axes.formula(repeats))
                                                      : graph_.whole(graph_.axes.volume(repeats)),
                          reduced});
  }

  NodeId merged_reduction(ScalarOp op, NodeId x, const AxisSet& over) {
    const Node& inner = graph_[x];
    if (is_reduction(inner, op))
      return graph_.reduce(op, inner.operands[0], over | inner.as<op::Reduce>()->axes);
    if (const auto* contract = inner.as<op::Contract>(); contract != nullptr && op == Add) {
      const AxisSet shared = over & graph_.axes_of(inner.operands[0]) & graph_.axes_of(inner.operands[1]);
      x = graph_.contract(inner.operands[0], inner.operands[1], contract->axes | shared);
      return graph_.reduce(Add, x, over - shared);
    }
    return graph_.reduce(op, x, over);
  }

  NodeId rule(const op::Contract& kind) {
    const NodeId a = unrepeated(graph_, operands_[0]);
    const NodeId b = unrepeated(graph_, operands_[1]);
    if (kind.axes.empty()) return map(Multiply, {a, b});
    for (const std::size_t side : {0, 1}) {
      const NodeId x = side == 0 ? a : b;
      const NodeId other = repeated(side == 0 ? b : a, kind.axes);
      if (is_common_factor(x)) return map(Multiply, {x, graph_.reduce(Add, real(other), kind.axes)});
    }
    return graph_.contract(repeated(a, kind.axes), repeated(b, kind.axes), kind.axes);
  }

  NodeId rule(const op::View& kind) {
    return view(operands_[0], kind.map, operands_.size() > 1 ? operands_[1] : NodeId());
  }

  NodeId view(NodeId source, const IndexMap& map, NodeId fill) {
    const Node& inner = graph_[source];
    if (const auto* kind = inner.as<op::View>()) {
      const NodeId inner_fill = inner.operands.size() > 1 ? inner.operands[1] : fill;
      const std::optional<IndexMap> both = composed(map, kind->map, graph_.axes);
      if (both && (!fill.valid() || fill == inner_fill)) return view(inner.operands[0], *both, inner_fill);
    }
    if (const auto* fused = inner.as<op::Spread>(); fused != nullptr && fused->map == map &&
                                                    is_one_to_one(map, graph_.axes) &&
                                                    axes_read(map) == graph_.axes_of(inner.operands[0])) {
      return inner.operands[0];
    }
    return unrepeated(graph_, graph_.view(source, map.entries, axes_read(map), fill));
  }

  NodeId rule(const op::Spread& kind) {
    const Node& inner = graph_[operands_[0]];
    if (const auto* split = inner.as<op::View>(); split != nullptr && split->map == kind.map &&
                                                  is_one_to_one(kind.map, graph_.axes) &&
                                                  axes_read(kind.map) == inner.type.axes) {
      return inner.operands[0];
    }
    return spread(graph_, kind.map, operands_[0]);
  }

  NodeId rule(const op::CheckIndex& check) {
    const NodeId index = unrepeated(graph_, operands_[0]);
    if (graph_[index].type.element == Element::Whole) {
      const Interval values = ranges_.of(index);
      if (values.least >= 0 && values.greatest < graph_.axes.least(check.axis)) return index;
      const auto* coordinate = graph_[index].as<op::Coordinate>();
      if (coordinate != nullptr && graph_.axes.is_no_longer(coordinate->axis, check.axis)) return index;
    }
    return graph_.add(check, {index});
  }

  NodeId rule(const op::Gather& kind) {
    const NodeId source = unrepeated(graph_, operands_[0]);
    AxisOrder axes;
    Nodes indices;
    for (std::size_t at = 0; at < kind.axes.size(); ++at) {
      const NodeId index = unrepeated(graph_, operands_[1 + at]);
      // A bad index is a fault even where every coordinate would give the same value.
      if (!graph_.axes_of(source).contains(kind.axes[at]) && !graph_[index].is<op::CheckIndex>()) continue;
      axes.push_back(kind.axes[at]);
      indices.push_back(index);
    }
    const NodeId picked = gather(graph_, repeated(source, AxisSet(axes)), axes, indices);
    const auto* as_view = graph_[picked].as<op::View>();
    return as_view != nullptr && !axes.empty() ? view(graph_[picked].operands[0], as_view->map, {}) : picked;
  }

  // X[i] ← X[i] + v adds in place, which later passes know as a running sum.
  NodeId rule(const op::Update& kind) {
    const Node& slice = graph_[operands_[1]];
    const auto is_scalar = [&](NodeId index) { return graph_.axes_of(index).empty(); };
    if (!is_map(slice, Add) || slice.type.element != Element::Real ||
        !std::ranges::all_of(std::span(operands_).subspan(2), is_scalar))
      return unchanged();
    const NodeId old = gather(graph_, operands_[0], kind.axes, std::span(operands_).subspan(2));
    if (slice.operands[0] != old && slice.operands[1] != old) return unchanged();
    operands_[1] = repeated(slice.operands[slice.operands[0] == old ? 1 : 0], slice.type.axes);
    return graph_.add(op::Scatter{kind.axes}, operands_);
  }

  NodeId unchanged() { return graph_.with_operands(id_, operands_); }
  NodeId map(ScalarOp op, Nodes operands) {
    return simplified_map(program_, constants_, op, std::move(operands));
  }

  NodeId real(NodeId x) { return graph_[x].type.element == Element::Whole ? map(ToReal, {x}) : x; }

  // One View both rearranges and repeats.
  NodeId repeated(NodeId x, const AxisSet& axes) {
    const Node& node = graph_[x];
    if (node.type.axes.includes(axes) || !node.is<op::View>()) return graph_.broadcast(x, axes);
    return graph_.add(node.operation, node.operands, {node.type.axes | axes});
  }

  [[nodiscard]] bool is_only_user(std::size_t at) const {
    return uses_[graph_[id_].operands[at].index()] == 1;
  }

  // A constant that can leave a sum, which then overflows no sooner than before.
  [[nodiscard]] bool is_common_factor(NodeId x) const {
    const auto* constant = graph_[x].as<op::Constant>();
    if (constant == nullptr || graph_[x].type.element != Element::Real) return false;
    const double size = std::abs(to_real(constant->value, program_.precision));
    return size >= 1 && std::isfinite(size);
  }

  Program& program_;
  Graph& graph_;
  Constants constants_;
  Ranges ranges_;
  std::vector<int> uses_;

  NodeId id_;       // the node in hand, as it was
  Nodes operands_;  // its operands, simplified
};

}  // namespace

void simplify(Program& program) {
  Simplifier simplifier(program);
  rewrite(program,
          [&](NodeId node, Nodes operands) { return simplifier.simplified(node, std::move(operands)); });
}

}  // namespace rosetta::passes
