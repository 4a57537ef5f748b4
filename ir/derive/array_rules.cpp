#include "ir/derive/array_rules.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ir/custom.h"
#include "ir/derive/matrix_rules.h"
#include "ir/derive/reduction_rules.h"
#include "ir/derive/written_rules.h"
#include "ir/edit/views.h"
#include "ir/index_map.h"
#include "ir/routines.h"

namespace rosetta::derive {
namespace {

using namespace edit;

template <typename Kind, typename... Kinds>
concept OneOf = (std::same_as<Kind, Kinds> || ...);

// The part of its source that a view is, if it takes a run of one axis and all of the others.
std::optional<Share::Part> as_part(const IndexMap& map, const AxisTable& axes) {
  const auto is_changed = [](const IndexMap::Entry& entry) {
    return plain_axis(entry.index) != entry.source;
  };
  if (std::ranges::count_if(map.entries, is_changed) != 1 || reads_outside(map, axes)) return std::nullopt;
  const auto& [axis, index] = *std::ranges::find_if(map.entries, is_changed);
  if (has_formula({{{axis, index}}}, axes)) return std::nullopt;
  if (index.terms.empty()) return Share::Part{.axis = axis, .start = index.offset};
  const AxisId along = index.terms[0].axis;
  const bool is_run = index.terms.size() == 1 && index.terms[0].stride == 1 &&
                      axes_read(map).size() == map.entries.size() && axes.size(along) < axes.size(axis);
  return is_run ? std::optional(Share::Part{axis, index.offset, along}) : std::nullopt;
}

// Each gives the share of one operand.
class ArrayRules {
 public:
  ArrayRules(Algebra& algebra, NodeId node, Adjoint g)
      : algebra_(algebra), graph_(algebra.graph()), id_(node), operands_(graph_[node].operands), g_(g) {}

  Share share(std::size_t operand) {
    at_ = operand;
    return std::visit([this](const auto& kind) { return rule(kind); }, graph_[id_].operation);
  }

 private:
  template <
      OneOf<op::Constant, op::Size, op::Crop, op::Live, op::Enter, op::Input, op::Coordinate, op::Stream,
            op::Start, op::CheckIndex, op::Position, op::Carried, op::Loop, op::Result, op::Effect,
            op::Variable, op::Detach, op::Gradient, op::Replay, op::Weave, op::Map, op::Formula, op::Custom>
          Kind>
  Share rule(const Kind&) {
    throw InternalError("no adjoint is sent through this kind of node");
  }

  Share rule(const op::Reduce&) { return Share{reduce_adjoint(algebra_, id_, g_)}; }
  Share rule(const op::Scan&) { return scan_share(algebra_, id_, g_); }

  Share rule(const op::Contract&) {
    const NodeId other = operands_[1 - at_];
    return Share{algebra_.contracted(g_, other, graph_.axes_of(other) - graph_.axes_of(operands_[at_]))};
  }

  Share rule(const op::View& view) {
    const AxisSet& axes = graph_.axes_of(id_);
    if (at_ == 1)
      return Share{algebra_.sum(algebra_.only_where(inside_mask(graph_, view.map), false, g_), axes)};
    const AxisSet read = axes_read(view.map);
    const Adjoint g = algebra_.sum(g_, axes - read);
    if (const std::optional<Share::Part> part = as_part(view.map, graph_.axes)) return Share{g, *part};
    return Share{{spread(graph_, view.map, graph_.broadcast(g.node, read)), g.scale}};
  }

  Share rule(const op::Spread& kind) {
    return moved(graph_.view(full(), kind.map.entries, graph_.axes_of(operands_[0]), graph_.real(0)));
  }

  Share rule(const op::Gather& kind) {
    return Share{g_, Share::Indexed{kind.axes, {operands_.begin() + 1, operands_.end()}}};
  }

  Share rule(const op::Scatter& kind) { return at_ == 0 ? Share{g_} : at_indices(kind.axes); }

  Share rule(const op::ScatterExtreme&) { return Share{extreme_adjoint(algebra_, id_, {full(), g_.scale})}; }

