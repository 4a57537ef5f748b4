#include "codegen/emit/widening.h"

#include <bit>
#include <numeric>

#include "codegen/emit/vector_memory.h"

namespace rosetta::emit {
namespace {

using llvm::Value;

Value* from_half(FunctionContext& context, Value* half) {
  Builder& builder = context.builder;
  llvm::Type* real = half->getType()->getWithNewType(builder.getFloatTy());
  // Older processors have no instruction for it, and a library has no compiler's runtime to call.
  if (context.target.has_fma)
    return builder.CreateFPExt(builder.CreateBitCast(half, real->getWithNewType(builder.getHalfTy())), real);
  Value* bits = builder.CreateZExt(half, half->getType()->getWithNewBitWidth(32));
  const auto number = [&](std::uint32_t value) { return llvm::ConstantInt::get(bits->getType(), value); };
  Value* size = builder.CreateShl(builder.CreateAnd(bits, 0x7FFF), 13);
  Value* finite = builder.CreateFMul(builder.CreateBitCast(size, real), llvm::ConstantFP::get(real, 0x1p112));
  Value* is_finite = builder.CreateICmpULT(size, number(0x7C00 << 13));
  size = builder.CreateSelect(is_finite, builder.CreateBitCast(finite, bits->getType()),
                              builder.CreateOr(size, 0x7F800000));
  return builder.CreateBitCast(builder.CreateOr(size, builder.CreateShl(builder.CreateAnd(bits, 0x8000), 16)),
                               real);
}

// Reads a run of one block's elements, which starts at a multiple of its width.
class RunReader {
 public:
  RunReader(FunctionContext& context, const BlockFormat& format, Value* block, Value* within, int width)
      : context_(context),
        builder_(context.builder),
        format_(format),
        block_(block),
        within_(within),
        width_(width),
        words_(llvm::FixedVectorType::get(builder_.getInt32Ty(), width)),
        reals_(llvm::FixedVectorType::get(builder_.getFloatTy(), width)) {}

  Value* values() {
    Value* whole = field(format_.low);
    if (format_.high.bits > 0)
      whole = builder_.CreateOr(whole, builder_.CreateShl(field(format_.high), format_.low.bits));
    if (format_.zero != 0) whole = builder_.CreateSub(whole, llvm::ConstantInt::get(words_, format_.zero));
    Value* scale = factor(format_.scale, format_.group_scales);
    Value* scaled = builder_.CreateFMul(scale, builder_.CreateSIToFP(whole, reals_));
    if (format_.shift == BlockFormat::kNone) return scaled;
    return builder_.CreateFAdd(scaled, factor(format_.shift, format_.group_shifts));
  }

 private:
  Value* load(llvm::Type* type, int offset, Value* bytes = nullptr) {
    Value* place = at_offset(builder_, bytes ? builder_.CreatePtrAdd(block_, bytes) : block_, offset);
    return builder_.CreateAlignedLoad(type, place, llvm::Align(1));
  }
  Value* over(Value* number, int step) { return builder_.CreateUDiv(number, builder_.getInt64(step)); }
  Value* rest(Value* number, int step) { return builder_.CreateURem(number, builder_.getInt64(step)); }
  Value* in_each_lane(Value* number) {
    return builder_.CreateVectorSplat(width_, builder_.CreateTrunc(number, builder_.getInt32Ty()));
  }

  // As BitField::byte_of() and shift_of().
  Value* field(const BitField& field) {
    if (field.run == 1) {
      Value* all = builder_.CreateVectorSplat(width_, load(builder_.getInt32Ty(), field.offset));
      Value* shifts = builder_.CreateAdd(in_each_lane(within_),
                                         ActiveLanes{width_, width_}.ramp(builder_.getInt32Ty(), 1));
      return builder_.CreateAnd(builder_.CreateLShr(all, shifts), 1);
    }
    const int shares = 8 / field.bits;
    Value* runs = builder_.CreateMul(over(within_, field.run * shares), builder_.getInt64(field.run));
    Value* bytes = load(llvm::FixedVectorType::get(builder_.getInt8Ty(), width_), field.offset,
                        builder_.CreateAdd(runs, rest(within_, field.run)));
    if (shares == 1) return builder_.CreateSExt(bytes, words_);
    Value* shift = builder_.CreateMul(rest(over(within_, field.run), shares), builder_.getInt64(field.bits));
    Value* shifted = builder_.CreateLShr(builder_.CreateZExt(bytes, words_), in_each_lane(shift));
    return builder_.CreateAnd(shifted, (1 << field.bits) - 1);
  }

