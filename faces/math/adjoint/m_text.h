#pragma once

#include <functional>
#include <string>

#include "faces/math/adjoint/draft.h"

namespace rosetta::math::adjoint {

// Writes terms as M, with the brackets that its reading order and its rule on spacing call for.
class MText {
 public:
  MText(const Draft& draft, std::function<std::string(const Variable*)> name)
      : draft_(draft), name_(std::move(name)) {}

  [[nodiscard]] std::string expression(const Term* term) const { return piece(*term).text; }
  [[nodiscard]] std::string expression(const Tree<Term*>& value) const;
  // [a=i, b=j]
  [[nodiscard]] std::string indices(const AxisOrder& axes, const std::vector<Term*>& places) const;
  // [a, b, (c), …]
  [[nodiscard]] std::string type(const Type& type) const;

 private:
  // A dyadic function's rank, or how else a piece holds together.
  enum class Hold { Unranked, Or, And, Comparison, Sum, Product, Prefixed, Atom };
  struct Piece {
    std::string text;
    Hold hold = Hold::Atom;
  };

  [[nodiscard]] Piece piece(const Term& term) const;
  [[nodiscard]] Piece map(const Term& term) const;
  [[nodiscard]] Piece dyadic(const Term& a, const std::string& function, Hold rank, const Term& b) const;
  [[nodiscard]] Piece prefixed(const std::string& function, const Term& x) const;
  [[nodiscard]] Piece window(const Term& term) const;
  [[nodiscard]] std::string atom(const Term& term) const;
  [[nodiscard]] std::string listed(const std::vector<Term*>& terms) const;
  [[nodiscard]] std::string axes(const AxisOrder& order, std::string_view separator = ",") const;
  [[nodiscard]] std::string along(const Term& term) const;
  [[nodiscard]] std::string word(const std::string& predefined, const Term& term) const;

  const Draft& draft_;
  std::function<std::string(const Variable*)> name_;
};

}  // namespace rosetta::math::adjoint
