#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// What kinds of number a term can hold. To ∇, an adjoint of 0 times an infinite derivative is 0. The
// equations say so with a `where`, but only where such a derivative can arise, or they would be hard to read.
namespace rosetta::math::adjoint {

struct Term;

// How many of the ways to an ∞ or a NaN to allow for. Each includes those before it. An adjoint need allow
// only for those that something between it and the loss could have hidden.
enum class Hazard {
  Written,   // ∞ in the source
  Pole,      // ÷0, ⍟0, √¯1 and the like
  Overflow,  // *1000
  Data,      // in an input or a file
};
inline constexpr std::array kHazards = {Hazard::Written, Hazard::Pole, Hazard::Overflow, Hazard::Data};

// A set of these.
using Outcomes = std::uint8_t;
inline constexpr Outcomes kMinusInfinity = 1, kNegative = 2, kZero = 4, kPositive = 8, kInfinity = 16,
                          kNaN = 32;
inline constexpr Outcomes kFinite = kNegative | kZero | kPositive;
inline constexpr Outcomes kNotFinite = kMinusInfinity | kInfinity | kNaN;

// The text of the sum that counts the elements that equal their maximum, of which there is always one.
inline constexpr std::string_view kTies = "ties";

// A variable's outcomes, under each hazard.
class Forecast {
 public:
  Forecast() : Forecast(kFinite) {}
  explicit Forecast(Outcomes always) { outcomes_.fill(always); }
  explicit Forecast(const Term& term);
  // Of what comes from outside the program, which is otherwise like `usual`.
  [[nodiscard]] static Forecast of_data(Forecast usual = {});

  [[nodiscard]] Outcomes under(Hazard hazard) const { return outcomes_[static_cast<int>(hazard)]; }
  // The number itself, if it is known.
  [[nodiscard]] std::optional<double> exact() const { return exact_; }
  [[nodiscard]] Forecast operator|(Forecast other) const;
  bool operator==(const Forecast&) const = default;

 private:
  std::array<Outcomes, kHazards.size()> outcomes_{};
  std::optional<double> exact_;
};

[[nodiscard]] bool may_be(const Term& term, Outcomes some, Hazard hazard);

}  // namespace rosetta::math::adjoint
