#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "faces/math/index.h"
#include "faces/math/layout.h"

namespace rosetta::math {

// What is in force at one place in a program, for every style alike.
class Context {
 public:
  Context(const record::Record& program, Style style)
      : record(program), names(program, style), layout(program, style) {}

  // An index for the axis, which is no other's until it is released.
  [[nodiscard]] Index bind(AxisId axis);
  void release(const Index& index);

  // The axis of the loop whose coordinate this expression is, if it is one.
  [[nodiscard]] AxisId counts(const record::Expr& expr) const;
  // Whether an index shows which axis it is on, as a label or a loop's own coordinate does.
  [[nodiscard]] bool implies_axis(const record::Expr& index, AxisId axis) const;
  [[nodiscard]] Index position(AxisId axis) const;  // of the loop over the axis
  [[nodiscard]] Index label(AxisId axis, std::int64_t coordinate) const;
  [[nodiscard]] Phrase size(AxisId axis) const;
  [[nodiscard]] Phrase last(AxisId axis) const;  // size − 1
  // A size to work out coordinates with.
  [[nodiscard]] Index length(AxisId axis) const;
  // The same as a number, unless it is found at run time.
  [[nodiscard]] Index count(AxisId axis) const;
  [[nodiscard]] Index length(SizeId size) const;
  // The most that a size can be, if the caller chooses it or a loop counts it.
  [[nodiscard]] std::optional<Index> bound(AxisId axis) const;

  // A name, or a field of one, at these indices. In a recurrence, its time comes before them.
  [[nodiscard]] Phrase variable(SymbolId symbol, const std::vector<std::string>& fields,
                                std::vector<Formula> indices) const;

  // Writes what a statement assigns, where names have the times in `next_times`.
  template <typename Write>
  [[nodiscard]] Phrase assigning(const Write& write) {
    assigning_ = true;
    Phrase phrase = write();
    assigning_ = false;
    return phrase;
  }

  // 𝒩(0, 1), and the like.
  [[nodiscard]] Formula distribution(const record::Expr& draw, const Phrase& spread = whole(1)) const;
  // A letter for a random draw, which the equation explains at its end.
  [[nodiscard]] Phrase draw(const record::Expr& draw, const std::vector<Formula>& indices);
  // The letter of the mask that has these entries.
  [[nodiscard]] Look mask(const Formula& entries);
  // The letter of an argument that has a line of its own.
  [[nodiscard]] Look argument(const record::Expr& expr);
  // Something else for its end to say.
  void explain(const Formula& clause);
  // All those explanations, or null.
  [[nodiscard]] Formula take_clauses();

  // The axes of an expression's array, in the order of its subscripts. A call's follow its definition's.
  [[nodiscard]] AxisOrder subscript_order(const record::Expr& expr, AxisOrder stored) const;
  // Those of an array that have a subscript in this statement, in order.
  [[nodiscard]] AxisOrder shown(AxisOrder stored) const;

  // Empty for a program's own function.
  [[nodiscard]] std::string_view prelude_name(record::FunctionId id) const;

  const record::Record& record;
  const Names names;
  const Layout layout;
  AxisSet hidden;    // the batch axes that the statement in hand only maps over
  AxisSet left_out;  // those that any statement has hidden
  std::map<AxisId, Index> loops;
  std::map<AxisId, Index> weaves;
  std::map<record::ExprId, Phrase> named_arguments;
  std::map<record::FunctionId, record::FunctionId> defined_by;  // of signatures that another's lines cover
  // A collected name that stands for the steps of a recurrence: its slice t is `name` at time t + offset.
  struct History {
    SymbolId name;
    AxisId axis;
    std::int64_t offset = 0;
  };
  std::map<SymbolId, History> histories;
  std::map<SymbolId, AxisId> countdowns;  // the names that count a loop backwards
  std::map<SymbolId, Index> times;        // which step of its recurrence a name holds
  std::map<SymbolId, Index> next_times;   // and which it holds once it is next assigned

 private:
  bool assigning_ = false;
  std::set<Look> in_use_;
  std::map<const record::Expr*, Look> draws_;
  std::map<Span, Look> draw_letters_;  // no two draws of a program share one
  std::vector<std::pair<std::vector<Formula>, Formula>>
      distributions_;  // each after the letters that have it
  std::vector<Formula> clauses_;
  std::vector<Formula> masks_;
  std::map<Span, std::size_t> argument_numbers_;  // each signature of a function has the same
};

// The type of what a target is given: for an update, what the same indices would read.
[[nodiscard]] record::Value assigned_type(const record::Record& record, record::ExprId target);

// Whether a ρ neither splits nor fuses.
[[nodiscard]] bool only_renames(const record::Expr& rename);

// The operands that a call's arguments are, with a tuple spread out where the header takes it apart.
[[nodiscard]] std::vector<record::ExprId> spread_arguments(const record::Record& record,
                                                           const std::vector<record::ExprId>& arguments,
                                                           const record::Function& function);

}  // namespace rosetta::math
