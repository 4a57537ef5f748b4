#include "ir/reference/arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "ir/printer.h"
#include "ir/reference/matrices.h"
#include "ir/routines.h"
#include "ir/scalar_eval.h"
#include "runtime/memory.h"

namespace rosetta::reference {

// One reduction in progress. Real sums and products run in extended precision, so that long ones stay
// accurate.
class Arrays::Accumulator {
 public:
  Accumulator(const Arrays& arrays, NodeId id, ScalarOp op)
      : arrays_(arrays),
        id_(id),
        op_(op),
        extended_(!is_whole(arrays.dtype(id)) && (op == ScalarOp::Add || op == ScalarOp::Multiply)),
        total_(op == ScalarOp::Add ? -0.0 : 1.0) {}

  void add(const Scalar& element) {
    if (!extended_) {
      exact_ = exact_ ? arrays_.apply(id_, op_, std::array{*exact_, element}, arrays_.precision_) : element;
    } else if (op_ == ScalarOp::Add) {
      total_ += real(element);
    } else {
      total_ *= real(element);
    }
  }

  void add_product(const Scalar& a, const Scalar& b) {
    if (extended_) {
      total_ += real(a) * real(b);
    } else {
      add(arrays_.apply(id_, ScalarOp::Multiply, std::array{a, b}, arrays_.precision_));
    }
  }

  [[nodiscard]] Scalar value() const { return extended_ ? static_cast<double>(total_) : exact_.value(); }

 private:
  [[nodiscard]] long double real(const Scalar& element) const { return to_real(element, arrays_.precision_); }

