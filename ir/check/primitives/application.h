#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ir/check/context.h"

namespace rosetta::check {

// One `axis = index` between square brackets.
struct Index {
  AxisId axis;
  Tensor coordinate;
  record::ExprId expr;
  Span span;
};

// One use of a function: what each primitive works from, and where it says what it did.
struct Application {
  Context& cx;
  const Function& function;
  Span span;       // of the function, with its brackets
  Span name_span;  // without them
  const Operand* left = nullptr;
  const Operand* right = nullptr;  // null for `⍳[a]` and the like
  record::Expr expr;               // its operands are the arguments, unless the primitive says otherwise
  std::vector<Index> indices;      // of a reduction in groups

  // The function as it was written, without its brackets.
  [[nodiscard]] std::string name() const { return cx.say.quote(name_span); }
  [[nodiscard]] const AxisArguments* brackets() const {
    return function.brackets ? &*function.brackets : nullptr;
  }

  // The distinct axes in the brackets, which it must have. `example` shows how to write them.
  [[nodiscard]] AxisOrder named_axes(const std::string& example) const;
  [[nodiscard]] AxisId named_axis(const std::string& example) const;
  // The real axes of x that it works on: those named, all for `[…]`, or with no brackets the only one.
  [[nodiscard]] AxisOrder axes_in(const Tensor& x) const;
  [[nodiscard]] AxisId axis_in(const Tensor& x) const;
  // Fails unless x has these as real axes.
  void require_real(const Tensor& x, const AxisOrder& axes) const;

  // The right argument's structure, with `change` made to each leaf.
  [[nodiscard]] Value each_leaf(const std::function<Value(const Tensor&)>& change) const;
};

using LeafFunction = std::function<Value(std::span<const Tensor>)>;

// Applies a function of arrays leaf by leaf. Tuples must have one structure, and an array is paired with
// every leaf.
[[nodiscard]] Value pair_leaves(Context& cx, Span where, std::span<const Operand> arguments,
                                const LeafFunction& apply);

// `user` says what needs the axes: "`+/`", "the index".
void require_real(Context& cx, const std::string& user, Span where, const Tensor& x, const AxisOrder& axes);
// `holder` says what would have an axis twice: "the result of `ρ`".
void require_distinct(Context& cx, const AxisOrder& axes, const std::string& holder, Span where);
[[noreturn]] void refuse_ambiguous_axis(const Application& call, const Operand& argument,
                                        const AxisOrder& axes);

// The number of each element when the axes are stored in this order.
[[nodiscard]] Affine storage_index(const AxisTable& table, const AxisOrder& order);

}  // namespace rosetta::check
