#include "codegen/emit/prefetcher.h"

#include <cmath>

namespace rosetta::emit {
namespace {

constexpr int kFractionBits = 16;
constexpr std::int64_t kMostLinesPerTurn = 24;

}  // namespace

Prefetcher::Prefetcher(Surroundings& around, const std::vector<plan::Prefetch>& regions, double turns)
    : builder_(around.builder), regions_(regions), turns_(turns) {
  if (regions.empty()) return;
  for (const plan::Prefetch& region : regions) {
    llvm::Value* element = around.value(region.start);
    llvm::Value* bytes =
        builder_.CreateMul(element, builder_.getInt64(byte_width(around.plan[region.buffer].dtype)));
    starts_.push_back(builder_.CreatePtrAdd(around.base(region.buffer), bytes));
  }
  turn_ = around.new_counter();
  builder_.CreateStore(builder_.getInt64(0), turn_);
}

double Prefetcher::lines(const std::vector<plan::Prefetch>& regions) {
  double count = 0;
  for (const plan::Prefetch& region : regions) count += static_cast<double>(region.end - region.first);
  return count;
}

void Prefetcher::emit_turn() {
  if (regions_.empty()) return;
  llvm::Value* turn = builder_.CreateLoad(builder_.getInt64Ty(), turn_);
  builder_.CreateStore(builder_.CreateAdd(turn, builder_.getInt64(1)), turn_);
  for (std::size_t at = 0; at < regions_.size(); ++at) {
    const plan::Prefetch& region = regions_[at];
    const double rate = static_cast<double>(region.end - region.first) / turns_;
    // Each turn takes a few neighbouring lines, so runs are counted in such groups.
    const std::int64_t group =
        std::min({static_cast<std::int64_t>(std::ceil(rate)), region.run, kMostLinesPerTurn});
    const std::int64_t groups_per_run = plan::divide_up(region.run, group);
    const double scale =
        std::ldexp(static_cast<double>(groups_per_run) / static_cast<double>(region.run), kFractionBits);
    llvm::Value* number = builder_.CreateMul(turn, builder_.getInt64(std::llround(rate * scale)));
    number = builder_.CreateAdd(number,
                                builder_.getInt64(std::llround(static_cast<double>(region.first) * scale)));
    number = builder_.CreateLShr(number, kFractionBits);
    llvm::Value* bytes = builder_.CreateMul(number, builder_.getInt64(group * plan::kCacheLine));
    if (region.end > region.run) {
      llvm::Value* run = builder_.CreateUDiv(builder_.CreateTrunc(number, builder_.getInt32Ty()),
                                             builder_.getInt32(groups_per_run));
      llvm::Value* gap = builder_.getInt64(region.stride - groups_per_run * group * plan::kCacheLine);
      bytes =
          builder_.CreateAdd(bytes, builder_.CreateMul(builder_.CreateZExt(run, builder_.getInt64Ty()), gap));
    }
    llvm::Value* first = builder_.CreatePtrAdd(starts_[at], bytes);
    for (std::int64_t line = 0; line < group; ++line) {
      // For reading, into the second-level cache, as data.
      builder_.CreateIntrinsic(llvm::Intrinsic::prefetch, {builder_.getPtrTy()},
                               {at_offset(builder_, first, line * plan::kCacheLine), builder_.getInt32(0),
                                builder_.getInt32(2), builder_.getInt32(1)});
    }
  }
}

}  // namespace rosetta::emit
