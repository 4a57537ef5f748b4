#include "base/error.h"
#include "codegen/plan/verify/checks.h"

namespace rosetta::plan {
namespace {

bool is_well_typed_map(const Nest& nest, const Expr& map) {
  const ScalarOpInfo op = info(map.op);
  if (std::ssize(map.operands) != op.arity) return false;
  const bool selects = map.op == ScalarOp::Where;
  const ValueType works_in = nest[map.operands.back()].type;
  for (int n = 0; n < op.arity; ++n) {
    if (nest[map.operands[n]].type != (selects && n == 0 ? ValueType::Bool : works_in)) return false;
  }
  if (is_draw(map.op))
    return works_in == ValueType::Whole &&
           (map.op == ScalarOp::Mix ? map.type == works_in : is_real(map.type));
  if (is_comparison(map.op)) return works_in != ValueType::Bool && map.type == ValueType::Bool;
  switch (op.result) {
    case ResultKind::AsOperands: return map.type == works_in && works_in != ValueType::Bool;
    case ResultKind::Whole: return map.type == works_in && works_in == ValueType::Bool;  // logic
    case ResultKind::Real: return map.type == works_in && is_real(works_in);
  }
  return false;
}

bool is_well_typed(const Plan& plan, const Nest& nest, const Expr& expr) {
  const bool is_unary = expr.operands.size() == 1;
  switch (expr.kind) {
    case Expr::Kind::Constant: return true;
    case Expr::Kind::Stream:
    case Expr::Kind::Index: return expr.type == ValueType::Whole;
    case Expr::Kind::Compare: return expr.type == ValueType::Bool && is_comparison(expr.op);
    case Expr::Kind::Load: {
      const ValueType stored = value_type(plan[expr.access.buffer].dtype);
      return expr.type == stored || (expr.type == ValueType::F64 && stored == ValueType::F32);
    }
    case Expr::Kind::Convert: return is_unary;
    case Expr::Kind::Map: return is_well_typed_map(nest, expr);
    case Expr::Kind::CheckIndex: return is_unary && expr.type == ValueType::Whole;
    case Expr::Kind::Reduce: return is_unary && expr.type == nest[expr.operands[0]].type;
  }
  return false;
}

// `known` is the number of expressions that come before it.
void check_access(const Plan& plan, const Nest& nest, const Access& access, std::size_t known) {
  ensure(access.buffer.index() < plan.buffers.size(), "an access names one of the plan's buffers");
  for (const ExprId value : inputs_of(access))
    ensure(value.index() < known && nest[value].type == ValueType::Whole,
           "an index is an earlier whole number");
}

}  // namespace

void check_types(const Plan& plan, const Nest& nest) {
  for (std::size_t at = 0; at < nest.exprs.size(); ++at) {
    const Expr& expr = nest.exprs[at];
    for (const ExprId operand : expr.operands)
      ensure(operand.index() < at, "operands come before their users");
    if (expr.kind == Expr::Kind::Load) check_access(plan, nest, expr.access, at);
    ensure(is_well_typed(plan, nest, expr), "an expression's type agrees with what it reads");
  }
  const auto is = [&](ExprId id, ValueType type) {
    return id.index() < nest.exprs.size() && nest[id].type == type;
  };
  ensure(!nest.stores.empty(), "a nest stores something");
  for (const Store& store : nest.stores) {
    check_access(plan, nest, store.access, nest.exprs.size());
    ensure(is(store.value, value_type(plan[store.access.buffer].dtype)),
           "a stored value has its buffer's type");
  }
  for (const ExprId truth : {nest.condition, nest.live})
    ensure(!truth.valid() || is(truth, ValueType::Bool), "a condition is a truth");
}

}  // namespace rosetta::plan
