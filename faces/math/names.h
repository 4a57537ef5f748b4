#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "faces/math/phrase.h"

// How names are set, and which letter indexes each axis. No two names of a program look the same.
namespace rosetta::math {

// An M name taken apart: `δŴ₁′` is δ, Ŵ, 1 and one prime.
struct Look {
  std::string prefix;  // δ or Δ
  std::string stem;
  std::string tail;  // the subscript
  int primes = 0;
  bool upright = false;     // even if the stem is one letter
  bool tail_above = false;  // W⁽¹⁾, where W₁ could be an element of W, or is indexed somewhere

  auto operator<=>(const Look&) const = default;
};

[[nodiscard]] Look look_of(std::string_view name);

// With any accents.
[[nodiscard]] bool is_one_letter(std::string_view text);

// The name, with any indices as its subscripts. Its own subscript then moves up, in brackets.
[[nodiscard]] Phrase set(const Look& look, SymbolId symbol, const std::vector<Formula>& indices = {});

class Names {
 public:
  explicit Names(const record::Record& record);

  // Of a value, a function or an axis.
  [[nodiscard]] const Look& look(SymbolId symbol) const { return looks_.at(symbol.index()); }
  [[nodiscard]] Formula function(record::FunctionId function, SymbolId written) const;
  // Of an expression that is a function.
  [[nodiscard]] Formula function(const record::Expr& expr) const;
  // Whether the name was given its function as a part of a tuple.
  [[nodiscard]] bool is_passed(SymbolId symbol) const { return passed_.contains(symbol); }
  [[nodiscard]] Formula axis(AxisId axis) const;
  [[nodiscard]] std::vector<Formula> axes(const AxisOrder& order) const;
  // E + D, or G ⋅ R
  [[nodiscard]] Formula made_of(const AxisOrder& parts, std::string_view sign) const {
    return separated(axes(parts), leaf(Form::Operator, sign));
  }
  [[nodiscard]] SymbolId symbol(AxisId axis) const;
  // The name that holds the axis's size, if one does for the whole program.
  [[nodiscard]] SymbolId size_name(AxisId axis) const;
  // T, for a size that the caller chooses or a loop counts.
  [[nodiscard]] Phrase varying_size(SizeId size) const;

  // The axis's own letter or, if that is in use, one that means nothing else.
  [[nodiscard]] Look index(AxisId axis, const std::set<Look>& in_use) const;
  // ξ for a program's only random draw. Several are numbered.
  [[nodiscard]] Look draw(const std::set<Look>& in_use) const;

  [[nodiscard]] Idioms idioms() const;
  [[nodiscard]] bool is_declared(SymbolId symbol) const { return declared_.contains(symbol); }
  // How many statements of the source assign the name.
  [[nodiscard]] std::size_t assignments(SymbolId symbol) const;

 private:
  void name_values();
  void find_letters_of_values();
  void name_indices();
  void name_sizes();
  void name_varying_sizes();
  void name_anonymous_functions();
  void find_passed_functions();

  const record::Record& record_;
  std::vector<Look> looks_;
  std::map<AxisId, const record::LedgerEntry*> entries_;
  std::map<AxisId, Look> indices_;
  std::map<AxisId, SymbolId> sizes_;
  std::map<SizeId, std::pair<Look, SymbolId>> varying_;  // with the symbol of the first axis that has it
  std::map<Span, Look> anonymous_;
  std::map<SymbolId, std::map<Span, record::ExprId>> assignments_;
  std::set<SymbolId> declared_;
  std::set<SymbolId> passed_;
  std::set<Look> values_;
  std::set<std::string> value_stems_;  // which no index has, whatever its subscripts and primes
  std::set<Span> draws_;
  std::set<Look> taken_;  // by values, functions and indices
};

}  // namespace rosetta::math
