#include "xla/stablehlo/nodes.h"

#include <algorithm>
#include <limits>

#include "ir/edit/rewrite.h"
#include "ir/printer.h"
#include "ir/routines.h"
#include "xla/stablehlo/element_wise.h"
#include "xla/stablehlo/indexing.h"
#include "xla/stablehlo/reductions.h"
#include "xla/stablehlo/rounding.h"
#include "xla/stablehlo/routines.h"
#include "xla/stablehlo/scalar_ops.h"
#include "xla/stablehlo/shapes.h"
#include "xla/stablehlo/views.h"

namespace rosetta::stablehlo {
namespace {

using enum ElementType;

// On a GPU, a product this small takes less time than the launch of its kernel.
constexpr std::int64_t kMostTermsFused = 1 << 16;

bool is_within(passes::Interval range, std::int64_t limit) {
  return range.least >= -limit && range.greatest <= limit;
}

bool is_zero(const Node& node) {
  const auto* constant = node.as<op::Constant>();
  return constant != nullptr && std::visit([](auto number) { return number == 0; }, constant->value);
}

// Whether it is the ⌈ of something with the ⌊ of a reduction.
bool clamps_reduction(const Graph& graph, const Node& node) {
  const auto is_reduction = [&](NodeId id) { return graph[id].is<op::Reduce>(); };
  const auto caps_reduction = [&](NodeId id) {
    return edit::is_map(graph[id], ScalarOp::Min) && std::ranges::any_of(graph[id].operands, is_reduction);
  };
  return edit::is_map(node, ScalarOp::Max) && std::ranges::any_of(node.operands, caps_reduction);
}

}  // namespace

class Nodes::Rules {
 public:
  Rules(Nodes& nodes, NodeId id)
      : nodes_(nodes), graph_(nodes.graph_), builder_(nodes.builder_), id_(id), node_(graph_[id]) {}

  Tensor operator()(const auto&) const {
    throw InternalError("StableHLO has no operation for " + describe(graph_, id_));
  }

  Tensor operator()(const op::Constant& constant) const { return builder_.constant(type(), constant.value); }
  Tensor operator()(const op::Coordinate& coordinate) const {
    return iota(builder_, type(), coordinate.axis);
  }
  Tensor operator()(const op::Size& size) const {
    return converted(nodes_.interface_.size(size.formula), type());
  }
  Tensor operator()(const op::Input& kind) const {
    const Input& input = nodes_.program_.inputs.at(kind.input.index());
    Tensor x = nodes_.interface_.input(kind.input);
    if (is_quantised(input.dtype) && x.type == U8)
      nodes_.quantised_[id_] = {input.dtype, input.port.order.back()};
    return x;
  }
  Tensor operator()(const op::Enter&) const { return moved_source({}); }
  // The rest is cut off outside the module, which has only fixed sizes.
  Tensor operator()(const op::Crop& kind) const {
    return renamed(nodes_.value(operand(0)), kind.from, kind.to);
  }
  Tensor operator()(const op::Stream& stream) const {
    return nodes_.interface_.stream() + builder_.constant(I64, stream.seed);
  }

  Tensor operator()(const op::Map& kind) const {
    const Tensors operands = values(0);
    if (kind.op == ScalarOp::Divide && needs_exact_quotient(nodes_.program_, node_)) {
      const Tensor dividend = converted(operands[0], type());
      return exact_quotient(dividend, converted(operands[1], type()));
    }
    const auto compute = [&](ElementType type) { return map(kind.op, operands, type); };
    if (is_comparison(kind.op)) return comparison(kind.op, operands);
    // XLA would make a `clamp` of these, which on a CPU splits a softmax into two passes over memory.
    if (is_real(id_) && clamps_reduction(graph_, node_))
      return -map(ScalarOp::Min, {-converted(operands[0], type()), -converted(operands[1], type())}, type());
    if (is_rounded_quotient(kind.op) && !is_real(id_) && range(1).least < 1) {
      const Tensor a = converted(operands[0], I64);
      const Tensor b = converted(operands[1], I64);
      const Tensor overflows = compare(a, "EQ", passes::Interval().least) & compare(b, "EQ", -1);
      nodes_.interface_.check(id_, compare(b, "EQ", 0) | overflows);
    }
    const bool may_grow = kind.op == ScalarOp::Negate || kind.op == ScalarOp::Abs ||
                          kind.op == ScalarOp::Add || kind.op == ScalarOp::Subtract ||
                          kind.op == ScalarOp::Multiply;
    return may_grow ? without_overflow(compute) : compute(type());
  }

