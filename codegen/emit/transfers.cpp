#include "codegen/emit/transfers.h"

#include <cmath>

namespace rosetta::emit {
namespace {

constexpr int kFractionBits = 16;

}  // namespace

TransferEmitter::TransferEmitter(FunctionContext& context, const plan::Transfers& transfers,
                                 std::span<const TileWriter> writers)
    : context_(context), builder_(context.builder), transfers_(transfers), writers_(writers) {
  if (transfers_.prefetches.empty()) return;
  for (const plan::Prefetch& region : transfers_.prefetches) {
    const DType dtype = context_.plan[region.buffer].dtype;
    const std::int64_t block = is_quantised(dtype) ? block_format(dtype).elements : 1;
    llvm::Value* blocks = builder_.CreateSDiv(context_.value(region.start), builder_.getInt64(block));
    llvm::Value* bytes = builder_.CreateMul(blocks, builder_.getInt64(bytes_for(dtype, block)));
    starts_.push_back(
        at_offset(builder_, builder_.CreatePtrAdd(context_.base(region.buffer), bytes), region.lead));
  }
  burst_ = context_.new_counter();
  builder_.CreateStore(builder_.getInt64(0), burst_);
}

void TransferEmitter::emit_burst() {
  if (!transfers_.prefetches.empty() && !transfers_.ends_early) emit_prefetches();
  if (!transfers_.prefetches.empty() && transfers_.ends_early) {
    llvm::Value* made = builder_.CreateLoad(builder_.getInt64Ty(), burst_);
    emit_if(builder_, builder_.CreateICmpSLT(made, builder_.getInt64(std::llround(transfers_.bursts))),
            [&] { emit_prefetches(); });
  }
  for (std::size_t n = 0; n < transfers_.flushes.size(); ++n) writers_[n].emit_lines(transfers_.flushes[n]);
}

void TransferEmitter::emit_prefetches() {
  llvm::Value* burst = builder_.CreateLoad(builder_.getInt64Ty(), burst_);
  builder_.CreateStore(builder_.CreateAdd(burst, builder_.getInt64(1)), burst_);
  for (std::size_t at = 0; at < transfers_.prefetches.size(); ++at) {
    const plan::Prefetch& region = transfers_.prefetches[at];
    const double rate = static_cast<double>(region.end - region.first) / transfers_.bursts;
    // Each burst takes a few neighbouring lines, so runs are counted in such groups.

    const std::int64_t groups_per_run = plan::divide_up(region.run, region.group);
    const double scale =
        std::ldexp(static_cast<double>(groups_per_run) / static_cast<double>(region.run), kFractionBits);
    llvm::Value* number = builder_.CreateMul(burst, builder_.getInt64(std::llround(rate * scale)));
    number = builder_.CreateAdd(number,
                                builder_.getInt64(std::llround(static_cast<double>(region.first) * scale)));
    number = builder_.CreateLShr(number, kFractionBits);
    llvm::Value* bytes = builder_.CreateMul(number, builder_.getInt64(region.group * plan::kCacheLine));
    if (region.end > region.run) {
      llvm::Value* run = builder_.CreateUDiv(builder_.CreateTrunc(number, builder_.getInt32Ty()),
                                             builder_.getInt32(groups_per_run));
      llvm::Value* gap = builder_.getInt64(region.stride - groups_per_run * region.group * plan::kCacheLine);
      bytes =
          builder_.CreateAdd(bytes, builder_.CreateMul(builder_.CreateZExt(run, builder_.getInt64Ty()), gap));
    }
    llvm::Value* first = builder_.CreatePtrAdd(starts_[at], bytes);
    for (std::int64_t line = 0; line < region.group; ++line)
      emit_prefetch(builder_, at_offset(builder_, first, line * plan::kCacheLine), region.lead > 0);
  }
}

}  // namespace rosetta::emit
