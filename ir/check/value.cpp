#include "ir/check/value.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ir/check/function.h"

namespace rosetta::check {
namespace {

void gather_leaves(const Value& value, std::vector<Tensor>& found) {
  if (const Tensor* tensor = value.tensor()) {
    found.push_back(*tensor);
    return;
  }
  if (value.tuple() == nullptr) return;
  for (const Value& part : value.tuple()->parts) gather_leaves(part, found);
}

void gather_named(const Value& value, const std::string& name, std::vector<NamedTensor>& found) {
  if (const Tensor* tensor = value.tensor()) {
    found.push_back({name, *tensor});
    return;
  }
  if (value.tuple() == nullptr) return;
  const Tuple& tuple = *value.tuple();
  for (std::size_t part = 0; part < tuple.parts.size(); ++part) {
    gather_named(tuple.parts[part], (name.empty() ? name : name + ".") + tuple.key(part), found);
  }
}

}  // namespace

bool ArrayType::has(AxisId axis) const { return std::ranges::find(real, axis) != real.end(); }

bool ArrayType::allows(AxisId axis) const {
  return is_scalar() || repeats_over_any || repeats.contains(axis);
}

ArrayType ArrayType::with_real(AxisOrder order) const {
  AxisSet kept = repeats - AxisSet(order);
  return {std::move(order), std::move(kept), repeats_over_any};
}

ArrayType ArrayType::without(const AxisSet& axes) const {
  ArrayType slice = *this;
  std::erase_if(slice.real, [&](AxisId axis) { return axes.contains(axis); });
  return slice;
}

ArrayType ArrayType::stacked(AxisId axis) const {
  AxisOrder order = {axis};
  order.insert(order.end(), real.begin(), real.end());
  ArrayType type = with_real(std::move(order));
  type.repeats_over_any = repeats_over_any || is_scalar();
  return type;
}

Value::Value(Function function) : held_(std::make_shared<const Function>(std::move(function))) {}

Value::Value(std::vector<Value> parts, std::vector<std::string> fields, Span span) {
  Tuple made{.parts = std::move(parts), .fields = std::move(fields), .depth = 1};
  for (const Value& part : made.parts) {
    const Tuple* inner = part.tuple();
    made.leaves += inner != nullptr ? inner->leaves : 1;
    if (inner != nullptr) made.depth = std::max(made.depth, inner->depth + 1);
    made.is_data = made.is_data && part.is_data();
    made.holds_function = made.holds_function || part.holds_function();
  }
  require_leaves_within_limit(made.leaves, span);
  if (made.depth > syntax::kMaxNesting)
    throw Error("too-deep", "tuples are nested more than 1,000 deep", span);
  held_ = std::make_shared<Tuple>(std::move(made));
}

const Tuple* Value::tuple() const {
  const auto* held = std::get_if<std::shared_ptr<Tuple>>(&held_);
  return held != nullptr ? held->get() : nullptr;
}

const Function* Value::function() const {
  const auto* held = std::get_if<std::shared_ptr<const Function>>(&held_);
  return held != nullptr ? held->get() : nullptr;
}

bool Value::is_data() const { return tuple() != nullptr ? tuple()->is_data : tensor() != nullptr; }

bool Value::holds_function() const {
  return tuple() != nullptr ? tuple()->holds_function : function() != nullptr;
}

Value& Value::own_part(std::size_t index) {
  auto& held = std::get<std::shared_ptr<Tuple>>(held_);
  if (held.use_count() > 1) held = std::make_shared<Tuple>(*held);
  return held->parts[index];
}

std::optional<std::size_t> Tuple::part_named(const std::string& field) const {
  for (std::size_t part = parts_by_field.size(); part < fields.size(); ++part)
    parts_by_field[fields[part]] = part;
  const auto found = parts_by_field.find(field);
  return found == parts_by_field.end() ? std::nullopt : std::optional(found->second);
}

std::string Tuple::key(std::size_t part) const {
  return fields.empty() ? std::to_string(part) : fields[part];
}

Operand Operand::part(std::size_t index) const {
  if (value.tuple() == nullptr) return *this;
  const Value& held = value.tuple()->parts[index];
  const Span own = held.tensor() != nullptr ? held.tensor()->span : Span{};
  const bool is_written_here = own.file == span.file && own.begin >= span.begin && own.end <= span.end;
  return {held, is_written_here ? own : span};
}

Tensor Operand::placed() const { return {value.tensor()->node, value.tensor()->type, span}; }

void require_leaves_within_limit(std::size_t leaves, Span span) {
  constexpr std::size_t kMaxLeaves = 100'000;
  if (leaves <= kMaxLeaves) return;
  throw Error("too-many-leaves",
              "this tuple has more than 100,000 leaves; keep values of one shape along an axis instead",
              span);
}

std::vector<Tensor> leaves(const Value& value) {
  std::vector<Tensor> found;
  gather_leaves(value, found);
  return found;
}

std::vector<NamedTensor> named_leaves(const Value& value, const std::string& name) {
  std::vector<NamedTensor> found;
  gather_named(value, name, found);
  return found;
}

Value map_leaves(const Value& value, const std::function<Value(const Tensor&)>& change) {
  if (const Tensor* tensor = value.tensor()) return change(*tensor);
  if (value.tuple() == nullptr) return value;
  std::vector<Value> parts;
  parts.reserve(value.tuple()->parts.size());
  for (const Value& part : value.tuple()->parts) parts.push_back(map_leaves(part, change));
  return {std::move(parts), value.tuple()->fields, Span{}};
}

Value with_nodes(const Value& value, std::span<const NodeId> nodes) {
  auto next = nodes.begin();
  return map_leaves(value, [&](const Tensor& leaf) { return Tensor{*next++, leaf.type}; });
}

std::vector<NodeId> nodes_of(const Value& value) {
  std::vector<NodeId> nodes;
  for (const Tensor& leaf : leaves(value)) nodes.push_back(leaf.node);
  return nodes;
}

AxisOrder real_axes(const Value& value) {
  AxisOrder order;
  AxisSet seen;
  for (const Tensor& leaf : leaves(value)) {
    for (const AxisId axis : leaf.type.real) {
      if (!seen.contains(axis)) order.push_back(axis);
      seen.insert(axis);
    }
  }
  return order;
}

}  // namespace rosetta::check