  Tensor operator()(const op::Reduce& kind) const {
    if (const auto outer = nodes_.outer_products_.find(id_); outer != nodes_.outer_products_.end()) {
      const auto unrolled = [&] {
        return reduce_unrolled(
            graph_, node_, outer->second, [&](NodeId id) { return nodes_.value(id, type()); },
            [&](NodeId id, const Tensor& x) { return nodes_.rounded(id, x); });
      };
      return branch(nodes_.interface_.is_on_gpu(), unrolled,
                    [&] { return reduce(kind.op, value(0, type()), kind.axes); });
    }
    const Windows windows = windows_of(operand(0), node_.type.axes, kind.axes);
    return folded(kind.op, [&](ElementType type) {
      if (!windows.empty()) return pool(kind.op, viewed(operand(0), type), windows, kind.axes);
      return reduce(kind.op, value(0, type), kind.axes);
    });
  }

  Tensor operator()(const op::Scan& kind) const {
    return folded(kind.op, [&](ElementType type) { return scan(kind.op, value(0, type), kind.axis); });
  }

  Tensor operator()(const op::Contract& kind) const {
    for (const std::size_t side : {0, 1}) {
      const AxisSet places = node_.type.axes - graph_.axes_of(operand(1 - side));
      const Windows windows = windows_of(operand(side), places, kind.axes);
      if (windows.empty() || !is_real(id_)) continue;
      const Viewed image = viewed(operand(side), type());
      return convolve(image, windows, value(1 - side, type()), kind.axes);
    }
    return without_overflow([&](ElementType type) {
      const Tensors both = values(0, type);
      const auto by_library = [&] { return contract(both[0], both[1], kind.axes); };
      if (!is_real(id_) || graph_.axes.volume(node_.type.axes | kind.axes) > kMostTermsFused)
        return by_library();
      return branch(
          nodes_.interface_.is_on_gpu(), [&] { return sum_of_products(both[0], both[1], kind.axes); },
          by_library);
    });
  }

  Tensor operator()(const op::View&) const {
    const Viewed x = viewed(id_, node_.operands.size() == 1 ? std::nullopt : std::optional(type()));
    return view(x.source, x.map, x.axes, x.fill);
  }

  Tensor operator()(const op::Spread& kind) const {
    if (const std::optional<Transposed> parts = nodes_.as_transposed_convolution(node_)) {
      const Tensor image = nodes_.value(parts->image, type());
      return convolve_transposed(image, kind.map, parts->windows, nodes_.value(parts->kernel, type()),
                                 graph_[operand(0)].as<op::Contract>()->axes);
    }
    return without_overflow([&](ElementType type) { return spread(value(0, type), kind.map); });
  }

  Tensor operator()(const op::CheckIndex& kind) const {
    const Tensor index = value(0, is_real(operand(0)) ? F64 : type());
    const std::int64_t size = graph_.axes.size(kind.axis);
    Tensor fits = compare(index, "GE", 0) & compare(index, "LE", size - 1);
    if (is_float(index.type)) fits = fits & compare(index, "EQ", pointwise("stablehlo.floor", {index}));
    nodes_.interface_.check(id_, !fits, index);
    return converted(select(fits, index, like(index, 0)), narrowest_type());
  }

  Tensor operator()(const op::Gather& kind) const {
    const Tensors indices = values(1);
    return gather(moved_source(AxisSet(kind.axes + common_order(indices))), kind.axes, indices);
  }

  Tensor operator()(const op::Scatter& kind) const {
    const Tensors all = values(0);
    return without_overflow([&](ElementType type) {
      const Tensor base = converted(all[0], type);
      return scatter(base, converted(all[1], type), kind.axes, {all.begin() + 2, all.end()});
    });
  }

  Tensor operator()(const op::ScatterExtreme& kind) const {
    const Tensors indices = values(2);
    const Tensor base = value(0, type());
    return scatter(base, value(1, type()), kind.axes, indices, kind.op);
  }

  Tensor operator()(const op::Routine& kind) const {
    const std::size_t first = node_.operands.size() - operands_read(node_).size();
    const RoutineResult result =
        run_routine(kind, is_grade(kind.kind) ? values(first) : values(first, type()));
    if (result.failed && kind.may_fault) nodes_.interface_.check(id_, *result.failed);
    return converted(result.value, type());
  }

  Tensor operator()(const op::Update& kind) const {
    const Tensors indices = values(2);
    const Tensor base = value(0, type());
    return update(base, value(1, type()), kind.axes, indices);
  }

  Tensor operator()(const op::Concatenate& kind) const {
    return concatenated(values(0, type()), kind.along, kind.axis);
  }

