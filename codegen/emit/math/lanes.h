#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "codegen/target.h"

namespace llvm {
class IRBuilderBase;
class Type;
class Value;
}  // namespace llvm

namespace rosetta::math {

// Constants that differ with the precision.
struct Table {
  std::vector<float> f32;
  std::vector<double> f64;
};

// An LLVM scalar or vector of reals, unsigned integers or truth values, whose operators emit instructions,
// so that a formula reads as one. Each operator rounds once; only mul_add() fuses.
class Lanes {
 public:
  Lanes(llvm::IRBuilderBase& builder, const Target& target, llvm::Value* value)
      : builder_(&builder), target_(&target), value_(value) {}

  [[nodiscard]] llvm::IRBuilderBase& builder() const { return *builder_; }
  [[nodiscard]] const Target& target() const { return *target_; }
  [[nodiscard]] llvm::Value* value() const { return value_; }
  [[nodiscard]] llvm::Type* type() const;
  [[nodiscard]] int count() const;
  [[nodiscard]] int lane_bits() const;

  [[nodiscard]] bool is_f32() const { return lane_bits() == 32; }
  [[nodiscard]] int fraction_bits() const { return is_f32() ? 23 : 52; }
  [[nodiscard]] int exponent_bias() const { return is_f32() ? 127 : 1023; }

  // Other values for the same builder. Constants have this one's type.
  [[nodiscard]] Lanes with(llvm::Value* value) const { return {*builder_, *target_, value}; }
  [[nodiscard]] Lanes real(double constant) const;
  [[nodiscard]] Lanes real(double f32, double f64) const { return real(is_f32() ? f32 : f64); }
  [[nodiscard]] Lanes integer(std::uint64_t constant) const;
  [[nodiscard]] std::vector<double> row(const Table& table) const;

  // The same bits, as integers or as reals.
  [[nodiscard]] Lanes bits() const;
  [[nodiscard]] Lanes as_reals() const;
  // The nearest reals of another precision.
  [[nodiscard]] Lanes to_f32() const;
  [[nodiscard]] Lanes to_f64() const;

 private:
  llvm::IRBuilderBase* builder_;
  const Target* target_;
  llvm::Value* value_;
};

// An operand that may be a plain number, which takes the type of the other operands.
class Operand {
 public:
  Operand(const Lanes& lanes) : value_(lanes.value()) {}
  Operand(double number) : number_(number) {}
  [[nodiscard]] llvm::Value* beside(const Lanes& other) const;

 private:
  llvm::Value* value_ = nullptr;
  double number_ = 0;
};

Lanes operator-(const Lanes& a);
Lanes operator+(const Lanes& a, Operand b);
Lanes operator-(const Lanes& a, Operand b);
Lanes operator*(const Lanes& a, Operand b);
Lanes operator/(const Lanes& a, Operand b);

Lanes operator~(const Lanes& a);
Lanes operator&(const Lanes& a, Operand b);
Lanes operator|(const Lanes& a, Operand b);
Lanes operator^(const Lanes& a, Operand b);
Lanes operator<<(const Lanes& a, Operand b);
Lanes operator>>(const Lanes& a, Operand b);

// Comparisons of reals, false for NaN.
Lanes operator<(const Lanes& a, Operand b);
Lanes operator>(const Lanes& a, Operand b);
Lanes equal(const Lanes& a, Operand b);
Lanes is_nan(const Lanes& a);
// Of reals or integers.
Lanes top_bit_is_set(const Lanes& a);

Lanes select(const Lanes& condition, const Lanes& chosen, Operand otherwise);
// One instruction, which keeps a NaN.
Lanes at_most(const Lanes& a, const Lanes& limit);

// a × b + c, rounded once where the target can.
Lanes mul_add(const Lanes& a, Operand b, Operand c);
Lanes polynomial(const Lanes& x, const Table& coefficients);

Lanes abs(const Lanes& a);
Lanes sqrt(const Lanes& a);
Lanes floor(const Lanes& a);
Lanes ceiling(const Lanes& a);
Lanes copy_sign(const Lanes& magnitude, const Lanes& sign);

// The whole number nearest to a product that is well below 2 to the fraction's width.
struct Rounded {
  Lanes whole;
  Lanes bits;  // integers that end in the two's complement of whole + bias
};
Rounded round_product(const Lanes& x, double factor, int bias = 0);

// Instructions of AVX-512, on whole registers.
namespace avx512 {
// x × 2ⁿ where `keep`, and 0 elsewhere without computing it. For an infinite n, even a NaN gives 0 or ∞.
Lanes scale(const Lanes& x, const Lanes& n, const Lanes& keep);
// ⌊log₂ |x|⌋, which is −∞ at 0.
Lanes exponent(const Lanes& x);
// x scaled by a power of two into [¾, 3/2). It is 1 at 0 and ∞, and NaN below 0.
Lanes mantissa(const Lanes& x);
// The entry that each index's last four bits choose among sixteen.
Lanes look_up(std::span<const float> table, const Lanes& index);
}  // namespace avx512

// Calls libm's `name` (with an f in f32) for each lane.
Lanes call_libm(const char* name, std::initializer_list<Lanes> operands);
// `usual`, except in the `rare` lanes, which get libm's answer. It is asked only if there is such a lane.
Lanes mend_with_libm(const Lanes& usual, const Lanes& rare, const char* name,
                     std::initializer_list<Lanes> operands);

}  // namespace rosetta::math
