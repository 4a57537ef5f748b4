#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/id.h"
#include "base/id_set.h"
#include "ir/sizes.h"

namespace rosetta {

using AxisId = Id<struct AxisTag>;
using AxisSet = IdSet<AxisId>;
using AxisOrder = std::vector<AxisId>;  // storage order, outermost first

struct Axis {
  std::string name;                  // for people: an axis's identity is its id
  std::optional<std::int64_t> size;  // a virtual axis need never get one
  std::vector<std::string> labels;
  SizeId formula;  // if its size is found at run time; `size` is then the greatest that it can be
};

// Every axis of a program, the user's and the compiler's own. The ledger's rules live in check/.
class AxisTable {
 public:
  SizeTable sizes;

  AxisId add(Axis axis);
  // A new internal axis of the same size.
  AxisId twin(AxisId axis);
  // A new one that is no longer, whose size an op::Crop sets.
  AxisId counted_twin(AxisId axis);
  // The size has no counted one in it.
  void set_size(AxisId axis, SizeId size);
  // After a size has been narrowed.
  void follow_sizes();

  [[nodiscard]] Axis& operator[](AxisId axis) { return axes_.at(axis.index()); }
  [[nodiscard]] const Axis& operator[](AxisId axis) const { return axes_.at(axis.index()); }
  [[nodiscard]] std::size_t count() const { return axes_.size(); }

  // The greatest, if it varies. Equal numbers therefore do not prove that two axes are as long.
  [[nodiscard]] std::int64_t size(AxisId axis) const;
  [[nodiscard]] std::int64_t least(AxisId axis) const;
  [[nodiscard]] bool varies(AxisId axis) const { return least(axis) != size(axis); }
  [[nodiscard]] bool varies(const AxisSet& axes) const;
  // These hold in every call.
  [[nodiscard]] bool is_no_longer(AxisId axis, AxisId other) const;
  [[nodiscard]] bool is_as_long(AxisId a, AxisId b) const { return is_no_longer(a, b) && is_no_longer(b, a); }
  // The product of the sizes, as a formula.
  [[nodiscard]] SizeId formula(const AxisSet& axes);
  // The product of the sizes. Throws an Error past 2⁶².
  [[nodiscard]] std::int64_t volume(const AxisSet& axes) const;
  [[nodiscard]] std::vector<std::int64_t> shape(const AxisOrder& order) const;
  // As `[i=2, k≤3]`.
  [[nodiscard]] std::string describe(const AxisOrder& order) const;

 private:
  std::vector<Axis> axes_;
};

}  // namespace rosetta
