#include "ir/scalar_op.h"

#include <array>
#include <cstddef>

namespace rosetta {
namespace {

struct Row {
  ScalarOp op;
  ScalarOpInfo info;
};

constexpr auto kRows = std::to_array<Row>({
    {ScalarOp::Negate, {"negate", 1, ResultKind::AsOperands}},
    {ScalarOp::Sign, {"sign", 1, ResultKind::AsOperands}},
    {ScalarOp::Abs, {"abs", 1, ResultKind::AsOperands}},
    {ScalarOp::Floor, {"floor", 1, ResultKind::AsOperands}},
    {ScalarOp::Ceiling, {"ceiling", 1, ResultKind::AsOperands}},
    {ScalarOp::Add, {"add", 2, ResultKind::AsOperands}},
    {ScalarOp::Subtract, {"subtract", 2, ResultKind::AsOperands}},
    {ScalarOp::Multiply, {"multiply", 2, ResultKind::AsOperands}},
    {ScalarOp::Max, {"max", 2, ResultKind::AsOperands}},
    {ScalarOp::Min, {"min", 2, ResultKind::AsOperands}},
    {ScalarOp::Modulo, {"modulo", 2, ResultKind::AsOperands}},
    {ScalarOp::Where, {"where", 3, ResultKind::AsOperands}},
    {ScalarOp::Equal, {"equal", 2, ResultKind::Whole}},
    {ScalarOp::NotEqual, {"not_equal", 2, ResultKind::Whole}},
    {ScalarOp::Less, {"less", 2, ResultKind::Whole}},
    {ScalarOp::LessEqual, {"less_equal", 2, ResultKind::Whole}},
    {ScalarOp::And, {"and", 2, ResultKind::Whole}},
    {ScalarOp::Or, {"or", 2, ResultKind::Whole}},
    {ScalarOp::Not, {"not", 1, ResultKind::Whole}},
    {ScalarOp::ToReal, {"to_real", 1, ResultKind::Real}},
    {ScalarOp::Divide, {"divide", 2, ResultKind::Real}},
    {ScalarOp::Power, {"power", 2, ResultKind::Real}},
    {ScalarOp::Sqrt, {"sqrt", 1, ResultKind::Real}},
    {ScalarOp::Exp, {"exp", 1, ResultKind::Real}},
    {ScalarOp::Log, {"log", 1, ResultKind::Real}},
    {ScalarOp::Log1p, {"log1p", 1, ResultKind::Real}},
    {ScalarOp::Sin, {"sin", 1, ResultKind::Real}},
    {ScalarOp::Cos, {"cos", 1, ResultKind::Real}},
    {ScalarOp::Tanh, {"tanh", 1, ResultKind::Real}},
    {ScalarOp::Erf, {"erf", 1, ResultKind::Real}},
    {ScalarOp::Logistic, {"logistic", 1, ResultKind::Real}},
    {ScalarOp::Softplus, {"softplus", 1, ResultKind::Real}},
    {ScalarOp::Chain, {"chain", 2, ResultKind::Real}},
    {ScalarOp::Mix, {"mix", 2, ResultKind::Whole}},
    {ScalarOp::Uniform, {"uniform", 2, ResultKind::Real}},
    {ScalarOp::Normal, {"normal", 2, ResultKind::Real}},
});

constexpr bool rows_are_in_order() {
  for (std::size_t row = 0; row < kRows.size(); ++row) {
    if (static_cast<std::size_t>(kRows[row].op) != row) return false;
  }
  return true;
}
static_assert(rows_are_in_order(), "one row per ScalarOp, in the order of the enumeration");

}  // namespace

const ScalarOpInfo& info(ScalarOp op) { return kRows.at(static_cast<std::size_t>(op)).info; }

}  // namespace rosetta
