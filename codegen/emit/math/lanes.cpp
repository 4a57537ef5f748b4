#include "codegen/emit/math/lanes.h"

#include <fmt/format.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <cmath>
#include <string>

namespace rosetta::math {
namespace {

bool is_real(const Lanes& a) { return a.type()->isFPOrFPVectorTy(); }

Lanes binary(llvm::Instruction::BinaryOps code, const Lanes& a, Operand b) {
  return a.with(a.builder().CreateBinOp(code, a.value(), b.beside(a)));
}

Lanes unary(llvm::Intrinsic::ID intrinsic, const Lanes& a) {
  return a.with(a.builder().CreateUnaryIntrinsic(intrinsic, a.value()));
}

// An instruction of AVX-512 takes one register of each operand at a time. `own` gives that part of any.
template <typename Instruction>
Lanes by_register(const Lanes& x, Instruction instruction) {
  const int width = 8 * x.target().vector_bytes / x.lane_bits();
  std::vector<llvm::Value*> results;
  for (int first = 0; first < x.count(); first += width) {
    results.push_back(instruction([&](const Lanes& operand) {
      if (x.count() == width) return operand.value();
      return x.builder().CreateShuffleVector(operand.value(), llvm::createSequentialMask(first, width, 0));
    }));
  }
  return x.with(results.size() == 1 ? results[0] : llvm::concatenateVectors(x.builder(), results));
}

// The masked forms end alike: what the other lanes get, the mask, and "round in the present mode".
llvm::Value* masked_avx512(llvm::IRBuilderBase& builder, llvm::Intrinsic::ID intrinsic,
                           std::vector<llvm::Value*> operands, llvm::Value* keep = nullptr) {
  constexpr int kPresentRounding = 4;
  auto* type = llvm::cast<llvm::FixedVectorType>(operands[0]->getType());
  llvm::Type* mask = builder.getIntNTy(type->getNumElements());
  operands.push_back(llvm::Constant::getNullValue(type));
  operands.push_back(keep != nullptr ? builder.CreateBitCast(keep, mask)
                                     : llvm::Constant::getAllOnesValue(mask));
  operands.push_back(builder.getInt32(kPresentRounding));
  return builder.CreateIntrinsic(intrinsic, {}, operands);
}

// The calls for all lanes are a function of their own, so that each use stays one instruction long.
llvm::Function* libm_for_each_lane(const char* name, const Lanes& x, std::size_t arity) {
  llvm::Module& module = *x.builder().GetInsertBlock()->getModule();
  const std::string scalar_name = fmt::format("{}{}", name, x.is_f32() ? "f" : "");
  const std::string vector_name = fmt::format("{}.lanes{}", scalar_name, x.count());
  if (llvm::Function* known = module.getFunction(vector_name)) return known;

  auto signature = [&](llvm::Type* type) {
    return llvm::FunctionType::get(type, std::vector(arity, type), /*isVarArg=*/false);
  };
  const llvm::FunctionCallee scalar =
      module.getOrInsertFunction(scalar_name, signature(x.type()->getScalarType()));
  auto* function =
      llvm::Function::Create(signature(x.type()), llvm::Function::InternalLinkage, vector_name, module);
  function->setDoesNotAccessMemory();  // nothing reads errno
  function->setDoesNotThrow();
  function->setWillReturn();

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value* result = llvm::PoisonValue::get(x.type());
  for (int lane = 0; lane < x.count(); ++lane) {
    std::vector<llvm::Value*> operands;
    for (llvm::Argument& vector : function->args())
      operands.push_back(builder.CreateExtractElement(&vector, lane));
    result = builder.CreateInsertElement(result, builder.CreateCall(scalar, operands), lane);
  }
  builder.CreateRet(result);
  return function;
}

}  // namespace

llvm::Type* Lanes::type() const { return value_->getType(); }

int Lanes::count() const {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type());
  return vector != nullptr ? static_cast<int>(vector->getNumElements()) : 1;
}

int Lanes::lane_bits() const { return static_cast<int>(type()->getScalarSizeInBits()); }

Lanes Lanes::real(double constant) const { return with(llvm::ConstantFP::get(type(), constant)); }

