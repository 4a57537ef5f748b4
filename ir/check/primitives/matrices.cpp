#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/check/lengths.h"
#include "ir/check/primitives/primitives.h"
#include "ir/routines.h"

namespace rosetta::check {
namespace {

using enum ScalarOp;

// The matrix that one call works on.
class Square {
 public:
  Square(Application& call, const Tensor& a) : call_(call), cx_(call.cx), graph_(cx_.graph), a_(a) {
    const AxisOrder axes = call.named_axes(call.name() + "[i,j]");
    if (axes.size() != 2) {
      throw Error(
          "bad-brackets",
          fmt::format("`{0}` takes two axes, the rows and then the columns, as in `{0}[i,j]`", call.name()),
          call.span);
    }
    call.require_real(a, axes);
    call.expr.axes = axes;
    i_ = axes[0];
    j_ = axes[1];
    require_one_size();
  }

  Tensor solve(const Tensor& b) {
    call_.require_real(b, {i_});
    AxisOrder order = (a_.type.without(b.type.axes() | AxisSet{j_})).real;
    order.insert(order.end(), b.type.real.begin(), b.type.real.end());
    std::ranges::replace(order, i_, j_);
    require_distinct(cx_, order, fmt::format("the result of `{}`", call_.name()), call_.span);
    const NodeId a = padded(graph_.as_real(a_.node), graph_.real(1));
    const AxisOrder axes = with_packed_axis();
    const NodeId right = graph_.broadcast(ready_to_fold(cx_, Add, graph_.as_real(b.node), {i_}), others());
    const NodeId x =
        graph_.add(op::Routine{RoutineKind::Solve, axes},
                   {a, graph_.add(op::Routine{RoutineKind::Factorise, axes}, {a}), guarded(cx_, right)});
    return {with_padding(cx_, x, {j_}), {std::move(order)}};
  }

  Tensor cholesky() {
    const NodeId a = guarded(cx_, padded(symmetric(), graph_.real(1)));
    return {with_padding(cx_, graph_.add(op::Routine{RoutineKind::Cholesky, {i_, j_}}, {a}), {i_, j_}),
            {a_.type.real}};
  }

  Tensor determinant(bool is_logarithm) {
    const NodeId a = padded(graph_.as_real(a_.node), graph_.real(1));
    const AxisOrder axes = with_packed_axis();
    const NodeId factors = graph_.add(op::Routine{RoutineKind::Factorise, axes}, {a});
    const NodeId value =
        is_logarithm
            ? graph_.reduce(Add, graph_.map(Log, {graph_.map(Abs, {pivots_of(graph_, factors, axes)})}), {j_})
            : determinant_of(graph_, factors, axes);
    return {graph_.add(op::Determinant{axes, is_logarithm}, {a, factors, value}),
            {a_.type.without({i_, j_}).real}};
  }

  Value eigen() {
    NodeId a = symmetric();
    if (cx_.ledger.is_padded(j_)) {
      // The padding's eigenvalues come last, and differ.
      const NodeId all = graph_.reduce(Add, graph_.map(Abs, {graph_.add(op::Detach{}, {a})}), {i_});
      const NodeId bound = graph_.reduce(Max, all, {j_});
      const NodeId step = graph_.map(Where, {bound, bound, graph_.real(1)});
      a = padded(
          a, graph_.map(Multiply, {step, graph_.map(Add, {graph_.real(2), graph_.add(op::Coordinate{j_})})}));
    }
    const AxisOrder axes = with_packed_axis();
    const NodeId packed = graph_.add(op::Routine{RoutineKind::Eigen, axes}, {a});
    return {{Tensor{with_padding(cx_, first_row(graph_, packed, axes), {j_}), {a_.type.without({i_}).real}},
             Tensor{with_padding(cx_, other_rows(graph_, packed, axes), {i_, j_}), {a_.type.real}}},
            {},
            call_.span};
  }

 private:
  void require_one_size() const {
    const auto fault = [&] {
      return Fault("not-square", call_.span,
                   fmt::format("`{}` needs a square matrix, but axes {} and {} differ in size", call_.name(),
                               cx_.say.name(i_), cx_.say.name(j_)))
          .label(call_.span, "")
          .label(a_.span, cx_.say.type(a_.type))
          .note(cx_.say.origins({i_, j_}))
          .error();
    };
    if (graph_.axes.size(i_) != graph_.axes.size(j_) || cx_.ledger.is_padded(i_) != cx_.ledger.is_padded(j_))
      throw Error(fault());
    const SizeId rows = cx_.ledger.size(i_, call_.span);
    const SizeId columns = cx_.ledger.size(j_, call_.span);
    cx_.ledger.require_at_most(rows, columns, fault);
    cx_.ledger.require_at_most(columns, rows, fault);
  }

  [[nodiscard]] AxisSet others() const { return a_.type.axes() - AxisSet{i_, j_}; }

  // With one p for each size, so that a solve and a determinant of one matrix share its factors.
  AxisOrder with_packed_axis() {
    AxisTable& table = graph_.axes;
    const SizeId size = table.sizes.plus(table.formula({j_}), 1);
    const std::string name = table[j_].name + "+1";
    for (std::size_t known = 0; known < table.count(); ++known) {
      const AxisId packed(known);
      if (table[packed].name == name && table.formula({packed}) == size) return {i_, j_, packed};
    }
    const AxisId packed = table.add({.name = name});
    table.set_size(packed, size);
    return {i_, j_, packed};
  }

  NodeId symmetric() {
    const NodeId half = graph_.map(Multiply, {graph_.real(0.5), a_.node});
    return graph_.map(Add, {half, graph_.rename(half, {{i_, j_}, {j_, i_}})});
  }

  // Past the size that a loop counted, the matrix has only this diagonal.
  NodeId padded(NodeId a, NodeId diagonal) {
    if (!cx_.ledger.is_padded(j_)) return a;
    const NodeId is_diagonal =
        graph_.map(Equal, {graph_.add(op::Coordinate{i_}), graph_.add(op::Coordinate{j_})});
    return without_padding(cx_, a, {i_, j_}, graph_.map(Where, {is_diagonal, diagonal, graph_.real(0)}));
  }

  Application& call_;
  Context& cx_;
  Graph& graph_;
  const Tensor& a_;
  AxisId i_;
  AxisId j_;
};

}  // namespace

Value solve(Application& call) {
  call.expr.kind = record::Kind::Solve;
  return pair_leaves(call.cx, call.span, std::array{*call.left, *call.right},
                     [&](std::span<const Tensor> x) { return Square(call, x[0]).solve(x[1]); });
}

Value cholesky(Application& call) {
  call.expr.kind = record::Kind::Cholesky;
  return call.each_leaf([&](const Tensor& a) { return Square(call, a).cholesky(); });
}

Value determinant(Application& call, bool is_logarithm) {
  call.expr.kind = is_logarithm ? record::Kind::LogDeterminant : record::Kind::Determinant;
  return call.each_leaf([&](const Tensor& a) { return Square(call, a).determinant(is_logarithm); });
}

Value eigen(Application& call) {
  call.expr.kind = record::Kind::Eigen;
  return call.each_leaf([&](const Tensor& a) { return Square(call, a).eigen(); });
}

}  // namespace rosetta::check
