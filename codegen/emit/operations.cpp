#include "codegen/emit/operations.h"

#include <limits>

#include "base/error.h"
#include "codegen/emit/scalar_ops.h"

namespace rosetta::emit {
namespace {

using llvm::Value;
using plan::ValueType;
using Predicate = llvm::CmpInst::Predicate;

Value* whole(Value* like, std::int64_t number) {
  return llvm::ConstantInt::getSigned(like->getType(), number);
}

Value* in_active_lanes(Builder& builder, Value* condition, ActiveLanes lanes) {
  return condition->getType()->isVectorTy() && lanes.is_partial()
             ? builder.CreateAnd(condition, lanes.mask(builder))
             : condition;
}

Value* compare(Builder& builder, Predicate of_wholes, Predicate of_reals, Value* a, Value* b) {
  return builder.CreateCmp(a->getType()->isFPOrFPVectorTy() ? of_reals : of_wholes, a, b);
}

Value* whole_modulo(Builder& builder, Value* divisor, Value* x) {
  Value* is_zero = builder.CreateIsNull(divisor);
  // The processor traps on the least number divided by −1.
  Value* traps = builder.CreateOr(is_zero, builder.CreateICmpEQ(divisor, whole(x, -1)));
  Value* rest = builder.CreateSRem(x, builder.CreateSelect(traps, whole(x, 1), divisor));
  Value* wrong_sign =
      builder.CreateAnd(builder.CreateIsNotNull(rest), builder.CreateIsNeg(builder.CreateXor(rest, divisor)));
  return builder.CreateSelect(is_zero, x,
                              builder.CreateSelect(wrong_sign, builder.CreateAdd(rest, divisor), rest));
}

Value* whole_quotient(FunctionContext& context, ScalarOp op, Value* x, Value* divisor, NodeId check,
                      ActiveLanes lanes) {
  Builder& builder = context.builder;
  Value* overflows =
      builder.CreateAnd(builder.CreateICmpEQ(divisor, whole(x, -1)),
                        builder.CreateICmpEQ(x, whole(x, std::numeric_limits<std::int64_t>::min())));
  Value* traps = builder.CreateOr(builder.CreateIsNull(divisor), overflows);
  if (check.valid()) {
    context.report_if(in_active_lanes(builder, traps, lanes), check);
    divisor = builder.CreateSelect(traps, whole(x, 1), divisor);
  }
  Value* truncated = builder.CreateSDiv(x, divisor);
  Value* rest = builder.CreateSub(x, builder.CreateMul(truncated, divisor));
  Value* signs = builder.CreateXor(rest, divisor);
  const bool is_floor = op == ScalarOp::FloorDivide;
  Value* moves = builder.CreateAnd(builder.CreateIsNotNull(rest),
                                   is_floor ? builder.CreateIsNeg(signs) : builder.CreateIsNotNeg(signs));
  return builder.CreateSelect(moves, builder.CreateAdd(truncated, whole(x, is_floor ? -1 : 1)), truncated);
}

Value* whole_operation(FunctionContext& context, ScalarOp op, Value* a, Value* b, NodeId check,
                       ActiveLanes lanes) {
  Builder& builder = context.builder;
  const auto arithmetic = [&](llvm::Instruction::BinaryOps plain, llvm::Intrinsic::ID checked, Value* x,
                              Value* y) {
    if (!check.valid()) return builder.CreateBinOp(plain, x, y);
    Value* both = builder.CreateBinaryIntrinsic(checked, x, y);
    context.report_if(in_active_lanes(builder, builder.CreateExtractValue(both, 1), lanes), check);
    return builder.CreateExtractValue(both, 0);
  };
  const auto subtract = [&](Value* x, Value* y) {
    return arithmetic(llvm::Instruction::Sub, llvm::Intrinsic::ssub_with_overflow, x, y);
  };

  switch (op) {
    case ScalarOp::Negate: return subtract(whole(a, 0), a);
    case ScalarOp::Sign: return greater(builder, lesser(builder, a, whole(a, 1)), whole(a, -1));
    case ScalarOp::Abs: return greater(builder, a, subtract(whole(a, 0), a));
    case ScalarOp::Floor:
    case ScalarOp::Ceiling: return a;
    case ScalarOp::Add: return arithmetic(llvm::Instruction::Add, llvm::Intrinsic::sadd_with_overflow, a, b);
    case ScalarOp::Subtract: return subtract(a, b);
    case ScalarOp::Multiply:
      return arithmetic(llvm::Instruction::Mul, llvm::Intrinsic::smul_with_overflow, a, b);
    case ScalarOp::Max: return greater(builder, a, b);
    case ScalarOp::Min: return lesser(builder, a, b);
    case ScalarOp::Modulo: return whole_modulo(builder, a, b);
    case ScalarOp::FloorDivide:
    case ScalarOp::CeilingDivide: return whole_quotient(context, op, a, b, check, lanes);
    case ScalarOp::WrappingAdd: return builder.CreateAdd(a, b);
    default: throw InternalError("an operation that gives reals has whole operands");
  }
}

}  // namespace

llvm::Type* scalar_type(Builder& builder, ValueType type) {
  if (type == ValueType::Bool) return builder.getInt1Ty();
  if (type == ValueType::Whole) return builder.getInt64Ty();
  return type == ValueType::F32 ? builder.getFloatTy() : builder.getDoubleTy();
}

llvm::Type* stored_type(Builder& builder, DType dtype) {
  const auto bytes = static_cast<unsigned>(byte_width(dtype));
  return bytes < 4 ? builder.getIntNTy(8 * bytes) : scalar_type(builder, plan::value_type(dtype));
}

llvm::Constant* constant_of(Builder& builder, const plan::Expr& constant) {
  llvm::Type* type = scalar_type(builder, constant.type);
  if (type->isIntegerTy()) return llvm::ConstantInt::getSigned(type, constant.constant);
  return llvm::ConstantFP::get(type, *constant.real());
}

Value* spread(Builder& builder, Value* value, int width) {
  return value->getType()->isVectorTy() ? value : builder.CreateVectorSplat(width, value);
}

Value* convert(Builder& builder, Value* value, ValueType to) {
  // A byte converts more quickly than the 64 bits that it was widened to.
  const auto* widened =
      llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value) ? llvm::cast<llvm::CastInst>(value) : nullptr;
  if (widened && to == ValueType::Whole) return value;
  if (widened) value = widened->getOperand(0);
  llvm::Type* from = value->getType();
  llvm::Type* type = from->getWithNewType(scalar_type(builder, to));
  llvm::Constant* zero = llvm::Constant::getNullValue(from);
  if (from == type) return value;
  if (to == ValueType::Bool) return compare(builder, Predicate::ICMP_NE, Predicate::FCMP_UNE, value, zero);
  if (from->isFPOrFPVectorTy())
    return to == ValueType::Whole ? builder.CreateFPToSI(value, type) : builder.CreateFPCast(value, type);
  if (to == ValueType::Whole) return builder.CreateZExt(value, type);
  if (from->isIntOrIntVectorTy(1))
    return builder.CreateSelect(value, llvm::ConstantFP::get(type, 1), llvm::ConstantFP::get(type, 0));
  return builder.CreateSIToFP(
      widened ? builder.CreateCast(widened->getOpcode(), value, from->getWithNewBitWidth(32)) : value, type);
}

