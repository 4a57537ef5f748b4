#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "base/id.h"
#include "support/size_rules.h"

namespace rosetta {

using SizeId = Id<struct SizeTag>;

// Sizes as formulas, with the least and the greatest that each can be. Formulas that differ only in the order
// of two operands, or in how constants were gathered, have one id.
class SizeTable {
 public:
  using Kind = SizeRule::Kind;

  SizeId constant(std::int64_t value);
  // New ones, from 1 up to a bound.
  SizeId given(std::int64_t most);
  SizeId counted(SizeId most);

  SizeId combined(Kind kind, SizeId a, SizeId b);
  SizeId plus(SizeId a, std::int64_t b) { return combined(Kind::Sum, a, constant(b)); }
  SizeId times(SizeId a, std::int64_t b) { return combined(Kind::Product, a, constant(b)); }
  SizeId product(std::vector<SizeId> factors);
  // A formula with no counted size in it that is never less.
  SizeId room_for(SizeId size);

  [[nodiscard]] const SizeRule& operator[](SizeId size) const { return rules_.at(size.index()); }
  [[nodiscard]] std::span<const SizeRule> rules() const { return rules_; }
  [[nodiscard]] std::int64_t least(SizeId size) const { return facts_.at(size.index()).least; }
  [[nodiscard]] std::int64_t most(SizeId size) const { return facts_.at(size.index()).most; }
  [[nodiscard]] bool is_constant(SizeId size) const { return (*this)[size].kind == Kind::Constant; }
  // The counted sizes that it is made of.
  [[nodiscard]] const std::vector<SizeId>& counts(SizeId size) const {
    return facts_.at(size.index()).counts;
  }

  // These are false if it cannot be proved.
  [[nodiscard]] bool is_at_most(SizeId a, SizeId b) const { return a == b || most(a) <= least(b); }
  [[nodiscard]] bool is_multiple(SizeId size, SizeId of, std::int64_t factor) const;

  // Confines a given size, and so all that follow from it.
  void narrow(SizeId given, std::int64_t least, std::int64_t most);

 private:
  struct Facts {
    std::int64_t least = 1;
    std::int64_t most = 1;
    std::vector<SizeId> counts;
  };

  SizeId shared(SizeRule rule);
  SizeId add(SizeRule rule, Facts facts);
  void bound(SizeId size);

  std::vector<SizeRule> rules_;
  std::vector<Facts> facts_;
  std::map<SizeRule, SizeId> ids_;
};

}  // namespace rosetta
