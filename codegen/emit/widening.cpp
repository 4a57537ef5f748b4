#include "codegen/emit/widening.h"

#include <llvm/Analysis/VectorUtils.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "codegen/emit/vector_memory.h"

namespace rosetta::emit {
namespace {

using llvm::Value;

constexpr int kLongestSpan = 32;  // elements; no block is shorter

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

}  // namespace

// Reads a run of one block's elements, which starts at a multiple of its width. It lies in a span, whose bits
// are put together all at once. Each of the span's runs repeats that, and LLVM then shares it.
class QuantisedPlace::RunReader {
 public:
  struct Span {
    Value* start;  // in the block; a multiple of its length
    int length;
    int run;  // where the run starts in it
  };

  RunReader(FunctionContext& context, const BlockFormat& format, Value* block, Span span, int width)
      : context_(context),
        builder_(context.builder),
        format_(format),
        block_(block),
        span_(span),
        within_(builder_.CreateAdd(span.start, builder_.getInt64(span.run))),
        width_(width),
        reals_(llvm::FixedVectorType::get(builder_.getFloatTy(), width)) {}

  Value* values() {
    Value* numbers = is_read_in_place() ? read_in_place(1) : wholes();
    if (format_.shift == BlockFormat::kNone) return builder_.CreateFMul(scale(), numbers);
    Value* shift = factor(format_.shift, format_.group_shifts);
    // The product is exact, so fusing it changes nothing.
    if (!context_.target.has_fma) return builder_.CreateFAdd(builder_.CreateFMul(scale(), numbers), shift);
    return builder_.CreateIntrinsic(llvm::Intrinsic::fma, {reals_}, {scale(), numbers, shift});
  }

  Unscaled unscaled() {
    if (is_read_in_place()) return {read_in_place(1 / Unscaled::kFractions), scale()};
    return {.fraction = wholes(), .scale = scale(), .is_whole = true};
  }

 private:
  llvm::Type* bytes(int count) { return llvm::FixedVectorType::get(builder_.getInt8Ty(), count); }
  Value* load(llvm::Type* type, int offset, Value* further = nullptr) {
    Value* place = at_offset(builder_, further ? builder_.CreatePtrAdd(block_, further) : block_, offset);
    return builder_.CreateAlignedLoad(type, place, llvm::Align(1));
  }
  Value* over(Value* number, int step) { return builder_.CreateUDiv(number, builder_.getInt64(step)); }
  Value* rest(Value* number, int step) { return builder_.CreateURem(number, builder_.getInt64(step)); }

  // As BitField::byte_of() and shift_of().
  Value* bytes_of(const BitField& field, Value* first, int count) {
    Value* runs = builder_.CreateMul(over(first, field.run * 8 / field.bits), builder_.getInt64(field.run));
    return load(bytes(count), field.offset, builder_.CreateAdd(runs, rest(first, field.run)));
  }
  Value* shift_of(const BitField& field, Value* element) {
    return builder_.CreateMul(rest(over(element, field.run), 8 / field.bits), builder_.getInt64(field.bits));
  }

  // A byte for each element of the span.
  Value* field(const BitField& field) {
    const int count = std::min(span_.length, field.run);
    std::vector<Value*> parts;
    for (int at = 0; at < span_.length; at += count) {
      Value* first = builder_.CreateAdd(span_.start, builder_.getInt64(at));
      Value* shift = builder_.CreateTrunc(shift_of(field, first), builder_.getInt8Ty());
      parts.push_back(
          builder_.CreateLShr(bytes_of(field, first, count), builder_.CreateVectorSplat(count, shift)));
    }
    Value* all = parts.size() == 1 ? parts[0] : llvm::concatenateVectors(builder_, parts);
    return builder_.CreateAnd(all, (1 << field.bits) - 1);
  }
  // Of a format that keeps one for each element in a word. Each is shifted to its lane's sign.
  Value* high_bits() {
    Value* word = builder_.CreateVectorSplat(width_, load(builder_.getInt32Ty(), format_.high.offset));
    Value* first =
        builder_.CreateSub(builder_.getInt32(31), builder_.CreateTrunc(within_, builder_.getInt32Ty()));
    Value* shifts = builder_.CreateSub(builder_.CreateVectorSplat(width_, first),
                                       ActiveLanes{width_, width_}.ramp(builder_.getInt32Ty(), 1));
    return builder_.CreateIsNeg(builder_.CreateShl(word, shifts));
  }

  Value* wholes() {
    if (format_.low.bits == 8) return builder_.CreateSIToFP(bytes_of(format_.low, within_, width_), reals_);
    const bool has_word = format_.high.bits > 0 && format_.high.run == 1;
    Value* all = field(format_.low);
    if (format_.high.bits > 0 && !has_word)
      all = builder_.CreateOr(all, builder_.CreateShl(field(format_.high), format_.low.bits));
    all = builder_.CreateSub(all, llvm::ConstantInt::get(all->getType(), format_.zero));
    Value* run = builder_.CreateSIToFP(
        builder_.CreateShuffleVector(all, llvm::createSequentialMask(span_.run, width_, 0)), reals_);
    if (!has_word) return run;
    return builder_.CreateSelect(
        high_bits(), builder_.CreateFAdd(run, llvm::ConstantFP::get(reals_, 1 << format_.low.bits)), run);
  }

