#include "codegen/emit/scalar_ops.h"

#include <fmt/format.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "codegen/emit/math/functions.h"
#include "ir/box_muller.h"
#include "ir/elementary.h"

namespace rosetta {
namespace {

using math::Lanes;

// `count` lanes, starting over at the end. Repeats are as harmless as the real lanes.
Lanes take(const Lanes& x, int count) {
  llvm::IRBuilderBase& builder = x.builder();
  if (!x.type()->isVectorTy()) return x.with(builder.CreateVectorSplat(count, x.value()));
  if (count == x.count()) return x;
  std::vector<int> lanes(count);
  for (int lane = 0; lane < count; ++lane) lanes[lane] = lane % x.count();
  return x.with(builder.CreateShuffleVector(x.value(), lanes));
}

// Applies a function to whole registers, which is how a lane gets the same bits at every length. A short
// vector does not take the widest registers unless the function needs their instructions.
template <typename Function, typename... More>
Lanes by_registers(Function function, const Lanes& x, const More&... more) {
  constexpr int kNarrowestRegister = 128;
  const int width =
      (x.target().has_avx512 ? 8 * x.target().vector_bytes : kNarrowestRegister) / x.lane_bits();
  const int count = static_cast<int>(llvm::alignTo(x.count(), width));
  const Lanes results = function(take(x, count), take(more, count)...);
  if (x.type()->isVectorTy()) return take(results, x.count());
  return x.with(x.builder().CreateExtractElement(results.value(), std::uint64_t{0}));
}

bool is_constant_number(const Lanes& x) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(x.value());
  if (constant != nullptr && x.type()->isVectorTy()) constant = constant->getSplatValue();
  const auto* number = llvm::dyn_cast_or_null<llvm::ConstantFP>(constant);
  return number != nullptr && !number->isNaN();
}

// b where it beats a, or is NaN. A running maximum in a waits for one instruction per step, not two.
Lanes extreme(llvm::CmpInst::Predicate beats, const Lanes& a, const Lanes& b) {
  auto b_wins = [&](llvm::CmpInst::Predicate predicate) {
    return select(a.with(a.builder().CreateFCmp(predicate, b.value(), a.value())), b, a);
  };
  if (is_constant_number(a)) return b_wins(llvm::CmpInst::getUnorderedPredicate(beats));
  return select(is_nan(b), b, b_wins(beats));
}

Lanes power_in_f64(const Lanes& x, const Lanes& y) {
  if (!x.is_f32()) return by_registers(math::power, x, y);
  return by_registers(math::power_for_f32, x.to_f64(), y.to_f64()).to_f32();
}

Lanes elementary(Primitive function, const Lanes& x) {
  switch (function) {
    case Primitive::Sin: return by_registers(math::sin, x);
    case Primitive::Cos: return by_registers(math::cos, x);
    case Primitive::Tan: return by_registers(math::tan, x);
    case Primitive::Asin: return by_registers(math::asin, x);
    case Primitive::Acos: return by_registers(math::acos, x);
    case Primitive::Atan: return by_registers(math::atan, x);
    case Primitive::Sinh: return by_registers(math::sinh, x);
    case Primitive::Cosh: return by_registers(math::cosh, x);
    case Primitive::Tanh: return by_registers(math::tanh, x);
    case Primitive::Log1p: return by_registers(math::log1p, x);
    case Primitive::Expm1: return by_registers(math::expm1, x);
    case Primitive::Erf: return by_registers(math::erf, x);
    case Primitive::Erfc: return by_registers(math::erfc, x);
    case Primitive::Lgamma: return by_registers(math::lgamma, x);
    case Primitive::Digamma: return by_registers(math::digamma, x);
    default: throw InternalError("an elementary function has vector code");
  }
}

Lanes apply(ScalarOp op, const Lanes& a, const Lanes& b) {
  if (const PrimitiveRow* row = elementary_row(op)) return elementary(row->id, a);
  switch (op) {
    case ScalarOp::Negate: return -a;
    case ScalarOp::Sign: return select(abs(a) > 0, copy_sign(a.real(1), a), a);
    case ScalarOp::Abs: return abs(a);
    case ScalarOp::Floor: return floor(a);
    case ScalarOp::Ceiling: return ceiling(a);
    case ScalarOp::Add: return a + b;
    case ScalarOp::Subtract: return a - b;
    case ScalarOp::Multiply: return a * b;
    case ScalarOp::Divide: return a / b;
    case ScalarOp::FloorDivide: return floor(a / b);
    case ScalarOp::CeilingDivide: return ceiling(a / b);
    case ScalarOp::Sqrt: return sqrt(a);
    case ScalarOp::Max: return extreme(llvm::CmpInst::FCMP_OGT, a, b);
    case ScalarOp::Min: return extreme(llvm::CmpInst::FCMP_OLT, a, b);
    case ScalarOp::Chain: return select(~equal(a, 0), a * b, 0);
    case ScalarOp::Modulo: return by_registers(math::modulo, a, b);
    case ScalarOp::Power: return power_in_f64(a, b);
    case ScalarOp::Exp: return by_registers(math::exp, a);
    case ScalarOp::Log: return by_registers(math::log, a);
    case ScalarOp::Logistic: return by_registers(math::logistic, a);
    case ScalarOp::Softplus: return by_registers(math::softplus, a);
    case ScalarOp::OnePlusErf: return by_registers(math::one_plus_erf, a);
    case ScalarOp::TanhSlope: return by_registers(math::tanh_slope, a);

    case ScalarOp::ChainBoth:
    case ScalarOp::ChainDivide:
    case ScalarOp::WrappingAdd:
    case ScalarOp::Where:
    case ScalarOp::Equal:
    case ScalarOp::NotEqual:
    case ScalarOp::Less:
    case ScalarOp::LessEqual:
    case ScalarOp::And:
    case ScalarOp::Or:
    case ScalarOp::Not:
    case ScalarOp::ToReal:
    case ScalarOp::Mix:
    case ScalarOp::Uniform:
    case ScalarOp::Normal:
    case ScalarOp::Elementary: break;
  }
  throw InternalError("the operation does not take reals to a real");
}

// As many of the top bits as the real type has digits, as a fraction of 1.
Lanes fraction(const Lanes& bits, llvm::Type* real) {
  llvm::IRBuilderBase& builder = bits.builder();
  const int digits = real->getFPMantissaWidth();
  llvm::Value* top = builder.CreateTrunc((bits >> (64 - digits)).value(),
                                         bits.type()->getWithNewBitWidth(real->getScalarSizeInBits()));
  return bits.with(builder.CreateSIToFP(top, bits.type()->getWithNewType(real))) * std::ldexp(1.0, -digits);
}

Lanes box_muller(const Lanes& u, const Lanes& v) {
  const auto [n, f] = split(u.real(1) - u);
  return u.is_f32() ? random::box_muller<float>(n, f, v) : random::box_muller<double>(n, f, v);
}

// An elementary function or a draw is dozens of instructions, and LLVM's time grows faster than a function's
// length. Counts one more in `function`, and says whether it already has its share of them.
bool has_too_many_inline(llvm::Function& function) {
  constexpr std::uint64_t kMostInline = 128;
  constexpr const char* kCounter = "inline-elementary-functions";
  const std::uint64_t count = function.getFnAttributeAsParsedInteger(kCounter);
  if (count == kMostInline) return true;
  function.addFnAttr(kCounter, std::to_string(count + 1));
  return false;
}

Lanes draw(ScalarOp op, const Lanes& key, const Lanes& counter, llvm::Type* real) {
  const auto bits = [&](random::Purpose purpose) { return math::philox(key, counter, purpose); };
  if (op == ScalarOp::Mix) return bits(random::Purpose::Mix)[0] >> 1;
  if (op == ScalarOp::Uniform) return fraction(bits(random::Purpose::Uniform)[0], real);
  ensure(op == ScalarOp::Normal, "the operation is a draw");
  const auto [first, second] = bits(random::Purpose::Normal);
  return by_registers(box_muller, fraction(first, real), fraction(second, real));
}

// Emits `code` inline or else, with the same instructions and so the same bits, as a function that the whole
// module shares.
llvm::Value* inline_or_shared(ScalarOp op, const Lanes& a, const Lanes& b, llvm::Type* result,
                              llvm::function_ref<Lanes(const Lanes&, const Lanes&)> code) {
  llvm::Function& caller = *a.builder().GetInsertBlock()->getParent();
  if (info(op).cost < info(ScalarOp::Exp).cost || !has_too_many_inline(caller)) return code(a, b).value();

  const std::string name =
      fmt::format("{}.{}f{}", info(op).name, result->isVectorTy() ? fmt::format("v{}", a.count()) : "",
                  result->getScalarSizeInBits());
  llvm::Function* function = caller.getParent()->getFunction(name);
  if (function == nullptr) {
    function =
        llvm::Function::Create(llvm::FunctionType::get(result, {a.type(), b.type()}, /*isVarArg=*/false),
                               llvm::Function::InternalLinkage, name, caller.getParent());
    function->setDoesNotAccessMemory();
    function->setWillReturn();
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(caller.getContext(), "", function));
    const Lanes first(builder, a.target(), function->getArg(0));
    builder.CreateRet(code(first, first.with(function->getArg(1))).value());
  }
  return a.builder().CreateCall(function, {a.value(), b.value()});
}

}  // namespace

llvm::Value* emit_real_op(llvm::IRBuilderBase& builder, const Target& target, ScalarOp op,
                          std::span<llvm::Value* const> operands) {
  const Lanes first(builder, target, operands.front());
  return inline_or_shared(op, first, first.with(operands.back()), first.type(),
                          [&](const Lanes& a, const Lanes& b) { return apply(op, a, b); });
}

llvm::Value* emit_draw(llvm::IRBuilderBase& builder, const Target& target, ScalarOp op, llvm::Value* key,
                       llvm::Value* counter, llvm::Type* real) {
  const Lanes keys(builder, target, key);
  llvm::Type* result = op == ScalarOp::Mix ? keys.type() : keys.type()->getWithNewType(real);
  return inline_or_shared(op, keys, keys.with(counter), result,
                          [&](const Lanes& a, const Lanes& b) { return draw(op, a, b, real); });
}

}  // namespace rosetta
