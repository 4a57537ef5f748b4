#include "xla/stablehlo/routines.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <functional>

#include "ir/routines.h"
#include "xla/stablehlo/element_wise.h"
#include "xla/stablehlo/indexing.h"
#include "xla/stablehlo/reductions.h"
#include "xla/stablehlo/shapes.h"

namespace rosetta::stablehlo {
namespace {

using enum ElementType;

// The values after `step` has changed them for each coordinate of the axis.
Tensors repeated(AxisId axis, Tensors values,
                 const std::function<Tensors(const Tensor&, const Tensors&)>& step) {
  Builder& builder = *values[0].builder;
  values.push_back(builder.constant(I32, 0));
  const auto declared = [&] {
    Tensors names;
    for (const Tensor& value : values) names.push_back(builder.declare(value.type, value.order));
    return names;
  };
  const Tensors current = declared();
  const Tensor& counter = current.back();
  builder.open_block();
  Tensors next = step(counter, current);
  for (std::size_t at = 0; at < next.size(); ++at) next[at] = arranged(next[at], values[at].order);
  next.push_back(counter + like(counter, 1));
  const std::string body = builder.close_region(current, next);
  builder.open_block();
  const std::string condition =
      builder.close_region(current, {compare(counter, "LT", builder.axes.size(axis))});
  Tensors last = declared();
  builder.emit("stablehlo.while", values, last, {}, std::array{condition, body});
  return last;
}

Tensor graded(const Tensor& x, AxisId axis, AxisId kept, bool falls) {
  Builder& builder = *x.builder;
  const Tensors pairs = {builder.declare(x.type), builder.declare(x.type), builder.declare(I64),
                         builder.declare(I64)};
  const Tensor& a = pairs[falls ? 1 : 0];
  const Tensor& b = pairs[falls ? 0 : 1];
  builder.open_block();
  const std::string is_less =
      builder.close_region(pairs, {compare(a, "LT", b) | (compare(b, "NE", b) & compare(a, "EQ", a))});
  const Tensors sorted = {builder.declare(x.type, x.order), builder.declare(I64, x.order)};
  builder.emit("stablehlo.sort", {x, arranged(iota(builder, I64, axis), x.order)}, sorted,
               fmt::format("dimension = {} : i64, is_stable = true", x.dimension(axis)), std::array{is_less});
  return sliced(sorted[1], axis, kept, 0, 1);
}

// One matrix, along i and j, and what is done with it.
class Square {
 public:
  Square(const op::Routine& routine, const Tensor& held)
      : builder_(*held.builder),
        i_(routine.axes[0]),
        j_(routine.axes[1]),
        packed_(routine.axes.back()),
        batch_(without(held.order, AxisSet(routine.axes))),
        a_(arranged(held.axes().contains(i_) ? held : sliced(held, packed_, i_, 1, 1),
                    batch_ + AxisOrder{i_, j_})) {}

  // StableHLO has no LU, so this takes a column at a time.
  Tensor factorised() {
    const Tensors last =
        repeated(j_, {a_, arranged(like(a_, 0), batch_ + AxisOrder{j_})},
                 [&](const Tensor& k, const Tensors& now) { return eliminated(k, now[0], now[1]); });
    return packed(last[1], last[0]);
  }

  RoutineResult solved(const Tensor& factors, const Tensor& right, bool transposes) {
    const Tensor pivots = converted(gather(factors, {packed_}, {builder_.constant(I32, 0)}), I32);
    const Tensor order = renamed(order_of_rows(pivots, transposes), j_, i_);
    const Tensor is_singular = compare(diagonal(a_), "EQ", 0);
    if (!transposes) {
      const Tensor y =
          substituted(gather(right, {i_}, {order}), {.is_lower = true, .has_unit_diagonal = true});
      return {substituted(renamed(y, j_, i_), {}), is_singular};
    }
    const Tensor y = renamed(substituted(right, {.transposes = true}), i_, j_);
    const Tensor x = substituted(y, {.is_lower = true, .has_unit_diagonal = true, .transposes = true});
    return {gather(x, {i_}, {order}), is_singular};
  }

  struct Triangle {
    bool is_lower = false;
    bool has_unit_diagonal = false;
    bool transposes = false;
  };
  Tensor substituted(const Tensor& right, Triangle triangle) {
    const AxisId from = triangle.transposes ? j_ : i_;
    const AxisId to = triangle.transposes ? i_ : j_;
    const AxisOrder sides = without(right.order, AxisSet(batch_) | AxisSet{from});
    const AxisId side = builder_.new_axis(builder_.axes.volume(AxisSet(sides)));
    const Tensor b =
        reshaped(arranged(right, batch_ + AxisOrder{from} + sides), batch_ + AxisOrder{from, side});
    const Tensor x = builder_.emit(
        "stablehlo.triangular_solve", {a_, b}, b.type, batch_ + AxisOrder{to, side},
        fmt::format("left_side = true, lower = {}, unit_diagonal = {}, transpose_a = #stablehlo<transpose "
                    "{}TRANSPOSE>",
                    triangle.is_lower, triangle.has_unit_diagonal, triangle.transposes ? "" : "NO_"));
    return reshaped(x, batch_ + AxisOrder{to} + sides);
  }

