#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "faces/math/adjoint/derivation.h"

namespace rosetta::math::adjoint {

// What the graph's axes are called, and the `axis` statements that the equations need. One of the compiler's
// own has the name of the axis that it copies, primed if they meet.
class AxisNames {
 public:
  explicit AxisNames(const Derivation& derivation);

  // Throws NeedsNames for an unnamed one. From here on the axis is declared.
  const std::string& operator()(AxisId axis);
  [[nodiscard]] std::string list(const AxisOrder& order, std::string_view separator = ",");
  // `row → 2 y + k − 1`
  [[nodiscard]] std::string arrow(AxisId source, const Affine& index);
  // With `sized`, it needs no statement before it.
  [[nodiscard]] std::string type(const record::Value& value, bool sized = false);
  // `a=3`, or just `a` if it is sure to have its size already.
  [[nodiscard]] std::string with_size(AxisId axis);
  // An axis of the source that has this size; no valid id if there is none so far.
  [[nodiscard]] AxisId having_size(SizeId size) const;
  // Whether the source's own counterpart of a padded axis is new. From here on it is declared.
  [[nodiscard]] bool introduce(AxisId padded) { return counted_.insert(record_.axes[padded].formula).second; }
  [[nodiscard]] bool has_unnamed(const AxisOrder& order) const;
  [[nodiscard]] bool are_alike(AxisId a, AxisId b) const { return names_[a.index()] == names_[b.index()]; }
  [[nodiscard]] const std::vector<std::string>& all() const { return names_; }

  [[nodiscard]] bool is_label(const std::string& name) const;
  // The statements that declare the axes that the source leaves unnamed.
  [[nodiscard]] const std::string& new_names() const { return new_names_; }

  // States `whole ≅ parts`, unless the source has.
  void relate(AxisId whole, const AxisOrder& parts, std::string_view sign);
  // The source has got past this statement. If its text is not kept, its axes are declared in its place.
  void pass(const record::Statement& statement, bool is_kept);
  // The statements that must come before the next line.
  [[nodiscard]] std::vector<std::string> take_declarations() { return std::exchange(declarations_, {}); }

  std::string counting;  // the axis of the source's open `until` loop, which has no size until that ends

 private:
  // A number, or `≢[t]`. Empty if M has no way to state it.
  [[nodiscard]] std::string size_text(AxisId axis) const;
  void declare_window(AxisId position);

  const Derivation& derivation_;
  const record::Record& record_;
  const AxisTable& axes_;
  std::vector<std::string> names_;  // by id
  std::string new_names_;
  std::set<std::string> sized_;
  std::set<SizeId> counted_;
  std::vector<AxisSet> related_;  // by each of the source's `axis` statements so far
  std::set<std::string> stated_;
  std::vector<std::string> declarations_;
};

}  // namespace rosetta::math::adjoint