Lanes Lanes::integer(std::uint64_t constant) const { return with(llvm::ConstantInt::get(type(), constant)); }

std::vector<double> Lanes::row(const Table& table) const {
  return is_f32() ? std::vector<double>(table.f32.begin(), table.f32.end()) : table.f64;
}

Lanes Lanes::bits() const {
  return with(builder_->CreateBitCast(value_, type()->getWithNewType(builder_->getIntNTy(lane_bits()))));
}

Lanes Lanes::as_reals() const {
  llvm::Type* lane = is_f32() ? builder_->getFloatTy() : builder_->getDoubleTy();
  return with(builder_->CreateBitCast(value_, type()->getWithNewType(lane)));
}

Lanes Lanes::to_f32() const {
  return with(builder_->CreateFPCast(value_, type()->getWithNewType(builder_->getFloatTy())));
}

Lanes Lanes::to_f64() const {
  return with(builder_->CreateFPCast(value_, type()->getWithNewType(builder_->getDoubleTy())));
}

llvm::Value* Operand::beside(const Lanes& other) const {
  if (value_ != nullptr) return value_;
  return (is_real(other) ? other.real(number_) : other.integer(static_cast<std::uint64_t>(number_))).value();
}

using Code = llvm::Instruction;

Lanes operator-(const Lanes& a) { return a.with(a.builder().CreateFNeg(a.value())); }
Lanes operator+(const Lanes& a, Operand b) { return binary(is_real(a) ? Code::FAdd : Code::Add, a, b); }
Lanes operator-(const Lanes& a, Operand b) { return binary(is_real(a) ? Code::FSub : Code::Sub, a, b); }
Lanes operator*(const Lanes& a, Operand b) { return binary(is_real(a) ? Code::FMul : Code::Mul, a, b); }
Lanes operator/(const Lanes& a, Operand b) { return binary(Code::FDiv, a, b); }

Lanes operator~(const Lanes& a) { return a.with(a.builder().CreateNot(a.value())); }
Lanes operator&(const Lanes& a, Operand b) { return binary(Code::And, a, b); }
Lanes operator|(const Lanes& a, Operand b) { return binary(Code::Or, a, b); }
Lanes operator^(const Lanes& a, Operand b) { return binary(Code::Xor, a, b); }
Lanes operator<<(const Lanes& a, Operand b) { return binary(Code::Shl, a, b); }
Lanes operator>>(const Lanes& a, Operand b) { return binary(Code::LShr, a, b); }

Lanes operator<(const Lanes& a, Operand b) {
  return a.with(a.builder().CreateFCmpOLT(a.value(), b.beside(a)));
}
Lanes operator>(const Lanes& a, Operand b) {
  return a.with(a.builder().CreateFCmpOGT(a.value(), b.beside(a)));
}
Lanes equal(const Lanes& a, Operand b) { return a.with(a.builder().CreateFCmpOEQ(a.value(), b.beside(a))); }
Lanes is_nan(const Lanes& a) { return a.with(a.builder().CreateFCmpUNO(a.value(), a.value())); }
Lanes top_bit_is_set(const Lanes& a) { return a.with(a.builder().CreateIsNeg(a.bits().value())); }

Lanes select(const Lanes& condition, const Lanes& chosen, Operand otherwise) {
  return chosen.with(
      chosen.builder().CreateSelect(condition.value(), chosen.value(), otherwise.beside(chosen)));
}

Lanes at_most(const Lanes& a, const Lanes& limit) { return select(limit < a, limit, a); }

Lanes mul_add(const Lanes& a, Operand b, Operand c) {
  if (!a.target().has_fma) return a * b + c;
  return a.with(
      a.builder().CreateIntrinsic(llvm::Intrinsic::fma, {a.type()}, {a.value(), b.beside(a), c.beside(a)}));
}

Lanes polynomial(const Lanes& x, const Table& coefficients) {
  const std::vector<double> row = x.row(coefficients);
  Lanes sum = x.real(row.back());
  for (std::size_t power = row.size() - 1; power-- > 0;) sum = mul_add(sum, x, row[power]);
  return sum;
}

