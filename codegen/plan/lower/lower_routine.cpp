#include "codegen/plan/lower/lower_routine.h"

#include <algorithm>

#include "codegen/plan/lower/lower_node.h"
#include "ir/routines.h"

namespace rosetta::plan {
namespace {

class RoutineLowering {
 public:
  RoutineLowering(LoweringContext& context, NodeId id)
      : context_(context),
        graph_(context.program.graph),
        id_(id),
        routine_(*graph_[id].as<op::Routine>()),
        slices_(slices_of(routine_)),
        operands_(operands_read(graph_[id])),
        sides_(axes_of_sides()),
        batch_((graph_.axes_of(id) - AxisSet(slices_.result) - AxisSet(sides_)).items()) {}

  Binding run() {
    const bool grades = is_grade(routine_.kind);
    const DType dtype = context_.program.dtype(grades ? graph_[operands_[0]].type.element : Element::Real);
    Call call{.kind = routine_.kind,
              .element = dtype == DType::F32   ? RoutineElement::F32
                         : dtype == DType::F64 ? RoutineElement::F64
                                               : RoutineElement::I64,
              .n = context_.size(routine_.axes[0]),
              .m = grades ? context_.size(routine_.axes[1]) : count_sides(),
              .check = grades || !routine_.may_fault ? NodeId() : id_};
    for (const AxisId axis : batch_) call.counts.push_back(context_.size(axis));
    call.operands.push_back(laid_out(operands_[0], slices_.matrix, dtype));
    if (operands_.size() > 1)
      call.operands.push_back(laid_out(operands_[1], with_sides(slices_.right), dtype));
    const AxisOrder result = with_sides(slices_.result);
    call.result = array(id_, result, context_.program.dtype(graph_[id_].type.element));

    const ArenaSize memory =
        routine_memory(call.kind, call.element, graph_.axes.size(routine_.axes[0]),
                       graph_.axes.volume(grades ? AxisSet{routine_.axes[1]} : AxisSet(sides_)));
    call.scratch_bytes = memory.per_thread;
    call.workspace = context_.plan.add({.dtype = DType::U8,
                                        .extents = {std::max<std::int64_t>(memory.shared, 1)},
                                        .node = id_,
                                        .dense = true,
                                        .keeps_order = true});
    Binding binding{call.result.buffer};
    if (grades) binding.magnitude = static_cast<double>(graph_.axes.size(routine_.axes[0]));
    context_.plan.steps.emplace_back(std::move(call));
    return binding;
  }

 private:
  // Those of a right-hand side's own axes that make one dense run, so that they are solved together.
  [[nodiscard]] AxisOrder axes_of_sides() const {
    AxisOrder sides;
    if (operands_.size() == 1) return sides;
    for (const AxisId axis :
         graph_.axes_of(operands_[1]) - graph_.axes_of(operands_[0]) - AxisSet(slices_.right)) {
      if (!graph_.axes.varies(axis)) {
        sides.push_back(axis);
      } else if (!graph_.axes.varies(AxisSet(sides))) {
        sides.insert(sides.begin(), axis);
      }
    }
    return sides;
  }

  [[nodiscard]] Linear count_sides() const {
    if (sides_.empty()) return Linear(1);
    return context_.size(sides_[0]) * graph_.axes.volume(AxisSet(sides_) - AxisSet{sides_[0]});
  }

  [[nodiscard]] AxisOrder with_sides(AxisOrder slice) const {
    slice.insert(slice.end(), sides_.begin(), sides_.end());
    return slice;
  }

  Call::Array array(NodeId node, const AxisOrder& slice, DType dtype) {
    const AxisSet& axes = graph_.axes_of(node);
    AxisOrder order = (axes - AxisSet(slice)).items();
    order.insert(order.end(), slice.begin(), slice.end());
    Call::Array made{add_dense_buffer(context_, node, order, dtype)};
    const std::vector<std::int64_t> strides = context_.plan[made.buffer].strides();
    const auto stride_of = [&](AxisId axis) {
      return axes.contains(axis) ? strides[std::ranges::find(axes, axis) - axes.begin()] : 0;
    };
    made.row_stride = stride_of(slice[0]);
    for (const AxisId axis : batch_) made.strides.push_back(stride_of(axis));
    return made;
  }

  Call::Array laid_out(NodeId operand, const AxisOrder& slice, DType dtype) {
    Call::Array made = array(operand, slice, dtype);
    const Buffer& wanted = context_.plan[made.buffer];
    if (const auto held = context_.bindings.find(operand);
        held != context_.bindings.end() && held->second.through.empty()) {
      const Buffer& buffer = context_.plan[held->second.buffer];
      if (buffer.dense && buffer.dtype == dtype && buffer.order == wanted.order &&
          buffer.extents == wanted.extents) {
        made.buffer = held->second.buffer;
        return made;
      }
    }
    copy_into(context_, made.buffer, graph_.axes_of(operand), operand);
    return made;
  }

  LoweringContext& context_;
  const Graph& graph_;
  NodeId id_;
  const op::Routine& routine_;
  RoutineSlices slices_;
  std::span<const NodeId> operands_;
  AxisOrder sides_;
  AxisOrder batch_;
};

}  // namespace

Binding lower_routine(LoweringContext& context, NodeId node) { return RoutineLowering(context, node).run(); }

}  // namespace rosetta::plan
