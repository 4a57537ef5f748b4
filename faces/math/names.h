#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "faces/math/math.h"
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

// A name and the fields that follow it, as in P.w; no symbol if the expression is anything else.
struct Access {
  SymbolId symbol;
  std::vector<std::string> fields;
  bool operator==(const Access&) const = default;
};
[[nodiscard]] Access access_of(const record::Record& record, record::ExprId id);

class Names {
 public:
  Names(const record::Record& record, Style style);

  // Of a value, a function or an axis.
  [[nodiscard]] const Look& look(SymbolId symbol) const { return looks_.at(symbol.index()); }
  // A field of a tuple, or of its fields in turn.
  [[nodiscard]] Phrase field(SymbolId tuple, const std::vector<std::string>& path,
                             const std::vector<Formula>& indices) const;
  // The field or tuple that this stands in for, if it is a name such as `P_w` or a tuple of them all.
  [[nodiscard]] Access stand_in(record::ExprId id) const;
  // Whether the field is set without its tuple's name.
  [[nodiscard]] bool stands_for_itself(SymbolId tuple, const std::string& field) const;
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
  // That name, or a symbol for a size that is known at compile time. Nothing if the size stays a number.
  [[nodiscard]] std::optional<Phrase> size(AxisId axis) const;
  // The axis whose size this is such a symbol for; no valid id for anything else.
  [[nodiscard]] AxisId axis_sized_by(const Formula& formula) const;
  // T, for a size that the caller chooses or a loop counts.
  [[nodiscard]] Phrase varying_size(SizeId size) const;

  // The axis's own letter or, if that is in use, one that means nothing else.
  [[nodiscard]] Look index(AxisId axis, const std::set<Look>& in_use) const;
  // ξ for a program's only random draw. Several are numbered.
  [[nodiscard]] Look draw(const std::set<Look>& in_use) const;

  // M, M′, and then numbered ones.
  [[nodiscard]] Look mask(int which) const;
  // U⁽¹⁾, U⁽²⁾…, or another letter if the program has a U.
  [[nodiscard]] Look argument(std::size_t number) const;

  [[nodiscard]] Idioms idioms() const;
  [[nodiscard]] bool is_declared(SymbolId symbol) const { return declared_.contains(symbol); }
  // How many statements of the source assign the name.
  [[nodiscard]] std::size_t assignments(SymbolId symbol) const;

 private:
  // With enough primes to mean nothing else.
  [[nodiscard]] Look unused(Look look) const;
  void name_values();
  void name_fields();
  void name_adjoints_of_fields();
  void find_stand_ins();
  void note_stand_ins(record::ExprId id, Access field);
  [[nodiscard]] Look look(const Access& field) const;
  void name_indices();
  void find_size_names();
  [[nodiscard]] std::vector<AxisOrder> axes_by_size() const;
  void give_size(const AxisOrder& group, const Look& look);
  void name_sizes_as_written(const std::vector<AxisOrder>& groups);
  void name_other_sizes(const std::vector<AxisOrder>& groups);
  void name_varying_sizes();
  [[nodiscard]] std::set<Look> looks_of_axes() const;
  [[nodiscard]] Look count_of(const std::string& axis) const;
  void name_anonymous_functions();
  void find_passed_functions();

  const record::Record& record_;
  std::vector<Look> looks_;
  std::map<AxisId, const record::LedgerEntry*> entries_;
  std::map<AxisId, Look> indices_;
  std::map<std::pair<std::string, std::string>, Look> fields_;  // by their tuples' names and their own
  std::map<SymbolId, Access> stand_ins_;
  std::map<AxisId, SymbolId> size_names_;
  std::map<AxisId, Phrase> fixed_sizes_;
  std::map<const Node*, AxisId> sized_;                  // by the stems of those phrases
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