Value* apply(FunctionContext& context, ScalarOp op, const std::vector<Value*>& operands, NodeId check,
             ActiveLanes lanes) {
  Builder& builder = context.builder;
  Value* a = operands.front();
  Value* b = operands.back();
  switch (op) {
    case ScalarOp::Where: return builder.CreateSelect(a, operands[1], b);
    case ScalarOp::Equal: return compare(builder, Predicate::ICMP_EQ, Predicate::FCMP_OEQ, a, b);
    case ScalarOp::NotEqual: return compare(builder, Predicate::ICMP_NE, Predicate::FCMP_UNE, a, b);
    case ScalarOp::Less: return compare(builder, Predicate::ICMP_SLT, Predicate::FCMP_OLT, a, b);
    case ScalarOp::LessEqual: return compare(builder, Predicate::ICMP_SLE, Predicate::FCMP_OLE, a, b);
    case ScalarOp::And: return builder.CreateAnd(a, b);
    case ScalarOp::Or: return builder.CreateOr(a, b);
    case ScalarOp::Not: return builder.CreateNot(a);
    default: break;
  }
  if (a->getType()->isIntOrIntVectorTy()) return whole_operation(context, op, a, b, check, lanes);
  return emit_real_op(builder, context.target, op, operands);
}

Value* draw(FunctionContext& context, const plan::Expr& expr, Value* key, Value* counter) {
  llvm::Type* real =
      scalar_type(context.builder, expr.type == ValueType::F32 ? ValueType::F32 : ValueType::F64);
  return emit_draw(context.builder, context.target, expr.op, key, counter, real);
}

Value* check_index(FunctionContext& context, const plan::Expr& check, Value* index, ActiveLanes lanes) {
  Builder& builder = context.builder;
  llvm::Type* type = index->getType();
  Value* coordinate = index;
  if (type->isFPOrFPVectorTy()) {
    Value* size = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, index);
    Value* bounded = builder.CreateSelect(builder.CreateFCmpOLT(size, llvm::ConstantFP::get(type, 0x1p62)),
                                          index, llvm::ConstantFP::get(type, -1));
    coordinate = convert(builder, bounded, ValueType::Whole);
    Value* exact = builder.CreateFCmpOEQ(builder.CreateSIToFP(coordinate, type), bounded);
    coordinate = builder.CreateSelect(exact, coordinate, whole(coordinate, -1));
  }
  Value* end = check.linear.terms().empty() ? builder.getInt64(check.constant) : context.value(check.linear);
  Value* bad =
      builder.CreateICmpUGE(coordinate, type->isVectorTy() ? spread(builder, end, lanes.width) : end);
  context.report_if(in_active_lanes(builder, bad, lanes), check.check, index);
  return builder.CreateSelect(bad, whole(coordinate, 0), coordinate);
}

}  // namespace rosetta::emit