  Value* factor(int of_block, int of_groups) {
    Value* half = builder_.CreateVectorSplat(width_, load(builder_.getInt16Ty(), of_block));
    Value* shared = from_half(context_, half);
    if (of_groups == BlockFormat::kNone) return shared;
    Value* own = builder_.CreateSExt(load(builder_.getInt8Ty(), of_groups, over(within_, format_.group)),
                                     builder_.getInt32Ty());
    return builder_.CreateFMul(shared,
                               builder_.CreateSIToFP(builder_.CreateVectorSplat(width_, own), reals_));
  }

  FunctionContext& context_;
  Builder& builder_;
  const BlockFormat& format_;
  Value* block_;
  Value* within_;
  int width_;
  llvm::Type* words_;
  llvm::Type* reals_;
};

}  // namespace

Value* widened(FunctionContext& context, Value* stored, DType dtype) {
  Builder& builder = context.builder;
  llvm::Type* type = stored->getType();
  if (dtype == DType::U8 || dtype == DType::I8)
    return builder.CreateIntCast(stored, type->getWithNewBitWidth(64), dtype == DType::I8);
  if (dtype == DType::F16) return from_half(context, stored);
  if (dtype != DType::BF16) return stored;
  Value* bits = builder.CreateShl(builder.CreateZExt(stored, type->getWithNewBitWidth(32)), 16);
  return builder.CreateBitCast(bits, type->getWithNewType(builder.getFloatTy()));
}

QuantisedPlace::QuantisedPlace(FunctionContext& context, plan::BufferId buffer, std::int64_t offset)
    : context_(&context),
      format_(&block_format(context.plan[buffer].dtype)),
      blocks_(context.base(buffer)),
      elements_(context.builder.getInt64(0)),
      offset_(offset) {}

void QuantisedPlace::add(Value* count, std::int64_t stride, std::int64_t multiple) {
  Builder& builder = context_->builder;
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count))
    return add(known->getSExtValue() * stride);
  if (stride % format_->elements == 0) {
    blocks_ = builder.CreatePtrAdd(
        blocks_, builder.CreateMul(count, builder.getInt64(stride / format_->elements * format_->bytes)));
    return;
  }
  elements_ = builder.CreateAdd(builder.CreateMul(count, builder.getInt64(stride)), elements_);
  multiple_ = std::gcd(multiple_, stride * multiple);
}

Value* QuantisedPlace::decode_run(int width) const {
  Builder& builder = context_->builder;
  const int shift = std::countr_zero(static_cast<unsigned>(format_->elements));
  const std::int64_t in_block = offset_ & (format_->elements - 1);
  const bool is_known = multiple_ % format_->elements == 0;
  Value* number = is_known ? elements_ : builder.CreateAdd(elements_, builder.getInt64(in_block));
  Value* further = builder.CreateMul(builder.CreateAShr(number, shift), builder.getInt64(format_->bytes));
  Value* block =
      at_offset(builder, builder.CreatePtrAdd(blocks_, further), (offset_ >> shift) * format_->bytes);
  Value* within = is_known ? builder.getInt64(in_block) : builder.CreateAnd(number, format_->elements - 1);
  return RunReader(*context_, *format_, block, within, width).values();
}

Value* QuantisedPlace::decode(int width, int wanted) const {
  if (is_multiple_of(width)) return decode_run(width);
  Builder& builder = context_->builder;
  Value* run = llvm::Constant::getNullValue(llvm::FixedVectorType::get(builder.getFloatTy(), width));
  for (int lane = 0; lane < wanted; ++lane) {
    QuantisedPlace own = *this;
    own.add(lane);
    run = builder.CreateInsertElement(run, builder.CreateExtractElement(own.decode_run(1), std::uint64_t{0}),
                                      lane);
  }
  return run;
}

}  // namespace rosetta::emit
