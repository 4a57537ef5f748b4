#pragma once

#include <map>
#include <set>
#include <vector>

#include "ir/record.h"

// The loops that mathematics has a notation of its own for.
namespace rosetta::math {

// A loop whose names can take a time: hₜ = tanh(U hₜ₋₁), from h₋₁.
struct Recurrence {
  std::set<record::SymbolId> carried;
  std::set<record::SymbolId> timed;  // those, and the other names that the body assigns just once
};

class LoopPatterns {
 public:
  explicit LoopPatterns(const record::Record& record);

  // The top-level loops that take no derivative, and whose carried names are each assigned once before the
  // loop, once in it, and nowhere else.
  [[nodiscard]] std::map<record::StatementId, Recurrence> recurrences() const;

  // `t`, if the loop starts with `t ← (≢[a] − 1) − a` and otherwise only reads `t`: it then runs backwards.
  [[nodiscard]] record::SymbolId countdown(const record::Statement& loop) const;

  // The axes of the loops outside these statements whose coordinates they read.
  [[nodiscard]] AxisSet enclosing(const std::vector<record::StatementId>& body) const;

 private:
  [[nodiscard]] bool can_be_timed(record::SymbolId name, const record::Statement& loop) const;

  const record::Record& record_;
  std::vector<int> mentions_;  // by symbol
  std::map<record::SymbolId, std::vector<record::StatementId>> assignments_;
  std::set<record::SymbolId> in_functions_;
};

}  // namespace rosetta::math
