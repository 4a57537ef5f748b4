#include "faces/math/arguments.h"

#include <algorithm>

namespace rosetta::math {
namespace {

using record::Expr;
using record::ExprId;
using record::Kind;

// Whether it reads as school mathematics with no index for its axes.
bool is_plain(ExprId id, const Context& context, IndexStyle& elements) {
  const record::Record& record = context.record;
  const Expr& expr = record[id];
  const auto plain = [&](ExprId operand) { return is_plain(operand, context, elements); };
  switch (expr.kind) {
    case Kind::Coordinate: return false;
    case Kind::Index:
      for (std::size_t at = 0; at < expr.axes.size(); ++at) {
        if (!context.implies_axis(record[expr.operands[at + 1]], expr.axes[at])) return false;
      }
      return plain(expr.operands[0]);
    case Kind::Call:
      return elements.takes_whole_arrays(expr) ||
             (record[expr.function].axes.empty() && std::ranges::all_of(expr.operands, plain));
    // By its elements, a renamed array would only equal itself.
    case Kind::Rename: return only_renames(expr) && plain(expr.operands[0]);
    case Kind::Map:
    case Kind::Tuple:
    case Kind::Field:
    case Kind::Transpose:
    case Kind::Gradient: return !expr.outer && std::ranges::all_of(expr.operands, plain);
    default: return expr.operands.empty();
  }
}

void collect(ExprId id, bool is_passed_whole, const Context& context, IndexStyle& elements,
             std::vector<ExprId>& found) {
  const Expr& expr = context.record[id];
  const bool passes_whole = expr.kind == Kind::Call ? elements.takes_whole_arrays(expr)
                                                    : is_passed_whole && expr.kind == Kind::Tuple;
  if (expr.kind != Kind::Weave) {
    for (const ExprId operand : expr.operands) collect(operand, passes_whole, context, elements, found);
  }
  if (is_passed_whole && !expr.value.is_tuple() && !is_plain(id, context, elements)) found.push_back(id);
}

}  // namespace

std::vector<ExprId> arguments_to_name(ExprId value, const Context& context, IndexStyle& elements) {
  std::vector<ExprId> found;
  if (value.valid()) collect(value, false, context, elements, found);
  return found;
}

}  // namespace rosetta::math
