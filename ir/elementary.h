#pragma once

#include <vector>

#include "ir/record.h"
#include "lexer/primitives.h"

// An elementary function, such as `sin`, is known only by its row in lexer/primitives.cpp. So it has no
// enumerator in ScalarOp or record::Fn: it is numbered on from their last one, `Elementary`.
namespace rosetta {

[[nodiscard]] ScalarOp elementary_op(Primitive primitive);
[[nodiscard]] record::Fn elementary_fn(Primitive primitive);

// The function's row, or null if it is not elementary.
[[nodiscard]] const PrimitiveRow* elementary_row(ScalarOp op);
[[nodiscard]] const PrimitiveRow* elementary_row(record::Fn fn);

// A row's derivative, as a tree from which ir/derive makes nodes and the faces make equations.
struct Slope {
  enum class Kind { Argument, Result, Pi, Number, Map };
  Kind kind = Kind::Map;
  double number = 0;
  record::Fn fn = record::Fn::Same;
  std::vector<Slope> operands;

  [[nodiscard]] bool is(record::Fn function) const { return kind == Kind::Map && fn == function; }
  [[nodiscard]] bool reads(Kind leaf) const;
};

[[nodiscard]] const Slope& slope_of(const PrimitiveRow& row);

}  // namespace rosetta