  bool is_read_in_place() {
    const bool has_high_bytes = format_.high.bits > 0 && format_.high.run > 1;
    return format_.low.bits < 8 && !has_high_bytes && llvm::isa<llvm::ConstantInt>(within_);
  }
  // Each whole number times `unit`, a power of two. Its byte goes into a float whose exponent gives its bits
  // that worth, and a subtraction takes away all else. The byte's other bits are set, not cleared, since one
  // instruction can then do that and set the exponent.
  Value* read_in_place(double unit) {
    const BitField& low = format_.low;
    const int place = low.shift_of(static_cast<int>(llvm::cast<llvm::ConstantInt>(within_)->getZExtValue()));
    const std::uint32_t others = 0xFFU ^ ((1U << low.bits) - 1) << place;
    const std::uint32_t set =
        std::bit_cast<std::uint32_t>(static_cast<float>(std::ldexp(unit, 23 - place))) | others;
    Value* words =
        builder_.CreateZExt(bytes_of(low, within_, width_), reals_->getWithNewType(builder_.getInt32Ty()));
    const double offset = std::bit_cast<float>(set) + format_.zero * unit;
    Value* offsets = llvm::ConstantFP::get(reals_, offset);
    if (format_.high.bits > 0)
      offsets = builder_.CreateSelect(
          high_bits(), llvm::ConstantFP::get(reals_, offset - std::ldexp(unit, low.bits)), offsets);
    return builder_.CreateFSub(builder_.CreateBitCast(builder_.CreateOr(words, set), reals_), offsets);
  }

  Value* scale() { return factor(format_.scale, format_.group_scales); }

  Value* factor(int of_block, int of_groups) {
    const auto shared = [&](int lanes) {
      return from_half(context_, builder_.CreateVectorSplat(lanes, load(builder_.getInt16Ty(), of_block)));
    };
    if (of_groups == BlockFormat::kNone) return shared(width_);
    // Where the group is known, so are the tile's others, and all their factors are worked out together.
    Value* group = over(within_, format_.group);
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(group);
    const int together = known ? std::min(width_, format_.elements / format_.group) : 1;
    const int own = known ? static_cast<int>(known->getZExtValue()) % together : 0;
    Value* common = shared(together);
    Value* groups = load(bytes(together), of_groups, builder_.CreateSub(group, builder_.getInt64(own)));
    Value* factors = builder_.CreateFMul(common, builder_.CreateSIToFP(groups, common->getType()));
    return builder_.CreateShuffleVector(factors, std::vector<int>(width_, own));
  }

  FunctionContext& context_;
  Builder& builder_;
  const BlockFormat& format_;
  Value* block_;
  Span span_;
  Value* within_;  // the run's first element
  int width_;
  llvm::Type* reals_;
};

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

QuantisedPlace::RunReader QuantisedPlace::run(int width) const {
  Builder& builder = context_->builder;
  const int shift = std::countr_zero(static_cast<unsigned>(format_->elements));
  const int span = multiple_ % kLongestSpan == 0 ? kLongestSpan : width;
  const auto in_span = static_cast<int>(offset_ & (span - 1));
  const std::int64_t in_block = (offset_ - in_span) & (format_->elements - 1);
  const bool is_known = multiple_ % format_->elements == 0;
  Value* number = is_known ? elements_ : builder.CreateAdd(elements_, builder.getInt64(in_block));
  Value* further = builder.CreateMul(builder.CreateAShr(number, shift), builder.getInt64(format_->bytes));
  Value* block =
      at_offset(builder, builder.CreatePtrAdd(blocks_, further), (offset_ >> shift) * format_->bytes);
  Value* start = is_known ? builder.getInt64(in_block) : builder.CreateAnd(number, format_->elements - 1);
  return {*context_, *format_, block, {start, span, in_span}, width};
}

Unscaled QuantisedPlace::unscaled(int width) const { return run(width).unscaled(); }

Value* QuantisedPlace::decode(int width, int wanted) const {
  if (is_multiple_of(width)) return run(width).values();
  Builder& builder = context_->builder;
  Value* lanes = llvm::Constant::getNullValue(llvm::FixedVectorType::get(builder.getFloatTy(), width));
  for (int lane = 0; lane < wanted; ++lane) {
    QuantisedPlace own = *this;
    own.add(lane);
    lanes = builder.CreateInsertElement(
        lanes, builder.CreateExtractElement(own.run(1).values(), std::uint64_t{0}), lane);
  }
  return lanes;
}

}  // namespace rosetta::emit