 private:
  [[nodiscard]] NodeId operand(std::size_t at) const { return node_.operands[at]; }
  [[nodiscard]] bool is_real(NodeId id) const { return graph_[id].type.element == Element::Real; }
  [[nodiscard]] passes::Interval range(std::size_t at) const { return nodes_.ranges_.of(operand(at)); }
  [[nodiscard]] Tensor value(std::size_t at, ElementType type) const {
    return nodes_.value(operand(at), type);
  }

  [[nodiscard]] Tensors values(std::size_t first, std::optional<ElementType> type = {}) const {
    Tensors all;
    for (const NodeId id : std::span(node_.operands).subspan(first)) {
      all.push_back(type ? nodes_.value(id, *type) : nodes_.value(id));
    }
    return all;
  }

  // The first operand, for a node that moves elements along these axes alone. Blocks that it leaves whole
  // stay blocks.
  [[nodiscard]] Tensor moved_source(const AxisSet& along) const {
    const auto blocks = nodes_.quantised_.find(operand(0));
    if (blocks == nodes_.quantised_.end() || along.contains(blocks->second.axis))
      return nodes_.narrow(operand(0));
    nodes_.quantised_[id_] = Quantised(blocks->second);
    return nodes_.values_.at(operand(0));
  }

  [[nodiscard]] bool is_narrow(NodeId whole) const {
    return is_within(nodes_.ranges_.of(whole), std::numeric_limits<std::int32_t>::max());
  }
  [[nodiscard]] ElementType narrowest_type() const { return is_narrow(id_) ? I32 : I64; }

  // What the node is computed in.
  [[nodiscard]] ElementType type() const {
    if (is_real(id_)) return nodes_.stored_type(id_);
    const auto is_wide = [&](NodeId id) { return !is_real(id) && !is_narrow(id); };
    return std::ranges::any_of(node_.operands, is_wide) ? I64 : narrowest_type();
  }

  // A whole result that has wrapped is a multiple of 2⁶⁴ away from the same work done in reals.
  Tensor without_overflow(const std::function<Tensor(ElementType)>& compute) const {
    Tensor result = compute(type());
    if (is_real(id_)) return result;
    const passes::Interval range = nodes_.ranges_.of(id_);
    if (range.least == passes::Interval().least && range.greatest == passes::Interval().greatest) {
      const Tensor estimate = compute(F64);
      nodes_.interface_.check(id_, compare(abs(estimate - converted(result, F64)), "GE", 0x1p63));
    }
    return result;
  }

  Tensor folded(ScalarOp op, const std::function<Tensor(ElementType)>& compute) const {
    return op == ScalarOp::Add ? without_overflow(compute) : compute(type());
  }

  [[nodiscard]] Tensor comparison(ScalarOp op, const Tensors& operands) const {
    if (!is_real(operand(0)) && !is_real(operand(1))) return map(op, operands, type());
    const std::size_t real = is_real(operand(0)) ? 0 : 1;
    const ElementType type = operands[real].type;
    if (is_real(operand(1 - real)) ||
        is_within(range(1 - real), std::int64_t{1} << (type == F32 ? 24 : 53))) {
      return map(op, operands, type);
    }
    return compare_exactly(op, operands[0], operands[1]);
  }

  [[nodiscard]] Windows windows_of(NodeId id, const AxisSet& places, const AxisSet& taps) const {
    const auto* kind = graph_[id].as<op::View>();
    return kind == nullptr ? Windows{} : find_windows(kind->map, graph_.axes, places, taps);
  }

  [[nodiscard]] Viewed viewed(NodeId id, std::optional<ElementType> type) const {
    const Node& node = graph_[id];
    const Tensor source = nodes_.narrow(node.operands[0]);
    Viewed x = {converted(source, type.value_or(source.type)), node.as<op::View>()->map, node.type.axes};
    if (node.operands.size() == 1) return x;
    x.fill = nodes_.value(node.operands[1], x.source.type);
    x.fill_is_zero = is_zero(graph_[node.operands[1]]);
    return x;
  }