  const Arrays& arrays_;
  NodeId id_;
  ScalarOp op_;
  bool extended_;
  long double total_;
  std::optional<Scalar> exact_;
};

void Arrays::for_each(std::span<const AxisId> axes, const auto& visit) {
  if (axes.empty()) return visit();
  const std::int64_t size = axes_.size(axes.front());
  for (std::int64_t coordinate = 0; coordinate < size; ++coordinate) {
    stop_if_interrupted();
    point_[axes.front()] = coordinate;
    for_each(axes.subspan(1), visit);
  }
}

Value Arrays::stored(NodeId id, const AxisOrder& order, DType dtype, const auto& element) {
  Value result = allocate(id, order, dtype);
  std::int64_t offset = 0;
  for_each(order, [&] { result->store(offset++, element()); });
  return result;
}

Value Arrays::compute(NodeId id, std::vector<Value> operands, bool on_demand) {
  const Node& node = graph_[id];
  if (node.is<op::Variable>() || node.is<op::Detach>() || node.is<op::Enter>()) return operands[0];
  if (const auto* kind = node.as<op::Crop>()) return crop(id, *kind, operands);
  if (const auto* kind = node.as<op::Scan>()) return scan(id, *kind, operands);
  if (const auto* kind = node.as<op::Spread>()) return spread(id, *kind, operands);
  if (const auto* kind = node.as<op::Scatter>())
    return scatter(id, ScalarOp::Add, kind->axes, std::move(operands));
  if (const auto* kind = node.as<op::ScatterExtreme>())
    return scatter(id, kind->op, kind->axes, std::move(operands));
  if (const auto* kind = node.as<op::Routine>()) return routine(id, *kind, operands);
  if (node.is<op::Determinant>()) return operands.back();
  if (node.is<op::Custom>()) return operands[0];
  if (const auto* kind = node.as<op::Update>()) return update(id, *kind, std::move(operands));
  if (const auto* kind = node.as<op::Concatenate>()) return concatenate(id, *kind, operands);
  if (on_demand) return std::make_shared<Tensor>(formula(id, operands));
  return stored(id, node.type.axes.items(), dtype(id), formula(id, operands));
}

Formula Arrays::formula(NodeId id, const Operands& operands) {
  const Node& node = graph_[id];
  if (const auto* kind = node.as<op::Constant>()) return [=] { return kind->value; };
  if (const auto* kind = node.as<op::Size>()) return [=, this] { return axes_.sizes.most(kind->formula); };
  if (const auto* kind = node.as<op::Live>()) {
    return [=, this] {
      return std::int64_t{point_[kind->axis] < std::get<std::int64_t>(operands[0]->at(point_))};
    };
  }
  if (const auto* kind = node.as<op::Coordinate>()) return [=, this] { return point_[kind->axis]; };
  if (const auto* kind = node.as<op::Map>()) return [=, this] { return map(id, kind->op, operands); };
  if (const auto* kind = node.as<op::Reduce>()) return [=, this] { return reduce(id, *kind, operands); };
  if (const auto* kind = node.as<op::Contract>()) return [=, this] { return contract(id, *kind, operands); };
  if (const auto* kind = node.as<op::View>()) return [=, this] { return view(id, *kind, operands); };
  if (const auto* kind = node.as<op::Gather>()) return [=, this] { return gather(*kind, operands); };
  if (const auto* kind = node.as<op::CheckIndex>()) {
    return [=, this] { return check_index(id, kind->axis, operands); };
  }
  throw InternalError("the interpreter cannot evaluate " + describe(graph_, id));
}

Scalar Arrays::map(NodeId id, ScalarOp op, const Operands& operands) {
  std::array<Scalar, 3> elements;
  for (std::size_t at = 0; at < operands.size(); ++at) elements[at] = operands[at]->at(point_);
  return apply(id, op, std::span(elements).first(operands.size()), precision_);
}

Scalar Arrays::reduce(NodeId id, const op::Reduce& reduce, const Operands& operands) {
  Accumulator total(*this, id, reduce.op);
  for_each(reduce.axes.items(), [&] { total.add(operands[0]->at(point_)); });
  return total.value();
}

Scalar Arrays::contract(NodeId id, const op::Contract& contract, const Operands& operands) {
  Accumulator total(*this, id, ScalarOp::Add);
  for_each(contract.axes.items(),
           [&] { total.add_product(operands[0]->at(point_), operands[1]->at(point_)); });
  return total.value();
}

Scalar Arrays::view(NodeId id, const op::View& view, const Operands& operands) {
  Point::Detour detour(point_);
  if (!follow(detour, view.map)) return converted(id, operands[1]->at(point_));
  return converted(id, detour.visit([&] { return operands[0]->at(point_); }));
}

Scalar Arrays::check_index(NodeId id, AxisId axis, const Operands& operands) {
  const Scalar index = operands[0]->at(point_);
  const double real = to_real(index, Precision::F64);
  const bool fits = real >= 0 && real < static_cast<double>(axes_.size(axis));
  if (!fits || std::floor(real) != real) throw index_fault(graph_, id, real);
  return std::visit([](auto number) { return static_cast<std::int64_t>(number); }, index);
}

Scalar Arrays::gather(const op::Gather& gather, const Operands& operands) {
  Point::Detour detour(point_);
  follow(detour, gather.axes, operands);
  return detour.visit([&] { return operands[0]->at(point_); });
}

Value Arrays::scan(NodeId id, const op::Scan& scan, const Operands& operands) {
  Value result = allocate(id, graph_.axes_of(id).items(), dtype(id));
  const AxisSet others = graph_.axes_of(id) - AxisSet{scan.axis};
  for_each(others.items(), [&] {
    Accumulator total(*this, id, scan.op);
    for_each({&scan.axis, 1}, [&] {
      total.add(operands[0]->at(point_));
      result->store(result->offset(point_), total.value());
    });
  });
  return result;
}

Value Arrays::spread(NodeId id, const op::Spread& spread, const Operands& operands) {
  Value sums = allocate(id, graph_.axes_of(id).items(), is_whole(dtype(id)) ? DType::I64 : DType::F64);
  std::vector<bool> written(sums->array().count());  // adding to 0 would lose the sign of a fused −0
  for_each(graph_.axes_of(graph_[id].operands[0]).items(), [&] {
    Point::Detour detour(point_);
    if (!follow(detour, spread.map)) return;
    const std::int64_t offset = detour.visit([&] { return sums->offset(point_); });
    Scalar sum = operands[0]->at(point_);
    if (written[offset]) sum = apply(id, ScalarOp::Add, std::array{sums->load(offset), sum}, Precision::F64);
    sums->store(offset, sum);
    written[offset] = true;
  });
  return writable(id, std::move(sums), dtype(id));
}

Value Arrays::scatter(NodeId id, ScalarOp op, const AxisOrder& indexed, Operands operands) {
  // Only indices with axes can repeat, and so make a long sum, which needs more digits than f32 has.
  const AxisSet& axes = graph_.axes_of(graph_[id].operands[1]);
  const bool widen = dtype(id) == DType::F32 && axes != graph_.axes_of(id) - AxisSet(indexed);
  Value sums = writable(id, std::move(operands[0]), widen ? DType::F64 : dtype(id));
  for_each(axes.items(), [&] {
    Point::Detour detour(point_);
    follow(detour, indexed, operands);
    const std::int64_t offset = detour.visit([&] { return sums->offset(point_); });
    const std::array terms = {sums->load(offset), converted(id, operands[1]->at(point_))};
    sums->store(offset, apply(id, op, terms, Precision::F64));
  });
  return writable(id, std::move(sums), dtype(id));
}

Value Arrays::routine(NodeId id, const op::Routine& routine, const Operands& operands) {
  const RoutineSlices slices = slices_of(routine);
  const auto for_each_row = [&](const AxisOrder& slice, const auto& visit) {
    for_each(std::span(slice).first(slice.size() - 1), visit);
  };
  const auto read = [&](const Tensor& operand, const AxisOrder& slice) {
    Matrix rows;
    for_each_row(slice, [&] {
      Row& row = rows.emplace_back();
      for_each({&slice.back(), 1}, [&] {
        const Scalar element = operand.at(point_);
        const auto* whole = std::get_if<std::int64_t>(&element);
        row.push_back(whole != nullptr ? static_cast<long double>(*whole) : to_real(element, precision_));
      });
    });
    return rows;
  };
  Value result = allocate(id, graph_.axes_of(id).items(), dtype(id));
  const bool solves = !slices.right.empty();
  for_each((graph_.axes_of(id) - AxisSet(slices.result)).items(), [&] {
    Matrix matrix = read(*operands[operands.size() - (solves ? 2 : 1)], slices.matrix);
    const std::optional<Matrix> rows =
        run_routine(routine, std::move(matrix), solves ? read(*operands.back(), slices.right)[0] : Row());
    if (!rows) throw matrix_fault(graph_, id);
    auto row = rows->begin();
    for_each_row(slices.result, [&] {
      auto element = row++->begin();
      for_each({&slices.result.back(), 1}, [&] {
        const auto real = static_cast<double>(*element++);
        result->store(result->offset(point_),
                      is_whole(dtype(id)) ? Scalar(static_cast<std::int64_t>(real)) : real);
      });
    });
  });
  return result;
}

Value Arrays::update(NodeId id, const op::Update& update, Operands operands) {
  Value result = writable(id, std::move(operands[0]), dtype(id));
  for_each(graph_.axes_of(graph_[id].operands[1]).items(), [&] {
    Point::Detour detour(point_);
    follow(detour, update.axes, operands);
    result->store(detour.visit([&] { return result->offset(point_); }), operands[1]->at(point_));
  });
  return result;
}

Value Arrays::crop(NodeId id, const op::Crop& crop, const Operands& operands) {
  axes_[crop.to].size = std::clamp<std::int64_t>(operands[1]->array().whole_at(0), 1, axes_.size(crop.from));
  return stored(id, graph_.axes_of(id).items(), dtype(id), [&] {
    Point::Detour detour(point_);
    detour.set(crop.from, point_[crop.to]);
    return detour.visit([&] { return operands[0]->at(point_); });
  });
}

bool Arrays::is_true_everywhere(NodeId id, const Tensor& value) {
  bool holds = true;
  for_each(graph_.axes_of(id).items(),
           [&] { holds = holds && to_real(value.at(point_), Precision::F64) != 0; });
  return holds;
}

Value Arrays::concatenate(NodeId id, const op::Concatenate& concatenate, const Operands& operands) {
  Value result = allocate(id, graph_.axes_of(id).items(), dtype(id));
  std::int64_t start = 0;
  for (std::size_t part = 0; part < operands.size(); ++part) {
    const AxisId along = concatenate.along[part];
    for_each(graph_.axes_of(graph_[id].operands[part]).items(), [&] {
      Point::Detour detour(point_);
      detour.set(concatenate.axis, start + (along.valid() ? point_[along] : 0));
      result->store(detour.visit([&] { return result->offset(point_); }), operands[part]->at(point_));
    });
    start += along.valid() ? axes_.size(along) : 1;
  }
  return result;
}

Value Arrays::allocate(NodeId id, const AxisOrder& order, DType dtype) {
  static const auto limit = static_cast<double>(memory_limit());
  const double bytes =
      static_cast<double>(axes_.volume(AxisSet(order))) * static_cast<double>(byte_width(dtype));
  if (bytes_in_use_ + bytes > limit) {
    throw Error("out-of-memory",
                fmt::format("an array {} takes {}, with {} in use already, but there is only {} of memory",
                            axes_.describe(order), format_bytes(bytes), format_bytes(bytes_in_use_),
                            format_bytes(limit)),
                graph_[id].span);
  }
  bytes_in_use_ += bytes;
  return {new Tensor(Array(dtype, axes_.shape(order)), order), [this, bytes](const Tensor* tensor) {
            bytes_in_use_ -= bytes;
            delete tensor;
          }};
}

Value Arrays::scalar(NodeId id, const Scalar& value) {
  return stored(id, {}, dtype(id), [&] { return value; });
}

void Arrays::collect(Tensor& stack, AxisId axis, std::int64_t position, NodeId id, const Tensor& value) {
  point_[axis] = position;
  for_each(graph_.axes_of(id).items(), [&] { stack.store(stack.offset(point_), value.at(point_)); });
}

Array Arrays::in_order(NodeId id, const Tensor& value, const AxisOrder& order) {
  ensure(AxisSet(order) == graph_.axes_of(id), "a port has the axes of its node");
  return stored(id, order, dtype(id), [&] { return value.at(point_); })->array();
}

Value Arrays::conformed(NodeId id, Value value) {
  if (value == nullptr || (value->is_stored() && is_whole(value->array().dtype()) == is_whole(dtype(id)))) {
    return value;
  }
  return writable(id, std::move(value), dtype(id));
}

Value Arrays::writable(NodeId id, Value value, DType dtype) {
  if (value.use_count() == 1 && value->is_stored() && value->array().dtype() == dtype) return value;
  return stored(id, graph_.axes_of(id).items(), dtype, [&] { return converted(id, value->at(point_)); });
}

bool Arrays::follow(Point::Detour& detour, const IndexMap& map) {
  for (const auto& [source, index] : map.entries) {
    std::int64_t coordinate = index.offset;
    for (const auto& [axis, stride] : index.terms) coordinate += stride * point_[axis];
    if (coordinate < 0 || coordinate >= axes_.size(source)) return false;
    detour.set(source, coordinate);
  }
  return true;
}

void Arrays::follow(Point::Detour& detour, const std::vector<AxisId>& axes, const Operands& operands) {
  const auto indices = std::span(operands).last(axes.size());
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const auto coordinate = std::get<std::int64_t>(indices[at]->at(point_));
    ensure(coordinate >= 0 && coordinate < axes_.size(axes[at]), "an index is checked before it is used");
    detour.set(axes[at], coordinate);
  }
}

Scalar Arrays::apply(NodeId id, ScalarOp op, std::span<const Scalar> operands, Precision precision) const {
  const std::optional<Scalar> result = evaluate(op, operands, precision);
  if (!result) throw overflow_fault(graph_, id);
  return *result;
}

Scalar Arrays::converted(NodeId id, const Scalar& element) const {
  return is_whole(dtype(id)) ? element : to_real(element, precision_);
}

DType Arrays::dtype(NodeId id) const {
  if (graph_[id].type.element == Element::Whole) return DType::I64;
  return precision_ == Precision::F32 ? DType::F32 : DType::F64;
}

void Arrays::stop_if_interrupted() const {
  if (host_.interrupted.load(std::memory_order_relaxed) != 0) throw interruption();
}

}  // namespace rosetta::reference
