#pragma once

#include "codegen/emit/context.h"

// Turns narrow data into the numbers that they stand for, in registers.
namespace rosetta::emit {

// A scalar or a vector as it was loaded: bytes become 64 bits, and halves floats.
[[nodiscard]] llvm::Value* widened(FunctionContext& context, llvm::Value* stored, DType dtype);

// Quantised elements as fraction × scale × kFractions. A scale's fractions add up to at most 1 in magnitude,
// so a sum of their products with other numbers cannot overflow before it is scaled.
struct Unscaled {
  static constexpr double kFractions = 1024;  // eight vectors of signed bytes

  llvm::Value* fraction = nullptr;
  llvm::Value* scale = nullptr;
  bool is_whole =
      false;  // the fraction is still to be divided by kFractions, which its other factor had better be
};

// One element of a quantised buffer, as a sum of terms. What is known of those lets its place within its
// block be a constant, so that a tile's vectors share the work on their block.
class QuantisedPlace {
 public:
  QuantisedPlace(FunctionContext& context, plan::BufferId buffer, std::int64_t offset);

  void add(std::int64_t elements) { offset_ += elements; }
  // `count` is a multiple of `multiple`.
  void add(llvm::Value* count, std::int64_t stride, std::int64_t multiple = 1);
  [[nodiscard]] bool is_multiple_of(std::int64_t run) const {
    return multiple_ % run == 0 && offset_ % run == 0;
  }

  // A vector of floats whose first `wanted` lanes are the elements from here on. `width` is a power of two.
  [[nodiscard]] llvm::Value* decode(int width, int wanted = 1) const;
  // From a multiple of the width, in a format without shifts.
  [[nodiscard]] Unscaled unscaled(int width) const;

 private:
  class RunReader;

  [[nodiscard]] RunReader run(int width) const;

  FunctionContext* context_;
  const BlockFormat* format_;
  llvm::Value* blocks_;        // the address that whole blocks of the terms come to
  llvm::Value* elements_;      // the other terms
  std::int64_t multiple_ = 0;  // of those
  std::int64_t offset_;
};

}  // namespace rosetta::emit