  Share rule(const op::Routine&) {
    return Share{routine_adjoint(algebra_, id_, {full(), g_.scale}, at_ > 0)};
  }
  Share rule(const op::Determinant&) { return Share{determinant_adjoint(algebra_, id_, g_)}; }

  Share rule(const op::Update& kind) {
    if (at_ == 1) return at_indices(kind.axes);
    Nodes operands = operands_;
    operands[0] = full();
    operands[1] = graph_.broadcast(graph_.real(0), graph_.axes_of(operands_[1]));
    return moved(graph_.add(kind, std::move(operands)));
  }

  Share rule(const op::Concatenate& kind) {
    for (; counted_parts_ < at_; ++counted_parts_) {
      const AxisId along = kind.along[counted_parts_];
      part_start_ += along.valid() ? graph_.axes.size(along) : 1;
    }
    Affine index{.offset = part_start_};
    if (kind.along[at_].valid()) index.terms = {{kind.along[at_]}};
    return moved(graph_.view(full(), {{kind.axis, index}}, graph_.axes_of(operands_[at_])));
  }

  NodeId full() { return graph_.broadcast(g_.node, graph_.axes_of(id_)); }
  [[nodiscard]] Share moved(NodeId rearranged) const { return {{rearranged, g_.scale}}; }

  Share at_indices(const AxisOrder& axes) {
    Nodes operands(operands_.begin() + 1, operands_.end());
    operands[0] = full();
    return moved(graph_.add(op::Gather{axes}, std::move(operands)));
  }

  Algebra& algebra_;
  Graph& graph_;
  NodeId id_;
  const Nodes& operands_;
  Adjoint g_;
  std::size_t at_ = 0;  // the operand in hand; they come in order

  std::size_t counted_parts_ = 0;
  std::int64_t part_start_ = 0;
};

}  // namespace

std::span<const NodeId> differentiable_operands(const Node& node) {
  const std::span<const NodeId> operands = node.operands;
  if (const auto* map = node.as<op::Map>()) {
    using enum ScalarOp;
    const ScalarOp op = map->op;
    const bool is_flat = info(op).result == ResultKind::Whole || op == Sign || op == Floor || op == Ceiling ||
                         is_rounded_quotient(op) || op == WrappingAdd || op == Uniform || op == Normal;
    return operands.subspan(is_flat ? operands.size() : op == Where ? 1 : 0);
  }
  if (node.is<op::Detach>() || node.is<op::CheckIndex>() || node.is<op::Live>() || node.is<op::Effect>())
    return {};
  if (const auto* routine = node.as<op::Routine>();
      routine != nullptr && (is_grade(routine->kind) || routine->kind == RoutineKind::Factorise))
    return {};
  if (node.is<op::Gather>() || node.is<op::Determinant>()) return operands.first(1);
  if (node.is<op::ScatterExtreme>()) return operands.subspan(1, 1);
  switch (custom_sort(node)) {
    case CustomSort::None: break;
    case CustomSort::Tie: return {};
    case CustomSort::Rule: return CustomRule::arguments_of(node);
    case CustomSort::Value: return operands.last(1);
  }
  if (node.is<op::Scatter>() || node.is<op::Update>()) return operands.first(2);
  return operands;
}

void send_shares(Algebra& algebra, NodeId node, const Shares& shares, const NodeTest& is_wanted,
                 const Send& send) {
  const Graph& graph = algebra.graph();
  const Nodes& operands = graph[node].operands;
  if (graph[node].is<op::Variable>() || graph[node].is<op::Enter>()) {
    for (const Share& share : shares) send(operands[0], share);
    return;
  }
  const auto feeding = differentiable_operands(graph[node]);
  if (!feeding.empty() && (graph[node].is<op::Map>() || graph[node].is<op::Formula>())) {
    for (const auto& [operand, g] : apply_written_rule(algebra, node, shares, is_wanted)) send(operand, {g});
    return;
  }
  ArrayRules rules(algebra, node, total(algebra, graph.axes_of(node), shares));
  for (const NodeId& operand : feeding) {
    if (is_wanted(operand)) send(operand, rules.share(&operand - operands.data()));
  }
}

}  // namespace rosetta::derive