Lanes abs(const Lanes& a) { return unary(llvm::Intrinsic::fabs, a); }
Lanes sqrt(const Lanes& a) { return unary(llvm::Intrinsic::sqrt, a); }
Lanes floor(const Lanes& a) { return unary(llvm::Intrinsic::floor, a); }
Lanes ceiling(const Lanes& a) { return unary(llvm::Intrinsic::ceil, a); }
Lanes copy_sign(const Lanes& magnitude, const Lanes& sign) {
  return sign.with(sign.builder().CreateCopySign(magnitude.value(), sign.value()));
}

// Adding a number whose last bit is worth 1 rounds away the fraction.
Rounded round_product(const Lanes& x, double factor, int bias) {
  const double shifter = std::ldexp(1.5, x.fraction_bits()) + bias;
  const Lanes shifted = mul_add(x, factor, shifter);
  return {.whole = shifted - shifter, .bits = shifted.bits()};
}

namespace avx512 {

Lanes scale(const Lanes& x, const Lanes& n, const Lanes& keep) {
  const auto scalef = x.is_f32() ? llvm::Intrinsic::x86_avx512_mask_scalef_ps_512
                                 : llvm::Intrinsic::x86_avx512_mask_scalef_pd_512;
  return by_register(
      x, [&](auto own) { return masked_avx512(x.builder(), scalef, {own(x), own(n)}, own(keep)); });
}

Lanes exponent(const Lanes& x) {
  const auto getexp = x.is_f32() ? llvm::Intrinsic::x86_avx512_mask_getexp_ps_512
                                 : llvm::Intrinsic::x86_avx512_mask_getexp_pd_512;
  return by_register(x, [&](auto own) { return masked_avx512(x.builder(), getexp, {own(x)}); });
}

Lanes mantissa(const Lanes& x) {
  const auto getmant = x.is_f32() ? llvm::Intrinsic::x86_avx512_mask_getmant_ps_512
                                  : llvm::Intrinsic::x86_avx512_mask_getmant_pd_512;
  llvm::Value* around_one_and_nan_if_negative = x.builder().getInt32(0b1111);
  return by_register(x, [&](auto own) {
    return masked_avx512(x.builder(), getmant, {own(x), around_one_and_nan_if_negative});
  });
}

Lanes look_up(std::span<const float> table, const Lanes& index) {
  llvm::IRBuilderBase& builder = index.builder();
  llvm::Value* entries =
      llvm::ConstantDataVector::get(builder.getContext(), llvm::ArrayRef(table.data(), table.size()));
  return by_register(index, [&](auto own) -> llvm::Value* {
    return builder.CreateIntrinsic(llvm::Intrinsic::x86_avx512_permvar_sf_512, {}, {entries, own(index)});
  });
}

}  // namespace avx512

Lanes call_libm(const char* name, std::initializer_list<Lanes> operands) {
  const Lanes& x = *operands.begin();
  std::vector<llvm::Value*> values;
  for (const Lanes& operand : operands) values.push_back(operand.value());
  return x.with(x.builder().CreateCall(libm_for_each_lane(name, x, values.size()), values));
}

Lanes mend_with_libm(const Lanes& usual, const Lanes& rare, const char* name,
                     std::initializer_list<Lanes> operands) {
  llvm::IRBuilderBase& builder = usual.builder();
  llvm::BasicBlock* start = builder.GetInsertBlock();
  auto* mend = llvm::BasicBlock::Create(builder.getContext(), name, start->getParent());
  auto* done = llvm::BasicBlock::Create(builder.getContext(), "mended", start->getParent());
  // Frozen, since lanes past the end of an array may hold anything.
  builder.CreateCondBr(builder.CreateOrReduce(builder.CreateFreeze(rare.value())), mend, done,
                       llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights());

  builder.SetInsertPoint(mend);
  const Lanes mended = select(rare, call_libm(name, operands), usual);
  builder.CreateBr(done);

  builder.SetInsertPoint(done);
  llvm::PHINode* result = builder.CreatePHI(usual.type(), 2);
  result->addIncoming(usual.value(), start);
  result->addIncoming(mended.value(), mend);
  return usual.with(result);
}

}  // namespace rosetta::math
