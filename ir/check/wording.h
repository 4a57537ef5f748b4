#pragma once

#include <string>

#include "base/source.h"
#include "ir/check/ledger.h"
#include "ir/check/value.h"

namespace rosetta::check {

// How diagnostics and listings speak of types, axes and source text.
class Wording {
 public:
  Wording(const Sources& sources, const Graph& graph, const Ledger& ledger)
      : sources_(sources), graph_(graph), ledger_(ledger) {}

  // `[hidden, (batch)]`, or "scalar".
  [[nodiscard]] std::string type(const ArrayType& type) const { return brackets(type, false); }
  // Likewise `(w: [a], b: scalar)`, "text" or "function". A large tuple is cut short.
  [[nodiscard]] std::string type(const Value& value) const { return structure(value, false); }
  // The same with sizes and wholeness: `[batch=4] int`.
  [[nodiscard]] std::string full_type(const Value& value) const { return structure(value, true); }

  // Its name, or `_=3` if it has none.
  [[nodiscard]] std::string name(AxisId axis) const;
  // `a,b`, to go between brackets.
  [[nodiscard]] std::string list(const AxisOrder& axes) const;
  // "axis a", "axes a and b", "an unnamed axis of 3" or "no axis".
  [[nodiscard]] std::string axes(const AxisOrder& axes) const;
  // "Axis R has size 768 (lstm.m:2:6); axis D has size 768 (lstm.m:1:23)."
  [[nodiscard]] std::string origins(const AxisOrder& axes) const;
  // The source text on one line, with the middle of a long one left out.
  [[nodiscard]] std::string quote(Span span) const;
  [[nodiscard]] std::string place(Span span) const { return sources_.place(span); }

 private:
  [[nodiscard]] std::string brackets(const ArrayType& type, bool full) const;
  [[nodiscard]] std::string structure(const Value& value, bool full) const;
  void append(const Value& value, bool full, std::string& text) const;

  const Sources& sources_;
  const Graph& graph_;
  const Ledger& ledger_;
};

// "1 part", "2 parts"
[[nodiscard]] std::string count_of(std::size_t count, const std::string& noun);
// As M spells it.
[[nodiscard]] std::string spelled(const Scalar& number);

}  // namespace rosetta::check
