#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "ir/node.h"
#include "ir/record.h"

// What a name or an expression stands for while a program is checked.
namespace rosetta::check {

// Storage order and virtual axes exist only here: the graph knows neither.
struct ArrayType {
  AxisOrder real;
  AxisSet repeats;                // the named virtual axes
  bool repeats_over_any = false;  // `…`

  [[nodiscard]] bool is_scalar() const { return real.empty(); }
  [[nodiscard]] AxisSet axes() const { return AxisSet(real); }
  [[nodiscard]] bool has(AxisId axis) const;
  // Whether it may be repeated over an axis that it lacks.
  [[nodiscard]] bool allows(AxisId axis) const;
  // The type after a rearrangement: the same virtual axes, less any that are now real.
  [[nodiscard]] ArrayType with_real(AxisOrder order) const;
  // The type of a slice.
  [[nodiscard]] ArrayType without(const AxisSet& axes) const;
  // The type of slices stacked along a new first axis.
  [[nodiscard]] ArrayType stacked(AxisId axis) const;
};

struct Tensor {
  NodeId node;  // has exactly the type's real axes
  ArrayType type;
  Span span;  // set on the parts of a tuple and the arguments of an operation, for diagnostics
};

struct Tuple;
struct Function;

struct Text {
  std::string text;
};

// The default is the value of a statement that failed. Using it fails again, silently.
class Value {
 public:
  Value() = default;
  Value(Tensor tensor) : held_(std::move(tensor)) {}
  explicit Value(Text text) : held_(std::move(text)) {}
  explicit Value(Function function);
  // Throws an Error, placed at `span`, past the limits on leaves and nesting.
  Value(std::vector<Value> parts, std::vector<std::string> fields, Span span);

  [[nodiscard]] const Tensor* tensor() const { return std::get_if<Tensor>(&held_); }
  [[nodiscard]] const Text* text() const { return std::get_if<Text>(&held_); }
  [[nodiscard]] const Tuple* tuple() const;
  [[nodiscard]] const Function* function() const;
  [[nodiscard]] bool failed() const { return held_.index() == 0; }
  // An array, or a tuple of nothing else.
  [[nodiscard]] bool is_data() const;
  [[nodiscard]] bool holds_function() const;

  // A part of this tuple, to be given a value of the same structure. Copies of the tuple do not change.
  [[nodiscard]] Value& own_part(std::size_t index);

 private:
  std::variant<std::monostate, Tensor, Text, std::shared_ptr<Tuple>, std::shared_ptr<const Function>> held_;
};

struct Tuple {
  std::vector<Value> parts;
  std::vector<std::string> fields;  // one per part, or none
  std::size_t leaves = 0;
  int depth = 0;
  bool is_data = true;
  bool holds_function = false;

  [[nodiscard]] bool has_structure_of(const Tuple& other) const {
    return parts.size() == other.parts.size() && fields == other.fields;
  }
  // A part's field name, or else its number.
  [[nodiscard]] std::string key(std::size_t part) const;
  [[nodiscard]] std::optional<std::size_t> part_named(const std::string& field) const;

  mutable std::unordered_map<std::string, std::size_t> parts_by_field;  // filled when first asked
};

// A value, with where it was written.
struct Operand {
  Value value;
  Span span;
  record::ExprId expr;      // if a record is being made; a function has one only in a tuple
  record::SymbolId symbol;  // the name of a function that is not built in, likewise

  // One part of this tuple, or else this array itself, placed as narrowly as is known.
  [[nodiscard]] Operand part(std::size_t index) const;
  // The array that it holds, with its span.
  [[nodiscard]] Tensor placed() const;
};

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// Throws an Error, placed at `span`, if a tuple may not have so many leaves.
void require_leaves_within_limit(std::size_t leaves, Span span);

// The arrays in a value, left to right. These functions pass over its texts and functions.
[[nodiscard]] std::vector<Tensor> leaves(const Value& value);
// The same, called `name`, `name.w` or `name.0`.
[[nodiscard]] std::vector<NamedTensor> named_leaves(const Value& value, const std::string& name);
// The same structure, with each leaf changed, left to right.
[[nodiscard]] Value map_leaves(const Value& value, const std::function<Value(const Tensor&)>& change);
// The same structure, with the next of `nodes` at each leaf.
[[nodiscard]] Value with_nodes(const Value& value, std::span<const NodeId> nodes);
[[nodiscard]] std::vector<NodeId> nodes_of(const Value& value);
// The real axes of all the leaves, in the order met.
[[nodiscard]] AxisOrder real_axes(const Value& value);

}  // namespace rosetta::check