  RoutineResult cholesky() {
    const Tensor lower = builder_.emit("stablehlo.cholesky", {a_}, a_.type, a_.order, "lower = true");
    return {select(compare(columns(), "LE", rows()), lower, like(a_, 0)), !compare(diagonal(lower), "GT", 0)};
  }

  // XLA expands this call into Jacobi's method, on any device.
  Tensor eigen() {
    const Tensor largest = reduce(ScalarOp::Max, abs(a_), {i_, j_});
    const Tensor scale = select(compare(largest, "GT", 0), largest, like(a_, 1));
    const Tensors found = {builder_.declare(a_.type, a_.order),
                           builder_.declare(a_.type, batch_ + AxisOrder{j_})};
    builder_.emit("stablehlo.custom_call", {arranged(a_ / scale, a_.order)}, found,
                  fmt::format(R"(call_target_name = "Eigh", backend_config = "1,1,100,{}")",
                              a_.type == F32 ? 1e-7 : 1e-15));
    const Tensor& vectors = found[0];
    const Tensor lead = gather(vectors, {i_}, {first_largest(abs(vectors))});
    const Tensor both = packed(found[1] * scale, select(compare(lead, "LT", 0), -vectors, vectors));
    const Tensor is_finite = reduce(ScalarOp::Min, compare(abs(a_), "LT", HUGE_VAL), {i_, j_});
    return select(is_finite, both, like(a_, NAN));
  }

 private:
  Tensor rows() { return iota(builder_, I32, i_); }
  Tensor columns() { return iota(builder_, I32, j_); }
  Tensor diagonal(const Tensor& a) { return gather(a, {i_}, {columns()}); }
  Tensor packed(const Tensor& first, const Tensor& rest) {
    return concatenated({first, rest}, {{}, i_}, packed_);
  }

  Tensor first_largest(const Tensor& x) {
    const Tensor last = builder_.constant(I32, builder_.axes.size(i_) - 1);
    return reduce(ScalarOp::Min, select(compare(x, "EQ", reduce(ScalarOp::Max, x, {i_})), rows(), last),
                  {i_});
  }

  Tensors eliminated(const Tensor& k, Tensor a, const Tensor& pivots) {
    const Tensor pivot =
        first_largest(select(compare(rows(), "GE", k), abs(gather(a, {j_}, {k})), like(a, -1)));
    const Tensor top = gather(a, {i_}, {pivot});
    a = select(compare(rows(), "EQ", k), top, select(compare(rows(), "EQ", pivot), gather(a, {i_}, {k}), a));
    const Tensor corner = gather(top, {j_}, {k});
    const Tensor factors = gather(a, {j_}, {k}) / corner;
    const Tensor changes = compare(rows(), "GT", k) & compare(columns(), "GE", k) & compare(corner, "NE", 0);
    const Tensor is_here = compare(columns(), "EQ", k);
    return {select(changes, select(is_here, factors, a - factors * top), a),
            select(is_here, converted(pivot, a.type), pivots)};
  }

  // Along j, where each row came from; or with `inverts`, where it went.
  Tensor order_of_rows(const Tensor& pivots, bool inverts) {
    return repeated(
        j_, {arranged(columns(), pivots.order)}, [&](const Tensor& step, const Tensors& now) -> Tensors {
          const Tensor k = inverts ? like(step, builder_.axes.size(j_) - 1) - step : step;
          const Tensor pivot = gather(pivots, {j_}, {k});
          return {select(compare(columns(), "EQ", k), gather(now[0], {j_}, {pivot}),
                         select(compare(columns(), "EQ", pivot), gather(now[0], {j_}, {k}), now[0]))};
        })[0];
  }

  Builder& builder_;
  AxisId i_;
  AxisId j_;
  AxisId packed_;
  AxisOrder batch_;
  Tensor a_;
};

}  // namespace

RoutineResult run_routine(const op::Routine& routine, const Tensors& operands) {
  const RoutineKind kind = routine.kind;
  if (is_grade(kind))
    return {graded(operands[0], routine.axes[0], routine.axes[1], kind == RoutineKind::GradeDown)};
  Square matrix(routine, operands[0]);
  if (kind == RoutineKind::Factorise) return {matrix.factorised()};
  if (kind == RoutineKind::Cholesky) return matrix.cholesky();
  if (kind == RoutineKind::Eigen) return {matrix.eigen()};
  if (kind == RoutineKind::Solve || kind == RoutineKind::SolveTransposed)
    return matrix.solved(operands[0], operands[1], kind == RoutineKind::SolveTransposed);
  return {matrix.substituted(operands[1],
                             {.is_lower = true, .transposes = kind == RoutineKind::SolveLowerTransposed})};
}

}  // namespace rosetta::stablehlo
