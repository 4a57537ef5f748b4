#include "xla/stablehlo/scalar_ops.h"

#include <cmath>

#include "base/error.h"
#include "ir/elementary.h"
#include "xla/stablehlo/draws.h"
#include "xla/stablehlo/element_wise.h"
#include "xla/stablehlo/rounding.h"

namespace rosetta::stablehlo {
namespace {

using enum ElementType;

Tensor exp(const Tensor& x) { return pointwise("stablehlo.exponential", {x}); }
Tensor truth(const Tensor& x) { return converted(x, Pred); }

// Whether a remainder is not 0, and has the opposite sign to its modulus.
Tensor opposes(const Tensor& remainder, const Tensor& modulus) {
  return compare(remainder, "NE", 0) & (compare(remainder, "LT", 0) ^ compare(modulus, "LT", 0));
}

// Where a whole divisor is 0 or −1 it becomes 1, which leaves no remainder either, and cannot trap.
Tensor harmless(const Tensor& divisor) {
  if (is_float(divisor.type)) return divisor;
  return select(compare(divisor, "EQ", 0) | compare(divisor, "EQ", -1), like(divisor, 1), divisor);
}

Tensor modulo(const Tensor& modulus, const Tensor& x) {
  const Tensor remainder = pointwise("stablehlo.remainder", {x, harmless(modulus)});
  return select(compare(modulus, "EQ", 0), x,
                select(opposes(remainder, modulus), remainder + modulus, remainder));
}

Tensor rounded_quotient(bool down, const Tensor& a, const Tensor& b) {
  if (is_float(a.type)) return pointwise(down ? "stablehlo.floor" : "stablehlo.ceil", {exact_quotient(a, b)});
  const Tensor divisor = harmless(b);
  const Tensor quotient = select(compare(b, "EQ", -1), -a, a / divisor);
  const Tensor remainder = pointwise("stablehlo.remainder", {a, divisor});
  const Tensor is_negative = opposes(remainder, b);
  return down ? quotient - converted(is_negative, a.type)
              : quotient + converted(truth(remainder) ^ is_negative, a.type);
}

Tensor tanh_slope(const Tensor& x) {
  const Tensor small = exp(abs(x) * like(x, -2));
  const Tensor sum = small + like(x, 1);
  return small * like(x, 4) / (sum * sum);
}

std::string_view elementary_operation(Primitive primitive) {
  switch (primitive) {
    case Primitive::Sin: return "stablehlo.sine";
    case Primitive::Cos: return "stablehlo.cosine";
    case Primitive::Tan: return "stablehlo.tan";
    case Primitive::Asin: return "chlo.asin";
    case Primitive::Acos: return "chlo.acos";
    case Primitive::Atan: return "chlo.atan";
    case Primitive::Sinh: return "chlo.sinh";
    case Primitive::Cosh: return "chlo.cosh";
    case Primitive::Tanh: return "stablehlo.tanh";
    case Primitive::Log1p: return "stablehlo.log_plus_one";
    case Primitive::Expm1: return "stablehlo.exponential_minus_one";
    case Primitive::Erf: return "chlo.erf";
    case Primitive::Erfc: return "chlo.erfc";
    case Primitive::Lgamma: return "chlo.lgamma";
    case Primitive::Digamma: return "chlo.digamma";
    default: throw InternalError("the elementary function has no operation in StableHLO");
  }
}

// XLA carries the gamma functions on below 0, and its digamma has no value at 0.
Tensor elementary(Primitive primitive, const Tensor& x) {
  Tensor y = pointwise(elementary_operation(primitive), {x});
  if (primitive == Primitive::Digamma) y = select(compare(x, "EQ", 0), like(x, -HUGE_VAL), y);
  if (primitive != Primitive::Lgamma && primitive != Primitive::Digamma) return y;
  return select(compare(x, "LT", 0), like(x, std::nan("")), y);
}

}  // namespace

Tensor map(ScalarOp op, Tensors operands, ElementType type) {
  const auto operand = [&](std::size_t at) { return converted(operands[at], type); };
  const auto plainly = [&](std::string_view operation) {
    for (Tensor& each : operands) each = converted(each, type);
    return pointwise(operation, operands);
  };
  const auto constant = [&](const Scalar& value) { return operands[0].builder->constant(type, value); };
  switch (op) {
    case ScalarOp::Negate: return -operand(0);
    case ScalarOp::Sign: return plainly("stablehlo.sign");
    case ScalarOp::Abs: return abs(operand(0));
    case ScalarOp::Floor: return is_float(type) ? plainly("stablehlo.floor") : operand(0);
    case ScalarOp::Ceiling: return is_float(type) ? plainly("stablehlo.ceil") : operand(0);
    case ScalarOp::Add:
    case ScalarOp::WrappingAdd: return plainly("stablehlo.add");
    case ScalarOp::Subtract: return plainly("stablehlo.subtract");
    case ScalarOp::Multiply: return plainly("stablehlo.multiply");
    case ScalarOp::Max: return plainly("stablehlo.maximum");
    case ScalarOp::Min: return plainly("stablehlo.minimum");
    case ScalarOp::Modulo: return modulo(operand(0), operand(1));
    case ScalarOp::FloorDivide: return rounded_quotient(true, operand(0), operand(1));
    case ScalarOp::CeilingDivide: return rounded_quotient(false, operand(0), operand(1));
    case ScalarOp::Where: return select(truth(operands[0]), operand(1), operand(2));
    case ScalarOp::Equal: return compare(operand(0), "EQ", operand(1));
    case ScalarOp::NotEqual: return compare(operand(0), "NE", operand(1));
    case ScalarOp::Less: return compare(operand(0), "LT", operand(1));
    case ScalarOp::LessEqual: return compare(operand(0), "LE", operand(1));
    case ScalarOp::And: return truth(operands[0]) & truth(operands[1]);
    case ScalarOp::Or: return truth(operands[0]) | truth(operands[1]);
    case ScalarOp::Not: return !truth(operands[0]);
    case ScalarOp::ToReal: return operand(0);
    case ScalarOp::Divide: return plainly("stablehlo.divide");
    case ScalarOp::Power: return plainly("stablehlo.power");
    case ScalarOp::Sqrt: return plainly("stablehlo.sqrt");
    case ScalarOp::Exp: return exp(operand(0));
    case ScalarOp::Log: return plainly("stablehlo.log");
    case ScalarOp::Logistic: return plainly("stablehlo.logistic");
    case ScalarOp::Softplus:
      return pointwise("stablehlo.maximum", {operand(0), constant(0)}) +
             pointwise("stablehlo.log_plus_one", {exp(-abs(operand(0)))});
    case ScalarOp::OnePlusErf: return pointwise("chlo.erfc", {-operand(0)});
    case ScalarOp::TanhSlope: return tanh_slope(operand(0));
    case ScalarOp::Chain: return select(compare(operand(0), "EQ", 0), constant(0), operand(0) * operand(1));
    case ScalarOp::ChainBoth:
    case ScalarOp::ChainDivide: throw InternalError("the passes leave only a plain Chain");
    case ScalarOp::Mix: return mix(operands[0], operands[1]);
    case ScalarOp::Uniform: return uniform(operands[0], operands[1], type);
    case ScalarOp::Normal: return normal(operands[0], operands[1], type);
    case ScalarOp::Elementary: break;
  }
  return elementary(elementary_row(op)->id, operand(0));
}

// Rounding keeps order, so only where the two round alike is there more to find out.
Tensor compare_exactly(ScalarOp op, const Tensor& a, const Tensor& b) {
  const bool whole_is_first = !is_float(a.type);
  const Tensor whole = converted(whole_is_first ? a : b, I64);
  const Tensor real = converted(whole_is_first ? b : a, F64);
  const Tensor rounded = converted(whole, F64);
  const Tensor are_near = compare(rounded, "EQ", real);
  const Tensor excess =
      select(compare(real, "LT", 0x1p63), converted(whole - converted(real, I64), F64), like(real, -1));
  const Tensor for_whole = select(are_near, excess, rounded);
  const Tensor for_real = select(are_near, like(real, 0), real);
  return map(op, whole_is_first ? Tensors{for_whole, for_real} : Tensors{for_real, for_whole}, F64);
}

}  // namespace rosetta::stablehlo