  Nodes& nodes_;
  const Graph& graph_;
  Builder& builder_;
  NodeId id_;
  const Node& node_;
};

Nodes::Nodes(const Program& program, Builder& builder, Interface& interface)
    : program_(program),
      graph_(program.graph),
      builder_(builder),
      interface_(interface),
      ranges_(program),
      rounded_(nodes_to_round(program)) {
  const std::vector<int> uses = edit::count_uses(program);
  for (const NodeId id : graph_.reachable(program.roots())) {
    const Node& node = graph_[id];
    // XLA folds a constant only where it can see it, which is not across a loop's edge.
    if (node.is<op::Constant>() || node.is<op::Coordinate>() || is_window(node)) deferred_.insert(id);
    if (node.is<op::Spread>() && as_transposed_convolution(node)) deferred_.insert(node.operands[0]);
    if (!node.is<op::Reduce>()) continue;
    if (const std::optional<OuterProduct> product = find_outer_product(program, node, uses)) {
      deferred_.insert(product->maps.begin(), product->maps.end());
      outer_products_.emplace(id, *product);
    }
  }
}

bool Nodes::is_window(const Node& node) const {
  const auto* view = node.as<op::View>();
  return view != nullptr && std::ranges::any_of(view->map.entries, [&](const IndexMap::Entry& entry) {
           return overlaps(entry.index, graph_.axes);
         });
}

std::optional<Nodes::Transposed> Nodes::as_transposed_convolution(const Node& spread) const {
  const Node& product = graph_[spread.operands[0]];
  if (!product.is<op::Contract>() || product.type.element != Element::Real) return std::nullopt;
  std::optional<Transposed> best;
  const auto taps_of = [&](const Windows& windows) {
    AxisSet taps;
    for (const Window& window : windows) taps.insert(window.tap.axis);
    return std::pair(-std::ssize(windows), graph_.axes.volume(taps));
  };
  for (const std::size_t side : {0, 1}) {
    Transposed parts = {product.operands[side], product.operands[1 - side]};
    const AxisSet& image = graph_.axes_of(parts.image);
    const AxisSet& kernel = graph_.axes_of(parts.kernel);
    parts.windows = find_windows(spread.as<op::Spread>()->map, graph_.axes, image - kernel, kernel - image);
    if (!parts.windows.empty() && (!best || taps_of(parts.windows) < taps_of(best->windows))) best = parts;
  }
  return best;
}

Tensor Nodes::rounded(NodeId id, const Tensor& x) {
  if (!rounded_.contains(id)) return x;
  const Node& node = graph_[id];
  const bool is_mean = edit::is_map(node, ScalarOp::Divide) && graph_[node.operands[0]].is<op::Reduce>() &&
                       graph_[node.operands[1]].is<op::Constant>();
  return is_mean ? as_rounded_quotient(x, value(node.operands[0], x.type)) : as_rounded(x);
}

void Nodes::emit(NodeId id) {
  const Node& node = graph_[id];
  const auto* effect = node.as<op::Effect>();
  if (effect != nullptr && program_.effects[effect->effect.index()].kind == Effect::Kind::Assert) {
    interface_.check(id, !value(node.operands[1], Pred));
  } else if (effect != nullptr) {
    Tensors values;
    Lengths counted;
    for (const NodeId operand : std::span(node.operands).subspan(1)) {
      values.push_back(stored(operand));
      counted.merge(lengths(operand));
    }
    interface_.perform(effect->effect, values, counted);
  } else if (node.type.element != Element::Token && !deferred_.contains(id)) {
    define(id, interface_.shard(rounded(id, std::visit(Rules(*this, id), node.operation))));
  }
}

void Nodes::redirect(InputId input, const Tensor& value) {
  for (auto& [id, held] : values_) {
    if (const auto* kind = graph_[id].as<op::Input>(); kind != nullptr && kind->input == input) held = value;
  }
}

Tensor Nodes::narrow(NodeId id) {
  Tensor x = deferred_.contains(id) ? rounded(id, std::visit(Rules(*this, id), graph_[id].operation))
                                    : values_.at(id);
  if (const auto blocks = quantised_.find(id); blocks != quantised_.end()) x = dequantised(x, blocks->second);
  ensure(x.axes() == graph_.axes_of(id), "a tensor has the axes of its node");
  return x;
}

Tensor Nodes::value(NodeId id) { return graph_[id].type.element == Element::Real ? stored(id) : narrow(id); }

Tensor Nodes::value(NodeId id, ElementType type) { return converted(narrow(id), type); }

Lengths Nodes::lengths(NodeId id) {
  Lengths found;
  for (; graph_[id].is<op::Crop>(); id = graph_[id].operands[0]) {
    const AxisId axis = graph_[id].as<op::Crop>()->to;
    const Tensor length = value(graph_[id].operands[1], I64);
    found[axis] = builder_.emit("stablehlo.clamp",
                                {like(length, 1), length, like(length, graph_.axes.size(axis))}, I64, {});
  }
  return found;
}

ElementType Nodes::stored_type(NodeId id) const {
  return element_type(program_.dtype(graph_[id].type.element));
}

}  // namespace rosetta::stablehlo
