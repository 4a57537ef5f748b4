#pragma once

#include <vector>

#include "faces/drawing/text.h"
#include "faces/flow/flow.h"

// How the figures word things. They use the words of mathematics, which any font has, and not M's glyphs.
namespace rosetta::flow {

using drawing::Text;

inline constexpr double kWidestLiteral = 9;  // in ems; a longer formula is drawn as steps

[[nodiscard]] record::SymbolId axis_symbol(const record::Record& record, AxisId axis);
[[nodiscard]] Text axis_name(const record::Record& record, AxisId axis);
// "key 3", or "t ≤ 512"
[[nodiscard]] Text axis_and_size(const record::Record& record, AxisId axis);
[[nodiscard]] Text axis_list(const record::Record& record, const AxisOrder& axes,
                             const std::string& separator);

// Its name and field, or its literal; nothing for the result of an operation that has no name.
[[nodiscard]] Text value_name(const Flow& flow, ValueId value);
// What some arrays of one tuple have in common, such as Θ.blocks.
[[nodiscard]] Text tuple_name(const Flow& flow, const Leaves& leaves);
[[nodiscard]] Text group_title(const Flow& flow, GroupId group);

// An expression that reads no array, such as a number or a size.
[[nodiscard]] Text literal_text(const record::Record& record, const record::Expr& expr);
// A short formula of names and literals; nothing for any other expression.
[[nodiscard]] Text formula_text(const record::Record& record, record::ExprId id);
// An element-wise function with those of its operands that are given: "÷ 4", "1 −", "√d".
[[nodiscard]] Text map_text(const record::Expr& expr, const std::vector<Text>& operands);
// "tanh(c)"
[[nodiscard]] Text applied(const Text& function, const Text& operand);
// Whether the order of an element-wise function's operands is of no account.
[[nodiscard]] bool commutes(record::Fn fn);

// What a step does, in a word or a sign: "Σ", "window", "softmax", "∇_W".
[[nodiscard]] Text step_title(const Flow& flow, const Step& step);
// The axes that a step works along.
[[nodiscard]] AxisOrder step_axes(const Flow& flow, const Step& step);

}  // namespace rosetta::flow
