// The sizes that are chosen at run time, and those that follow from them. The compiler and a library work
// them out by the same rules.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace rosetta {

// One size. `a` and `b` number earlier rules, unless the kind says otherwise.
struct SizeRule {
  enum class Kind : std::int64_t {
    Constant,  // `a` is the size itself
    Given,     // by the caller
    Counted,   // by the program as it runs; at most `a`
    Sum,
    Difference,
    Product,
    Quotient,  // rounded down
    Maximum,
  };
  Kind kind = Kind::Constant;
  std::int64_t a = 0;
  std::int64_t b = 0;

  [[nodiscard]] bool is_arithmetic() const { return kind >= Kind::Sum; }
  friend auto operator<=>(const SizeRule&, const SizeRule&) = default;
};

inline constexpr std::int64_t kMaxSize = std::int64_t{1} << 62;

// It saturates just past kMaxSize, and a divisor that is no size gives 0, so that any call can be checked.
[[nodiscard]] inline std::int64_t combine_sizes(SizeRule::Kind kind, std::int64_t a, std::int64_t b) {
  using enum SizeRule::Kind;
  if (kind == Maximum) return std::max(a, b);
  if (kind == Quotient) return b < 1 ? 0 : a / b - (a % b < 0 ? 1 : 0);
  const __int128 wide = a;
  const __int128 exact = kind == Sum ? wide + b : kind == Difference ? wide - b : wide * b;
  return static_cast<std::int64_t>(std::clamp<__int128>(exact, -kMaxSize - 1, kMaxSize + 1));
}

// Fills in all but the given sizes. A counted one starts at its greatest.
inline void work_out_sizes(std::span<const SizeRule> rules, std::int64_t* sizes) {
  for (std::int64_t* size = sizes; const SizeRule& rule : rules) {
    if (rule.kind == SizeRule::Kind::Constant) *size = rule.a;
    if (rule.kind == SizeRule::Kind::Counted) *size = sizes[rule.a];
    if (rule.is_arithmetic()) *size = combine_sizes(rule.kind, sizes[rule.a], sizes[rule.b]);
    ++size;
  }
}

}  // namespace rosetta
