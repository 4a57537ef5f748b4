#include "xla/stablehlo/indexing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "xla/stablehlo/element_wise.h"
#include "xla/stablehlo/reductions.h"
#include "xla/stablehlo/shapes.h"

namespace rosetta::stablehlo {
namespace {

// A scatter adds its terms one by one, so in f32 more than these could lose the small ones.
constexpr std::int64_t kMostTermsInF32 = 1 << 14;

bool are_scalars(const Tensors& indices) { return common_order(indices).empty(); }

ElementType index_type(const Tensors& indices) {
  return std::max(ElementType::I32, std::ranges::max_element(indices, {}, &Tensor::type)->type);
}

// x, then where a slice of it starts in each dimension.
Tensors with_starts(Tensors operands, const AxisOrder& axes, const Tensors& indices) {
  const Tensor x = operands[0];
  const ElementType type = index_type(indices);
  const std::size_t first = operands.size();
  operands.resize(first + x.order.size(), x.builder->constant(type, 0));
  for (std::size_t at = 0; at < axes.size(); ++at) {
    operands[first + x.dimension(axes[at])] = converted(indices[at], type);
  }
  return operands;
}

// x's order, with an axis of size 1 for each of these.
AxisOrder slice_order(const Tensor& x, const AxisOrder& axes) {
  AxisOrder order = x.order;
  for (const AxisId axis : axes) order[x.dimension(axis)] = x.builder->new_axis(1);
  return order;
}

// What a gather and a scatter have in common.
struct Indexing {
  Indexing(const Tensor& array, const AxisOrder& axes, const Tensors& indices) {
    const AxisOrder places = common_order(indices);
    const AxisOrder others = without(array.order, AxisSet(axes));
    batch = among(others, AxisSet(places));
    whole = without(others, AxisSet(places));
    order = places + whole;

    Builder& builder = *array.builder;
    Tensors columns;
    AxisOrder along;
    for (const Tensor& index : indices) {
      along.push_back(builder.new_axis(1));
      columns.push_back(arranged(converted(index, index_type(indices)), places + AxisOrder{along.back()}));
    }
    table = concatenated(columns, along, builder.new_axis(std::ssize(indices)));

    const Tensor values = {.order = order};
    const auto list = [](const Tensor& x, const AxisOrder& of) {
      return fmt::to_string(fmt::join(x.dimensions(of), ", "));
    };
    lists = {list(values, whole), list(array, among(array.order, AxisSet(axes))), list(array, batch),
             list(table, batch), list(array, axes)};
  }

  // The two operations have the same lists under different names.
  [[nodiscard]] std::string dimension_numbers(const std::array<std::string_view, 5>& names) const {
    std::string text;
    for (std::size_t at = 0; at < names.size(); ++at)
      text += fmt::format("{} = [{}], ", names[at], lists[at]);
    return fmt::format("{}index_vector_dim = {}", text, table.order.size() - 1);
  }

  // `combine` is a region, from the old element and the new to what is stored.
  [[nodiscard]] Tensor scatter(const Tensor& base, const Tensor& values, const std::string& combine) const {
    const std::string numbers =
        dimension_numbers({"update_window_dims", "inserted_window_dims", "input_batching_dims",
                           "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"});
    return base.builder->emit(
        "stablehlo.scatter", {base, table, arranged(values, order)}, base.type, base.order,
        fmt::format("scatter_dimension_numbers = #stablehlo.scatter<{}>", numbers), std::array{combine});
  }

  AxisOrder batch;  // of both the array and the indices
  AxisOrder whole;  // of the array alone, and not indexed
  AxisOrder order;  // of the elements that are read or written
  Tensor table;     // the indices, side by side along its last axis
  std::array<std::string, 5> lists;
};

}  // namespace

Tensor gather(const Tensor& source, const AxisOrder& axes, const Tensors& indices) {
  Builder& builder = *source.builder;
  const auto sizes_of = [&](const AxisOrder& order) {
    return "slice_sizes = " + array_attribute(builder.axes.shape(order));
  };
  if (are_scalars(indices)) {
    const AxisOrder order = slice_order(source, axes);
    return reshaped(builder.emit("stablehlo.dynamic_slice", with_starts({source}, axes, indices), source.type,
                                 order, sizes_of(order)),
                    without(source.order, AxisSet(axes)));
  }
  const Indexing indexing(source, axes, indices);
  return builder.emit(
      "stablehlo.gather", {source, indexing.table}, source.type, indexing.order,
      fmt::format("dimension_numbers = #stablehlo.gather<{}>, {}",
                  indexing.dimension_numbers({"offset_dims", "collapsed_slice_dims", "operand_batching_dims",
                                              "start_indices_batching_dims", "start_index_map"}),
                  sizes_of(slice_order(source, axes + indexing.batch))));
}

Tensor scatter(const Tensor& base, const Tensor& values, const AxisOrder& axes, const Tensors& indices) {
  if (are_scalars(indices)) return update(base, gather(base, axes, indices) + values, axes, indices);
  Builder& builder = *base.builder;
  const Indexing indexing(base, axes, indices);
  const std::int64_t terms = builder.axes.volume(values.axes() - AxisSet(indexing.batch + indexing.whole));
  const ElementType type =
      base.type == ElementType::F32 && terms > kMostTermsInF32 ? ElementType::F64 : base.type;
  const Tensor wide = converted(base, type);
  const Tensor added = converted(values, type);
  return converted(indexing.scatter(wide, added, combiner(builder, ScalarOp::Add, type)), base.type);
}

Tensor update(const Tensor& base, const Tensor& slice, const AxisOrder& axes, const Tensors& indices) {
  if (!are_scalars(indices)) {
    Builder& builder = *base.builder;
    const Indexing indexing(base, axes, indices);
    const Tensors pair = {builder.declare(base.type), builder.declare(base.type)};
    builder.open_block();
    return indexing.scatter(base, slice, builder.close_region(pair, {pair[1]}));
  }
  const Tensor part = reshaped(arranged(slice, without(base.order, AxisSet(axes))), slice_order(base, axes));
  return base.builder->emit("stablehlo.dynamic_update_slice", with_starts({base, part}, axes, indices),
                            base.type, base.order);
}

}  // namespace rosetta::stablehlo
