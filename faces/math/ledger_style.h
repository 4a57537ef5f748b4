#pragma once

#include <map>
#include <vector>

#include "faces/math/context.h"

namespace rosetta::math {

// Writes expressions on whole arrays, in ledger notation:
//
//   b + W +.× X[T]    becomes     b    +  W  ·  Xₜ
//                               K×(B)    K×E E B×E
class LedgerStyle {
 public:
  enum class Ink {
    Full,   // every shape, and every summed axis
    Short,  // with the omissions E1–E5
    Plain,  // no shapes and no colour: how the index style passes a whole array to a function
  };

  LedgerStyle(Context& context, Ink ink) : context_(context), record_(context.record), ink_(ink) {}

  [[nodiscard]] Phrase value(record::ExprId id);
  [[nodiscard]] Phrase condition(record::ExprId id) { return as_condition(phrase(id)); }
  // What a statement assigns, which keeps its shape even in short form.
  [[nodiscard]] Phrase target(record::ExprId id, const std::vector<Formula>& indices = {});
  // The function, with its axes beneath it, applied to these arguments.
  [[nodiscard]] Phrase call(record::FunctionId function, SymbolId written,
                            const std::vector<record::ExprId>& arguments, bool defining = false);
  [[nodiscard]] Phrase applied_to(record::FunctionId function, SymbolId written,
                                  const std::vector<Phrase>& arguments) const;
  // What f gives, marked with the g that sends its adjoint back.
  [[nodiscard]] Phrase customised(const record::Expr& custom, const Phrase& result) const;

 private:
  Phrase phrase(record::ExprId id);
  Phrase variable(record::ExprId id, const record::Value& type, const std::vector<Formula>& indices,
                  bool defining);
  Phrase shaped(const Phrase& phrase, const record::Value& type) const;
  Phrase fields(record::ExprId id);
  Phrase numbers(const record::Expr& expr) const;
  Phrase size(const record::Expr& expr) const;
  std::vector<Formula> in_place(const record::Expr& array, const AxisOrder& picked,
                                const std::vector<Formula>& indices) const;
  Phrase indexed(const record::Expr& expr, const record::Value& type, bool defining);
  AxisId part_taken(AxisId joined, record::ExprId index) const;
  Phrase map(const record::Expr& expr);
  Phrase inner(const record::Expr& expr);
  Phrase grade(const record::Expr& expr);
  Phrase group(const record::Expr& expr);
  Phrase of_matrix(std::string_view function, const record::Expr& expr);
  Phrase renamed(const record::Expr& expr);
  Phrase unstacked(const record::Expr& expr);
  Phrase windows(const record::Expr& expr);
  Phrase weave(const record::Expr& expr);
  Phrase derivative(const record::Expr& expr);
  Phrase mapping(std::string_view name, SymbolId symbol, const std::vector<Formula>& arrows,
                 record::ExprId operand);

  Formula summed(const AxisOrder& order) const;
  std::vector<Formula> arrows(const record::Expr& rename) const;

  Context& context_;
  const record::Record& record_;
  Ink ink_;
  AxisSet matched_;  // the axes of the element-wise functions being written
  std::map<std::pair<SymbolId, std::vector<std::string>>, AxisOrder> declared_;  // the shapes shown so far
};

// row → 2y + ky − 1
[[nodiscard]] Formula window_arrow(const Names& names, const record::Window& window);

}  // namespace rosetta::math
