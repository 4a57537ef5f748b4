#include "faces/math/adjoint/naming.h"

#include <algorithm>

#include "base/unicode.h"
#include "faces/math/adjoint/textbook.h"
#include "faces/math/names.h"
#include "faces/walk.h"
#include "lexer/primitives.h"

namespace rosetta::math::adjoint {

Naming::Naming(const record::Record& record, const std::vector<std::string>& axes)
    : source_(names_made(record, record.program)), taken_(axes.begin(), axes.end()) {
  taken_.insert(source_.begin(), source_.end());
  for (const record::Symbol& symbol : record.symbols) {
    if (symbol.role == record::Role::Function || symbol.role == record::Role::Axis)
      taken_.insert(symbol.name);
  }
  for (const PrimitiveRow& row : primitives()) taken_.emplace(row.glyph);
  taken_.insert(op::Formula::kNames.begin(), op::Formula::kNames.end());
  taken_.insert({"mean", "sigmoid", "softplus", "u"});
}

std::string Naming::fresh(std::string stem) {
  std::ranges::replace_if(stem, [](char c) { return c == '.' || c == '-'; }, '_');
  if (!stem.ends_with("′")) stem = without_primes(stem);
  if (taken_.insert(stem).second) return stem;
  stem = without_primes(stem);
  for (;;) {
    const std::string name = unicode::subscripted(stem, ++numbered_[stem]);
    if (taken_.insert(name).second) return name;
  }
}

std::string Naming::fresh_adjoint(const std::string& primal) {
  constexpr int kMostPrimes = 3;
  std::string name = "δ" + (primal.starts_with("⍵") ? "ω" : primal.starts_with("⍺") ? "α" : primal);
  std::ranges::replace(name, '.', '_');
  for (int primes = 0; primes < kMostPrimes && taken_.contains(name); ++primes) name += "′";
  return fresh(name);
}

// The mark goes on the first letter.
std::string Naming::fresh_tape(const std::string& value) {
  const std::u32string letters = unicode::decode(value);
  const std::size_t first = value.starts_with("δ") && letters.size() > 1 ? 2 : 1;
  if (!is_one_letter(look_of(value).stem)) return fresh(value + "_all");
  return fresh(unicode::nfc(unicode::encode(letters.substr(0, first) + U'\u0303' + letters.substr(first))));
}

std::string Naming::word(const std::string& predefined) {
  if (!source_.contains(predefined)) return predefined;
  const auto [entry, is_new] = aliases_.try_emplace(predefined);
  if (is_new) entry->second = fresh(predefined);
  return entry->second;
}

}  // namespace rosetta::math::adjoint
